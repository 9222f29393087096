import type { Model } from "../game/model.js";
import type { State, Teleport } from "../game/tick.js";
import { compile } from "../schema/compile.js";
import { nodeOf, type SchemaNode, schemaOf } from "../schema/t.js";

/** Without frames to use them up, as in a hidden tab, the oldest are forgotten. */
const MAX_KEPT = 8192;

type Fields = Record<string, unknown>;
type Timed = Teleport & { readonly tick: number };

/** The teleports that the drawn time has not yet left behind. */
export class Teleports {
  readonly #model: Model;
  #kept: Timed[] = [];

  constructor(model: Model) {
    this.#model = model;
  }

  add(teleport: Timed): void {
    if (this.#kept.length >= MAX_KEPT) this.#kept.splice(0, MAX_KEPT / 2);
    this.#kept.push(teleport);
  }

  /** Puts whatever jumped between two snapshots at one end of its jump, in the state that was blended from them. */
  apply(drawn: State, drawnTick: number, from: State, fromTick: number, to: State, toTick: number): void {
    if (this.#kept.length === 0) return;
    this.#kept = this.#kept.filter(({ tick }) => tick > fromTick);
    // Latest first, so that of two jumps the earlier decides.
    for (let index = this.#kept.length - 1; index >= 0; index--) {
      const teleport = this.#kept[index] as Timed;
      if (teleport.tick <= toTick) placeAsIn(this.#model, drawn, drawnTick < teleport.tick ? from : to, teleport);
    }
  }
}

/** Makes the player or entity in `drawn` what it is in `source`, wherever in the state it lies. */
export function placeAsIn(model: Model, drawn: State, source: State, teleport: Teleport): void {
  overwrite(nodeOf(model.stateSchema), drawn, source, teleport);
}

function overwrite(node: SchemaNode, drawn: unknown, source: unknown, teleport: Teleport): void {
  if (typeof drawn !== "object" || typeof source !== "object" || drawn === null || source === null) return;
  if ("inner" in node) node.inner !== null && overwrite(node.inner, drawn, source, teleport);
  else if (node.kind === "struct") {
    for (const { name, node: field } of node.fields)
      overwrite(field, (drawn as Fields)[name], (source as Fields)[name], teleport);
  } else if (node.kind === "list") {
    for (const [index, item] of (drawn as unknown[]).entries())
      overwrite(node.item, item, (source as unknown[])[index], teleport);
  } else if (node.kind === "keyed") {
    const byKey = new Map((source as Fields[]).map((item) => [item[node.key], item]));
    for (const item of drawn as Fields[]) {
      const original = byKey.get(item[node.key]);
      const isSubject = node.key === teleport.by && item[node.key] === teleport.key;
      if (isSubject && original !== undefined) compile(schemaOf(node.item)).copy(item, original);
      else overwrite(node.item, item, original, teleport);
    }
  }
}
