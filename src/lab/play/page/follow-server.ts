import { type PlayStatus, STATUS_PATH } from "../status.js";
import { joinAfresh, showProblem } from "./frame.js";

/** The page asks, because a browser keeps only six streams open to one host, and a room may have more tabs. */
const POLL_MS = 400;

/** Shows what is wrong with the last save, and reloads once the server has other rules than `build`. */
export function followServer(build: string): void {
  const ask = async (): Promise<void> => {
    let status: PlayStatus | undefined;
    try {
      status = await (await fetch(STATUS_PATH)).json();
    } catch {
      // The server has stopped, and may be started again.
    }
    if (status !== undefined && status.build !== build) return joinAfresh();
    const stopped = "tickproof play does not answer. This page reloads when it is started again.";
    showProblem("problem", status === undefined ? stopped : (status.problem ?? ""));
    setTimeout(ask, POLL_MS);
  };
  void ask();
}
