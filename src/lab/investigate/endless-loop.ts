import type { Site } from "../project/sites.js";

/** Thrown out of a loop that would not have ended. */
export class EndlessLoop extends Error {
  override readonly name = "EndlessLoop";
  readonly site: Site | null;

  constructor(site: Site | null) {
    super("this loop does not end.");
    this.site = site;
  }
}
