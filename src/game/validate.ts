import { compile } from "../schema/compile.js";
import { isStructLike } from "../schema/struct.js";
import {
  branch,
  isSchema,
  MAX_SEATS,
  nodeOf,
  SchemaError,
  type SchemaNode,
  type StructNode,
  withSeat,
} from "../schema/t.js";
import { nodesIn } from "../schema/walk.js";
import { didYouMean } from "../text/nearest.js";
import { entityListsOf } from "./entity-lists.js";
import { allNodesOf } from "./hidden-fields.js";
import { MAX_PEERS, MAX_PENDING_INPUTS, MODES } from "./modes.js";
import { opaqueFieldsOf } from "./opaque-fields.js";
import type { Game, Mode } from "./types.js";

/** The highest tick rate allowed, which is above the refresh rate of any display. */
const MAX_TICK_RATE = 1000;
/** A game may name this many events, and as many commands. */
const MAX_NAMES = 1024;
/** Keeps a peer's guessed inputs for all seats small enough to fit in one misprediction report. */
const MAX_ROLLBACK_TICKS = MAX_PENDING_INPUTS / MAX_PEERS;
const MAX_INPUT_DELAY_SEC = 0.5;
const MAX_GRACE_MS = 24 * 3_600_000;
/** With a longer rewind, players are hit so long after taking cover that lag compensation does more harm than good. */
const MAX_REWIND_MS = 1000;
/** The smallest bandwidth budget. Packet headers alone take about a third of it. */
const MIN_BYTES_PER_SEC = 1000;
const MAX_BYTES_PER_SEC = 1_200_000;
const MAX_NAME_LENGTH = 100;

/** Each of these travels in a packet that cannot be refused or put off, so its largest value has to fit. */
const MAX_BYTES = { input: 16 * 1024, join: 16 * 1024, settings: 1024 * 1024 } as const;

const REQUIRED_RULES = ["setup", "spawn", "move"];
const OPTIONAL_RULES = ["step", "leave", "idle", "correctionSize"];
const STRUCTS = ["input", "player", "world"];
const OPTIONS = ["name", "version", "tickRate", "seats", "netcode", "defaultSettings", "visibility", "projectiles"];
const OPTIONAL_SCHEMAS = ["settings", "join", "outcome", "commands", "serverCommands", "events"];
const KEYS = [...OPTIONS, ...STRUCTS, ...OPTIONAL_SCHEMAS, ...REQUIRED_RULES, ...OPTIONAL_RULES];

type Fields = Readonly<Record<string, unknown>>;

/** Throws a message with the cause and the fix unless every part of a game's definition is well formed. */
export function checkGame(game: Game): void {
  checkDefinition(game);
  checkOpaque(game);
  checkSizes(game);
  checkVisibility(game);
  checkProjectiles(game);
}

/** Checks the type and range of each option. The other checks rely on it. */
function checkDefinition(value: unknown): void {
  const stray = netcodeKeys().find((key) => isStructLike(value) && key in value);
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
  for (const key of ["events", "commands", "serverCommands"]) if (game[key] !== undefined) checkNamed(key, game[key]);
  const shared = Object.keys(game.serverCommands ?? {}).find((name) => Object.hasOwn(game.commands ?? {}, name));
  if (shared !== undefined)
    refuse(`"${shared}" is in both commands and serverCommands, so a client could pass for the server. Rename one.`);
  for (const rule of [...REQUIRED_RULES, ...OPTIONAL_RULES]) {
    if (game[rule] === undefined && OPTIONAL_RULES.includes(rule)) continue;
    checkFunction(rule, game[rule]);
  }
  if (game.netcode !== undefined) checkNetcode(game.netcode, game.tickRate as number, seats.min as number);
}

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

function checkOpaque(game: Game): void {
  const fields = opaqueFieldsOf(nodeOf(game.world));
  if (allNodesOf(game).filter(({ kind }) => kind === "opaque").length > fields.length)
    refuse(
      "a t.opaque must be a field of the world, or of a struct in it, with no list or wrapper around it. Move it there.",
    );
  for (const { path, methods } of fields) {
    const { save, load, free } = fieldsOf(`the t.opaque of ${path}`, methods, ["save", "load", "free"]);
    for (const [key, method] of Object.entries({ save, load, ...(free !== undefined && { free }) }))
      checkFunction(`the ${key} of ${path}`, method);
  }
}

/** Throws unless schemas that are each within their own limits also fit a state and a packet. */
function checkSizes(game: Game): void {
  checkState(game);
  for (const [name, limit] of Object.entries(MAX_BYTES)) {
    const schema = game[name as keyof typeof MAX_BYTES];
    const bytes = schema === undefined ? 0 : Math.ceil(compile(schema).maxBits / 8);
    if (bytes > limit) refuse(`${name} can take ${bytes} bytes, and the limit is ${limit}. Lower a length in it.`);
  }
}

function checkState({ world, player, seats }: Game): void {
  const item = nodeOf(withSeat(player)) as StructNode;
  const lead = `the state { world, players } is one schema, with room for ${seats.max} players, and`;
  try {
    const players = branch(lead, { kind: "keyed", key: "seat", item, maxLength: seats.max }, [item], seats.max);
    const fields = Object.entries({ world, players }).map(([name, schema]) => ({ name, node: nodeOf(schema) }));
    branch(lead, { kind: "struct", fields }, [nodeOf(world), nodeOf(players)]);
  } catch (error) {
    if (!(error instanceof SchemaError)) throw error;
    refuse(error.message);
  }
}

/** Throws unless a game's `visibility` and `t.ownerOnly` fields can be honoured. Run `checkDefinition` first. */
function checkVisibility(game: Game): void {
  const lists = entityListsOf(nodeOf(game.world));
  const isNoEntity = (node: SchemaNode): boolean => !lists.some(({ item }) => item === node);
  const ownerless = { world: game.world, settings: game.settings, outcome: game.outcome };
  for (const [name, schema] of Object.entries(ownerless)) {
    if (schema === undefined || !nodesIn(nodeOf(schema), isNoEntity).some((node) => node.ownerOnly)) continue;
    refuse(
      `${name} has a t.ownerOnly that nobody owns. Put it in a player, an entity or an event, or use t.serverOnly.`,
    );
  }
  if (game.visibility === undefined) return;

  const given = fieldsOf("visibility", game.visibility, ["players", "entities", "events", "position", "spectators"]);
  const { players, entities = {}, events = {}, position, spectators = false } = given;
  if (position !== undefined) checkFunction("visibility.position", position);
  if (typeof spectators !== "boolean" && spectators !== "all")
    refuse('visibility.spectators must be true, false or "all".');
  const checkRule = (name: string, rule: unknown, item: SchemaNode): void => {
    const { within, ...functions } = fieldsOf(name, rule, ["within", "when", "priority"]);
    for (const [key, value] of Object.entries(functions))
      if (value !== undefined) checkFunction(`${name}.${key}`, value);
    if (within === undefined) return;
    checkNumber(`${name}.within`, within, 1e-6, 1e12, false);
    if (position === undefined && !(hasPosition(item) && hasPosition(nodeOf(game.player))))
      refuse(
        `${name}.within needs the fields x and y, in those things and in the player. Or give visibility.position.`,
      );
  };
  if (players !== undefined) checkRule("visibility.players", players, nodeOf(game.player));
  const names = lists.map(({ name }) => name);
  for (const [name, rule] of Object.entries(fieldsOf("visibility.entities", entities))) {
    const list = lists[names.indexOf(name)];
    const hint = didYouMean(name, names) || " Name one that structs alone lead to.";
    if (list === undefined)
      refuse(`visibility.entities names "${name}", which is no t.entities list of the world.${hint}`);
    checkRule(`visibility.entities.${name}`, rule, list.item);
  }
  for (const [name, rule] of Object.entries(fieldsOf("visibility.events", events, Object.keys(game.events ?? {}))))
    checkFunction(`visibility.events.${name}`, rule);
}

function hasPosition(node: SchemaNode): boolean {
  if (node.kind === "union") return node.variants.every((variant) => hasPosition(variant.node));
  return node.kind === "struct" && ["x", "y"].every((axis) => node.fields.some(({ name }) => name === axis));
}

function checkProjectiles({ projectiles = {}, world }: Game): void {
  const names = entityListsOf(nodeOf(world)).map(({ name }) => name);
  for (const [name, rule] of Object.entries(fieldsOf("projectiles", projectiles))) {
    if (!names.includes(name)) {
      const hint = didYouMean(name, names) || " Name one that structs alone lead to.";
      refuse(`projectiles names "${name}", which is no t.entities list of the world.${hint}`);
    }
    if (!isStructLike(rule)) {
      checkFunction(`projectiles.${name}`, rule);
      continue;
    }
    const { fly, ...optional } = fieldsOf(`projectiles.${name}`, rule, ["fly", "carry", "isSpent"]);
    checkFunction(`projectiles.${name}.fly`, fly);
    for (const [key, value] of Object.entries(optional))
      if (value !== undefined) checkFunction(`projectiles.${name}.${key}`, value);
  }
}

function fieldsOf(name: string, value: unknown, known?: readonly string[]): Fields {
  if (!isStructLike(value)) {
    refuse(
      `${name} must be an object${known && known.length < 6 ? ` with ${known.join(", ")}` : ""}, not ${shown(value)}.`,
    );
  }
  for (const key of known ? Object.keys(value) : []) {
    if (!known?.includes(key))
      refuse(`${name} has no option "${key}".${didYouMean(key, known ?? []) || " Remove it."}`);
  }
  return value as Fields;
}

function checkNumber(name: string, value: unknown, min: number, max: number, whole: boolean): void {
  if (typeof value === "number" && value >= min && value <= max && (!whole || Number.isInteger(value))) return;
  refuse(`${name} must be a ${whole ? "whole " : ""}number from ${min} to ${max}, not ${shown(value)}.`);
}

function checkFunction(name: string, value: unknown): void {
  if (typeof value !== "function") refuse(`${name} must be a function, not ${shown(value)}.`);
}

function refuse(message: string): never {
  throw new TypeError(`defineGame: ${message}`);
}

const shown = (value: unknown): string => (typeof value === "string" ? JSON.stringify(value) : String(value));
