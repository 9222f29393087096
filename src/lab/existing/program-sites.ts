import type { Importer, ProgramCode, Programs } from "../../project/program-code.js";
import { type Site, Sites } from "../../project/sites.js";

const IN_PACKAGE = /(?:^|\/)node_modules\/((?:@[^/]+\/)?[^/@.][^/]*)\/(?!.*node_modules\/)/;

/** Maps stacks back to the files of an existing game. */
export class ProgramSites {
  readonly #programs: readonly { readonly code: ProgramCode; readonly sites: Sites }[];

  constructor({ server, client, workers }: Programs) {
    this.#programs = [server, client, ...workers].map((code) => ({ code, sites: new Sites(code) }));
  }

  /** The innermost line of the game's own code in a stack, or else the innermost in a package. */
  ofStack(stack: string): Site | null {
    const frames = this.#framesOf(stack);
    return frames.find(({ site }) => !IN_PACKAGE.test(site)) ?? frames[0] ?? null;
  }

  /** The innermost package in a stack, if that is where the stack ends. */
  packageOf(stack: string): string | undefined {
    return IN_PACKAGE.exec(this.#framesOf(stack)[0]?.site ?? "")?.[1];
  }

  /** The game's own import that leads to a package. */
  importerOf(name: string): Importer | undefined {
    return this.#programs.find(({ code }) => Object.hasOwn(code.importers, name))?.code.importers[name];
  }

  #framesOf(stack: string): Site[] {
    return this.#programs.map(({ sites }) => [...sites.framesOf(stack)]).find(({ length }) => length > 0) ?? [];
  }
}
