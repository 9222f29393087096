// The handshake's types and a client's half of it. A page needs only this half, and a bundler splits code by whole files.

import type { Model } from "../../game/model.js";
import { type BitReader, type BitWriter, MalformedError } from "../../schema/bits.js";
import { hashString } from "../../schema/hash.js";
import { readSeat } from "./messages.js";
import { MAX_INPUT_NUMBER, PROTOCOL_VERSION } from "./protocol.js";

export const MAX_TEXT = 400;
export const MAX_TOKEN = 128;

/** Why a server will not, or will no longer, have a client. */
export interface Refusal {
  /** "protocol", "game", "version", "schema", "netcode", "full", "token", "ended", "replaced" or a host's own. */
  readonly reason: string;
  readonly message: string;
}

/** What a client asks for. */
export interface Hello {
  /** The same for every connection of one client, so that its events and commands carry on where they were. */
  readonly clientId: number;
  /** The secret of the seat to return to, or "". */
  readonly token: string;
  /** Whether this very client has been welcomed before, and so has counted events and commands. */
  readonly resuming?: boolean;
  readonly spectator: boolean;
  readonly join: unknown;
}

/** What a server grants. */
export interface Welcome {
  /** Null for a spectator. */
  readonly seat: number | null;
  readonly token: string;
  readonly firstNumber: number;
  readonly moveSeed: number;
  /** Only between peers, who all run `step`. */
  readonly stepSeed?: number;
  readonly settings: unknown;
  /** Whether the server wants the client's account of each correction. */
  readonly explains?: boolean;
}

/** Differs between two builds whose tick rate, seats, mode or netcode options do. */
export function netcodeHash({ game, netcode }: Model): number {
  return hashString(JSON.stringify([game.tickRate, game.seats.min, netcode]));
}

export function writeHello(w: BitWriter, model: Model, hello: Hello): void {
  w.varint(PROTOCOL_VERSION);
  w.string(model.game.name);
  w.string(String(model.game.version ?? ""));
  w.bits(model.schemaHash, 32);
  w.bits(netcodeHash(model), 32);
  w.varint(hello.clientId);
  w.string(hello.token.slice(0, MAX_TOKEN));
  w.bool(hello.resuming === true);
  w.bool(hello.spectator);
  model.join.encode(w, hello.join, model.join.create());
}

export function readWelcome(r: BitReader, { settings, hasPeers }: Model): Welcome {
  const welcome = {
    seat: readSeat(r),
    token: r.string(MAX_TOKEN),
    firstNumber: r.varint(),
    moveSeed: r.varint(),
    explains: r.bool(),
    stepSeed: hasPeers ? r.varint() : 0,
    settings: settings.decode(r, settings.create(), settings.create()),
  };
  if (welcome.firstNumber < 1 || welcome.firstNumber >= MAX_INPUT_NUMBER) {
    throw new MalformedError("the first input's number is out of range");
  }
  return welcome;
}

export function readRefusal(r: BitReader): Refusal {
  return { reason: r.string(MAX_TEXT), message: r.string(MAX_TEXT) };
}
