import { readFileSync } from "node:fs";
import inspector from "node:inspector";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { generatedPositionFor, LEAST_UPPER_BOUND, TraceMap } from "@jridgewell/trace-mapping";
import { expect, onTestFinished, test } from "vitest";
import { replay } from "../../src/lab/index.js";
import { FREEZE, record, tagProject } from "./support.js";

test("a breakpoint on a line of the user's TypeScript stops the replay there, in the recorded tick", async () => {
  const project = tagProject();
  const { file, states } = await record(project);
  const source = pathToFileURL(join(project, "game.ts"));
  const line =
    1 +
    readFileSync(source, "utf8")
      .split("\n")
      .findIndex((text) => text.includes(FREEZE));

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
    const at = generatedPositionFor(map, { source: source.href, line, column: 0, bias: LEAST_UPPER_BOUND });
    session.post("Debugger.setBreakpoint", {
      location: { scriptId, lineNumber: at.line! - 1, columnNumber: at.column! },
    });
  });
  const stops: any[] = [];
  session.on("Debugger.paused", ({ params: { callFrames } }) => {
    const expression = "[ctx.tick, caught.frozenTicks, world.it === caught.seat]";
    const request = { callFrameId: callFrames[0]!.callFrameId, expression, returnByValue: true };
    session.post("Debugger.evaluateOnCallFrame", request, (_, answer) => stops.push(answer.result.value));
  });
  session.post("Debugger.enable");

  expect((await replay(file, { project })).verdict).toBe("pass");
  const tick = states.findIndex((state) => state.players.some((player) => player.frozenTicks === 45));
  // The line before has run, and this one has not.
  expect(stops).toContainEqual([tick, 0, true]);
});
