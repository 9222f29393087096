// The fate of each input of one seat, and the faults of the game's netcode that show in those fates.
import type { Site } from "../../../project/sites.js";
import { counted } from "../../../text/figures.js";
import type { SentPacket } from "../../../virtual/network/route.js";
import type { FaultDetails } from "../../faults/fault-log.js";
import type { SeatHealth } from "../../results/seat-health.js";
import { isObject } from "./state-copy.js";

/** An input gets its fate this long after it was marked, or when the match ends. */
export const MEMORY_MS = 30_000;
/** A stall is a wait for an input that is this much longer than the client's own pause before it. */
const STALL_MS = 80;
/** The queue is judged for `WINDOW_MS`, from `RECOVERY_MS` after a stall, against the same time before it. */
const RECOVERY_MS = 2000;
const WINDOW_MS = 1000;
const STANDING_MS = 50;

/** One input of a seat. Times are the world's. */
export class Input {
  /** How many packets had a copy of it, and the first of them. */
  copies = 0;
  packet: SentPacket | undefined;
  /** Until then, a copy is on its way. */
  dueAtMs = 0;
  arrivedAtMs: number | undefined;
  isLate = false;
  steppedAtMs: number | undefined;
  /** How often the client stepped it when it first predicted it, and how often the server has. */
  clientSteps = 0;
  serverSteps = 0;
  /** The copy that the server stepped last. */
  stepped: Stamp | undefined;

  constructor(
    readonly seat: number,
    /** From 1, in the order of `probe.input`. */
    readonly number: number,
    readonly markedAtMs: number,
    /** The time since the seat's input before it. */
    readonly gapMs: number,
  ) {}

  /** What became of it, if the server has not stepped it. */
  get miss(): "lost" | "late" | "evicted" {
    return this.arrivedAtMs === undefined ? "lost" : this.isLate ? "late" : "evicted";
  }
}

/** The key under which a value says which input it is. A spread copies it, and JSON ignores it. */
export const STAMP = Symbol("tickproof input");

/** One copy of an input. It has no field that a game could print or compare. */
export class Stamp {
  readonly #input: Input;
  readonly #packet: SentPacket | undefined;

  constructor(input: Input, packet?: SentPacket) {
    this.#input = input;
    this.#packet = packet;
  }

  get input(): Input {
    return this.#input;
  }

  /** The packet that brought this copy to the server. */
  get packet(): SentPacket | undefined {
    return this.#packet;
  }
}

/** Returns false for a value that cannot take it. */
export function putStamp(value: object, stamp: Stamp | undefined): boolean {
  if (!Object.isExtensible(value)) return false;
  (value as { [STAMP]?: Stamp | undefined })[STAMP] = stamp;
  return true;
}

export function stampOf(value: unknown): Stamp | undefined {
  return isObject(value) ? (value as { [STAMP]?: Stamp })[STAMP] : undefined;
}

/** What one step of the server's was. `again` is a further step on an input that the client steps several times too. */
export type Turn = "first" | "again" | "overtaken" | "duplicate" | "filled";

/** What a seat's books need of their match. */
export interface SeatContext {
  /** A time of the world's, as "1.234 s" of the match. */
  clock(atMs: number): string;
  settled?(input: Input, fate: "applied" | "pending" | Input["miss"]): void;
  fault(seat: number, atMs: number, details: Omit<FaultDetails, "tick" | "where">): void;
}

export class Ledger {
  readonly #seat: number;
  readonly #health: SeatHealth;
  readonly #context: SeatContext;
  readonly #open: Input[] = [];
  #newest: Input | undefined;
  /** The highest input that the server has stepped. */
  #highest: Input | undefined;
  /** For each connection, the number of the highest input that came over it and was stepped. */
  readonly #highestByLine = new WeakMap<object, number>();
  #holdsInputs = false;
  #lastStepMs: number | undefined;
  readonly #waits: { readonly atMs: number; readonly waitMs: number }[] = [];
  #stall: { atMs: number; lengthMs: number; beforeMs: number; afterMs: number; samples: number } | undefined;

  constructor(seat: number, health: SeatHealth, context: SeatContext) {
    this.#seat = seat;
    this.#health = health;
    this.#context = context;
  }

  get newest(): Input | undefined {
    return this.#newest;
  }

  mark(nowMs: number): Input {
    const last = this.#newest;
    this.#newest = new Input(this.#seat, (last?.number ?? 0) + 1, nowMs, nowMs - (last?.markedAtMs ?? nowMs));
    this.#open.push(this.#newest);
    if ((this.#open[0] as Input).markedAtMs < nowMs - 2 * MEMORY_MS) this.#settle(nowMs - MEMORY_MS, undefined);
    return this.#newest;
  }

  sent(input: Input, packet: SentPacket): void {
    input.copies++;
    input.packet ??= packet;
    input.dueAtMs = Math.max(input.dueAtMs, packet.arrivesAtMs ?? 0);
  }

  arrived(input: Input, nowMs: number): void {
    if (input.arrivedAtMs !== undefined) return;
    input.arrivedAtMs = nowMs;
    input.isLate = input.number < (this.#highest?.number ?? 0);
  }

  /** Books a step of the server's. `stamp` is undefined for an input that the server made up. */
  stepped(stamp: Stamp | undefined, nowMs: number, caller: () => Site | null): Turn {
    const turn = stamp === undefined ? "filled" : this.#turnOf(stamp);
    const { counts, inputs } = this.#health;
    if (turn !== "again") counts.ticks++;
    if (turn === "filled") {
      inputs.filled++;
      counts.missedTicks++;
    }
    if (stamp !== undefined) {
      const { input } = stamp;
      if (turn === "overtaken" || turn === "duplicate") this.#reordered(stamp, turn, nowMs, caller());
      if (turn === "first") this.#measure(input, nowMs);
      if (turn === "first") this.#highest = input;
      const line = (stamp.packet ?? input.packet)?.line;
      if (turn === "first" && line !== undefined) this.#highestByLine.set(line, input.number);
      input.steppedAtMs ??= nowMs;
      input.serverSteps++;
      input.stepped = stamp;
    }
    this.#lastStepMs = nowMs;
    return turn;
  }

  close(nowMs: number): void {
    this.#settle(Number.POSITIVE_INFINITY, nowMs);
  }

  #turnOf(stamp: Stamp): Turn {
    const { input } = stamp;
    if (input.steppedAtMs === undefined) return input.number > (this.#highest?.number ?? 0) ? "first" : "overtaken";
    if (input.stepped === stamp && input.serverSteps < input.clientSteps) return "again";
    this.#holdsInputs ||= input.stepped === stamp;
    // A server that steps the latest input on every tick loses nothing when a packet brings that input again.
    return input.stepped === stamp || (this.#holdsInputs && input === this.#highest) ? "filled" : "duplicate";
  }

  #reordered({ input, packet }: Stamp, turn: Turn, nowMs: number, site: Site | null): void {
    const what = `The server stepped input ${input.number} of seat ${this.#seat}`;
    const highest = this.#highest as Input;
    const message =
      turn === "duplicate"
        ? `${what} twice: from ${this.#describe(input.stepped?.packet)}, and from ${this.#describe(packet)}.`
        : `${what} after input ${highest.number}. It came in ${this.#describe(packet)}, and input ${highest.number} in ${this.#describe(highest.stepped?.packet)}.`;
    this.#context.fault(this.#seat, nowMs, { kind: "input-reordered", about: site?.site ?? "step", site, message });
  }

  /** Takes the wait of an input that is stepped in its turn, and counts the ticks that passed without one. */
  #measure(input: Input, nowMs: number): void {
    const { gapMs, arrivedAtMs } = input;
    // Time for which an input waits, as for a server that steps in batches, is not missed.
    const idleMs = (arrivedAtMs ?? nowMs) - (this.#lastStepMs ?? nowMs) - gapMs;
    const missed = gapMs >= 1 && idleMs > 0 ? Math.round(idleMs / gapMs) : 0;
    this.#health.counts.ticks += missed;
    this.#health.counts.missedTicks += missed;
    if (arrivedAtMs === undefined) return;
    const waitMs = nowMs - arrivedAtMs;
    this.#health.queueWaitMs.add(waitMs);
    const waits = this.#waits;
    const last = this.#highest;
    const lengthMs = arrivedAtMs - (last?.arrivedAtMs ?? arrivedAtMs) - (input.markedAtMs - (last?.markedAtMs ?? 0));
    if (lengthMs >= STALL_MS && this.#stall === undefined && waits.length > 0) {
      const beforeMs = waits.reduce((sum, each) => sum + each.waitMs, 0) / waits.length;
      this.#stall = { atMs: arrivedAtMs, lengthMs, beforeMs, afterMs: Number.POSITIVE_INFINITY, samples: 0 };
    }
    waits.push({ atMs: arrivedAtMs, waitMs });
    if ((waits[0]?.atMs ?? 0) < arrivedAtMs - 2 * WINDOW_MS) waits.splice(0, waits.length >> 1);
    const stall = this.#stall;
    if (stall === undefined || arrivedAtMs < stall.atMs + RECOVERY_MS) return;
    stall.afterMs = Math.min(stall.afterMs, waitMs);
    if (++stall.samples < 5 || arrivedAtMs < stall.atMs + RECOVERY_MS + WINDOW_MS) return;
    this.#stall = undefined;
    if (stall.afterMs < stall.beforeMs + STANDING_MS) return;
    const [length, before, after] = [stall.lengthMs, stall.beforeMs, stall.afterMs].map(Math.round);
    const message =
      `Seat ${this.#seat}'s inputs waited ${before} ms in the server's queue before a stall of ${length} ms, which ended at ${this.#context.clock(stall.atMs)}. ` +
      `For the third second after it, each waited ${after} ms or more, up to input ${input.number} in ${this.#describe(input.packet)}.`;
    this.#context.fault(this.#seat, stall.atMs, {
      kind: "standing-delay",
      severity: "warning",
      about: "queue",
      message,
    });
  }

  /** Gives a fate to the inputs that were marked before a time. `endMs` is set once the match is over. */
  #settle(beforeMs: number, endMs: number | undefined): void {
    const count = this.#open.findIndex(({ markedAtMs }) => markedAtMs >= beforeMs);
    const dropped: Record<"lost" | "evicted", Input[]> = { lost: [], evicted: [] };
    for (const input of this.#open.splice(0, count === -1 ? this.#open.length : count)) {
      const fate = this.#fateOf(input, endMs);
      this.#health.inputs[fate]++;
      this.#context.settled?.(input, fate);
      const { packet, copies, number } = input;
      // What was waiting when a connection ended is no fault of the game's.
      const wasPassed = packet !== undefined && number < (this.#highestByLine.get(packet.line) ?? 0);
      if (wasPassed && (fate === "evicted" || (fate === "lost" && copies === 1))) dropped[fate].push(input);
    }
    for (const [fate, [first, ...others]] of Object.entries(dropped)) {
      if (first === undefined) continue;
      const isLost = fate === "lost";
      const what = isLost
        ? `was lost with ${this.#describe(first.packet)}, and was not sent again`
        : `reached the server in time, in ${this.#describe(first.packet)}, and was never stepped`;
      const more = others.length === 0 ? "" : ` The same happened to ${counted(others.length, "later input")}.`;
      this.#context.fault(this.#seat, first.arrivedAtMs ?? first.markedAtMs, {
        kind: "input-dropped",
        severity: "warning",
        about: fate,
        message: `Input ${first.number} of seat ${this.#seat} ${what}.${more}`,
        ...(isLost && { fix: "Repeat the inputs that the server has not acknowledged in each packet." }),
      });
    }
  }

  #fateOf(input: Input, endMs: number | undefined): "applied" | "pending" | Input["miss"] {
    if (input.steppedAtMs !== undefined) return "applied";
    if (endMs === undefined) return input.miss;
    const isOnItsWay = input.arrivedAtMs === undefined && input.dueAtMs > endMs;
    return isOnItsWay || input.number > (this.#highest?.number ?? 0) ? "pending" : input.miss;
  }

  #describe(packet: SentPacket | undefined): string {
    if (packet === undefined) return "a packet that is not known";
    const { clock } = this.#context;
    const due = packet.arrivesAtMs === null ? "" : ` and due at ${clock(packet.arrivesAtMs)}`;
    return `the packet sent at ${clock(packet.sentAtMs)}${due}`;
  }
}
