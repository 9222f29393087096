// Rewrites a bundled program so that the lab hears of its classes and of what the server writes. No line moves.
import type { AnyNode, Class, Node } from "acorn";
import { simple } from "acorn-walk";
import type { Site, Sites } from "../../../project/sites.js";
import { rewriteCode, siteOfNode, type Visitor } from "../../machine/rewrite.js";
import { COLYSEUS_FILES } from "./colyseus-inputs.js";

/** What instrumented code calls. `place` is an index into `Places`. */
export type StepHooks = {
  /** A class was defined. */
  readonly class: (place: number, made: { prototype: object }) => void;
  /** This object is about to be written. It is returned. */
  readonly write: (place: number, target: unknown) => unknown;
  /** This value is about to be stored in an object. It is returned. */
  readonly store: (place: number, value: unknown) => unknown;
  /** A function is about to write to a variable that is not its own. */
  readonly outer: (place: number) => void;
};

/** A line that calls a hook. `field` is the property that it writes, if its name is not computed. */
export interface Place {
  readonly site: Site;
  readonly field: string | undefined;
}

const MUTATORS = new Set("push pop shift unshift splice sort reverse fill set add delete clear copy".split(" "));
const TYPES = ["Class", "AssignmentExpression", "UpdateExpression", "UnaryExpression", "CallExpression"];
const ignore = (): void => {};

/** The places of all the programs of one game. */
export class Places {
  readonly all: Place[] = [];
  readonly #declared = new WeakMap<Node, Set<string>>();

  /** Only the server's writes are followed. */
  insertInto(code: string, sites: Sites, isServer: boolean): string {
    const siteByLine = new Map<number, Site | null>();
    const visit: Visitor = (plain, ancestors, wrap) => {
      const node = plain as AnyNode;
      const isClass = node.type === "ClassDeclaration" || node.type === "ClassExpression";
      const target = isClass ? undefined : targetOf(node);
      if (!isClass && target === undefined) return;
      const line = node.loc?.start.line ?? 0;
      if (!siteByLine.has(line)) siteByLine.set(line, siteOfNode({ sites }, isClass ? (node as Class).body : node));
      const site = siteByLine.get(line);
      if (!site || (site.site.includes("node_modules/") && !(isClass && COLYSEUS_FILES.test(site.site)))) return;
      const place = this.all.push({ site, field: target?.field }) - 1;
      if (target === undefined) {
        const { start } = (node as Class).body;
        wrap({ start, end: start + 1 } as Node, "", `static{__tickproof_class(${place},this)}`);
        return;
      }
      const { object, value, variable } = target;
      if (object !== undefined) wrap(object, `__tickproof_write(${place},`, ")");
      // A function or a class takes its name from what it is assigned to.
      if (value !== undefined && !/Function|Class|Literal$|Spread/.test(value.type))
        wrap(value, `__tickproof_store(${place},`, ")");
      if (variable !== undefined && this.#isOuter(variable, ancestors))
        wrap(node, `(__tickproof_outer(${place}),`, ")");
    };
    const hooks: StepHooks = { class: ignore, write: ignore, store: ignore, outer: ignore };
    return rewriteCode(code, isServer ? TYPES : ["Class"], visit, hooks);
  }

  /** Whether code in a function names a variable that none of the functions around it declares. */
  #isOuter(name: string, ancestors: readonly Node[]): boolean {
    const functions = (ancestors as AnyNode[]).filter((node, index) => {
      // The bundler puts each CommonJS module into a method that is named after its file.
      const parent = ancestors[index - 1] as AnyNode | undefined;
      return node.type.includes("Function") && !(parent?.type === "Property" && parent.key.type === "Literal");
    });
    return functions.length > 0 && !functions.some((each) => this.#namesIn(each).has(name));
  }

  #namesIn(body: AnyNode): Set<string> {
    const names = this.#declared.get(body) ?? new Set<string>();
    if (this.#declared.has(body)) return names;
    const add = (pattern: AnyNode | null): void => {
      if (pattern?.type === "Identifier") names.add(pattern.name);
      else if (pattern?.type === "AssignmentPattern") add(pattern.left);
      else if (pattern?.type === "RestElement") add(pattern.argument);
      else if (pattern?.type === "ArrayPattern") pattern.elements.forEach(add);
      else if (pattern?.type === "ObjectPattern")
        for (const each of pattern.properties) add(each.type === "Property" ? each.value : each);
    };
    simple(body, { Function: ({ params }) => params.forEach(add), VariableDeclarator: ({ id }) => add(id) });
    this.#declared.set(body, names);
    return names;
  }
}

interface Target {
  readonly object?: AnyNode | undefined;
  readonly field?: string | undefined;
  readonly value?: AnyNode | undefined;
  /** The variable from which the way to what is written starts. */
  readonly variable: string | undefined;
}

/** What a node writes, if it writes. */
function targetOf(node: AnyNode): Target | undefined {
  if (node.type === "AssignmentExpression") return { ...written(node.left), value: node.right };
  if (node.type === "UpdateExpression") return written(node.argument);
  if (node.type === "UnaryExpression") return node.operator === "delete" ? written(node.argument) : undefined;
  if (node.type !== "CallExpression" || node.callee.type !== "MemberExpression") return undefined;
  const { object, field = "", variable } = written(node.callee);
  const [first, second] = node.arguments;
  if (variable === "Object" && field === "assign" && first !== undefined && first.type !== "SpreadElement")
    return { object: first, variable: rootOf(first) };
  return MUTATORS.has(field) && object ? { object, variable, value: field === "set" ? second : undefined } : undefined;
}

function written(node: AnyNode): Target {
  const variable = rootOf(node);
  if (node.type !== "MemberExpression" || node.object.type === "Super" || isOptional(node)) return { variable };
  const field = !node.computed && node.property.type === "Identifier" ? node.property.name : undefined;
  // The commas of a sequence would separate the hook's arguments.
  return { object: node.object.type === "SequenceExpression" ? undefined : node.object, field, variable };
}

function rootOf(node: AnyNode): string | undefined {
  if (node.type === "MemberExpression") return rootOf(node.object);
  return node.type === "Identifier" ? node.name : undefined;
}

/** A call around a part of an optional chain would end its short circuit. */
function isOptional(node: AnyNode): boolean {
  if (node.type === "MemberExpression") return node.optional || isOptional(node.object);
  return node.type === "CallExpression" && (node.optional || isOptional(node.callee));
}
