import { Explainer } from "../../explain/explainer.js";
import { type Form, formOf } from "../../game/json-form.js";
import type { Model } from "../../game/model.js";
import { FILL, playerAt } from "../../game/state.js";
import type { Misprediction } from "../../netcode/session/prediction.js";
import { JOURNAL_MS } from "../../netcode/wire/protocol.js";
import type { Recording } from "../../recording/recording.js";
import { describeValue } from "../../schema/describe-changes.js";
import { type Class, nodeOf, type Schema } from "../../schema/node.js";
import { childAt } from "../../schema/walk.js";
import { Journal } from "../../simulate/journal.js";
import type { AnyCommand, Tick } from "../../simulate/tick.js";
import { bareCorrection, inspectedCorrection, predictionPatch } from "../match/lane-correction.js";
import type { Lanes } from "../match/lanes.js";
import type { Fate, Frame, InspectedCorrection, TickLog } from "../results/inspection.js";
import { logged, type Patch, patched, patchOf } from "../results/patch.js";
import type { Delivery } from "./sent-log.js";
import { type TextMask, visible } from "./server-only.js";

/** A recording, and what is needed to read it. */
export interface OpenedRecording {
  readonly recording: Recording;
  readonly model: Model;
  /** Another instance of the game, which rebuilds the ticks that are stored as hashes. Default: `model`. */
  readonly rebuilder?: Model;
  readonly lanes: Lanes | undefined;
  /** What the clients decoded, if the match was played again and its seats are not all sent the same. */
  readonly deliveries?: readonly Delivery[] | undefined;
  /** How the current rules compare with the recorded ones. They are run for the ticks and causes that it lacks. */
  readonly rules: "same" | "other" | "unusable";
  /** Undefined where there is no server-only value to keep out. */
  readonly mask: TextMask | undefined;
  readonly heartbeat: ((tick: number) => void) | undefined;
}

/** The ticks of a recording from one to another. `onUnknown` is told of each whose state could not be rebuilt. */
export function tickLogOf(
  source: OpenedRecording,
  firstTick: number,
  lastTick: number,
  onUnknown?: (tick: number) => void,
): TickLog {
  const { recording, model, rebuilder = model, lanes } = source;
  const setup = recording.setup(model);
  const journal = new Journal(rebuilder, model.ticksIn(JOURNAL_MS));
  const explainer = source.rules === "unusable" ? undefined : new Explainer(model, setup, journal);
  const isShown = (tick: number): boolean => tick >= firstTick && tick <= lastTick;
  const keyOf = (seat: number, fromTick: number, tick: number): string => `${seat} ${fromTick} ${tick}`;
  // Two rollbacks can be wrong about the same ticks, each in its own way.
  const recorded = new Map<string, InspectedCorrection[]>();
  for (const one of lanes?.corrections ?? []) {
    const key = keyOf(one.seat, one.fromTick, one.tick);
    recorded.set(key, [...(recorded.get(key) ?? []), one]);
  }
  const frames: Frame[] = [];
  const corrections: InspectedCorrection[] = [];
  const builder = new FrameBuilder(model.hasPeers, ({ name, data, seat }) =>
    describeValue(source.mask ? visible(model.commandsOf(seat).of(name).ops, data) : data),
  );
  const predict = (tick: number, seat: number, patch: Patch | undefined): void => {
    const frame = frames[tick - firstTick];
    if (frame !== undefined && patch !== undefined) frame.predicted = { ...frame.predicted, [seat]: patch };
  };
  let lastUnknown = -1;
  const prove = (claim: Misprediction): InspectedCorrection | undefined => {
    // The explainer would report a missing first tick as a resync, but here the recording may just begin after that tick.
    if (explainer === undefined || journal.at(claim.fromTick) === undefined || claim.fromTick <= lastUnknown)
      return undefined;
    const explanation = explainer.explain(claim);
    const provesNothing = explanation.cause === "unexplained" && source.rules !== "same";
    return provesNothing ? undefined : inspectedCorrection(explanation, claim);
  };

  const claimed: Lanes["predictions"] = [];
  const entries =
    source.rules === "unusable" ? recording.storedEntries(rebuilder, journal) : recording.entries(rebuilder, journal);
  /** The last state that is known before a tick whose own is not. */
  let lastKnown: unknown;
  for (const entry of entries) {
    source.heartbeat?.(journal.newest);
    if (journal.newest > lastTick + model.ticksIn(JOURNAL_MS)) break;
    if (entry.kind === "hashed") {
      lastUnknown = entry.tick.number;
      const before = journal.at(lastUnknown - 1);
      if (before !== undefined) lastKnown = logged(before.state);
      if (!isShown(lastUnknown)) continue;
      frames.push(builder.unknownFrameOf(entry.tick, lastKnown));
      onUnknown?.(lastUnknown);
    } else if (entry.kind !== "misprediction") {
      if (isShown(entry.tick.number)) frames.push(builder.frameOf(entry.tick, entry.kind === "tick"));
    } else if (isShown(entry.claim.toTick) && entry.claim.toTick <= journal.newest) {
      const { claim } = entry;
      const { seat, fromTick, toTick } = claim;
      const state = journal.at(toTick)?.state;
      const actual = state && playerAt(state, seat);
      corrections.push(
        recorded.get(keyOf(seat, fromTick, toTick))?.shift() ?? prove(claim) ?? bareCorrection(model, claim, actual),
      );
      const patch = actual && predictionPatch(model, actual, claim.predicted);
      if (patch !== undefined) claimed.push([toTick, seat, patch]);
    }
  }
  // The predictions that corrections hold are applied last, so that the picture agrees with each correction's diff.
  for (const prediction of [...(lanes?.predictions ?? []), ...claimed]) predict(...prediction);
  setTimes(frames, firstTick, model.tickMs, new Map(lanes?.ticks));

  const [fromMs, toMs] = [frames[0]?.atMs ?? 0, frames.at(-1)?.atMs ?? 0];
  const packets = lanes?.packets.filter(
    ([, , sentMs, flightMs]) => sentMs <= toMs && sentMs + (flightMs ?? 0) >= fromMs,
  );
  return {
    tickMs: model.tickMs,
    authority: authorityOf(source),
    settings: logged(setup.settings),
    forms: formsOf(model),
    map: mapOf(model),
    seats: [...builder.seats].sort((a, b) => a - b),
    frames,
    packets: packets?.sort((a, b) => a[2] - b[2]) ?? null,
    corrections: corrections.sort((a, b) => a.tick - b.tick || a.seat - b.seat),
  };
}

function formsOf({ game, stateSchema, playerSchema }: Model): TickLog["forms"] {
  const classes = new Map<string, Class>();
  const of = (schema: Schema | undefined): Form | undefined => schema && formOf(nodeOf(schema), classes);
  return {
    state: of(stateSchema),
    player: of(playerSchema),
    input: of(game.input),
    settings: of(game.settings),
    outcome: of(game.outcome),
    events: Object.entries(game.events ?? {}).flatMap(([name, schema]): [string, Form][] => {
      const form = of(schema);
      return form === undefined ? [] : [[name, form]];
    }),
  };
}

/** Only a peer that found its own state wrong saves a recording with no origin. */
function authorityOf({ model, recording }: OpenedRecording): TickLog["authority"] {
  if (!model.hasPeers) return "Server";
  return recording.header.origin === null && recording.lanes === undefined ? "This peer" : "Sequencer";
}

function setTimes(frames: Frame[], firstTick: number, tickMs: number, known: Map<number, number>): void {
  let lastMs = (firstTick - 1) * tickMs;
  for (const [index, frame] of frames.entries()) {
    const atMs = known.get(firstTick + index);
    lastMs = atMs !== undefined && (index === 0 || atMs >= lastMs) ? atMs : lastMs + tickMs;
    frame.atMs = Math.round(lastMs * 10) / 10;
  }
}

function mapOf({ game }: Model): TickLog["map"] {
  const player = nodeOf(game.player);
  const [x, y] = ["x", "y"].map((name): [number, number] | undefined => {
    const node = childAt(player, name);
    return node !== undefined && "min" in node && node.max > node.min ? [node.min, node.max] : undefined;
  });
  return x && y ? { x, y } : null;
}

/** Turns consecutive ticks into frames. */
class FrameBuilder {
  readonly seats = new Set<number>();
  #state: unknown;
  #inputs: Record<number, unknown> = {};
  /** The fate of each input, by seat and number. A later fate replaces an earlier one, as when peers reuse a held input. */
  readonly #fates = new Map<string, [number, Fate, number]>();

  constructor(
    private readonly hasPeers: boolean,
    private readonly describeCommand: (command: AnyCommand) => string,
  ) {}

  /** The frame of a tick of which only the inputs are known. It says so, and goes on showing `lastKnown`. */
  unknownFrameOf(tick: Tick, lastKnown: unknown): Frame {
    const frame = this.frameOf(tick, false);
    frame.happenings = [
      ...(frame.happenings ?? []),
      [null, "had a state that could not be rebuilt. An earlier one is shown"],
    ];
    frame.state = patchOf(this.#state, lastKnown);
    this.#state = patched(this.#state, frame.state);
    return frame;
  }

  frameOf(tick: Tick, isFinished: boolean): Frame {
    const frame: Frame = { atMs: 0 };
    const moves = tick.moves.slice(0, tick.moveCount);
    const fates = moves.map(({ seat, number }): [number, Fate, number] => [
      seat,
      number === FILL ? "filled" : "applied",
      number,
    ]);
    if (this.hasPeers) for (const entry of fates) this.#fates.set(`${entry[0]} ${entry[2]}`, entry);
    for (const { seat, number, fate } of tick.drops) {
      const earlier = this.#fates.get(`${seat} ${number}`);
      if (earlier !== undefined) earlier[1] = fate;
      else this.#fates.set(`${seat} ${number}`, fates[fates.push([seat, fate, number]) - 1] as [number, Fate, number]);
    }
    const happenings: [number | null, string][] = [
      ...tick.leaves.map((seat): [number, string] => [seat, "left"]),
      ...tick.joins.map(({ seat }): [number, string] => [seat, "joined"]),
      ...tick.resyncs.map(({ seat }): [number, string] => [seat, "connected"]),
      ...tick.commands.map((command): [number | null, string] => [
        command.seat,
        `sent ${command.name} ${this.describeCommand(command)}`,
      ]),
    ];
    frame.inputs = patchOf(this.#inputs, {
      ...this.#inputs,
      ...Object.fromEntries(moves.map(({ seat, input }) => [seat, logged(input)])),
    });
    this.#inputs = patched(this.#inputs, frame.inputs) as Record<number, unknown>;
    if (fates.length > 0) frame.fates = fates;
    if (happenings.length > 0) frame.happenings = happenings;
    for (const [seat] of [...fates, ...happenings]) if (seat !== null) this.seats.add(seat);
    if (!isFinished) return frame;

    frame.state = patchOf(this.#state, logged(tick.state));
    this.#state = patched(this.#state, frame.state);
    for (const { seat } of tick.state.players) this.seats.add(seat);
    if (tick.events.length > 0)
      frame.events = tick.events.map(({ name, data, seat }) => ({ name, data: logged(data), seat }));
    if (tick.ended) frame.outcome = logged(tick.outcome);
    return frame;
  }
}
