import { readFileSync } from "node:fs";
import inspector from "node:inspector";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { generatedPositionFor, LEAST_UPPER_BOUND, TraceMap } from "@jridgewell/trace-mapping";
import { onTestFinished } from "vitest";

/**
 * Attaches a debugger until the test ends, with a breakpoint in each of these files on the line that has this text.
 * Returns a list that gains the value of `expression` at each stop.
 */
export function breakAt(project: string, lines: Record<string, string>, expression: string): any[] {
  inspector.open(0, "127.0.0.1");
  const session = new inspector.Session();
  session.connect();
  onTestFinished(() => {
    session.disconnect();
    inspector.close();
  });
  // As an editor does: find the file in each script's source map, and break where the line went.
  session.on("Debugger.scriptParsed", ({ params: { scriptId, url, sourceMapURL } }) => {
    if (!url.includes("tickproof-bundle") || !sourceMapURL) return;
    const map = new TraceMap(Buffer.from(sourceMapURL.split(",")[1]!, "base64").toString());
    for (const [name, text] of Object.entries(lines)) {
      const source = pathToFileURL(join(project, name));
      const line = readFileSync(source, "utf8").split(text)[0]!.split("\n").length;
      const at = generatedPositionFor(map, { source: source.href, line, column: 0, bias: LEAST_UPPER_BOUND });
      if (at.line === null) continue;
      const location = { scriptId, lineNumber: at.line - 1, columnNumber: at.column };
      session.post("Debugger.setBreakpoint", { location });
    }
  });
  const stops: any[] = [];
  session.on("Debugger.paused", ({ params: { callFrames } }) => {
    const request = { callFrameId: callFrames[0]!.callFrameId, expression, returnByValue: true };
    session.post("Debugger.evaluateOnCallFrame", request, (_, answer) => stops.push(answer.result.value));
  });
  session.post("Debugger.enable");
  return stops;
}
