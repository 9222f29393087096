import type { Model } from "../game/model.js";
import type { State } from "../game/state.js";
import { playerAt } from "../game/state.js";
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

/** The highest tick number, which is over a year at 60 ticks a second. */
const MAX_TICK = 2 ** 31 - 1;

/** One thing that a recording holds. An `unfinished` tick is the last, and has only what went into it. */
export type RecordedEntry =
  | { readonly kind: "tick" | "unfinished"; readonly tick: Tick }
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
   */
  *entries(model: Model, journal = new Journal(model)): Generator<RecordedEntry, void> {
    const stream = new TickStream(model, journal, this.#format, this.setup(model));
    for (const chunk of this.#chunks) {
      const r = readerOf(chunk);
      if (chunk.type === ChunkType.ticks) {
        for (let left = within(chunk, () => stream.open(r)); left > 0; left--)
          yield within(chunk, () => stream.next(r));
      } else if (chunk.type === ChunkType.unfinished) {
        yield within(chunk, () => stream.unfinished(r));
        return;
      }
    }
  }
}

/** Follows the deltas from one chunk of ticks to the next. */
class TickStream {
  readonly #model: Model;
  readonly #rerun: Rerun;
  readonly #journal: Journal;
  readonly #inputs: InputSide;
  readonly #outputs: OutputSide;
  readonly #readClaim: typeof readMisprediction;
  #previous: Tick | undefined;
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
    const firstTick = r.varint();
    const count = r.varint();
    this.#keyframe = r.bool();
    r.align();
    if (count > r.remainingBits) throw new MalformedError("It counts more records than it has bits.");
    if (firstTick + count > MAX_TICK) throw new MalformedError("It names an impossible tick.");
    if (this.#previous === undefined ? !this.#keyframe : firstTick !== this.#number) {
      throw new MalformedError("It does not follow the ticks before it.");
    }
    this.#number = firstTick;
    return count;
  }

  next(r: BitReader): RecordedEntry {
    if (!r.bool()) return { kind: "misprediction", claim: this.#readClaim(r, this.#model) };
    if (this.#keyframe) this.#inputs.reset();
    const base = this.#keyframe ? this.#model.state.create() : (this.#previous as Tick).state;
    this.#keyframe = false;
    const tick = this.#journal.begin(this.#number++);
    this.#inputs.read(r, tick);
    this.#requireSeated(tick);
    this.#outputs.read(r, tick, base);
    if (this.#model.opaqueFields.length > 0) opaqueSupport().linkRecorded(this.#rerun, base, tick);
    this.#previous = tick;
    return { kind: "tick", tick };
  }

  unfinished(r: BitReader): RecordedEntry {
    if (r.varint() !== this.#number) throw new MalformedError("It does not follow the ticks before it.");
    const tick = new Tick(this.#model).begin(this.#number);
    new InputSide(this.#model).read(r, tick);
    this.#requireSeated(tick);
    return { kind: "unfinished", tick };
  }

  /** Checks that only empty seats are joined and only taken ones move, because a simulator assumes both. */
  #requireSeated({ leaves, joins, moves, moveCount }: Tick): void {
    const state: State | undefined = this.#previous?.state;
    if (state === undefined) return;
    const stays = (seat: number): boolean => playerAt(state, seat) !== undefined && !leaves.includes(seat);
    if (joins.some(({ seat }, index) => stays(seat) || joins.findIndex((join) => join.seat === seat) < index)) {
      throw new MalformedError("A player joins a seat that is taken.");
    }
    for (let index = 0; index < moveCount; index++) {
      const { seat } = moves[index] as Move;
      if (!stays(seat) && !joins.some((join) => join.seat === seat)) throw new MalformedError("An empty seat moves.");
    }
  }
}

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
