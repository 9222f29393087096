import type { ClientDriver } from "../../client/driver.js";
import { MAX_HELD_MS } from "../../client/view/ahead/own-projectiles.js";
import { both } from "../../client/view/presentation.js";
import type { Presenter } from "../../client/view/presenter.js";
import { SHOOTER_SUPPORT } from "../../client/view/shooter-support.js";
import type { Entity } from "../../game/entities.js";
import type { ProjectileList } from "../../game/projectiles.js";
import type { State } from "../../game/state.js";
import { entitiesIn } from "../../game/world-entities.js";
import type { ClientEnd } from "../../netcode/client-end.js";
import { CorrectionGauge } from "../../netcode/correction-gauge.js";
import type { ClientListener } from "../../netcode/session/follower.js";
import { changedField } from "../../simulate/changed-field.js";
import { creatorOf, inputNumberOf } from "../../simulate/entity-ids.js";
import type { FaultLog } from "../faults/fault-log.js";
import type { Machine } from "../machine/machine.js";

/** Only this many seats take views. Predicting every remote on every client would cost the square of the room. */
export const MAX_VIEWING_SEATS = 4;
/** With fewer confirmed projectiles than this, the share that was corrected means little. */
const MIN_JOINS = 10;
/** An error of up to this many steps of the schema is rounding. */
const ROUNDING_STEPS = 1.5;

/** Runs the production presenter on one of the lab's clients, and checks what it draws ahead of the snapshots. */
export class ViewWatch {
  readonly #seat: number;
  readonly #machine: Machine;
  readonly #faults: FaultLog;
  readonly #nowMs: () => number;
  readonly #joins = new Map<ProjectileList, { all: number; corrected: number; tick: number }>();
  #presenter!: Presenter;
  /** The drawn projectiles that the server has had its chance to confirm, each with the tick at which that was first so. */
  #overdue = new Map<number, number>();
  /** Whether the server ran one input a tick up to the newest snapshot. Otherwise an error is the network's. */
  #isSteady = false;

  constructor(seat: number, machine: Machine, faults: FaultLog, nowMs: () => number) {
    this.#seat = seat;
    this.#machine = machine;
    this.#faults = faults;
    this.#nowMs = nowMs;
  }

  /** Starts on a new client. Returns `listener`, which also tells the presenter. */
  listening(end: () => ClientEnd, listener: ClientListener): ClientListener {
    const { model } = this.#machine;
    this.#overdue.clear();
    this.#presenter = SHOOTER_SUPPORT.present({
      model,
      end,
      nowMs: this.#nowMs,
      gauge: new CorrectionGauge(model),
      smoothing: {},
      onDesync: undefined,
      observer: this.#machine,
      onJoin: (list, seen, settled) => this.#joined(list, seen, settled, end().tick),
    });
    let lastOffset: number | undefined;
    const digested = (acknowledged: number): void => {
      this.#checkWrites();
      const offset = end().tick - acknowledged;
      this.#isSteady = offset === lastOffset;
      lastOffset = offset;
    };
    return both(both(listener, { digested }), this.#presenter.listener);
  }

  /** Takes a view and checks its projectiles. Call it just before an input. */
  look(driver: ClientDriver): void {
    const { end } = driver;
    this.#presenter.inputTaken();
    const view = this.#presenter.view(driver, undefined, this.#nowMs());
    // The bot aims by the newest snapshot, so that is what its shots must be rewound to.
    end.drawn = undefined;
    if (view !== undefined) this.#checkProjectiles(view.state, end);
  }

  /** Reports what can only be judged over the whole match. */
  close(): void {
    for (const [{ name }, { all, corrected, tick }] of this.#joins) {
      if (all < MIN_JOINS || 2 * corrected <= all) continue;
      this.#faults.add({
        kind: "chronic-correction",
        severity: "warning",
        about: `projectiles.${name}`,
        tick,
        field: `world.${name}`,
        message: `${corrected} of a player's ${all} predicted ${name} were somewhere else when the server confirmed them.`,
        fix: `Move them only in projectiles.${name}, from what a client knows. If step also moves them, take that out of step.`,
      });
    }
  }

  #joined(list: ProjectileList, seen: Entity, settled: Entity, tick: number): void {
    if (!this.#isSteady) return;
    const joins = this.#joins.get(list) ?? { all: 0, corrected: 0, tick };
    this.#joins.set(list, joins);
    joins.all++;
    if (list.ops.distance(seen, settled) <= ROUNDING_STEPS * list.ops.precision) return;
    if (joins.corrected++ === 0) joins.tick = tick;
  }

  /**
   * Checks that the rules did not write to the state that they were lent. Call it just before that state is replaced.
   */
  #checkWrites(): void {
    const { model, name } = this.#machine;
    const outset = this.#presenter.foresight?.outset;
    if (outset === undefined) return;
    const field = changedField(model.stateSchema, model.state, "", outset.state, outset.lent);
    if (field === undefined) return;
    const suspects = model.projectiles.map((list) => `projectiles.${list.name}`);
    if (model.netcode.remotes === "predict") suspects.push("move");
    this.#faults.add({
      kind: "illegal-write",
      about: `ahead ${field.split(/[.[]/)[0]}`,
      tick: outset.tick,
      field,
      message: `On ${name}, ${suspects.join(" or ")} changed ${field} through its state argument, which it may only read.`,
      fix: "Write only the first argument, and decide hits in step.",
    });
  }

  #checkProjectiles(drawn: State, { follower, prediction, tick, welcome }: ClientEnd): void {
    const { model } = this.#machine;
    const overdue = new Map<number, number>();
    for (const list of model.projectiles) {
      const confirmed = new Set(entitiesIn(follower.original.world, list).map(({ id }) => id));
      const ids = new Set<number>();
      for (const { id } of entitiesIn(drawn.world, list)) {
        if (ids.has(id)) this.#desync(list, tick, `drew projectile ${id} twice`);
        ids.add(id);
        const isOwn = creatorOf(id) === welcome?.seat;
        if (!isOwn || confirmed.has(id) || inputNumberOf(id) > (prediction?.acknowledged ?? 0)) continue;
        const sinceTick = this.#overdue.get(id) ?? tick;
        overdue.set(id, sinceTick);
        if (follower.isUpToDate || tick - sinceTick > model.ticksIn(MAX_HELD_MS))
          this.#desync(list, tick, `still drew projectile ${id}, which the server does not have`);
      }
    }
    this.#overdue = overdue;
  }

  #desync({ name }: ProjectileList, tick: number, what: string): void {
    const message = `Seat ${this.#seat} ${what}.`;
    this.#faults.add({ kind: "desync", about: `projectiles.${name}`, tick, field: `world.${name}`, message });
  }
}
