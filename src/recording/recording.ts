import type { Model } from "../game/model.js";
import { readMisprediction, readPrediction } from "../netcode/session/misprediction.js";
import type { Misprediction } from "../netcode/session/prediction.js";
import { BitReader, MalformedError } from "../schema/bits.js";
import { Journal } from "../simulate/journal.js";
import { opaqueSupport } from "../simulate/opaque/support.js";
import type { Rerun } from "../simulate/opaque/versions.js";
import { Simulator } from "../simulate/simulator.js";
import { type MatchSetup, type Move, Tick } from "../simulate/tick.js";
import { type Chunk, ChunkType, corrupt, formatOf, RecordingError, splitChunks } from "./chunks.js";
import { type RecordedDesync, readRecordedDesync } from "./desync.js";
import { decodeHeader, type RecordingHeader, requireSameGame } from "./header.js";
import { InputSide } from "./input-side.js";
import { OutputSide } from "./output-side.js";
import { Rebuilder } from "./rebuilder.js";
import { TICK_HASH_BITS } from "./tick-hash.js";

/** The highest tick number, which is over a year at 60 ticks a second. */
const MAX_TICK = 2 ** 31 - 1;

/**
 * One thing that a recording holds. An `unfinished` tick is the last, and has only what went into it. A `hashed` tick
 * has only that too, and the hash of what came out.
 */
export type RecordedEntry =
  | { readonly kind: "tick" | "unfinished"; readonly tick: Tick }
  | { readonly kind: "hashed"; readonly tick: Tick; readonly hash: number }
  | { readonly kind: "misprediction"; readonly claim: Misprediction };

/** A recording whose checksums hold. Everything here throws `RecordingError` at a file that it cannot read. */
export class Recording {
  readonly header: RecordingHeader;
  /** Whether the file ends before its writer had finished. What it does hold can be read. */
  readonly cutShort: boolean;
  readonly #settings: Chunk;
  readonly #chunks: readonly Chunk[];
  readonly #format: number;

  /** `bytes` are not copied. */
  constructor(bytes: Uint8Array) {
    const chunks = splitChunks(bytes);
    const [header, settings] = [ChunkType.header, ChunkType.settings].map((type) =>
      chunks.find((chunk) => chunk.type === type),
    );
    const last = chunks.at(-1);
    this.cutShort = last?.type !== ChunkType.end;
    if (header === undefined || settings === undefined || last === undefined) {
      throw this.cutShort ? new RecordingError("is cut short before its first tick.") : corrupt("it has no header");
    }
    if (!this.cutShort && within(last, () => readerOf(last).varint()) !== chunks.length - 1) {
      throw corrupt("a chunk is missing or repeated");
    }
    this.header = decodeHeader(header.payload);
    this.#settings = settings;
    this.#chunks = chunks;
    this.#format = formatOf(bytes);
  }

  /** The log of the other machines and their links, if the recording's writer stored one. */
  get lanes(): Uint8Array | undefined {
    return this.#chunks.find(({ type }) => type === ChunkType.lanes)?.payload;
  }

  /** The desync for which the recording was saved, if any. */
  get desync(): RecordedDesync | undefined {
    const chunk = this.#chunks.find(({ type }) => type === ChunkType.desync);
    return chunk && within(chunk, () => readRecordedDesync(readerOf(chunk)));
  }

  /** The settings as they are stored. An existing game has no schemas, so its settings are JSON. */
  get settingsBytes(): Uint8Array {
    return this.#settings.payload;
  }

  /** The seeds and settings of the match. */
  setup(model: Model): MatchSetup {
    requireSameGame(this.header, model);
    const { moveSeed, stepSeed } = this.header;
    const ops = model.settings;
    const settings = within(this.#settings, () => ops.decode(readerOf(this.#settings), ops.create(), ops.create()));
    return { moveSeed, stepSeed, settings, ...(this.#format === 1 && { interpolatesPlatforms: true }) };
  }

  /**
   * The entries in order, each decoded when it is asked for. Ticks are read into `journal`, which is then as the
   * authority's was at that point. Do not change them: the next is a delta. The first is not tick 0 if its writer
   * dropped the oldest.
   *
   * A tick that is stored as a hash is rebuilt by running `model`'s rules, so give it an instance of the game that
   * nothing else runs. One that throws or fails its hash stays `hashed`, as do those up to the next that is stored whole.
   */
  *entries(model: Model, journal = new Journal(model)): Generator<RecordedEntry, void> {
    let rebuilder: Rebuilder | undefined;
    try {
      for (const entry of this.#read(model, journal)) {
        if (entry.kind !== "hashed") yield entry;
        else {
          rebuilder ??= new Rebuilder(model, this.setup(model), journal);
          if (rebuilder.rebuild(entry.tick, entry.hash)) yield { kind: "tick", tick: entry.tick };
          else yield* withoutResult(entry);
        }
      }
    } finally {
      rebuilder?.release();
    }
  }

  /** The same as `entries`, but it rebuilds no tick. */
  *storedEntries(model: Model, journal = new Journal(model)): Generator<RecordedEntry, void> {
    for (const entry of this.#read(model, journal)) {
      if (entry.kind === "hashed") yield* withoutResult(entry);
      else yield entry;
    }
  }

  *#read(model: Model, journal: Journal): Generator<RecordedEntry, void> {
    const stream = new TickStream(model, journal, this.#format, this.setup(model));
    for (const chunk of this.#chunks) {
      const r = readerOf(chunk);
      const isHashed = chunk.type === ChunkType.hashedTicks;
      if (isHashed || chunk.type === ChunkType.ticks) {
        for (let left = within(chunk, () => stream.open(r)); left > 0; left--)
          yield within(chunk, () => stream.next(r, isHashed));
      } else if (chunk.type === ChunkType.outputs) within(chunk, () => stream.addOutputs(r));
      else if (chunk.type === ChunkType.unfinished) {
        yield within(chunk, () => stream.unfinished(r));
        return;
      }
    }
  }
}

/** Yields a tick whose result is not known, and then takes it out of its journal, where it would pass for a whole one. */
function* withoutResult(entry: RecordedEntry & { kind: "hashed" }): Generator<RecordedEntry, void> {
  yield entry;
  entry.tick.begin(-1);
}

/** The start of a chunk of records, and the reader of the rest. */
interface Run {
  readonly firstTick: number;
  readonly count: number;
  readonly isKeyframe: boolean;
  readonly r: BitReader;
}

function openRun(r: BitReader): Run {
  const run = { firstTick: r.varint(), count: r.varint(), isKeyframe: r.bool(), r };
  r.align();
  if (run.count > r.remainingBits) throw new MalformedError("It counts more records than it has bits.");
  if (run.firstTick + run.count > MAX_TICK) throw new MalformedError("It names an impossible tick.");
  return run;
}

/** Follows the deltas from one chunk of ticks to the next. */
class TickStream {
  readonly #model: Model;
  readonly #rerun: Rerun;
  readonly #journal: Journal;
  readonly #inputs: InputSide;
  readonly #outputs: OutputSide;
  readonly #readClaim: typeof readMisprediction;
  /** The results that are stored apart from their ticks' inputs, and the place of the next to be read. */
  readonly #apart: Run[] = [];
  #apartAt = 0;
  /** The tick before, if its result was stored. */
  #previous: Tick | undefined;
  /** The seats that are taken. Undefined before the first tick. */
  #seats: number[] | undefined;
  #number = 0;
  #keyframe = false;

  constructor(model: Model, journal: Journal, format: number, match: MatchSetup) {
    this.#model = model;
    this.#rerun = { model, newSimulator: () => new Simulator(model, match, undefined, journal) };
    this.#readClaim = format === 1 ? readPrediction : readMisprediction;
    this.#journal = journal;
    this.#inputs = new InputSide(model);
    this.#outputs = new OutputSide(model);
  }

  /** Starts a chunk, and returns how many records it has. */
  open(r: BitReader): number {
    const { firstTick, count, isKeyframe } = openRun(r);
    this.#keyframe = isKeyframe;
    if (this.#seats === undefined ? !isKeyframe : firstTick !== this.#number) throw outOfOrder();
    this.#number = firstTick;
    return count;
  }

  /** Takes a chunk with the results of ticks that are yet to come. */
  addOutputs(r: BitReader): void {
    const run = openRun(r);
    const last = this.#apart.at(-1);
    if (run.count === 0 || run.firstTick < Math.max(this.#number, last ? last.firstTick + last.count : 0))
      throw outOfOrder();
    this.#apart.push(run);
  }

  next(r: BitReader, isHashed: boolean): RecordedEntry {
    if (!r.bool()) return { kind: "misprediction", claim: this.#readClaim(r, this.#model) };
    const startsSegment = this.#keyframe;
    this.#keyframe = false;
    if (startsSegment) this.#inputs.reset();
    const tick = this.#journal.begin(this.#number++);
    this.#inputs.read(r, tick);
    this.#requireSeated(tick);
    if (!isHashed) return this.#readResult(r, tick, startsSegment);

    const hash = r.bits(TICK_HASH_BITS) >>> 0;
    const run = this.#apart[this.#apartAt];
    if (run !== undefined && run.firstTick <= tick.number) {
      if (this.#seats === undefined && run.firstTick < tick.number) throw outOfOrder();
      if (tick.number + 1 >= run.firstTick + run.count) this.#apartAt++;
      // What the rules left in this slot of the journal is not a decoder's to write over.
      tick.state = this.#model.state.create();
      return this.#readResult(run.r, tick, run.isKeyframe && run.firstTick === tick.number);
    }
    if (startsSegment || this.#seats === undefined) throw new MalformedError("Its keyframe is missing.");
    const { leaves, joins } = tick;
    this.#seats = [...this.#seats.filter((seat) => !leaves.includes(seat)), ...joins.map(({ seat }) => seat)];
    this.#previous = undefined;
    return { kind: "hashed", tick, hash };
  }

  #readResult(r: BitReader, tick: Tick, isKeyframe: boolean): RecordedEntry {
    const base = isKeyframe ? this.#model.state.create() : this.#previous?.state;
    if (base === undefined) throw outOfOrder();
    this.#outputs.read(r, tick, base);
    if (this.#model.opaqueFields.length > 0) opaqueSupport().linkRecorded(this.#rerun, base, tick);
    this.#previous = tick;
    this.#seats = tick.state.players.map(({ seat }) => seat);
    return { kind: "tick", tick };
  }

  unfinished(r: BitReader): RecordedEntry {
    if (r.varint() !== this.#number) throw outOfOrder();
    const tick = new Tick(this.#model).begin(this.#number);
    new InputSide(this.#model).read(r, tick);
    this.#requireSeated(tick);
    return { kind: "unfinished", tick };
  }

  /** Checks that only empty seats are joined and only taken ones move, because a simulator assumes both. */
  #requireSeated({ leaves, joins, moves, moveCount }: Tick): void {
    const seats = this.#seats;
    if (seats === undefined) return;
    const stays = (seat: number): boolean => seats.includes(seat) && !leaves.includes(seat);
    if (joins.some(({ seat }, index) => stays(seat) || joins.findIndex((join) => join.seat === seat) < index)) {
      throw new MalformedError("A player joins a seat that is taken.");
    }
    for (let index = 0; index < moveCount; index++) {
      const { seat } = moves[index] as Move;
      if (!stays(seat) && !joins.some((join) => join.seat === seat)) throw new MalformedError("An empty seat moves.");
    }
  }
}

const outOfOrder = (): MalformedError => new MalformedError("It does not follow the ticks before it.");

function readerOf({ payload }: Chunk): BitReader {
  const r = new BitReader();
  r.reset(payload);
  return r;
}

function within<T>({ offset }: Chunk, read: () => T): T {
  try {
    return read();
  } catch (error) {
    if (!(error instanceof MalformedError)) throw error;
    throw corrupt(`the chunk at byte ${offset} makes no sense (${error.message.replace(/\.$/, "")})`);
  }
}
