import { isRecord } from "../schema/struct.js";
import { isSchema, MAX_SEATS, nodeOf } from "../schema/t.js";
import { checkFunction, checkNumber, fieldsOf, refuse, shown } from "./check-fields.js";
import { MAX_PEERS, MAX_PENDING_INPUTS } from "./limits.js";
import type { Mode } from "./types.js";

/** Above any display's rate. */
const MAX_TICK_RATE = 1000;
/** Names of events, and of commands. */
const MAX_NAMES = 1024;
export const MODES: readonly Mode[] = ["server", "lockstep", "rollback"];
/** So that a peer's guesses for all seats fit one account of a correction. */
const MAX_ROLLBACK_TICKS = MAX_PENDING_INPUTS / MAX_PEERS;
const MAX_INPUT_DELAY_SEC = 0.5;
const MAX_GRACE_MS = 24 * 3_600_000;
/** Beyond this, being shot round a corner is worse than missing. */
const MAX_REWIND_MS = 1000;
/** Headers alone take about a third of this. */
const MIN_BYTES_PER_SEC = 1000;
const MAX_BYTES_PER_SEC = 1_200_000;
const MAX_NAME_LENGTH = 100;

const REQUIRED_RULES = ["setup", "spawn", "move"];
const OPTIONAL_RULES = ["step", "leave", "idle", "correctionSize"];
const STRUCTS = ["input", "player", "world"];
const KEYS = [
  ...["name", "version", "tickRate", "seats", "netcode", "defaultSettings", "visibility", "projectiles", ...STRUCTS],
  ...["settings", "join", "outcome", "commands", "events", ...REQUIRED_RULES, ...OPTIONAL_RULES],
];

function checkStruct(name: string, value: unknown): void {
  if (!isSchema(value) || nodeOf(value).kind !== "struct") refuse(`${name} must be a t.struct({ … }).`);
}

function checkNamed(name: string, value: unknown): void {
  if (isSchema(value)) refuse(`${name} must be a plain object of schemas by name, such as { hit: t.struct({ … }) }.`);
  const entries = Object.entries(fieldsOf(name, value));
  if (entries.length > MAX_NAMES) refuse(`${name} has ${entries.length} names, and the limit is ${MAX_NAMES}.`);
  for (const [key, schema] of entries) {
    if (!isSchema(schema)) refuse(`${name}.${key} must be a schema, such as t.struct({}).`);
  }
}

function netcodeRanges(tickRate: number): Record<string, [min: number, max: number, whole: boolean]> {
  return {
    inputRedundancy: [0, MAX_PENDING_INPUTS, true],
    inputQueueLimit: [1, MAX_PENDING_INPUTS, true],
    snapshotRate: [1, tickRate, false],
    inputDelayTicks: [0, Math.ceil(tickRate * MAX_INPUT_DELAY_SEC), true],
    maxRollbackTicks: [1, MAX_ROLLBACK_TICKS, true],
    graceMs: [0, MAX_GRACE_MS, false],
    maxRewindMs: [0, MAX_REWIND_MS, false],
    maxBytesPerSec: [MIN_BYTES_PER_SEC, MAX_BYTES_PER_SEC, false],
  };
}

const netcodeKeys = (): string[] => ["mode", "remotes", ...Object.keys(netcodeRanges(1))];

function checkNetcode(value: unknown, tickRate: number, fewestSeats: number): void {
  const netcode = fieldsOf("netcode", value, netcodeKeys());
  if (![undefined, "interpolate", "predict"].includes(netcode.remotes as string))
    refuse(`netcode.remotes must be "interpolate" or "predict", not ${shown(netcode.remotes)}.`);
  if (netcode.remotes === "predict" && netcode.maxRewindMs)
    refuse(
      "remotes that are predicted are drawn in the present, so there is nothing to rewind. Leave out maxRewindMs or remotes.",
    );
  if (netcode.mode !== undefined && !MODES.includes(netcode.mode as Mode)) {
    refuse(`netcode.mode must be "server", "lockstep" or "rollback", not ${shown(netcode.mode)}.`);
  }
  if ((netcode.mode ?? "server") !== "server" && fewestSeats > MAX_PEERS) {
    refuse(`${netcode.mode} is for at most ${MAX_PEERS} players, and seats.min is ${fewestSeats}. Use server mode.`);
  }
  for (const [key, range] of Object.entries(netcodeRanges(tickRate))) {
    if (key === "inputDelayTicks" && netcode[key] === "auto") continue;
    if (netcode[key] !== undefined) checkNumber(`netcode.${key}`, netcode[key], ...range);
  }
}

/** Throws a message with the cause and the fix unless this is a well-formed game. */
export function checkDefinition(value: unknown): void {
  const stray = netcodeKeys().find((key) => isRecord(value) && key in value);
  if (stray !== undefined) refuse(`${stray} is an option of netcode. Write netcode: { ${stray}: … }.`);
  const game = fieldsOf("the game", value, KEYS);
  if (typeof game.name !== "string" || game.name === "" || game.name.length > MAX_NAME_LENGTH) {
    refuse(`name must be a string of 1 to ${MAX_NAME_LENGTH} characters.`);
  }
  if (!["undefined", "string", "number"].includes(typeof game.version) || `${game.version}`.length > MAX_NAME_LENGTH) {
    refuse(`version must be a number, or a string of at most ${MAX_NAME_LENGTH} characters.`);
  }
  checkNumber("tickRate", game.tickRate, 1, MAX_TICK_RATE, false);
  const seats = fieldsOf("seats", game.seats, ["min", "max"]);
  checkNumber("seats.min", seats.min, 1, MAX_SEATS, true);
  checkNumber("seats.max", seats.max, seats.min as number, MAX_SEATS, true);
  for (const key of STRUCTS) checkStruct(key, game[key]);
  for (const key of ["settings", "join"]) if (game[key] !== undefined) checkStruct(key, game[key]);
  if (game.outcome !== undefined && !isSchema(game.outcome)) refuse("outcome must be a schema.");
  for (const key of ["events", "commands"]) if (game[key] !== undefined) checkNamed(key, game[key]);
  for (const rule of [...REQUIRED_RULES, ...OPTIONAL_RULES]) {
    if (game[rule] === undefined && OPTIONAL_RULES.includes(rule)) continue;
    checkFunction(rule, game[rule]);
  }
  if (game.netcode !== undefined) checkNetcode(game.netcode, game.tickRate as number, seats.min as number);
}
