import { cloneMessage } from "../globals/messaging.js";
import type { Runnable } from "../program/platform.js";
import { ProgramScript } from "../program/script.js";
import { OffscreenCanvas } from "./canvas.js";
import { errorEvent, fire, handlersFor, Target, withFirstArgument } from "./events.js";
import { blobAt } from "./fetch.js";
import { Realm } from "./realm.js";
import { defineScope, type Tab } from "./scope.js";

type Transfers = Parameters<typeof cloneMessage>[1];
type Message = Record<string, unknown>;

/** The fields of a message's event. A transferred canvas, which must be one of the data's own fields, stays the same. */
export function messageOf(value: unknown, transfers?: Transfers): Message {
  const listed = transfers ? [...(Symbol.iterator in transfers ? transfers : (transfers.transfer ?? []))] : [];
  const others = listed.filter((each) => !(each instanceof OffscreenCanvas));
  const { data, ports } = cloneMessage(value, others);
  if (others.length < listed.length)
    for (const [key, field] of Object.entries(value as object))
      if (field instanceof OffscreenCanvas) Reflect.set(data as object, key, field);
  return { data: value instanceof OffscreenCanvas ? value : data, ports };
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
        const message = messageOf(data, transfers);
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
    const message = messageOf(data, transfers);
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
      const listen = socket.addEventListener.bind(socket);
      const listeners: Parameters<typeof listen>[] = [];
      const close = (): void => {
        for (const listener of listeners) socket.removeEventListener(...listener);
        Object.assign(socket, handlersFor("open message error close")).close();
      };
      socket.addEventListener = (...listener: Parameters<typeof listen>): void => {
        listeners.push(listener);
        listen(...listener);
      };
      realm.onClose.add(close);
      listen("close", () => realm.onClose.delete(close));
      return socket;
    },
  });
}
