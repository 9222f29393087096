import { resolve } from "node:path";
import { packageFile } from "../../node/package.js";
import { type ProjectCode, scriptName } from "../../project/bundle.js";
import { type Site, Sites } from "../../project/sites.js";
import { type Call, RuleError } from "../../simulate/call.js";
import { LocatedError } from "../faults/fault-log.js";
import type { Thrown } from "./page/reports.js";

/** This package's built code, which a page's bundle holds beside the project's. */
const OWN_CODE = packageFile("dist/");

/** Maps places in a page's script back to the project's files. */
export class PageSites {
  readonly #bundle: ProjectCode;
  readonly #sites: Sites;

  constructor(bundle: ProjectCode) {
    this.#bundle = bundle;
    this.#sites = new Sites(bundle);
  }

  /** Where the page asks for its script. */
  get path(): string {
    return `/${scriptName(this.#bundle)}`;
  }

  /** The innermost of a debugger's frames that is the project's. Lines and columns count from 0. */
  ofFrames(frames: readonly { lineNumber: number; columnNumber?: number }[]): Site | null {
    return this.#first(
      frames.map(({ lineNumber, columnNumber = 0 }) => this.#sites.ofPosition(lineNumber + 1, columnNumber)),
    );
  }

  /** The innermost frame of a stack that is the project's. */
  ofStack(stack: string): Site | null {
    return this.#first([...this.#sites.framesOf(stack)]);
  }

  /** What was thrown in a page, as an error of this process that knows its line. */
  revive({ name, message, stack, rule }: Thrown): Error {
    const error = new LocatedError(name, message, this.ofStack(stack));
    return rule === null ? error : new RuleError(rule as Call, error);
  }

  #first(sites: readonly (Site | null)[]): Site | null {
    const isProjects = (found: Site | null): found is Site =>
      found !== null && !resolve(this.#bundle.root, found.site).startsWith(OWN_CODE);
    return this.#sites.ofFrames(sites.filter(isProjects));
  }
}
