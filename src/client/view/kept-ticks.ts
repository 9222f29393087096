import type { Model } from "../../game/model.js";
import { playerAt, type State } from "../../game/state.js";
import type { ClientEnd } from "../../netcode/client-end.js";
import type { PeerFollower } from "../../netcode/peers/peer-follower.js";
import type { ClientListener, PeerHistory } from "../../netcode/session/follower.js";
import { placeAsIn } from "../../simulate/place-as-in.js";
import type { Teleport } from "../../simulate/tick.js";
import type { AnyView } from "./presentation.js";

/** Two states that are further apart, as around a lost link, are not blended: nothing is known of the way between. */
const MAX_BLEND_MS = 1000;
/** The most teleports kept. Beyond it the oldest are forgotten. */
const MAX_TELEPORTS = 8192;

interface Kept {
  readonly tick: number;
  readonly state: State;
}

/** The confirmed states of the last few seconds, for `viewAt`. `connect` loads it only with `keepSec`. */
export class KeptTicks {
  readonly listener: ClientListener;
  readonly #model: Model;
  readonly #end: () => ClientEnd;
  readonly #keptTicks: number;
  /** Both oldest first. */
  readonly #states: Kept[] = [];
  #teleports: (Teleport & { readonly tick: number })[] = [];
  #drawn: State;
  #settings: unknown;

  constructor(model: Model, keepSec: number, end: () => ClientEnd) {
    this.#model = model;
    this.#end = end;
    this.#keptTicks = model.ticksIn(keepSec * 1000);
    this.#drawn = model.state.create();
    this.listener = {
      snapshot: ({ tick, state }) => {
        if (model.hasPeers) this.#follow((end().follower as PeerFollower).timeline as PeerHistory);
        else this.#keep(tick, state);
      },
      teleported: (teleport) => this.#jump(teleport),
      desynced: ({ tick }) => this.#forgetFrom(tick),
    };
  }

  /** The view of a tick, or undefined unless it lies between the oldest state that is kept and the newest. */
  viewAt(tick: number, outcome: unknown, timeMs: number): AnyView | undefined {
    const model = this.#model;
    const index = this.#states.findIndex((kept) => kept.tick >= tick);
    const to = this.#states[index];
    const from = to?.tick === tick ? to : this.#states[index - 1];
    if (from === undefined || to === undefined) return undefined;
    const gap = to.tick - from.tick;
    const isBlended = gap > 0 && gap <= model.ticksIn(MAX_BLEND_MS);
    const state = isBlended
      ? model.state.lerp(this.#drawn, from.state, to.state, (tick - from.tick) / gap)
      : model.state.copy(this.#drawn, from.state);
    this.#drawn = state;
    // Latest first, so that of two jumps the earlier decides.
    for (const jump of this.#teleports.filter((each) => each.tick > from.tick && each.tick <= to.tick).reverse())
      placeAsIn(model, state, tick < jump.tick ? from.state : to.state, jump);
    const { seat = null, settings } = this.#end().welcome ?? {};
    this.#settings ??= model.settings.clone(settings);
    const self = seat === null ? undefined : playerAt(state, seat);
    return {
      state,
      self,
      ghost: undefined,
      effects: [],
      cancelled: [],
      settings: this.#settings,
      outcome,
      tick,
      timeMs,
    };
  }

  /** Keeps each tick that a peer has confirmed since the last call. One packet may confirm several. */
  #follow({ first, confirmed, journal }: PeerHistory): void {
    const next = Math.max(first, confirmed - this.#keptTicks, (this.#states.at(-1)?.tick ?? -1) + 1);
    for (let tick = Math.min(next, confirmed); tick <= confirmed; tick++) {
      const run = journal.at(tick);
      if (run === undefined) continue;
      this.#keep(tick, run.state);
      for (const teleport of run.teleports) this.#jump({ ...teleport, tick });
      // A seat that changes hands within one tick is a jump too.
      for (const { seat } of run.joins) this.#jump({ by: "seat", key: seat, tick });
    }
  }

  #keep(tick: number, state: State): void {
    const states = this.#states;
    if (tick <= (states.at(-1)?.tick ?? -1)) this.#forgetFrom(tick);
    let spare: State | undefined;
    while ((states[1]?.tick ?? tick) <= tick - this.#keptTicks) spare = states.shift()?.state;
    states.push({ tick, state: this.#model.state.copy(spare ?? this.#model.state.create(), state) });
    const oldest = (states[0] as Kept).tick;
    while ((this.#teleports[0]?.tick ?? Number.POSITIVE_INFINITY) <= oldest) this.#teleports.shift();
  }

  #jump(teleport: Teleport & { readonly tick: number }): void {
    if (this.#teleports.push(teleport) > MAX_TELEPORTS) this.#teleports.shift();
  }

  #forgetFrom(tick: number): void {
    while ((this.#states.at(-1)?.tick ?? -1) >= tick) this.#states.pop();
    if (this.#model.hasPeers) this.#teleports = this.#teleports.filter((teleport) => teleport.tick < tick);
  }
}
