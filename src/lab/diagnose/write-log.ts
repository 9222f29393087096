import type { Model } from "../../game/model.js";
import type { ValueFault } from "../../schema/compile.js";
import { generalPath } from "../../schema/diff.js";
import type { Call } from "../../simulate/call.js";
import { joinPath } from "../../simulate/contexts.js";
import { childPath, entriesOf, isInPath, pathsOf, targetPath, walkObjects } from "../machine/places.js";
import type { Tracer } from "../machine/tracer.js";
import { type Fault, isNaNFault } from "../results/fault.js";
import type { MachineId } from "../results/whereabouts.js";
import { collectionHandler } from "./collection-stand-ins.js";

/** The most writes that are noted, because each takes a stack trace. */
const MAX_WRITES = 50_000;

/** One assignment to the state, or to an input. */
export interface Write {
  readonly path: string;
  readonly stack: string;
  /** Whether it went to something that was only to be read. */
  readonly forbidden: boolean;
  /** The path of the first NaN in what it stored. */
  readonly nanPath: string | undefined;
  /** Where the state had the object that it stored, if it did. */
  readonly from: string | undefined;
  /** Whether it stored an object, and whether that holds any that the state did not have. */
  readonly stored: "scalar" | "known objects" | "new objects";
}

/** Notes every write of the calls in which a fault showed, by handing them stand-ins for their arguments. */
export class WriteLog implements Tracer {
  readonly writes: Write[] = [];
  readonly #fault: Fault;
  readonly #model: Model;
  readonly #paths = new WeakMap<object, string>();
  readonly #proxies = new WeakMap<object, object>();
  readonly #originals = new WeakMap<object, object>();
  #replaced: Pick<Call, "view" | "input" | "target"> | undefined;
  #call: Call | undefined;
  /** The write that took the fault's field out of its schema, if none has brought it back. */
  #breaker: Write | undefined;

  constructor(fault: Fault, model: Model) {
    this.#model = model;
    this.#fault = fault;
  }

  enter(machine: MachineId, call: Call): void {
    const { where } = this.#fault;
    if (!this.#isWanted(machine.name, call.rule, call.tick) || (where?.seat !== null && where?.seat !== call.seat))
      return;
    const { view, input, target } = call;
    this.#replaced = { view, input, target };
    this.#call = { ...call };
    call.view = this.#standIn(view, "", true);
    call.input = this.#standIn(input, "input", true);
    call.target = this.#standIn(target, targetPath(call), false);
  }

  exit(call: Call): void {
    Object.assign(call, this.#replaced);
    this.#replaced = undefined;
  }

  watched<T>(machine: string, who: string, tick: number, value: T, path: string): T {
    return this.#isWanted(machine, who, tick) ? this.#standIn(value, path, true) : value;
  }

  agreed(): void {}

  /** The write that is to blame for the fault. */
  culprit(): Write | undefined {
    const { kind, field } = this.#fault;
    const wanted = generalPath(field ?? "");
    const forbidden = this.writes.filter((write) => write.forbidden);
    const pool =
      kind === "illegal-write" && forbidden.length > 0 ? forbidden : this.writes.filter((write) => !write.forbidden);
    if (pool === forbidden) return pool.find(({ path }) => generalPath(path) === wanted) ?? pool[0];
    // One NaN spreads to every field that is computed from it.
    const firstNaN = isNaNFault(this.#fault) ? pool.find((write) => write.nanPath !== undefined) : undefined;
    const exact = pool.filter(
      (write) => generalPath(write.path) === wanted && (kind === "aliasing" || write.stored !== "known objects"),
    );
    const first = kind === "not-in-schema";
    return (
      firstNaN ??
      this.#breaker ??
      (kind === "aliasing" ? pool.findLast(({ from, path }) => path === field || from === field) : undefined) ??
      (first ? exact : exact.toReversed()).find(({ path }) => path === field) ??
      exact.at(-1) ??
      pool.findLast(({ path, stored }) => stored === "new objects" && isInPath(generalPath(path), wanted)) ??
      pool.findLast(
        ({ path }) =>
          isInPath(wanted, generalPath(path)) || isInPath(generalPath(path), wanted) || generalPath(path) === wanted,
      )
    );
  }

  #isWanted(machine: string, rule: string, tick: number): boolean {
    const { where, tick: wantedTick } = this.#fault;
    return tick === wantedTick && machine === where?.machine && rule === where.rule;
  }

  #standIn<T>(value: T, path: string, forbidden: boolean): T {
    if (typeof value !== "object" || value === null || this.#originals.has(value) || Object.isFrozen(value))
      return value;
    // An engine's object may refuse a stand-in, and no write to it is to a field.
    if (this.#model.opaqueFields.some((field) => field.path === path)) return value;
    let proxy = this.#proxies.get(value);
    if (proxy === undefined) {
      const ofCollection = collectionHandler(value, path, {
        standIn: (child, at) => this.#standIn(child, at, forbidden),
        original: (given) => this.#originals.get(given as object) ?? given,
        wrote: (at, child) => {
          this.#note(at, child, forbidden);
          this.#judge(path);
        },
      });
      proxy = new Proxy<object>(
        value,
        ofCollection ?? {
          get: (holder, key) => {
            const child = Reflect.get(holder, key);
            return typeof key === "symbol"
              ? child
              : this.#standIn(child, childPath(this.#model, path, holder, key, child), forbidden);
          },
          set: (holder, key, given) => {
            const child = this.#originals.get(given) ?? given;
            // `push` and `splice` also set the length, which says nothing new.
            const isEcho = key === "length" && Reflect.get(holder, key) === child;
            if (typeof key === "string" && !isEcho)
              this.#note(childPath(this.#model, path, holder, key, child), child, forbidden);
            const done = Reflect.set(holder, key, child);
            this.#judge(path);
            return done;
          },
          deleteProperty: (holder, key) => {
            this.#note(
              childPath(this.#model, path, holder, String(key), Reflect.get(holder, key)),
              undefined,
              forbidden,
            );
            return Reflect.deleteProperty(holder, key);
          },
        },
      );
      this.#proxies.set(value, proxy);
      this.#originals.set(proxy, value);
      this.#paths.set(value, path);
    }
    return proxy as T;
  }

  /** Checks whether the fault's field is within its schema, if the last write was to it. */
  #judge(holderPath: string): void {
    const call = this.#call;
    const { kind, field } = this.#fault;
    // A list or a collection also goes wrong by what is put into it.
    if (call === undefined || kind !== "bad-value" || (this.writes.at(-1)?.path !== field && holderPath !== field))
      return;
    const faults: ValueFault[] = [];
    const { player, state } = this.#model;
    if (call.rule === "move") player.settle(player.create(), call.target, faults);
    else state.settle(state.create(), call.target, faults);
    const isBad = faults.some(({ path }) => joinPath(targetPath(call), path) === field);
    this.#breaker = isBad ? (this.#breaker ?? this.writes.at(-1)) : undefined;
  }

  #note(path: string, value: unknown, forbidden: boolean): void {
    if (this.writes.length >= MAX_WRITES) return;
    let nanPath = Number.isNaN(value) ? path : undefined;
    let stored: Write["stored"] = typeof value === "object" && value !== null ? "known objects" : "scalar";
    const seen = new Set<object>();
    walkObjects(value, (object) => {
      if (this.#proxies.has(object) || this.#originals.has(object) || seen.has(object)) return false;
      seen.add(object);
      const members = entriesOf(object);
      const [nanKey] = members.find(([, member]) => Number.isNaN(member)) ?? [];
      if (nanKey !== undefined)
        nanPath ??= childPath(
          this.#model,
          pathsOf(this.#model, value, path, object, 1)[0] ?? path,
          object,
          nanKey,
          NaN,
        );
      if (!Array.isArray(object) || members.some(([, member]) => typeof member !== "object")) stored = "new objects";
      return true;
    });
    const from = this.#paths.get(value as object);
    this.writes.push({ path, stack: String(new Error().stack), forbidden, nanPath, stored, from });
  }
}
