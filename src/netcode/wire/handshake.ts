// A server's half of the handshake.

import type { Model } from "../../game/model.js";
import type { BitReader, BitWriter } from "../../schema/bits.js";
import { type Hello, MAX_TEXT, MAX_TOKEN, netcodeHash, type Refusal, type Welcome } from "./client-handshake.js";
import { PROTOCOL_VERSION, SESSION_BITS } from "./protocol.js";
import { writeSeat } from "./write-messages.js";

export * from "./client-handshake.js";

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

export function writeRefusal(w: BitWriter, refusal: Refusal): void {
  w.string(refusal.reason);
  w.string(refusal.message.slice(0, MAX_TEXT));
}

/** Whether a client drew session `a` before `b`. Sessions count up, and wrap. */
export function isEarlierSession(a: number, b: number): boolean {
  return (a - b) << (32 - SESSION_BITS) < 0;
}
