// A client's matchmaking options carry who it is to `onCreate`, which may run in another process.

import { randomUUID } from "node:crypto";

const MAKER = "tickproof:maker";
const THIS_PROCESS = randomUUID();

/** The client whose request may make a room. */
export interface Maker {
  /** Empty if the address is not known. */
  readonly addressKey: string;
  /** The process that took the request. */
  readonly process: string;
}

/** Marks matchmaking options as a client's. */
export function markMaker(options: object, addressKey = ""): void {
  Reflect.set(options, MAKER, { addressKey, process: THIS_PROCESS } satisfies Maker);
}

/** Undefined if the options come from the server's own code. */
export function makerOf(options: unknown): Maker | undefined {
  return Object(options)[MAKER];
}

/** Matchmaking options as the client sent them, for the user's hooks. */
export function withoutMaker<Options>(options: Options): Options {
  if (typeof options === "object" && options !== null) Reflect.deleteProperty(options, MAKER);
  return options;
}

/**
 * An error of `onCreate` in a form that reaches its maker with its code. Between processes Colyseus passes on only the
 * message, but it reads one that is JSON as the error itself.
 */
export function errorFor(maker: Maker | undefined, error: unknown): unknown {
  const { code, message, stack } = Object(error);
  if (maker === undefined || maker.process === THIS_PROCESS || typeof code !== "number") return error;
  return Object.assign(new Error(JSON.stringify({ code, message })), { code, stack });
}
