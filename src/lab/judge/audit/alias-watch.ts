import type { Model } from "../../../game/model.js";
import { generalPath } from "../../../schema/diff.js";
import type { SchemaNode } from "../../../schema/t.js";
import { nodeOf } from "../../../schema/t.js";
import { unwrapped } from "../../../schema/walk.js";
import type { Call, RuleName } from "../../../simulate/call.js";
import { contentsOf, entriesOf, leftBy, pathsOf, targetPath, walkObjects } from "../../machine/places.js";

/** A call that put into the state an object which something else holds too. */
export interface Alias {
  readonly rule: RuleName;
  readonly seat: number | null;
  readonly tick: number;
  readonly field: string;
  readonly message: string;
  /** Whether the object outlives the call, so that changing it changes later calls. */
  readonly outlivesCall: boolean;
}

type Place = Pick<Alias, "rule" | "seat" | "tick" | "field">;

/**
 * Looks at the objects that rules leave in the state. Each call gets fresh copies, so an object that is met in two
 * calls belongs to a module. Holding one is harmless until a rule changes that place.
 */
export class AliasWatch {
  /** While false it only learns which objects belong to modules. */
  reporting = true;
  /** Whether players hold only scalars, so that a move cannot store an object. */
  readonly #hasFlatPlayers: boolean;
  readonly #model: Model;
  readonly #report: (alias: Alias) => void;
  /** The objects that the running call was lent. */
  #lent: object[] = [];
  readonly #lineUps: { readonly player: LineUp; readonly state: LineUp };
  readonly #seen = new Set<object>();
  /** Objects that earlier calls brought in, with their contents once they have been met twice. */
  readonly #brought = new WeakMap<object, string | null>();
  /** By general path: where a module's object was stored. */
  readonly #constants = new Map<string, Place>();
  /** The running call's lent objects at those places, with their contents. */
  #watched: { object: object; contents: string; place: Place }[] = [];

  constructor(model: Model, report: (alias: Alias) => void) {
    this.#model = model;
    this.#report = report;
    this.#lineUps = {
      player: lineUpOf(nodeOf(model.playerSchema)) as LineUp,
      state: lineUpOf(nodeOf(model.stateSchema)) as LineUp,
    };
    this.#hasFlatPlayers = model.player.flat;
  }

  enter(call: Call): void {
    if (this.#hasFlatPlayers && call.rule === "move") return;
    this.#lent = this.#objectsOf(call);
    if (this.#constants.size === 0) return;
    this.#watched = [];
    const root = generalPath(targetPath(call));
    for (const [path, place] of this.#constants) {
      if (!path.startsWith(root)) continue;
      for (const object of objectsAt(call.target, path.slice(root.length))) {
        this.#watched.push({ object, contents: contentsOf(object), place });
      }
    }
  }

  exit(call: Call): void {
    if (this.#hasFlatPlayers && call.rule === "move") return;
    if (call.returned != null || !isThinnedFrom(this.#lent, this.#objectsOf(call))) this.#checkObjects(call);
    for (const { object, contents, place } of this.#watched) {
      if (contentsOf(object) === contents) continue;
      this.#alias(
        place,
        `${place.rule} stores a module's object in ${place.field}, and ${call.rule} later changes it there.`,
        true,
      );
    }
  }

  #objectsOf({ rule, target }: Call): object[] {
    const objects: object[] = [];
    this.#lineUps[rule === "move" ? "player" : "state"](target, objects);
    return objects;
  }

  #checkObjects(call: Call): void {
    const lent = new Set(this.#lent);
    const left = leftBy(call);
    const at = (object: object, limit: number): string[] =>
      left.flatMap(([root, path]) => pathsOf(this.#model, root, path, object, limit));
    const here = (field = ""): Place => ({ rule: call.rule, seat: call.seat, tick: call.tick, field });
    const seen = this.#seen;
    const foreign: object[] = [];
    seen.clear();
    for (const [root] of left) {
      walkObjects(root, (object) => {
        // Nothing can change through a frozen object, so sharing one is safe.
        if (Object.isFrozen(object)) return false;
        if (seen.has(object)) {
          const [first, second] = at(object, 2);
          this.#alias(here(second), `${first} and ${second} are one object after ${call.rule}.`, false);
          return false;
        }
        seen.add(object);
        if (!lent.has(object)) foreign.push(object);
        return true;
      });
    }
    if (foreign.length > 0) this.#checkForeign(call, foreign, (object) => here(at(object, 1)[0]));
  }

  #checkForeign(call: Call, foreign: readonly object[], placeOf: (object: object) => Place): void {
    const inView = new Set<object>();
    walkObjects(call.view, (object) => Boolean(inView.add(object)));
    for (const object of foreign) {
      if (inView.has(object)) {
        const place = placeOf(object);
        this.#alias(
          place,
          `${place.field} and ${pathsOf(this.#model, call.view, "", object, 1)[0]} are one object after move.`,
          false,
        );
      } else if (!this.#brought.has(object)) this.#brought.set(object, null);
      // The input is lent anew for each call too, but may be the same object.
      else if (object !== call.input) this.#metAgain(object, placeOf(object));
    }
  }

  #metAgain(object: object, place: Place): void {
    const contents = contentsOf(object);
    const before = this.#brought.get(object);
    this.#brought.set(object, contents);
    if (before !== null && before !== contents) {
      this.#alias(
        place,
        `${place.rule} stores a module's object in ${place.field}, and that object has changed.`,
        true,
      );
    }
    const path = generalPath(place.field);
    if (this.reporting && !this.#constants.has(path)) this.#constants.set(path, place);
  }

  #alias(place: Place, message: string, outlivesCall: boolean): void {
    if (this.reporting) this.#report({ ...place, message, outlivesCall });
  }
}

function objectsAt(root: unknown, general: string): object[] {
  let found = [root];
  for (const key of general.match(/\[\*\]|[^.[]+/g) ?? []) {
    found = found.flatMap((holder) =>
      key === "[*]"
        ? entriesOf(Object(holder)).map(([, item]) => item)
        : [(holder as Record<string, unknown> | null)?.[key]],
    );
  }
  return found.filter((value) => typeof value === "object" && value !== null);
}

/** Adds a value's objects to a list, in the order of its schema. A value of another shape adds what can be found. */
export type LineUp = (value: unknown, into: object[]) => void;

/** It passes over scalars by the schema, which makes it far quicker than a walk of every key. Undefined for a scalar. */
export function lineUpOf(wrapped: SchemaNode): LineUp | undefined {
  const node = unwrapped(wrapped);
  if (node.kind === "list" || node.kind === "keyed") {
    const item = lineUpOf(node.item);
    return (value, into) => {
      if (!Array.isArray(value)) return;
      into.push(value);
      if (item !== undefined) for (let index = 0; index < value.length; index++) item(value[index], into);
    };
  }
  if (node.kind === "union") {
    const variants = new Map(node.variants.map((variant) => [variant.name, lineUpOf(variant.node)]));
    return (value, into) => variants.get((value as { kind: string } | null)?.kind ?? "")?.(value, into);
  }
  if (node.kind === "bytes" || "keyNode" in node) {
    const item = node.kind === "bytes" ? undefined : lineUpOf(node.item);
    return (value, into) => {
      if (typeof value !== "object" || value === null) return;
      into.push(value);
      if (item !== undefined) for (const [, entry] of entriesOf(value)) item(entry, into);
    };
  }
  if (node.kind !== "struct") return undefined;
  const fields = node.fields.flatMap(({ name, node: field }) => {
    const lineUp = lineUpOf(field);
    return lineUp === undefined ? [] : [{ name, lineUp }];
  });
  return (value, into) => {
    if (typeof value !== "object" || value === null) return;
    into.push(value);
    for (const { name, lineUp } of fields) lineUp((value as Record<string, unknown>)[name], into);
  };
}

/** Whether `after` is `before` with nothing but some left out. Then it holds no new object, and none twice. */
export function isThinnedFrom(before: readonly object[], after: readonly object[]): boolean {
  let at = 0;
  for (const object of after) {
    while (at < before.length && before[at] !== object) at++;
    if (at++ >= before.length) return false;
  }
  return true;
}
