import type { Model } from "../../../game/model.js";
import { netcodeHash } from "../../../netcode/wire/handshake.js";
import { parseFrame } from "../../../transport/admission.js";
import { type Fingerprint, HOLD_MS, type Routes, SIGNAL_PATH, SIGNAL_VERSION } from "../../../transport/signalling.js";
import { RefusedError } from "../../sockets/refused-error.js";
import { socketUrl } from "../../sockets/socket-url.js";
import { isReply } from "./replies.js";

/** How long to wait for the reply to a request. */
const REPLY_MS = HOLD_MS + 5000;
/** A limit that lifts within this long is waited out. Beyond it the caller is told. */
const MAX_WAIT_MS = 10_000;

/** What a signalling server knows of a game's rules. */
export function fingerprintOf(model: Model): Fingerprint {
  const { name, version = "" } = model.game;
  return { name, version: String(version), schemaHash: model.schemaHash, netcodeHash: netcodeHash(model) };
}

/** Resolves after a time, or as soon as `stop` is aborted. */
export function pause(durationMs: number, stop?: AbortSignal): Promise<void> {
  return new Promise((resolve) => {
    const finish = (): void => {
      clearTimeout(timer);
      stop?.removeEventListener("abort", finish);
      resolve();
    };
    const timer = setTimeout(finish, stop?.aborted ? 0 : durationMs);
    stop?.addEventListener("abort", finish);
  });
}

/** One peer's requests to a signalling server. */
export class SignalApi {
  readonly #base: string;
  readonly #query: string;
  /** From the last Retry-After, and the refusal that came with it. */
  #limit: { readonly untilMs: number; readonly error: RefusedError } | undefined;

  constructor(url: string) {
    const { origin, pathname, search } = new URL(socketUrl(url).replace("ws", "http"));
    this.#base = `${origin}${pathname.replace(/\/$/, "")}`;
    this.#query = search;
  }

  /** Rejects with a `RefusedError` if the server says no, and an Error if it is not reached or `stop` is aborted. */
  async ask<R extends keyof Routes>(
    route: R,
    request: Routes[R]["request"],
    stop?: AbortSignal,
  ): Promise<Routes[R]["reply"]> {
    const giveUpAtMs = performance.now() + MAX_WAIT_MS;
    for (;;) {
      const limit = this.#limit;
      if (limit !== undefined && limit.untilMs > giveUpAtMs) throw limit.error;
      if (limit !== undefined && limit.untilMs > performance.now())
        await pause(limit.untilMs - performance.now(), stop);
      const { response, body } = await this.#post(route, request, stop);
      if (response.ok && isReply(route, body)) return body as Routes[R]["reply"];
      if (typeof body?.reason !== "string" || typeof body.message !== "string") {
        const fix = "Run tickproof signal there, or tickproof serve with a lockstep or rollback game.";
        throw new Error(`${this.#base} is no signalling server: it answered with status ${response.status}. ${fix}`);
      }
      const error = new RefusedError(body.reason, body.message, body.retry === true);
      if (response.status !== 429) throw error;
      const waitSec = Math.max(1, Number(response.headers.get("retry-after")) || 0);
      this.#limit = { untilMs: performance.now() + waitSec * 1000, error };
    }
  }

  /** Sends a request that outlives its page, and whose reply does not matter. */
  tell<R extends keyof Routes>(route: R, request: Routes[R]["request"]): void {
    this.#fetch(route, request, { keepalive: true, signal: AbortSignal.timeout(REPLY_MS) })
      .then((response) => response.text())
      .catch(() => {});
  }

  async #post(route: string, request: object, stop: AbortSignal | undefined) {
    const attempt = new AbortController();
    const abort = (): void => attempt.abort();
    const deadline = setTimeout(abort, REPLY_MS);
    stop?.addEventListener("abort", abort);
    try {
      stop?.throwIfAborted();
      const response = await this.#fetch(route, request, { signal: attempt.signal });
      return { response, body: parseFrame(await response.text()) };
    } catch (cause) {
      throw new Error(`Cannot reach a signalling server at ${this.#base}. Is it running there?`, { cause });
    } finally {
      clearTimeout(deadline);
      stop?.removeEventListener("abort", abort);
    }
  }

  /** The body goes as plain text, which spares a page on another origin a preflight request. */
  #fetch(route: string, request: object, init: RequestInit): Promise<Response> {
    const url = `${this.#base}${SIGNAL_PATH}${SIGNAL_VERSION}/${route}${this.#query}`;
    return fetch(url, { ...init, method: "POST", body: JSON.stringify(request) });
  }
}
