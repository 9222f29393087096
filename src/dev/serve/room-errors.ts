import type { Game } from "../../game/types.js";
import type { ProjectCode } from "../../project/bundle.js";
import { Sites } from "../../project/sites.js";
import { RunawayError } from "../../server/guard/room-guard.js";
import type { ServerOptions } from "../../server/types.js";
import { describeThrown, RuleError } from "../../simulate/call.js";

/** An `onError` that puts each failure into words, with its line in the project. */
export function roomErrorsTo(warn: (message: string) => void, bundle: ProjectCode): ServerOptions<Game>["onError"] {
  const sites = new Sites(bundle);
  return (error, { room, recordingFile }) => {
    const thrown = error instanceof RuleError ? error.cause : error;
    const site = thrown instanceof Error ? sites.ofStack(String(thrown.stack))?.site : undefined;
    const recording = recordingFile ? `\nIts recording, for tickproof replay: ${recordingFile}` : "";
    const where = room ? (room.phase === "closed" ? `Room ${room.code} has closed: ` : `In room ${room.code}: `) : "";
    warn(`${where}${describe(error)}${site ? ` (${site})` : ""}${recording}`);
  };
}

function describe(error: unknown): string {
  if (error instanceof RuleError) return `at tick ${error.tick}, ${error.message}`;
  return error instanceof RunawayError ? error.message : describeThrown(error);
}
