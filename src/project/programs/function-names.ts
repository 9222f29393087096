import { type AnyNode, parse } from "acorn";
import { ancestor } from "acorn-walk";
import MagicString from "magic-string";

const NAME_HELPER = /^__name\d*$/;

/**
 * esbuild keeps names by a call after every function, which makes each closure slow to create and breaks a function
 * whose text is run in a Worker. This blanks the calls that give a function the name that it has anyway. Nothing moves.
 */
export function withoutNeedlessNaming(code: string): string {
  const edited = new MagicString(code);
  const blank = (start: number, end: number): void =>
    void edited.overwrite(start, end, code.slice(start, end).replace(/./g, " "));
  const isNaming = (node: AnyNode | undefined): boolean =>
    node?.type === "CallExpression" && node.callee.type === "Identifier" && NAME_HELPER.test(node.callee.name);
  // The name that a function gets from where it is written.
  const nameFrom = (parent: AnyNode | undefined): string | undefined => {
    const key =
      parent?.type === "VariableDeclarator"
        ? parent.id
        : parent?.type === "AssignmentExpression" || parent?.type === "AssignmentPattern"
          ? parent.left
          : (parent?.type === "Property" || parent?.type === "PropertyDefinition") && !parent.computed
            ? parent.key
            : undefined;
    return key?.type === "Identifier" ? key.name : undefined;
  };
  ancestor(parse(code, { ecmaVersion: "latest", allowAwaitOutsideFunction: true }), {
    CallExpression(node, _state, ancestors) {
      const [named, name] = node.arguments;
      if (!isNaming(node) || named === undefined || name?.type !== "Literal") return;
      const parent = ancestors.at(-2);
      if (named.type === "Identifier") {
        if (named.name === name.value && parent?.type === "ExpressionStatement") blank(node.start, node.end);
        return;
      }
      const isFunction = named.type === "FunctionExpression" || named.type === "ArrowFunctionExpression";
      if (!isFunction || named.id || nameFrom(parent) !== name.value) return;
      blank(node.start, named.start);
      blank(named.end, node.end);
    },
  });
  return edited.toString();
}
