import { compile, compileWith, type Ops, type ValueFault } from "../schema/compile.js";
import { hashString } from "../schema/hash.js";
import { whenKindsLoaded } from "../schema/kinds-support.js";
import { isStructLike, looping } from "../schema/struct.js";
import { nodeOf, type Schema, seated, t, withSeat } from "../schema/t.js";
import { didYouMean } from "../text/nearest.js";
import { type EntityShape, entityShapesOf } from "./entities.js";
import { type EntityList, entityListsOf } from "./entity-lists.js";
import { hasSecrets, showsSeatsDifferently } from "./hidden-fields.js";
import { MAX_PEERS, MAX_PENDING_INPUTS } from "./modes.js";
import { type OpaqueField, opaqueFieldsOf } from "./opaque-fields.js";
import { type ProjectileList, projectileListsOf } from "./projectiles.js";
import { MAX_BEYOND_MS, MAX_GAP_MS, seenFields } from "./seen.js";
import type { Player, State } from "./state.js";
import type { Game, GameSchemas, Mode, NamedSchemas, NetcodeOptions } from "./types.js";
import { vet } from "./vet.js";

const DEFAULT_SNAPSHOT_RATE = 20;
/**
 * The default rollback window. Longer guesses are so often wrong that the game feels worse than it would with a delay.
 */
const DEFAULT_ROLLBACK_MS = 200;
/** How long a seat is kept for a disconnected player by default: enough for a closed laptop or a tunnel. */
const DEFAULT_GRACE_MS = 60_000;

/** Maps a player's usual operations, which all instances of a game share, to those for the result of `spawn`. */
const spawnedOps = /* @__PURE__ */ new WeakMap<Ops<Player>, Ops<Player>>();

/** An event or a command. `index` is its number on the wire. */
export interface MessageType {
  readonly name: string;
  readonly index: number;
  readonly ops: Ops<unknown>;
  readonly blank: unknown;
  readonly serverOnly: boolean;
}

/** A game's events, or its commands. */
export class MessageTypes {
  readonly all: readonly MessageType[];
  readonly byName: ReadonlyMap<string, MessageType>;

  constructor(schemas: NamedSchemas = {}) {
    this.all = Object.entries(schemas).map(([name, schema], index) => {
      const ops = compile(schema);
      const type = { name, index, ops, blank: null as unknown, serverOnly: nodeOf(schema).kind === "serverOnly" };
      whenKindsLoaded(() => {
        type.blank = ops.create();
      });
      return type;
    });
    this.byName = new Map(this.all.map((type) => [type.name, type]));
  }

  get signature(): string {
    return JSON.stringify(this.all.map((type) => [type.name, type.ops.signature]));
  }

  /** The type of a message that was checked when it was made. */
  of(name: string): MessageType {
    const type = this.byName.get(name);
    if (type === undefined) throw new TypeError(this.unknown(name));
    return type;
  }

  /** What to say of a name that the game does not declare. */
  unknown(name: unknown): string {
    return `"${String(name)}" is not declared in the game.${didYouMean(String(name), [...this.byName.keys()])}`;
  }
}

/** Everything that the library derives from a game's definition. */
export class Model {
  readonly game: Game;
  readonly tickMs: number;
  readonly netcode: Required<NetcodeOptions>;
  /** Whether every peer simulates: `lockstep` or `rollback`. */
  readonly hasPeers: boolean;
  /** The game's most seats, or the mode's if that is fewer. */
  readonly maxSeats: number;
  /** Whether the game keeps anything from any client, which only `server` mode can do. */
  readonly hides: boolean;
  /** Whether each client is sent things one by one, and not the whole state. */
  readonly isSelective: boolean;
  /** How many ticks before the present one `ctx.seenBy` may read. With 0, nothing is rewound. */
  readonly historyTicks: number;
  readonly entityLists: readonly EntityList[];
  readonly projectiles: readonly ProjectileList[];
  readonly opaqueFields: readonly OpaqueField[];
  readonly playerSchema: Schema<Player>;
  readonly stateSchema: Schema<State>;
  readonly input: Ops<unknown>;
  /** An input as a client sends it: itself, or where there is rewinding a `SeenInput`. */
  readonly sentInput: Ops<unknown>;
  readonly player: Ops<Player>;
  readonly world: Ops<unknown>;
  readonly state: Ops<State>;
  readonly settings: Ops<unknown>;
  readonly join: Ops<unknown>;
  readonly outcome: Ops<unknown>;
  readonly events: MessageTypes;
  readonly commands: MessageTypes;
  readonly serverCommands: MessageTypes;
  #schemaHash: number | undefined;
  #entityShapes: readonly EntityShape[] | undefined;

  /** For `mayBeRecorded`, see `recordedGame`. */
  constructor(game: Game, mayBeRecorded = false) {
    vet(game);
    const nothing = t.struct({});
    this.game = game;
    this.tickMs = 1000 / game.tickRate;
    const mode = game.netcode?.mode ?? "server";
    const rollbackTicks =
      game.netcode?.maxRollbackTicks ?? Math.min(MAX_PENDING_INPUTS / MAX_PEERS, this.ticksIn(DEFAULT_ROLLBACK_MS));
    this.hasPeers = mode !== "server";
    this.maxSeats = this.hasPeers ? Math.min(MAX_PEERS, game.seats.max) : game.seats.max;
    this.netcode = {
      mode,
      inputDelayTicks: game.netcode?.inputDelayTicks ?? "auto",
      maxRollbackTicks: mode === "rollback" ? rollbackTicks : 0,
      inputRedundancy: game.netcode?.inputRedundancy ?? MAX_PENDING_INPUTS,
      inputQueueLimit: game.netcode?.inputQueueLimit ?? MAX_PENDING_INPUTS,
      // A sequencer sends each tick as it is made.
      snapshotRate: this.hasPeers
        ? game.tickRate
        : (game.netcode?.snapshotRate ?? Math.min(DEFAULT_SNAPSHOT_RATE, game.tickRate)),
      graceMs: game.netcode?.graceMs ?? DEFAULT_GRACE_MS,
      // Every peer runs the whole present, so these three are for `server` mode alone. A budget of 0 is none.
      maxRewindMs: this.hasPeers ? 0 : (game.netcode?.maxRewindMs ?? 0),
      maxBytesPerSec: this.hasPeers ? 0 : (game.netcode?.maxBytesPerSec ?? 0),
      remotes: (!this.hasPeers && game.netcode?.remotes) || "interpolate",
    };
    const { maxRewindMs, maxBytesPerSec, remotes } = this.netcode;
    const isPerSeat = showsSeatsDifferently(game);
    this.hides = hasSecrets(game);
    // Not left to `vet`: between browsers there is no server to refuse a game that would give its secrets away.
    if (!mayBeRecorded || isPerSeat) this.refuseSharedSecrets();
    this.isSelective = isPerSeat || maxBytesPerSec > 0 || remotes === "predict";
    this.historyTicks = maxRewindMs > 0 ? this.ticksIn(maxRewindMs + MAX_GAP_MS + MAX_BEYOND_MS) + 3 : 0;
    this.entityLists = entityListsOf(nodeOf(game.world));
    this.projectiles = projectileListsOf(game.projectiles, this.entityLists);
    this.opaqueFields = opaqueFieldsOf(nodeOf(game.world));
    const player = game.player as Schema<object>;
    this.playerSchema = withSeat(player);
    this.stateSchema = t.struct({ world: game.world, players: seated(player, game.seats.max) });
    this.input = compile(game.input);
    this.sentInput = maxRewindMs > 0 ? compile<unknown>(t.struct({ input: game.input, ...seenFields() })) : this.input;
    this.player = compile(this.playerSchema);
    this.world = compile(game.world);
    this.state = compile(this.stateSchema);
    this.settings = compile<unknown>(game.settings ?? nothing);
    this.join = compile<unknown>(game.join ?? nothing);
    this.outcome = compile<unknown>(game.outcome ?? nothing);
    this.events = new MessageTypes(game.events);
    this.commands = new MessageTypes(game.commands);
    this.serverCommands = new MessageTypes(game.serverCommands);
    whenKindsLoaded(() => this.resolveSettings());
  }

  /** Equal for two games exactly when each can read the other's bytes. */
  get schemaHash(): number {
    const parts = [this.input, this.state, this.settings, this.join, this.outcome, this.events, this.commands];
    if (this.serverCommands.all.length > 0) parts.push(this.serverCommands);
    this.#schemaHash ??= hashString(parts.map((part) => part.signature).join("\n"));
    return this.#schemaHash;
  }

  /** For what `spawn` returns. An object of another shape would slow the code that settles a player after each move. */
  get spawned(): Ops<Player> {
    const ops = spawnedOps.get(this.player) ?? compileWith(this.playerSchema, looping);
    spawnedOps.set(this.player, ops);
    return ops;
  }

  get entityShapes(): readonly EntityShape[] {
    this.#entityShapes ??= entityShapesOf(nodeOf(this.stateSchema));
    return this.#entityShapes;
  }

  /** Throws if the game hides something, and its mode would send that to everyone. */
  refuseSharedSecrets(): void {
    if (!this.hides || !this.hasPeers) return;
    throw new TypeError(
      `defineGame: in ${this.netcode.mode} every peer knows the whole state, so visibility, t.ownerOnly and t.serverOnly need server mode.`,
    );
  }

  /** The commands that a seat may send, or for null those that the server may. */
  commandsOf(seat: number | null): MessageTypes {
    return seat === null ? this.serverCommands : this.commands;
  }

  /** A duration in whole ticks, at least one. */
  ticksIn(durationMs: number): number {
    return Math.max(1, Math.round(durationMs / this.tickMs));
  }

  /** The game's default settings with each of `layers` over them. Throws if the result does not fit the schema. */
  resolveSettings(...layers: unknown[]): unknown {
    return resolve("settings", this.settings, [this.game.defaultSettings, ...layers]);
  }

  /** What a player joins with: defaults where `join` is silent. Throws if it does not fit the schema. */
  resolveJoin(join: unknown): unknown {
    return resolve("join", this.join, [join]);
  }
}

function resolve(name: string, ops: Ops<unknown>, layers: readonly unknown[]): unknown {
  const merged = ops.create() as Record<string, unknown>;
  const known = Object.keys(merged);
  for (const layer of layers) {
    if (layer === undefined) continue;
    if (!isStructLike(layer)) {
      throw new TypeError(`${name} must be an object of values by name.`);
    }
    for (const [key, value] of Object.entries(layer)) {
      if (!known.includes(key)) {
        const hint = known.length === 0 ? ` It declares no ${name} schema.` : ` It has ${known.join(", ")}.`;
        throw new TypeError(`The game's ${name} has no field "${key}".${didYouMean(key, known) || hint}`);
      }
      if (value !== undefined) merged[key] = value;
    }
  }
  const faults: ValueFault[] = [];
  const value = ops.settle(ops.create(), merged, faults);
  if (faults[0] !== undefined) throw new TypeError(`${name}.${faults[0].path}: ${faults[0].message}`);
  return value;
}

const models = new WeakMap<object, Model>();

/** The model of a game, built on first use. */
export function modelOf(game: GameSchemas): Model {
  let model = models.get(game);
  if (model === undefined) {
    model = new Model(game as Game);
    models.set(game, model);
  }
  return model;
}

/**
 * `defineGame` for the lab, which also reads recordings. Those of format 1 may be of a game with `t.serverOnly` in a peer
 * mode, so that is let through here, and refused where a project is loaded to be played.
 */
export function recordedGame(game: Game): Game {
  if (!models.has(game)) models.set(game, new Model(game, true));
  return game;
}

/** The same game under another mode, such as a recording's. Before playing a new match so, ask its model's `hides`. */
export function withMode(game: Game, mode: Mode): Game {
  return modelOf(game).netcode.mode === mode
    ? game
    : recordedGame({ ...game, netcode: { ...game.netcode, mode } } as Game);
}

/** Whether `defineGame` made this value. */
export function isGame(value: unknown): value is Game {
  return typeof value === "object" && value !== null && models.has(value);
}
