import type { Model } from "../game/model.js";
import type { State } from "../game/state.js";
import { writeMisprediction } from "../netcode/session/misprediction.js";
import type { Misprediction } from "../netcode/session/prediction.js";
import { BitWriter } from "../schema/bits.js";
import type { Journal } from "../simulate/journal.js";
import type { MatchSetup, Tick } from "../simulate/tick.js";
import { ChunkType, joinChunks, makeChunk } from "./chunks.js";
import { type RecordedDesync, writeRecordedDesync } from "./desync.js";
import { encodeHeader } from "./header.js";
import { InputSide } from "./input-side.js";
import { OutputSide } from "./output-side.js";
import type { SparseOutputs } from "./sparse-outputs.js";

/** A recorder drops its oldest ticks rather than hold more than this. */
export const MAX_RECORDED_BYTES = 32 * 2 ** 20;
/** The oldest ticks are dropped a segment at a time, and each segment costs a keyframe. */
const SEGMENT_MS = 5000;
const MIN_SEGMENTS = 8;
/** The size at which a chunk is closed. It is small because a truncated file loses its whole last chunk. */
export const CHUNK_BYTES = 2048;

/** What to record. */
export interface RecorderOptions {
  readonly model: Model;
  readonly match: MatchSetup;
  readonly codeHash?: string | null | undefined;
  /** Keeps at least the last this many seconds, and at most five more. Default: everything. */
  readonly keepSec?: number | undefined;
  /** The most bytes to keep, even if that is less than `keepSec`. Default: `MAX_RECORDED_BYTES`. */
  readonly maxBytes?: number | undefined;
}

/** What is known only when a recording is finished. */
interface Ending {
  readonly origin?: unknown;
  readonly unfinished?: Tick | undefined;
  /** What the other machines and their links did, as the lab codes it. */
  readonly lanes?: Uint8Array | undefined;
  readonly desync?: RecordedDesync | undefined;
}

/** Chunks that can be read without any before them, since their first tick is a keyframe. */
interface Segment {
  readonly firstTick: number;
  readonly chunks: Uint8Array[];
  bytes: number;
}

/** Turns a match's journal into a recording, as the match runs. */
export class Recorder {
  readonly #options: RecorderOptions;
  readonly #keepTicks: number;
  readonly #maxBytes: number;
  readonly #inputs: InputSide;
  readonly #outputs: OutputSide;
  readonly #sparse: SparseOutputs | undefined;
  readonly #segments: Segment[] = [];
  /** The records of the chunk that is still open. */
  readonly #records = new BitWriter();
  #recordCount = 0;
  #chunkFirstTick = 0;
  #nextTick = 0;
  #bytes = 0;
  #previous: State;

  /** With `sparse`, that decides what is kept of the ticks' results. Without, all of each is. */
  constructor(options: RecorderOptions, sparse?: SparseOutputs) {
    const { model, keepSec = Number.POSITIVE_INFINITY, maxBytes = MAX_RECORDED_BYTES } = options;
    if (!(keepSec > 0)) throw new RangeError(`keepSec must be a number of seconds above 0, not ${keepSec}.`);
    if (!(maxBytes > 0)) throw new RangeError(`maxBytes must be above 0, not ${maxBytes}.`);
    this.#options = options;
    this.#sparse = sparse;
    this.#keepTicks = Math.ceil(keepSec * model.game.tickRate);
    this.#maxBytes = maxBytes;
    this.#inputs = new InputSide(model);
    this.#outputs = new OutputSide(model);
    this.#previous = model.state.create();
  }

  /** Adds a finished tick. Give it every one from the first, which need not be tick 0. */
  addTick(tick: Tick, stateHash?: number): void {
    const { model } = this.#options;
    const segment = this.#segments.at(-1);
    if (segment === undefined) this.#nextTick = this.#chunkFirstTick = tick.number;
    this.#requireNext(tick);
    const startsSegment =
      segment === undefined || this.#isFull(segment) || tick.number - segment.firstTick >= model.ticksIn(SEGMENT_MS);
    if (startsSegment) {
      this.#closeChunk();
      this.#segments.push({ firstTick: tick.number, chunks: [], bytes: 0 });
      this.#inputs.reset();
      this.#previous = model.state.create();
    }
    this.#records.bool(true);
    this.#inputs.write(this.#records, tick);
    if (this.#sparse === undefined) {
      this.#outputs.write(this.#records, tick, this.#previous);
      this.#previous = model.state.copy(this.#previous, tick.state);
    } else this.#sparse.write(this.#records, tick, startsSegment, stateHash);
    this.#nextTick++;
    this.#added();
  }

  /** Adds a correction, after the newest tick. A flood that would pass the byte limit by itself is left out. */
  addMisprediction(claim: Misprediction): void {
    const segment = this.#segments.at(-1);
    if (segment === undefined || segment.bytes >= this.#maxBytes / 2) return;
    this.#records.bool(false);
    writeMisprediction(this.#records, this.#options.model, claim);
    this.#added();
  }

  /** The recording so far; the recorder can go on. Of `unfinished`, the tick whose rule threw, it keeps what went in. */
  finish({ origin = null, unfinished, lanes, desync }: Ending = {}): Uint8Array {
    const { model, match, codeHash = null } = this.#options;
    const { name, version = null, tickRate } = model.game;
    this.#sparse?.complete();
    const header = encodeHeader({
      game: name,
      version,
      tickRate,
      schemaHash: model.schemaHash,
      mode: model.netcode.mode,
      codeHash,
      moveSeed: match.moveSeed,
      stepSeed: match.stepSeed,
      origin,
    });
    const chunks = [
      makeChunk(ChunkType.header, header),
      chunkOf(ChunkType.settings, (w) => model.settings.encode(w, match.settings, model.settings.create())),
      ...this.#segments.flatMap((segment, index) => [...(this.#sparse?.chunksOf(index) ?? []), ...segment.chunks]),
    ];
    // It goes before the ticks, so that a file which is cut short does not pass for one with no desync.
    if (desync !== undefined)
      chunks.splice(
        2,
        0,
        chunkOf(ChunkType.desync, (w) => writeRecordedDesync(w, desync)),
      );
    if (this.#recordCount > 0) chunks.push(this.#openChunk());
    if (unfinished !== undefined) {
      this.#requireNext(unfinished);
      chunks.push(
        chunkOf(ChunkType.unfinished, (w) => {
          w.varint(unfinished.number);
          new InputSide(model).write(w, unfinished);
        }),
      );
    }
    if (lanes !== undefined) chunks.push(makeChunk(ChunkType.lanes, lanes));
    chunks.push(chunkOf(ChunkType.end, (w) => w.varint(chunks.length)));
    return joinChunks(chunks);
  }

  /**
   * This recorder if it can still run a tick again. If it has dropped that tick and the journal has not, a new one
   * with just that tick and the one before.
   */
  holding(number: number, journal: Journal): Recorder {
    const ticks = [journal.at(number - 1), journal.at(number)];
    if ((this.#segments[0]?.firstTick ?? 0) < number || ticks[1] === undefined) return this;
    const recorder = new Recorder({ ...this.#options, keepSec: undefined, maxBytes: Number.POSITIVE_INFINITY });
    for (const tick of ticks) if (tick !== undefined) recorder.addTick(tick);
    return recorder;
  }

  #requireNext({ number }: Tick): void {
    if (number === this.#nextTick) return;
    throw new RangeError(`A recorder takes every tick in order. It needs tick ${this.#nextTick}, not ${number}.`);
  }

  #isFull(segment: Segment): boolean {
    return segment.bytes + (this.#sparse?.newestSegmentBytes ?? 0) >= this.#maxBytes / MIN_SEGMENTS;
  }

  #added(): void {
    this.#recordCount++;
    if (this.#records.byteLength >= CHUNK_BYTES) this.#closeChunk();
    const segments = this.#segments;
    // A keyframe cannot itself be run again, so it does not count towards the ticks to keep.
    while (
      segments.length > 1 &&
      (this.#bytes + (this.#sparse?.bytes ?? 0) > this.#maxBytes ||
        this.#nextTick - 1 - (segments[1] as Segment).firstTick >= this.#keepTicks)
    ) {
      this.#bytes -= (segments.shift() as Segment).bytes;
      this.#sparse?.dropOldest();
    }
  }

  #openChunk(): Uint8Array {
    const type = this.#sparse === undefined ? ChunkType.ticks : ChunkType.hashedTicks;
    const isKeyframe = this.#segments.at(-1)?.chunks.length === 0;
    return tickChunk(type, this.#chunkFirstTick, this.#recordCount, isKeyframe, this.#records);
  }

  #closeChunk(): void {
    const segment = this.#segments.at(-1);
    if (segment === undefined || this.#recordCount === 0) return;
    const chunk = this.#openChunk();
    segment.chunks.push(chunk);
    segment.bytes += chunk.length;
    this.#bytes += chunk.length;
    this.#records.reset();
    this.#recordCount = 0;
    this.#chunkFirstTick = this.#nextTick;
  }
}

const writer = /* @__PURE__ */ new BitWriter();

/** A chunk of `count` records, which begin at `firstTick`. */
export function tickChunk(
  type: string,
  firstTick: number,
  count: number,
  isKeyframe: boolean,
  records: BitWriter,
): Uint8Array {
  return chunkOf(type, (w) => {
    w.varint(firstTick);
    w.varint(count);
    w.bool(isKeyframe);
    w.bytes(records.finish());
  });
}

function chunkOf(type: string, write: (w: BitWriter) => void): Uint8Array {
  writer.reset();
  write(writer);
  return makeChunk(type, writer.finish());
}
