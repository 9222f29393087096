import type { Importer, ProgramCode, Programs } from "../../project/program-code.js";
import { packageOf, type Site, Sites } from "../../project/sites.js";

/** Maps stacks back to the files of an existing game. */
export class ProgramSites {
  readonly #programs: readonly { readonly code: ProgramCode; readonly sites: Sites }[];

  constructor({ server, client, workers }: Programs) {
    this.#programs = [server, client, ...workers].map((code) => ({ code, sites: new Sites(code) }));
  }

  /** Whether the server, whose step is the one that is audited, has a call of `installExactMath`. */
  get callsInstall(): boolean {
    return this.#programs[0]?.sites.callsInstall === true;
  }

  /** The innermost line of the game's own code in a stack, or else the innermost in a package. */
  ofStack(stack: string): Site | null {
    const frames = this.#framesOf(stack);
    const [innermost] = frames;
    const callee = innermost && packageOf(innermost);
    if (innermost === undefined || !callee) return innermost ?? null;
    const own = frames.find((frame) => packageOf(frame) === null);
    if (own !== undefined) return { ...own, callee };
    const importer = this.importerOf(callee);
    return { ...innermost, ...(importer && { caller: { site: importer.site, source: importer.source } }) };
  }

  /** The innermost package in a stack, if that is where the stack ends. */
  packageOf(stack: string): string | undefined {
    const [innermost] = this.#framesOf(stack);
    return (innermost && packageOf(innermost)) ?? undefined;
  }

  /** The game's own import that leads to a package. */
  importerOf(name: string): Importer | undefined {
    return this.#programs.find(({ code }) => Object.hasOwn(code.importers, name))?.code.importers[name];
  }

  #framesOf(stack: string): Site[] {
    return this.#programs.map(({ sites }) => [...sites.framesOf(stack)]).find(({ length }) => length > 0) ?? [];
  }
}
