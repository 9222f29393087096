import type { Site } from "../../project/sites.js";

/** A loop whose turns are slow is ended after this much work with no sign of life. */
export const GUARD_LIMIT_MS = 3000;

/** The loops of an existing game get this many times the time and the turns, because one callback may build a whole map. */
export const EXISTING_LOOP_FACTOR = 8;

/** Thrown out of a loop that would not have ended. */
export class EndlessLoop extends Error {
  override readonly name = "EndlessLoop";
  readonly site: Site | null;

  constructor(site: Site | null) {
    super("this loop does not end.");
    this.site = site;
  }
}
