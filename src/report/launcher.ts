import { accessSync, constants, existsSync, realpathSync, statSync } from "node:fs";
import { delimiter, dirname, join, resolve } from "node:path";
import { firstWord, localQuoting, shellWord } from "../lab/plan/reproduce.js";
import type { Finding } from "../lab/results/check-report.js";
import { packageFile } from "../node/package.js";

const NAME = "tickproof";
/** The built command, from src/ and dist/ alike. */
const MAIN = packageFile("dist/cli/main.js");
/** Package managers put these on the PATH of what they run. The user's own shell does not have them. */
const INJECTED = /[\\/](?:node_modules[\\/]\.bin|node-gyp-bin)[\\/]?$/;
const CHECK = `${NAME} check `;

/** Where a command will be pasted. */
export interface Shell {
  readonly path?: string | undefined;
  readonly cwd?: string;
  readonly main?: string;
}

/** The shortest words that start this very program in the user's shell. */
export function findLauncher({ path = process.env.PATH, cwd = process.cwd(), main = MAIN }: Shell = {}): string {
  const isMain = (file: string): boolean => existsSync(file) && realpathSync(file) === realpathSync(main);
  const onPath = (path ?? "")
    .split(delimiter)
    .filter((folder) => !INJECTED.test(folder))
    .map((folder) => resolve(cwd, folder, NAME))
    .find(isExecutable);
  if (onPath !== undefined && isMain(onPath)) return NAME;

  for (let folder = cwd; ; folder = dirname(folder)) {
    const bin = join(folder, "node_modules", ".bin", NAME);
    // pnpm and Windows put a script there, not a link.
    if (isMain(bin) || (existsSync(bin) && isMain(join(folder, "node_modules", NAME, "dist", "cli", "main.js")))) {
      return `npx ${NAME}`;
    }
    if (existsSync(bin) || folder === dirname(folder)) return `node ${shellWord(main)}`;
  }
}

function isExecutable(file: string): boolean {
  try {
    accessSync(file, constants.X_OK);
    return statSync(file).isFile();
  } catch {
    return false;
  }
}

/** A report's command, as `launcher` starts it. */
export function launched(command: string, launcher = NAME): string {
  return command.startsWith(`${NAME} `) ? launcher + command.slice(NAME.length) : command;
}

/** The command that replays the recording of a check's finding. The report may come from a machine with other quoting. */
export function replayCommand({ recording, reproduce }: Finding, quoting = localQuoting()): string | null {
  const project = reproduce.startsWith(CHECK) ? firstWord(reproduce.slice(CHECK.length)) : undefined;
  if (recording === null || project === undefined) return null;
  return `${NAME} replay ${shellWord(recording, quoting)} ${shellWord(project, quoting)}`;
}
