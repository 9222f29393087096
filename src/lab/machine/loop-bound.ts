// Tells a loop that is only long from one that does not end: the two sides of its condition come steadily closer.
import type { AnyNode } from "acorn";

/** A loop that would need more turns than this to reach its bound counts as endless. */
const MAX_TURNS_LEFT = 2 ** 34;

const COMPARISONS = new Set(["<", "<=", ">", ">=", "!=", "!=="]);

/** The source of two values that a loop runs until they meet, if its condition has such and they are safe to read again. */
export function boundOf(loop: AnyNode, code: string): [string, string] | undefined {
  const read = (node: AnyNode): string | undefined => {
    const value = node.type === "UpdateExpression" ? node.argument : node;
    const source = code.slice(value.start, value.end);
    return isPlain(value) && !source.includes("\n") ? source : undefined;
  };
  const sidesOf = (test: AnyNode): [string, string] | undefined => {
    if (test.type === "LogicalExpression")
      return test.operator === "&&" ? (sidesOf(test.left) ?? sidesOf(test.right)) : undefined;
    const isComparison = test.type === "BinaryExpression" && COMPARISONS.has(test.operator);
    const [left, right] = isComparison ? [read(test.left), read(test.right)] : [read(test), "0"];
    return left === undefined || right === undefined ? undefined : [left, right];
  };
  return (loop.type === "ForStatement" || loop.type === "WhileStatement") && loop.test ? sidesOf(loop.test) : undefined;
}

function isPlain(node: AnyNode): boolean {
  if (node.type === "MemberExpression") return isPlain(node.object) && (!node.computed || isPlain(node.property));
  if (node.type === "BinaryExpression") return isPlain(node.left) && isPlain(node.right);
  if (node.type === "UnaryExpression") return node.operator === "-" && isPlain(node.argument);
  // The bundler writes `a ** b` in this way.
  if (node.type === "CallExpression")
    return node.callee.type === "Identifier" && /^__pow\d*$/.test(node.callee.name) && node.arguments.every(isPlain);
  return node.type === "Identifier" || node.type === "Literal" || node.type === "ThisExpression";
}

/**
 * How far a loop is from its bound, `turns` after it was `lastGap` from it. It starts at Infinity, and is NaN for good
 * once the loop has failed to come closer at a pace that would end it.
 */
export function nextGap(lastGap: number, turns: number, left: unknown, right: unknown): number {
  const gap = typeof left === "number" && typeof right === "number" ? Math.abs(left - right) : Number.NaN;
  return gap < lastGap && (gap / (lastGap - gap)) * turns <= MAX_TURNS_LEFT ? gap : Number.NaN;
}
