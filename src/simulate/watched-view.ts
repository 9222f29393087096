import type { State } from "../game/state.js";

const OWNER = Symbol("view");

type Facade = State & { readonly [OWNER]: WatchedView };

function read(facade: Facade): State {
  facade[OWNER].wasRead = true;
  return facade[OWNER].state;
}

/** Shared, so that every facade has one shape and a rule stays as fast on it as on a plain state. */
const MEMBERS: Record<keyof State, PropertyDescriptor & ThisType<Facade>> = {
  world: {
    enumerable: true,
    get() {
      return read(this).world;
    },
    set(world) {
      this[OWNER].state.world = world;
    },
  },
  players: {
    enumerable: true,
    get() {
      return read(this).players;
    },
    set(players) {
      this[OWNER].state.players = players;
    },
  },
};

/** A state that knows whether a rule has looked at it. */
export class WatchedView {
  state: State;
  wasRead = false;
  /** What to hand the rule. */
  readonly facade: State;

  constructor(state: State) {
    this.state = state;
    this.facade = Object.defineProperties({}, { [OWNER]: { value: this }, ...MEMBERS }) as State;
  }
}
