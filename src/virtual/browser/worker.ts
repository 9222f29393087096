import type { Runnable } from "../program/platform.js";
import { ProgramScript } from "../program/script.js";
import { errorEvent, fire, handlersFor, overwrite, type PageEvent, Target, withFirstArgument } from "./events.js";
import { blobAt } from "./fetch.js";
import { Realm } from "./realm.js";
import { defineScope, type Tab } from "./scope.js";

type Transfers = readonly unknown[] | { readonly transfer?: readonly unknown[] };
type Message = NonNullable<ConstructorParameters<typeof PageEvent>[1]>;

/** The fields of a message's event, with a copy of its data. Buffers are moved, and ports are handed over as they are. */
export function cloneMessage(data: unknown, transfers: Transfers = []): Message {
  const all = Symbol.iterator in transfers ? [...transfers] : (transfers.transfer ?? []);
  const ports = all.filter((each) => !(each instanceof ArrayBuffer));
  const transfer = all.filter((each) => each instanceof ArrayBuffer);
  if (typeof data !== "object" && typeof data !== "function") return { data, ports };
  if (ports.includes(data)) return { data, ports };
  if (ports.length === 0 || data === null) return { data: structuredClone(data, { transfer }), ports };
  // A port or a canvas cannot be cloned, so those among the message's own fields go around the copy.
  const handed = Object.entries(data).filter(([, value]) => ports.includes(value));
  const blanks = Object.fromEntries(handed.map(([key]) => [key, null]));
  const rest = handed.length === 0 ? data : Object.assign(Array.isArray(data) ? [] : {}, data, blanks);
  return { data: Object.assign(structuredClone(rest, { transfer }), Object.fromEntries(handed)), ports };
}

/** The `Worker` class of a page, or of another Worker. */
export function workerClass(parent: Realm, tab: Tab): unknown {
  return withFirstArgument(Worker, { parent, tab });
}

class Worker extends Target {
  readonly #realm: Realm;
  readonly #scope: Target;
  /** Messages wait here until its script has started. */
  #early: Message[] | undefined = [];
  #isTerminated = false;

  constructor({ parent, tab }: { parent: Realm; tab: Tab }, source: string | URL, options?: WorkerOptions) {
    super(parent);
    Object.assign(this, handlersFor("message messageerror error"));
    const url = new URL(source, parent.url);
    const loading = load(parent, tab, String(source), url);
    const realm = new Realm(parent.machine, /^https?:$/.test(url.protocol) ? url : new URL(parent.url));
    this.#realm = realm;
    this.#scope = defineScope(realm, tab, `worker ${tab.nextId()}`).target;
    const close = (): void => realm.close();
    parent.onClose.add(close);
    realm.onClose.add(() => parent.onClose.delete(close));
    realm.global.define({
      name: options?.name ?? "",
      location: url,
      Worker: workerClass(realm, tab),
      close: () => realm.soon(close),
      postMessage: (data: unknown, transfers?: Transfers) => {
        const message = cloneMessage(data, transfers);
        if (!realm.isClosed) parent.soon(() => this.#isTerminated || fire(this, "message", message));
      },
      importScripts: (...urls: string[]) => {
        if (urls.length > 0) throw realm.unsupported("importScripts");
      },
    });
    const socketClass = realm.global.value.WebSocket as typeof WebSocket;
    realm.defineLazily({ WebSocket: () => closingWith(realm, socketClass) });
    this.#passErrorsTo(parent);
    void loading.then((program) => realm.soon(() => this.#start(tab, program)));
  }

  postMessage(data: unknown, transfers?: Transfers): void {
    const message = cloneMessage(data, transfers);
    if (this.#early === undefined) this.#deliver(message);
    else this.#early.push(message);
  }

  terminate(): void {
    this.#isTerminated = true;
    this.#realm.close();
  }

  #start(tab: Tab, program: Runnable): void {
    void tab.run(program, this.#realm);
    for (const message of this.#early ?? []) this.#deliver(message);
    this.#early = undefined;
  }

  #deliver(message: Message): void {
    this.#realm.soon(() => fire(this.#scope, "message", message));
  }

  #passErrorsTo(parent: Realm): void {
    let isReporting = false;
    this.#realm.onError = (thrown) => {
      if (isReporting) return;
      isReporting = true;
      const isUnhandled = this.#scope.dispatchEvent(errorEvent(thrown));
      isReporting = false;
      if (isUnhandled) parent.soon(() => this.dispatchEvent(errorEvent(thrown)));
    };
  }
}

function load(parent: Realm, tab: Tab, source: string, url: URL): Promise<Runnable> {
  const blob = blobAt(tab, url);
  if (blob !== undefined) return parent.machine.realWork(() => blob.text()).then((text) => programOf(text, tab));
  const bundled = tab.program.worker(source);
  if (bundled === undefined) throw parent.unsupported(`new Worker(${JSON.stringify(source)})`);
  return Promise.resolve(bundled);
}

/** A program from a script's text. Its errors, of syntax too, come when it is run. */
function programOf(text: string, tab: Tab): Runnable {
  const script = new ProgramScript({
    filename: "blob:worker",
    code: `await (async function () {\n${text}\n}).call(globalThis);`,
    hostName: "__host",
    sloppyNames: text.match(/[A-Za-z_$][\w$]*(?=\s*=(?![=>])|\s+(?:in|of)\s)/g) ?? [],
  });
  return { ...tab.program, run: async ({ global }) => script.run(global, {}, undefined) };
}

/** A WebSocket class whose sockets close, unheard, when the realm does. */
function closingWith(realm: Realm, base: typeof WebSocket): typeof WebSocket {
  return new Proxy(base, {
    construct(target, args, newTarget) {
      const socket: WebSocket = Reflect.construct(target, args, newTarget);
      const close = (): void => {
        overwrite(socket, { dispatchEvent: () => true, ...handlersFor("open message error close") }).close();
      };
      realm.onClose.add(close);
      socket.addEventListener("close", () => realm.onClose.delete(close));
      return socket;
    },
  });
}
