import { readdir, realpath, stat } from "node:fs/promises";
import type { RequestListener } from "node:http";
import { isAbsolute, join, relative, resolve, sep } from "node:path";
import { unescape as decodePath } from "node:querystring";
import send from "send";
import { UsageError } from "../../node/usage-error.js";
import { show } from "../../node/values.js";
import type { ProjectCode } from "../../project/bundle.js";

const PROJECT_FILE = /^(?:package\.json|tickproof\.config\.\w+)$/i;
/**
 * The source files that must not be served. A page may share a script or a level with the config, but no browser runs
 * these.
 */
const TYPESCRIPT = /\.[cm]?tsx?$/;

/**
 * Serves the files in a folder: none outside it, even through a link, none whose name or folder starts with a dot, and
 * no listings. Refuses a folder that would give away the project or its recordings.
 */
export async function staticFiles(
  folder: string,
  bundle: ProjectCode,
  recordingsDir: string,
): Promise<RequestListener> {
  const root = resolve(folder);
  const found = await stat(root).catch(() => undefined);
  const expected = `--static takes the folder of the game's built page, and ${show(folder)}`;
  if (!found?.isDirectory()) throw new UsageError(`${expected} is no folder.`);
  const secret = await secretIn(root, bundle, recordingsDir);
  if (secret !== undefined) {
    throw new UsageError(
      `${expected} holds ${secret}, which anyone could then download. Put the page in a folder of its own, such as dist.`,
    );
  }
  return async (request, response) => {
    const path = request.url?.split("?")[0] ?? "/";
    response.setHeader("x-content-type-options", "nosniff");
    if (request.method !== "GET" && request.method !== "HEAD") response.writeHead(405, { allow: "GET, HEAD" }).end();
    else if (await isPublic(root, join(root, decodePath(path), path.endsWith("/") ? "index.html" : "")))
      send(request, path, { root, dotfiles: "ignore" }).pipe(response);
    else response.writeHead(404, { "content-type": "text/plain" }).end("Not Found\n");
  };
}

/** Names the first thing in a folder that must not be served. */
async function secretIn(root: string, bundle: ProjectCode, recordingsDir: string): Promise<string | undefined> {
  if ((await stepsTo(root, bundle.root)) !== undefined) return "the project";
  const names = await readdir(root).catch((error: Error) => {
    throw new UsageError(`--static takes a folder that can be read. ${error.message}`);
  });
  const marker = names.find((name) => PROJECT_FILE.test(name));
  if (marker !== undefined) return `a ${marker}`;
  const { sources } = JSON.parse(bundle.map) as { sources: string[] };
  for (const source of sources.map((url) => decodePath(url))) {
    if (TYPESCRIPT.test(source) && (await isPublic(root, resolve(bundle.root, source)))) return `the source ${source}`;
  }
  // The recordings' folder may not be there yet, so the nearest that is stands for it.
  let existing = resolve(recordingsDir);
  while (!(await stat(existing).catch(() => undefined))) existing = join(existing, "..");
  return (await isPublic(root, existing)) ? "the rooms' recordings" : undefined;
}

/** Whether `path` exists, and with all links followed lies in `root` under no name that starts with a dot. */
async function isPublic(root: string, path: string): Promise<boolean> {
  return (await stepsTo(root, path))?.every((name) => !name.startsWith(".")) ?? false;
}

/** The names that lead from `root` down to `path`, with all links followed. Undefined if it is missing or outside. */
async function stepsTo(root: string, path: string): Promise<string[] | undefined> {
  try {
    const way = relative(await realpath(root), await realpath(path));
    const steps = way.split(sep);
    return isAbsolute(way) || steps[0] === ".." ? undefined : steps;
  } catch {
    return undefined;
  }
}
