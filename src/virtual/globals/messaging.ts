// MessageChannel and BroadcastChannel, whose messages are events of one machine.
import type { Machine } from "../core/machine.js";

type Listener = (value: unknown) => void;
type Transfer = Iterable<unknown> | { readonly transfer?: Iterable<unknown> };

interface Message {
  readonly data: unknown;
  readonly ports: readonly Port[];
}

/** What both sorts of channel have. */
class Receiver extends EventTarget {
  onmessageerror: unknown = null;
  #onmessage: ((event: Event) => void) | null = null;
  readonly #callHandler = (event: Event): void => this.#onmessage?.call(this, event);

  get onmessage(): ((event: Event) => void) | null {
    return this.#onmessage;
  }

  set onmessage(handler: ((event: Event) => void) | null) {
    this.#onmessage = typeof handler === "function" ? handler : null;
    this.addEventListener("message", this.#callHandler);
  }

  ref(): this {
    return this;
  }

  unref(): this {
    return this;
  }
}

/** A `MessagePort`. As in Node, it starts with its first listener, and also has the methods of an emitter. */
class Port extends Receiver {
  readonly #machine: Machine;
  readonly #waiting: Message[] = [];
  readonly #adapters = new WeakMap<Listener, EventListener>();
  #peer: Port | undefined;
  #isStarted = false;

  constructor(machine: Machine, peer?: Port) {
    super();
    this.#machine = machine;
    this.#peer = peer;
    if (peer !== undefined) peer.#peer = this;
  }

  postMessage(value: unknown, transfer?: Transfer): void {
    const message = cloneMessage(value, transfer);
    if (this.#peer !== undefined) this.#peer.#receive(message);
  }

  start(): void {
    this.#isStarted = true;
    for (const message of this.#waiting.splice(0)) this.#receive(message);
  }

  close(): void {
    if (this.#peer === undefined) return;
    for (const port of [this, this.#peer]) {
      port.#peer = undefined;
      this.#machine.schedule(() => port.dispatchEvent(new Event("close")));
    }
  }

  override addEventListener(...given: Parameters<EventTarget["addEventListener"]>): void {
    super.addEventListener(...given);
    if (given[0] === "message") this.start();
  }

  on(type: string, listener: Listener): this {
    this.addEventListener(type, this.#adapt(listener));
    return this;
  }

  once(type: string, listener: Listener): this {
    this.addEventListener(type, this.#adapt(listener), { once: true });
    return this;
  }

  off(type: string, listener: Listener): this {
    this.removeEventListener(type, this.#adapt(listener));
    return this;
  }

  addListener(type: string, listener: Listener): this {
    return this.on(type, listener);
  }

  removeListener(type: string, listener: Listener): this {
    return this.off(type, listener);
  }

  #adapt(listener: Listener): EventListener {
    const adapter = this.#adapters.get(listener) ?? ((event) => listener.call(this, (event as MessageEvent).data));
    this.#adapters.set(listener, adapter);
    return adapter;
  }

  #receive(message: Message): void {
    if (this.#isStarted) this.#machine.schedule(() => deliver(this, message));
    else this.#waiting.push(message);
  }
}

/** The open channels of each machine, which its page and its Workers share. */
const openChannels = new WeakMap<Machine, Set<Broadcast>>();

class Broadcast extends Receiver {
  readonly name: string;
  readonly #machine: Machine;
  readonly #open: Set<Broadcast>;

  constructor(machine: Machine, name: string) {
    super();
    this.name = String(name);
    this.#machine = machine;
    this.#open = (openChannels.get(machine) ?? new Set<Broadcast>()).add(this);
    openChannels.set(machine, this.#open);
  }

  postMessage(value: unknown): void {
    if (!this.#open.has(this)) throw new DOMException("BroadcastChannel is closed.", "InvalidStateError");
    for (const other of this.#open) {
      if (other === this || other.name !== this.name) continue;
      const message = cloneMessage(value);
      this.#machine.schedule(() => this.#open.has(other) && deliver(other, message));
    }
  }

  close(): void {
    this.#open.delete(this);
  }
}

/** The channel classes of one machine. */
export function messagingGlobals(machine: Machine): object {
  return {
    MessagePort: Port,
    MessageChannel: class MessageChannel {
      readonly port1 = new Port(machine);
      readonly port2 = new Port(machine, this.port1);
    },
    BroadcastChannel: class BroadcastChannel extends Broadcast {
      constructor(name: string) {
        super(machine, name);
      }
    },
  };
}

/** Copies a message as `postMessage` does. A transferred port stays the same object. */
export function cloneMessage(value: unknown, transfer?: Transfer | null): Message {
  const listed = transfer == null ? [] : [...(Symbol.iterator in transfer ? transfer : (transfer.transfer ?? []))];
  const ports = listed.filter((each) => each instanceof Port);
  const buffers = listed.filter((each) => !(each instanceof Port)) as Transferable[];
  if (ports.length === 0) return { data: structuredClone(value, { transfer: buffers }), ports };
  // Cloning keeps identity, so the copies of the ports can be found in the copy of the value.
  const [copy, ...copies] = structuredClone([value, ...ports], { transfer: buffers });
  const seen = new Set<unknown>();
  const restore = (part: unknown): unknown => {
    if (copies.includes(part)) return ports[copies.indexOf(part)];
    if (typeof part !== "object" || part === null || ArrayBuffer.isView(part) || seen.has(part)) return part;
    seen.add(part);
    for (const [key, child] of Object.entries(part)) Reflect.set(part, key, restore(child));
    return part;
  };
  return { data: restore(copy), ports };
}

function deliver(target: EventTarget, { data, ports }: Message): void {
  // The constructor takes only real ports, and would turn undefined into null.
  target.dispatchEvent(
    Object.defineProperties(new MessageEvent("message"), { data: { value: data }, ports: { value: ports } }),
  );
}
