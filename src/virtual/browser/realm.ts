import type { Machine, MachineTimer } from "../core/machine.js";
import { GlobalObject, sharedGlobals } from "../program/global-object.js";

/** Node's own globals. `global` is defined again, because old bundlers supply it. */
const NODE_GLOBALS = ["process", "Buffer", "setImmediate", "clearImmediate", "global", "require", "module", "gc"];
let shared: object | undefined;

/** A page or one of its Workers: a global object, and the share of a machine's events that run its code. */
export class Realm {
  readonly machine: Machine;
  readonly url: URL;
  readonly global: GlobalObject;
  /** Told of an error that left one of its callbacks, before the machine is. */
  onError: ((thrown: unknown) => void) | undefined;
  /** What to release when it is closed. */
  readonly onClose = new Set<() => void>();
  #isClosed = false;

  constructor(machine: Machine, url: URL) {
    this.machine = machine;
    this.url = url;
    shared ??= sharedGlobals(NODE_GLOBALS);
    this.global = new GlobalObject(shared);
  }

  get isClosed(): boolean {
    return this.#isClosed || this.machine.isHalted;
  }

  /** Calls the program. An error is reported, and whoever called goes on. */
  call(callback: unknown, self?: unknown, args: readonly unknown[] = []): unknown {
    if (this.isClosed) return undefined;
    try {
      return Reflect.apply(callback as () => unknown, self, args);
    } catch (thrown) {
      this.report(thrown);
      return undefined;
    }
  }

  report(thrown: unknown): void {
    this.onError?.(thrown);
    this.machine.crash(thrown, "uncaught");
  }

  /** A timer that never fires once the realm is closed. */
  timer(callback: () => void): MachineTimer {
    return this.machine.timer(() => this.#isClosed || callback());
  }

  /** Runs a callback as an event of its own, as soon as can be. */
  soon(callback: () => void): void {
    this.machine.schedule(() => this.#isClosed || callback());
  }

  /** Reports a call that cannot be simulated, and returns the error to fail it with. */
  unsupported(name: string): Error {
    return this.machine.block({ kind: "unsupported", name }, `${name} cannot be simulated.`);
  }

  /** Defines globals that are made on first use. A program may assign to them. */
  defineLazily(makers: Readonly<Record<string, () => unknown>>): void {
    for (const [name, make] of Object.entries(makers)) {
      const settle = (value: unknown): unknown => {
        this.global.define({ [name]: value });
        return value;
      };
      Object.defineProperty(this.global.value, name, { configurable: true, get: () => settle(make()), set: settle });
    }
  }

  close(): void {
    this.#isClosed = true;
    for (const release of [...this.onClose]) release();
    this.onClose.clear();
  }
}
