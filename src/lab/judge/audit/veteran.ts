import type { State } from "../../../game/state.js";
import { playerAt } from "../../../game/state.js";
import { createRandom, deriveSeed } from "../../../math/random.js";
import { BotPlayer } from "../../../netcode/bot-player.js";
import { sample } from "../../../schema/sample.js";
import { describeThrown } from "../../../simulate/call.js";
import { changedField } from "../../../simulate/changed-field.js";
import { Journal } from "../../../simulate/journal.js";
import { Simulator } from "../../../simulate/simulator.js";
import type { MatchSetup } from "../../../simulate/tick.js";
import { EndlessLoop } from "../../faults/endless-loop.js";
import type { FaultLog } from "../../faults/fault-log.js";
import type { Machine } from "../../machine/machine.js";
import type { Program } from "../../machine/program.js";
import { type Whereabouts, whereOn } from "../../results/whereabouts.js";
import { BLANK_CANVAS } from "./blank-canvas.js";

/** The earlier match is long enough for a module's counters to move and its caches to fill. */
const EARLIER_MATCH_TICKS = 30;
const PREDICTED_MOVES = 8;

/**
 * Runs an earlier match, a bot and the renderer on one of the audit's instances, so that it gathers any hidden state.
 */
export class Veteran {
  readonly #program: Program;
  readonly #machine: Machine;
  readonly #faults: FaultLog;
  readonly #setup: MatchSetup;
  readonly #seed: number;
  #bot: BotPlayer | undefined;
  #draw: ((view: unknown) => void) | null | undefined;

  constructor(program: Program, machine: Machine, setup: MatchSetup, faults: FaultLog) {
    this.#program = program;
    this.#machine = machine;
    this.#faults = faults;
    this.#setup = setup;
    this.#seed = deriveSeed(setup.stepSeed, "earlier match");
  }

  /** Plays the start of another match, with other seeds and random inputs. */
  playEarlierMatch(): void {
    const machine = this.#machine;
    const { model } = machine;
    const random = createRandom(this.#seed);
    const journal = new Journal(model);
    const simulator = new Simulator(model, { ...this.#setup, moveSeed: this.#seed, stepSeed: this.#seed + 1 }, machine);
    // Errors are ignored here, because nobody can replay this match. The real matches will show them.
    attempt(() => {
      let tick = journal.begin(0);
      simulator.setup(tick);
      for (let number = 1; number <= EARLIER_MATCH_TICKS && !tick.ended; number++) {
        const previous = tick.state;
        tick = journal.begin(number);
        for (let seat = previous.players.length; seat < model.game.seats.min; seat++) {
          tick.joins.push({ seat, data: new BotPlayer(machine.config, model, seat, this.#seed).join() });
        }
        for (const { seat } of previous.players) tick.addMove(seat, number, sample(model.game.input, random));
        simulator.advance(previous, tick);
      }
      // A player's machine predicts moves that no `step` follows.
      const [self] = tick.state.players;
      for (let number = 1; self !== undefined && number <= PREDICTED_MOVES; number++) {
        const input = sample(model.game.input, random);
        simulator.rules.move(model.player.create(), self, input, tick.state, number, tick.number);
      }
    });
    simulator.opaque?.release();
  }

  /** Shows a state to the project's bot and renderer, as one player's machine would. */
  showAsClient(state: State, tick: number): void {
    const { config, model } = this.#machine;
    const seat = this.#bot?.setup.seat ?? state.players[this.#seed % state.players.length]?.seat;
    if (seat === undefined || playerAt(state, seat) === undefined) return;
    const bot = this.#bot ?? new BotPlayer(config, model, seat, this.#seed);
    this.#bot = bot;
    const seen = model.state.copyVisible(model.state.create(), state);
    const botState = model.state.clone(seen);
    // The real clients run the same bot, and report its faults.
    attempt(() => bot.input({ self: playerAt(botState, seat), state: botState, tick, command: () => undefined }));
    if (config.renderer !== undefined && this.#draw !== null) this.#render(config.renderer, seen, seat, tick);
  }

  #render(renderer: (canvas: never) => unknown, seen: State, seat: number, tick: number): void {
    const { model, name } = this.#machine;
    const copy = model.state.clone(seen);
    const state = this.#program.tracer?.watched(name, "renderer", tick, copy, "") ?? copy;
    const settings = model.settings.clone(this.#setup.settings);
    const where = whereOn(this.#machine, "renderer");
    const [self, timeMs] = [playerAt(state, seat), tick * model.tickMs];
    const view = {
      ghost: undefined,
      outcome: undefined,
      effects: [],
      cancelled: [],
      state,
      self,
      settings,
      tick,
      timeMs,
    };
    attempt(
      () => {
        this.#draw ??= renderer(BLANK_CANVAS as never) as (view: unknown) => void;
        this.#draw(view);
      },
      (error) => this.#renderThrew(error, tick, where),
    );
    const field = changedField(model.stateSchema, model.state, "", seen, copy);
    if (field === undefined) return;
    const fix = "Keep what only the renderer needs in variables of its own.";
    this.#faults.add({
      kind: "illegal-write",
      about: "renderer",
      tick,
      field,
      where,
      fix,
      message: `The renderer changed ${field}.`,
    });
  }

  /** One that cannot start, lacks a global or fails inside a library may only need more of a browser than a canvas. */
  #renderThrew(error: unknown, tick: number, where: Whereabouts): void {
    const hadStarted = this.#draw !== undefined;
    this.#draw = null;
    const site = this.#faults.siteOf(error);
    if (!hadStarted || error instanceof ReferenceError || site?.site.includes("node_modules/")) return;
    this.#faults.add({
      kind: "threw",
      severity: "warning",
      about: "renderer",
      site,
      tick,
      where,
      message: `On a blank canvas, the renderer threw ${describeThrown(error)}`,
      fix: "Let it draw every state that a match can have, such as one with an empty list.",
    });
  }
}

function attempt(action: () => unknown, onThrow?: (error: unknown) => void): void {
  try {
    action();
  } catch (error) {
    if (error instanceof EndlessLoop) throw error;
    onThrow?.(error);
  }
}
