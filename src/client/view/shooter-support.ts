import { followSelection } from "../../netcode/snapshots/selective/follow-selection.js";
import { Foresight, looksAhead } from "./ahead/foresight.js";
import type { ModeSupport } from "./presentation.js";
import { Presenter } from "./presenter.js";

/** What a `server`-mode client needs for selective snapshots, projectiles and predicted remotes. */
export const SHOOTER_SUPPORT = {
  follow: followSelection,
  present: (setup) => new Presenter(setup, looksAhead(setup.model) ? new Foresight(setup) : undefined),
} satisfies ModeSupport;
