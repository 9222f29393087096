import type { Model } from "../../game/model.js";
import { type BitReader, type BitWriter, MalformedError } from "../../schema/bits.js";
import { hashString } from "../../schema/hash.js";
import { readSeat, writeSeat } from "./messages.js";
import { MAX_INPUT_NUMBER, PROTOCOL_VERSION } from "./protocol.js";

const MAX_TEXT = 400;
const MAX_TOKEN = 128;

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

function reload(reason: string, cause: string): Refusal {
  return { reason, message: `${cause} Reload the page, or build the client and the server from the same code.` };
}

/** The refusal for a client whose rules are not the server's, if they are not. */
export function otherRules(
  model: Model,
  client: { name: string; version: string; schemaHash: number; netcodeHash: number },
): Refusal | undefined {
  const { name, version = "" } = model.game;
  if (client.name !== name) return reload("game", `The server runs another game, "${name}".`);
  if (client.version !== String(version)) {
    return reload("version", `The server runs another version of "${name}"${version === "" ? "" : `, ${version}`}.`);
  }
  if (client.schemaHash !== model.schemaHash) return reload("schema", "The client's schemas differ from the server's.");
  if (client.netcodeHash !== netcodeHash(model)) {
    return reload("netcode", "The client's tick rate, seats, mode or netcode options differ from the server's.");
  }
  return undefined;
}

/** Reads a hello as far as it is known to be readable, and refuses one from another game or build. */
export function readHello(r: BitReader, model: Model): Hello | Refusal {
  const protocol = r.varint();
  if (protocol !== PROTOCOL_VERSION) {
    return reload("protocol", `The client speaks tickproof protocol ${protocol} and the server ${PROTOCOL_VERSION}.`);
  }
  const [name, version] = [r.string(MAX_TEXT), r.string(MAX_TEXT)];
  const refusal = otherRules(model, { name, version, schemaHash: r.bits(32), netcodeHash: r.bits(32) });
  if (refusal !== undefined) return refusal;
  return {
    clientId: r.varint(),
    token: r.string(MAX_TOKEN),
    resuming: r.bool(),
    spectator: r.bool(),
    join: model.join.decode(r, model.join.create(), model.join.create()),
  };
}

export function writeWelcome(w: BitWriter, { settings, hasPeers }: Model, welcome: Welcome): void {
  writeSeat(w, welcome.seat);
  w.string(welcome.token);
  w.varint(welcome.firstNumber);
  w.varint(welcome.moveSeed);
  w.bool(welcome.explains === true);
  if (hasPeers) w.varint(welcome.stepSeed ?? 0);
  const known = hasPeers ? welcome.settings : settings.copyVisible(settings.create(), welcome.settings);
  settings.encode(w, known, settings.create());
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

export function writeRefusal(w: BitWriter, refusal: Refusal): void {
  w.string(refusal.reason);
  w.string(refusal.message.slice(0, MAX_TEXT));
}

export function readRefusal(r: BitReader): Refusal {
  return { reason: r.string(MAX_TEXT), message: r.string(MAX_TEXT) };
}
