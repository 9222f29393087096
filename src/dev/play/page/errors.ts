import { describeThrown, RuleError } from "../../../simulate/call.js";
import { ERRORS_PATH, MAX_ERROR_MESSAGE_LENGTH, MAX_ERROR_STACK_LENGTH, type PageError } from "../status.js";
import { showProblem } from "./frame.js";

/** Enough frames to get from the depths of a package back to the game's own line. */
const STACK_FRAMES = 100;
/** A timer may throw again and again, with a new message each time. */
const MAX_REPORTS = 20;

/** Shows what the game's code throws in this page: above the game, in the console and in the terminal. */
export class ErrorReporter {
  readonly #build: string;
  readonly #reported = new Set<string>();

  /** From now on it also reports what nothing catches, as in a renderer's timers and promises. */
  constructor(build: string) {
    this.#build = build;
    Error.stackTraceLimit = STACK_FRAMES;
    // An error with no value is a browser's own notice, or is from another site's script.
    addEventListener("error", ({ error }) => error == null || this.report("A callback", error));
    addEventListener("unhandledrejection", ({ reason }) => this.report("A promise", reason));
  }

  /** `thrower` opens the sentence, unless the error names the rule that threw it. */
  report(thrower: string, error: unknown): void {
    const isOfRule = error instanceof RuleError;
    const thrown = isOfRule ? error.cause : error;
    const message = isOfRule ? error.message : `${thrower} threw ${describeThrown(thrown)}`;
    if (this.#reported.has(message) || this.#reported.size >= MAX_REPORTS) return;
    const isFirst = this.#reported.add(message).size === 1;
    void this.#locate(message, thrown).then((text) => {
      console.error("%s\n", text, thrown);
      // Later errors often follow from the first, so that one stays on show.
      if (isFirst) showProblem("thrown", text);
    });
  }

  /** The server has the source map, and the terminal. */
  async #locate(message: string, thrown: unknown): Promise<string> {
    const hint = thrown instanceof Error ? "" : ". Throw an Error to see its file and line.";
    const error: PageError = {
      build: this.#build,
      message: message.slice(0, MAX_ERROR_MESSAGE_LENGTH - hint.length) + hint,
      // Chromium starts a stack with the message, which could crowd the frames out.
      stack: thrown instanceof Error ? `${thrown.stack}`.replace(`${thrown}`, "").slice(0, MAX_ERROR_STACK_LENGTH) : "",
    };
    try {
      const headers = { "content-type": "application/json" };
      const response = await fetch(ERRORS_PATH, { method: "POST", headers, body: JSON.stringify(error) });
      if (response.ok) return await response.text();
    } catch {
      // The server has stopped, which the page says elsewhere.
    }
    return error.message;
  }
}
