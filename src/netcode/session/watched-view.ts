import type { State } from "../../game/state.js";

const OWNER = Symbol("view");

type Facade = State & { readonly [OWNER]: WatchedView };

function member(key: keyof State): PropertyDescriptor & ThisType<Facade> {
  return {
    enumerable: true,
    get() {
      this[OWNER].wasRead = true;
      return this[OWNER].state[key];
    },
    set(value) {
      this[OWNER].state[key] = value;
    },
  };
}

/** Shared, so that every facade has one shape and a rule stays as fast on it as on a plain state. */
const MEMBERS = { world: /* @__PURE__ */ member("world"), players: /* @__PURE__ */ member("players") };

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
