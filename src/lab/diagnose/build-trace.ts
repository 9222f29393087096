import type { AnyNode, Node, ObjectExpression } from "acorn";
import { modelOf } from "../../game/model.js";
import type { Call } from "../../simulate/call.js";
import { leftBy, trailTo } from "../machine/places.js";
import type { Program } from "../machine/program.js";
import { rewritten } from "../machine/rewrite.js";
import type { Tracer } from "../machine/tracer.js";
import type { Fault } from "../results/fault.js";
import type { MachineId } from "../results/whereabouts.js";

/** Where an object got its properties: from a literal, and from later assignments by name. */
interface Making {
  literal?: ObjectExpression;
  readonly assigned: Map<string, Node>;
}

/** Finds the code that gave a field to what `setup`, `spawn` or `idle` returned, which no stand-in can watch. */
export class BuildTrace implements Tracer {
  /** The program to play. */
  readonly program: Program;
  culprit: Node | undefined;
  readonly #fault: Fault;
  /** Only while the fault's call runs, so that a module's own objects are never blamed for being used. */
  #makings: WeakMap<object, Making> | undefined;

  constructor(program: Program, fault: Fault) {
    this.#fault = fault;
    const nodes: AnyNode[] = [];
    const traced = rewritten(
      program,
      ["ObjectExpression", "AssignmentExpression"],
      (visited, _ancestors, wrap) => {
        const node = visited as AnyNode;
        const target = node.type === "AssignmentExpression" ? node.left : node;
        const isNamed = target.type === "MemberExpression" && target.object.type !== "Super" && !target.computed;
        if (isNamed || target.type === "ObjectExpression")
          wrap(isNamed ? target.object : target, `(__tickproof_made(${nodes.push(target) - 1},`, "))");
      },
      { made: (index: number, object: unknown) => this.#made(nodes[index] as AnyNode, object) },
    );
    this.program = { ...traced, tracer: this };
  }

  enter(machine: MachineId, { rule, seat, tick }: Call): void {
    const { where, tick: wantedTick } = this.#fault;
    if (tick === wantedTick && machine.name === where?.machine && rule === where.rule && seat === where.seat)
      this.#makings = new WeakMap();
  }

  exit(call: Call): void {
    const makings = this.#makings;
    this.#makings = undefined;
    if (makings === undefined) return;
    const roots = call.rule === "idle" ? [[call.returned, "input"] as const] : leftBy(call);
    const model = modelOf(this.program.config.game);
    const trail = roots.flatMap(([root, path]) => trailTo(model, root, path, this.#fault.field ?? ""));
    for (const [holder, key] of trail.toReversed()) {
      const { literal, assigned } = makings.get(holder) ?? {};
      const members = literal?.properties ?? [];
      this.culprit ??=
        assigned?.get(key) ??
        members.findLast((member) => member.type === "Property" && nameOf(member.key) === key) ??
        (key in holder ? members.findLast(({ type }) => type === "SpreadElement") : undefined) ??
        literal;
    }
  }

  watched<T>(_machine: string, _who: string, _tick: number, value: T): T {
    return value;
  }

  agreed(): void {}

  #made(node: AnyNode, object: unknown): unknown {
    if (this.#makings === undefined || typeof object !== "object" || object === null) return object;
    const making: Making = this.#makings.get(object) ?? { assigned: new Map() };
    this.#makings.set(object, making);
    if (node.type === "ObjectExpression") making.literal = node;
    else if (node.type === "MemberExpression") making.assigned.set(nameOf(node.property), node);
    return object;
  }
}

function nameOf(key: AnyNode): string {
  return key.type === "Identifier" ? key.name : key.type === "Literal" ? String(key.value) : "";
}
