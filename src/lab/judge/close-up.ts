import type { Model } from "../../game/model.js";
import type { State } from "../../game/state.js";
import type { ServerMatch } from "../../netcode/server-match.js";
import { eventMessage } from "../../netcode/wire/write-messages.js";
import { nodeOf } from "../../schema/t.js";
import type { Move, Tick } from "../../simulate/tick.js";
import type { Sightlines } from "../../simulate/visibility/sightlines.js";
import type { CloseUp, CorrectionPoint, Traffic } from "../results/check-report.js";
import type { SeatHealthData } from "../results/seat-health.js";
import { FieldBits } from "./field-bits.js";

/** One snapshot in this many is weighed, field by field. */
const SNAPSHOT_STRIDE = 5;
/** The inputs of one tick in this many are weighed. */
const INPUT_STRIDE = 7;
const MAX_FIELDS = 40;
const MAX_SEAT_POINTS = 200;
/** This limit is shared among the seats. */
const MAX_POINTS = 1000;

const rounded = (value: number): number => Number(value.toPrecision(4));

/** Looks closely at one match: what its bandwidth goes to, and how its corrections stood against the threshold. */
export class CloseUpWatch {
  readonly #model: Model;
  readonly #points: CorrectionPoint[][];
  readonly #maxPoints: number;
  readonly #state = new FieldBits();
  readonly #inputs = new FieldBits();
  readonly #events = new FieldBits();
  readonly #weighed = { ticks: 0, snapshots: 0, inputs: 0, inputTicks: 0 };
  /** By seat, from the tick before one that is weighed. */
  readonly #earlierInputs = new Map<number, unknown>();

  constructor(model: Model, players: number) {
    this.#model = model;
    this.#points = Array.from({ length: players }, () => []);
    this.#maxPoints = Math.min(MAX_SEAT_POINTS, Math.floor(MAX_POINTS / players));
  }

  watch(tick: Tick, authority: ServerMatch, sight: Sightlines | undefined): void {
    const model = this.#model;
    this.#weighed.ticks++;
    this.#weighInputs(tick);
    if (model.hasPeers) return;
    // As one of the players is sent them, each in its turn.
    const viewer = tick.state.players[tick.number % tick.state.players.length];
    for (const event of tick.events) {
      if (sight?.sightOfEvent(viewer, event, tick) ?? !model.events.of(event.name).serverOnly)
        this.#events.add(`event ${event.name}`, 8 * eventMessage(model, event, 0).length);
    }
    // One tick more than the stride, so that the samples do not keep to one phase of the snapshots.
    const everyTicks = SNAPSHOT_STRIDE * Math.round(model.game.tickRate / model.netcode.snapshotRate) + 1;
    if (tick.number % everyTicks === everyTicks - 1) this.#weighSnapshot(tick, authority, sight);
  }

  corrected(seat: number, point: CorrectionPoint): void {
    const points = this.#points[seat];
    if (points === undefined || points.length >= this.#maxPoints || !Number.isFinite(point.size + point.threshold))
      return;
    points.push({ ...point, size: rounded(point.size), threshold: rounded(point.threshold) });
  }

  close(seed: number, seats: readonly SeatHealthData[]): CloseUp {
    const { game, netcode, hasPeers } = this.#model;
    const { ticks, snapshots, inputs, inputTicks } = this.#weighed;
    const sum = (name: keyof SeatHealthData["counts"]): number =>
      seats.reduce((total, { counts }) => total + counts[name], 0);
    const perSec = (bytes: number): number => (bytes * game.tickRate) / Math.max(1, sum("seatedTicks"));
    const down = hasPeers
      ? rates(this.#inputs, game.tickRate, inputTicks)
      : [...rates(this.#state, netcode.snapshotRate, snapshots), ...rates(this.#events, game.tickRate, ticks)];
    return {
      seed,
      tickRate: game.tickRate,
      ticks,
      down: trafficOf(perSec(sum("bytesDown")), down),
      up: trafficOf(perSec(sum("bytesUp")), rates(this.#inputs, game.tickRate, inputs)),
      seats: this.#points.map((points, seat) => ({ corrections: seats[seat]?.counts.corrections ?? 0, points })),
    };
  }

  /** Against what one of the clients has acknowledged, each in its turn, as its next snapshot will be. */
  #weighSnapshot(tick: Tick, { roster, journal }: ServerMatch, sight: Sightlines | undefined): void {
    const { state, stateSchema, netcode } = this.#model;
    const connections = roster.members.flatMap(({ connection }) => connection ?? []);
    const connection = connections[this.#weighed.snapshots % connections.length];
    if (connection === undefined) return;
    const visible = (whole: State | undefined): State =>
      whole === undefined
        ? state.create()
        : (sight?.seenBy(connection.member?.seat ?? null, whole) ?? state.copyVisible(state.create(), whole));
    // A selective snapshot is acknowledged by its number, so its tick is judged by the round trip.
    const ageMs = (connection.roundTrip.smoothedMs ?? 0) + 1000 / netcode.snapshotRate;
    const baseTick = sight === undefined ? connection.baseTick : tick.number - this.#model.ticksIn(ageMs);
    const base = baseTick < 0 ? undefined : journal.at(baseTick)?.state;
    this.#state.weigh("", nodeOf(stateSchema), visible(tick.state), visible(base));
    this.#weighed.snapshots++;
  }

  #weighInputs({ number, moves, moveCount }: Tick): void {
    const phase = number % INPUT_STRIDE;
    if (phase > 1) return;
    if (phase === 0) this.#earlierInputs.clear();
    else this.#weighed.inputTicks++;
    for (let index = 0; index < moveCount; index++) {
      const { seat, input } = moves[index] as Move;
      const earlier = this.#earlierInputs.get(seat);
      if (phase === 1 && earlier !== undefined) {
        this.#inputs.weigh("input", nodeOf(this.#model.game.input), input, earlier);
        this.#weighed.inputs++;
      }
      this.#earlierInputs.set(seat, this.#model.input.clone(input));
    }
  }
}

/** In bytes a second, from the bits of `samples` things of which there are `perSec`. */
function rates({ bits }: FieldBits, perSec: number, samples: number): Traffic["fields"] {
  return [...bits].map(([path, sum]) => ({ path, bytesPerSec: (sum * perSec) / samples / 8 }));
}

function trafficOf(bytesPerSec: number, all: Traffic["fields"]): Traffic {
  // A budget sends only a part of what changes.
  const share = Math.min(1, bytesPerSec / all.reduce((sum, field) => sum + field.bytesPerSec, 0)) || 0;
  const sorted = all
    .map(({ path, bytesPerSec: whole }) => ({ path, bytesPerSec: share * whole }))
    .sort((a, b) => b.bytesPerSec - a.bytesPerSec);
  return {
    bytesPerSec: rounded(bytesPerSec),
    fields: sorted.slice(0, MAX_FIELDS).map((field) => ({ ...field, bytesPerSec: rounded(field.bytesPerSec) })),
    otherFieldsBytesPerSec: rounded(sorted.slice(MAX_FIELDS).reduce((sum, field) => sum + field.bytesPerSec, 0)),
  };
}
