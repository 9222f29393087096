import type { Player, State } from "../game/state.js";
import { playerAt } from "../game/state.js";
import type { Ops } from "../schema/compile.js";
import type { Call } from "./call.js";
import { CallKind } from "./contexts.js";
import { flyAll } from "./flight.js";
import { MoveRunner } from "./move-runner.js";
import type { LiveObjects } from "./opaque/live-objects.js";

/** Runs single calls of any of a game's rules, on a machine that simulates whole ticks. */
export class RuleRunner extends MoveRunner {
  opaque: LiveObjects | undefined;
  /** What the running rule was lent, before an observer could put a stand-in in its place. */
  #lent: State | null = null;
  #lentState: State = { world: undefined, players: [] };
  #lentWorld: unknown;

  /** Runs `setup`, and returns the state before the first tick. */
  setup(into: State): State {
    this.#lent = null;
    this.prepare("setup", 0, null, null, null);
    const world = this.run(CallKind.step, 0);
    return this.#settle(this.model.state, into, { world, players: [] }, "");
  }

  /** Runs `spawn`, and returns a new state with the player in it. */
  spawn(before: State, seat: number, join: unknown, tick: number): State {
    const { model } = this;
    const lent = model.state.clone(before);
    this.contexts.spawn.join = model.join.clone(join);
    this.#lent = lent;
    this.prepare("spawn", tick, seat, lent, before);
    const returned = this.run(CallKind.spawn + seat, tick);
    const state = this.#settleState(model.state.create(), lent, before);
    const raw = typeof returned === "object" && returned !== null ? { ...returned, seat } : returned;
    const player = this.#settle(model.spawned, model.player.create(), raw, `players[${seat}]`);
    (player as { seat: number }).seat = seat;
    state.players.push(player);
    state.players.sort((a, b) => a.seat - b.seat);
    return state;
  }

  /** Runs `leave`, and returns a new state without the player. */
  leave(before: State, seat: number, tick: number): State {
    let state = this.model.state.clone(before);
    if (this.rules.leave !== undefined) {
      this.#lent = state;
      this.prepare("leave", tick, seat, state, before);
      this.run(CallKind.leave + seat, tick);
      state = this.#settleState(this.model.state.create(), state, before);
    }
    state.players = state.players.filter((player) => player.seat !== seat);
    return state;
  }

  /** Flies the projectiles and runs `step`, as one call, on the state as the moves left it. `world` may be a copy to lend it. */
  step(into: State, before: State, tick: number, world?: unknown): State {
    const { model } = this;
    if (this.rules.step === undefined && model.projectiles.length === 0) return model.state.copy(into, before);
    const lent = this.#lentState;
    lent.world = world ?? this.#lendWorld(before.world);
    if (lent.players.length !== before.players.length) lent.players = before.players.slice();
    for (let index = 0; index < before.players.length; index++) {
      lent.players[index] = this.lendPlayer(before.players[index] as Player);
    }
    this.contexts.step.tick = tick;
    this.#lent = lent;
    this.prepare("step", tick, null, lent, before);
    this.run(CallKind.step, tick);
    return this.#settleState(into, lent, before);
  }

  /** Returns the substitute for a missing input. */
  idle(last: unknown, seat: number, tick: number): unknown {
    const ops = this.model.input;
    const into = ops.create();
    if (this.rules.idle === undefined) return into;
    this.prepare("idle", tick, seat, null, null).input = this.lendInput(last);
    return ops.clearPresses(this.#settle(ops, into, this.run(CallKind.fill + seat, tick), "input"));
  }

  /** Checks and rounds a world to which moves have added entities. */
  settleCreations(world: unknown, seat: number, tick: number): unknown {
    this.prepare("move", tick, seat, null, null);
    return this.#settle(this.model.world, this.model.world.create(), world, "world");
  }

  protected override invoke(call: Call): unknown {
    const { opaque } = this;
    if (opaque === undefined || call.rule === "move" || call.rule === "idle") return this.#invoke(call);
    return opaque.lendTo(this.#lent?.world, () => this.#invoke(call));
  }

  #invoke(call: Call): unknown {
    const { rules, contexts } = this;
    switch (call.rule) {
      case "move":
        return super.invoke(call);
      case "step":
        flyAll(this.model.projectiles, call.target as State, contexts.flight);
        return rules.step?.(call.target, contexts.step);
      case "spawn":
        return rules.spawn(call.seat as number, call.target, contexts.spawn);
      case "leave":
        return rules.leave?.(playerAt(call.target as State, call.seat as number), call.target, contexts.plain);
      case "setup":
        return rules.setup(contexts.plain);
      case "idle":
        return rules.idle?.(call.input);
    }
  }

  protected override forgetLent(): void {
    super.forgetLent();
    this.#lentWorld = undefined;
    this.#lentState = { world: undefined, players: [] };
  }

  #lendWorld(world: unknown): unknown {
    const ops = this.model.world;
    if (!ops.flat) return ops.clone(world);
    this.#lentWorld = ops.copy(this.#lentWorld ?? ops.create(), world);
    return this.#lentWorld;
  }

  /** Checks and rounds a state. Only the netcode assigns seats, so a rule's changes to them are undone. */
  #settleState(into: State, raw: State, before: State): State {
    const state = this.#settle(this.model.state, into, raw, "");
    let same = state.players.length === before.players.length;
    for (let index = 0; same && index < state.players.length; index++) {
      same = (state.players[index] as Player).seat === (before.players[index] as Player).seat;
    }
    if (same) return state;
    const message = "a player was added, removed or moved to another seat, which only joining and leaving may do";
    this.report({ kind: "illegal-write", path: "players", message });
    state.players = before.players.map((player) => this.model.player.clone(playerAt(state, player.seat) ?? player));
    return state;
  }

  #settle<T>(ops: Ops<T>, into: T, raw: unknown, root: string): T {
    const value = ops.settle(into, raw, this.faults);
    if (this.faults.length > 0) this.reportValues(root);
    return value;
  }
}
