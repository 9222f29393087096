import type { Site } from "../../project/sites.js";

/** For a loop whose turns are slow. Counted from the last confirmed tick. */
export const GUARD_LIMIT_MS = 3000;

/** Thrown out of a loop that would not have ended. */
export class EndlessLoop extends Error {
  override readonly name = "EndlessLoop";
  readonly site: Site | null;

  constructor(site: Site | null) {
    super("this loop does not end.");
    this.site = site;
  }
}
