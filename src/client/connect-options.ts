import { isGame } from "../game/model.js";
import type { GameSchemas } from "../game/types.js";
import type { ConnectOptions } from "./types.js";
import { vetting } from "./vet.js";

type Options = ConnectOptions<GameSchemas>;

const MAX_KEEP_SEC = 60;

/** Throws a TypeError unless the options go together. `own` names those that this way of connecting adds. */
export function checkConnectOptions(options: Options, own?: string): void {
  if (!isGame(options?.game)) throw new TypeError("connect needs { game }, as defineGame returns it.");
  vetting()?.optionNames(options, own);
  const { keepSec = 0, signal } = options;
  if (!(typeof keepSec === "number" && keepSec >= 0 && keepSec <= MAX_KEEP_SEC))
    throw new TypeError(`keepSec must be a number from 0 to ${MAX_KEEP_SEC}.`);
  if (signal !== undefined && typeof signal?.throwIfAborted !== "function")
    throw new TypeError("signal must be an AbortSignal, such as an AbortController's signal.");
  if (options.token !== undefined && options.room === undefined)
    throw new TypeError("connect needs the room of that token.");
  if (!options.peerToPeer && (options.listed || options.shareCauses))
    throw new TypeError("listed and shareCauses need peerToPeer: true. Otherwise the server decides both.");
}
