import type { IncomingMessage } from "node:http";
import { resolve, sep } from "node:path";
import * as v from "valibot";
import { packageFile } from "../../node/package.js";
import { type BrowserBundle, PAGE_ENTRY, SCRIPT_PATH } from "../../project/browser-bundle.js";
import { type Site, Sites } from "../../project/sites.js";
import { MAX_ERROR_MESSAGE_LENGTH, MAX_ERROR_STACK_LENGTH, type PageError } from "./status.js";

/** JSON takes up to six bytes for one character. */
const MAX_BODY_BYTES = 6 * (MAX_ERROR_MESSAGE_LENGTH + MAX_ERROR_STACK_LENGTH) + 1024;
/** How many different errors of one build reach the terminal. */
const MAX_PRINTED = 50;
/** Every browser ends a frame of a stack with the script's address, a line and a column. */
const FRAME = new RegExp(`${SCRIPT_PATH.replaceAll(".", "\\.")}:(\\d+):(\\d+)\\)?$`, "gm");
/** The page's script holds this package too, and its lines are of no use to a game's author. */
const OWN_FOLDERS = ["dist", "src"].map((folder) => resolve(packageFile(folder)) + sep);

const PAGE_ERROR = v.object({
  build: v.string(),
  message: v.pipe(v.string(), v.maxLength(MAX_ERROR_MESSAGE_LENGTH)),
  stack: v.pipe(v.string(), v.maxLength(MAX_ERROR_STACK_LENGTH)),
});

/** The error that a page has posted, or undefined if the request holds anything else. */
export async function readPageError(request: IncomingMessage): Promise<PageError | undefined> {
  // A browser lets another site post this type only after a preflight, which is refused.
  const isJson = request.headers["content-type"] === "application/json";
  if (!isJson || !(Number(request.headers["content-length"]) <= MAX_BODY_BYTES)) return undefined;
  try {
    return v.parse(PAGE_ERROR, JSON.parse(Buffer.concat(await request.toArray()).toString()));
  } catch {
    return undefined;
  }
}

/** Finds the source line of what the pages of one build throw, and prints each error once. */
export class PageErrors {
  readonly #root: string;
  readonly #sites: Sites;
  readonly #print: (message: string) => void;
  readonly #printed = new Set<string>();

  constructor(bundle: BrowserBundle, root: string, print: (message: string) => void) {
    this.#root = root;
    this.#sites = new Sites({ ...bundle, hash: "" });
    this.#print = print;
  }

  /** Returns the error in words, with its file and line. */
  report({ message, stack }: PageError): string {
    const found = this.#sites.ofFrames(this.#framesOf(stack));
    const caller = found?.caller ? `, from ${found.caller.site}` : "";
    const text = found ? `${message} (${found.site}${caller})\n    ${(found.caller ?? found).source}` : message;
    if (!this.#printed.has(text) && this.#printed.size < MAX_PRINTED) {
      this.#printed.add(text);
      this.#print(`In a page: ${text}`);
    }
    return text;
  }

  *#framesOf(stack: string): Generator<Site> {
    for (const [, line, column] of stack.matchAll(FRAME)) {
      const found = this.#sites.ofPosition(Number(line), Number(column) - 1);
      if (found === null || found.site.startsWith(`${PAGE_ENTRY}:`)) continue;
      const path = resolve(this.#root, found.site);
      if (!OWN_FOLDERS.some((folder) => path.startsWith(folder))) yield found;
    }
  }
}
