import type { Model } from "../game/model.js";
import type { Player, State } from "../game/state.js";
import { playerAt } from "../game/state.js";
import { inputOf } from "../netcode/peers/bundle.js";
import type { Misprediction } from "../netcode/session/prediction.js";
import { describeChanges, describeValue } from "../schema/describe-changes.js";
import { type Change, diff } from "../schema/diff.js";
import { RuleError } from "../simulate/call.js";
import { compareTicks } from "../simulate/compare-ticks.js";
import type { Journal } from "../simulate/journal.js";
import { Simulator } from "../simulate/simulator.js";
import { type Drop, type MatchSetup, Tick } from "../simulate/tick.js";
import { attempt } from "./attempt.js";
import type { Cause, Proof, Reason } from "./explanation.js";
import { minimise } from "./minimise.js";

/** Something in a bundle that the peer could not know. */
interface PeerAddition {
  readonly cause: Cause;
  readonly tick: number;
  readonly what: "input" | "roster" | "commands";
  /** Whose input, or whose commands: null for the server's. */
  readonly seat: number | null;
}

/**
 * Cause by replay in the peer modes. A rollback would explain itself, so the reference is the sequencer's journal,
 * whose instance ran confirmed inputs only, once each.
 */
export class PeerReasons {
  readonly #model: Model;
  readonly #journal: Journal;
  readonly #simulator: Simulator;
  readonly #ticks: readonly [Tick, Tick];

  constructor(model: Model, match: MatchSetup, journal: Journal) {
    this.#model = model;
    this.#journal = journal;
    this.#simulator = new Simulator(model, match);
    this.#ticks = [new Tick(model), new Tick(model)];
  }

  /** The proof, or what is wrong with the claim. The journal must hold all of its ticks. */
  find(claim: Misprediction, actual: Player): Proof | string {
    try {
      return this.#find(claim, actual);
    } finally {
      this.#simulator.opaque?.release();
    }
  }

  #find(claim: Misprediction, actual: Player): Proof | string {
    const { player: ops, world } = this.#model;
    const { players } = this.#at(claim.fromTick).state;
    if (claim.inputs.length !== players.length * (claim.toTick - claim.fromTick))
      return "its guesses do not fit its ticks";
    const additions = this.#additions(claim, players);
    const actualWorld = this.#at(claim.toTick).state.world;
    const isOfWorld = claim.worldHash !== undefined;
    // The sequencer's ticks are proven first, so a later replay starts at the first tick that departs from them.
    const replayWith = (known: readonly PeerAddition[]): State => {
      const firstGuess = additions.find((addition) => !known.includes(addition));
      return this.#replay(claim, known, firstGuess?.tick ?? claim.toTick + 1);
    };
    const isRight = (state: State): boolean => {
      const player = playerAt(state, claim.seat);
      if (player === undefined || !ops.equalPredicted(player, actual)) return false;
      return !isOfWorld || world.equalPredicted(state.world, actualWorld);
    };
    let worldChanges: Change[];
    try {
      const flaw = this.#sequencerFlaw(claim, additions);
      if (flaw !== undefined) return flaw;
      const guessed = replayWith([]);
      const peerFlaw = this.#peerFlaw(claim, guessed);
      if (peerFlaw !== undefined) return peerFlaw;
      if (isRight(guessed)) return "the peer's own guesses give what the sequencer has";
      worldChanges = isOfWorld ? this.#worldChanges(guessed.world, actualWorld) : [];
    } catch (error) {
      if (error instanceof RuleError) return `in the replay, ${error.message}`;
      throw error;
    }
    // Each pass of `minimise` asks again about some lists that the one before ruled out, and a replay is costly.
    const ruledOut = new Set<string>();
    const needed = minimise(additions, (kept) => {
      const key = kept.map((addition) => additions.indexOf(addition)).join();
      if (kept.length === 0 || ruledOut.has(key)) return false;
      const holds = attempt(() => isRight(replayWith(kept)));
      if (!holds) ruledOut.add(key);
      return holds;
    });
    return { reasons: needed.map((addition) => this.#reasonFor(addition, claim)), worldChanges };
  }

  #worldChanges(predicted: unknown, actual: unknown): Change[] {
    const [before, after] = [predicted, actual].map((world): State => ({ world, players: [] }));
    return diff(this.#model.stateSchema, before as State, after as State, { predictedOnly: true });
  }

  #at(number: number): Tick {
    return this.#journal.at(number) as Tick;
  }

  #guessOf({ inputs, fromTick }: Misprediction, tick: number, seat: number): unknown {
    const { players } = this.#at(fromTick).state;
    const index = players.findIndex((player) => player.seat === seat);
    return index === -1 ? undefined : inputs[(tick - fromTick - 1) * players.length + index];
  }

  #additions(claim: Misprediction, players: readonly Player[]): PeerAddition[] {
    const additions: PeerAddition[] = [];
    for (let tick = claim.fromTick + 1; tick <= claim.toTick; tick++) {
      const real = this.#at(tick);
      if (real.rostered !== null) additions.push({ cause: "roster", tick, what: "roster", seat: null });
      for (const { seat } of players) {
        const input = inputOf(real, seat);
        if (input === undefined || this.#model.input.equal(input, this.#guessOf(claim, tick, seat))) continue;
        additions.push({
          cause: seat === claim.seat ? this.#recordedDrop(real, seat) : "remote-input",
          tick,
          what: "input",
          seat,
        });
      }
      for (const seat of new Set(real.commands.map((command) => command.seat))) {
        // A peer does not run its own commands ahead, so what `step` makes of them is the authority's doing.
        const isRemote = seat !== null && seat !== claim.seat;
        additions.push({ cause: isRemote ? "remote-input" : "authority", tick, what: "commands", seat });
      }
    }
    return additions;
  }

  /** Why the sequencer ran another input of a peer's own than the peer did. It may have learnt that since. */
  #recordedDrop(real: Tick, seat: number): Cause {
    let fate: Drop | null | undefined = carriedBy(real, seat);
    for (let number = this.#journal.newest; !fate && number >= 0; number--) {
      const drops = this.#journal.at(number)?.drops;
      if (drops === undefined) break;
      fate = drops.findLast((drop) => drop.seat === seat && drop.number === real.number)?.fate;
    }
    return fate ? `input-${fate}` : "input-filled";
  }

  #sequencerFlaw(claim: Misprediction, additions: readonly PeerAddition[]): string | undefined {
    const model = this.#model;
    let flaw: string | undefined;
    this.#replay(claim, additions, claim.fromTick + 1, (tick) => {
      const difference = flaw === undefined ? compareTicks(model, this.#at(tick.number), tick) : undefined;
      if (difference === undefined) return;
      const { rule, field, original, rerun } = difference;
      const how = `${field}: the replay got ${describeValue(rerun)}, the sequencer got ${describeValue(original)}`;
      flaw = `the sequencer's ${rule} at tick ${tick.number} does not replay (${how})`;
    });
    return flaw;
  }

  /** Returns what is wrong, unless the state that the peer's guesses give is the one that it says it predicted. */
  #peerFlaw(claim: Misprediction, guessed: State): string | undefined {
    const model = this.#model;
    const player = playerAt(guessed, claim.seat) as Player;
    if (model.player.equal(player, claim.predicted)) {
      const isSameWorld = claim.worldHash === undefined || claim.worldHash === model.world.hash(guessed.world, 0);
      return isSameWorld ? undefined : "the peer's own guesses do not replay (the replay got another world)";
    }
    const changes = diff(model.playerSchema, player, claim.predicted);
    return `the peer's own guesses do not replay (${describeChanges(changes, "the replay got", "the peer got")})`;
  }

  /** Runs the peer's ticks with some of what it could not know. The result is valid until the next replay. */
  #replay(
    claim: Misprediction,
    known: readonly PeerAddition[],
    firstTick: number,
    after?: (tick: Tick) => void,
  ): State {
    let state = this.#at(firstTick - 1).state;
    for (let number = firstTick; number <= claim.toTick; number++) {
      const real = this.#at(number);
      const knows = (what: PeerAddition["what"], seat: number | null): boolean =>
        known.some((one) => one.tick === number && one.what === what && one.seat === seat);
      const tick = (this.#ticks[number % 2] as Tick).begin(number);
      const isSeated = (seat: number): boolean => playerAt(state, seat) !== undefined && !tick.leaves.includes(seat);
      if (real.rostered !== null && knows("roster", null)) {
        tick.leaves.push(...real.leaves.filter(isSeated));
        tick.joins.push(...real.joins.filter(({ seat }) => !isSeated(seat)));
      }
      for (const { seat } of state.players) {
        const guess = knows("input", seat) ? undefined : this.#guessOf(claim, number, seat);
        if (isSeated(seat)) tick.addMove(seat, number, guess ?? inputOf(real, seat) ?? this.#model.input.create());
      }
      for (const command of real.commands) if (knows("commands", command.seat)) tick.commands.push(command);
      this.#simulator.advance(state, tick);
      after?.(tick);
      state = tick.state;
    }
    return state;
  }

  #reasonFor({ cause, tick, what, seat }: PeerAddition, claim: Misprediction): Reason {
    const real = this.#at(tick);
    if (what === "commands") {
      const names = new Set(real.commands.filter((command) => command.seat === seat).map(({ name }) => name));
      const sender = seat === null ? "the server" : `seat ${seat}`;
      return { cause, tick, detail: `step ran ${sender}'s command ${[...names].join(", ")} at tick ${tick}` };
    }
    if (what === "roster" || seat === null) {
      const changes = [
        ...real.leaves.map((left) => `seat ${left} left`),
        ...real.joins.map((join) => `seat ${join.seat} joined`),
      ];
      return { cause, tick, detail: `${changes.join(" and ")} at tick ${tick}` };
    }
    if (cause === "remote-input") {
      const guessed = diff(this.#model.game.input, this.#guessOf(claim, tick, seat), inputOf(real, seat));
      return {
        cause,
        tick,
        guessed,
        detail: `seat ${seat}'s input at tick ${tick} (${describeChanges(guessed, "guessed", "was")})`,
      };
    }
    if (cause === "input-filled")
      return { cause, tick, detail: `the sequencer held this player's last input from tick ${tick}` };
    return carriedBy(real, seat) ? { cause, tick } : { cause, tick, inputNumber: tick };
  }
}

function carriedBy({ moves, moveCount }: Tick, seat: number): Drop | null | undefined {
  return moves.find((move, index) => index < moveCount && move.seat === seat)?.carried;
}
