import { spawn } from "node:child_process";
import { EventEmitter, once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { onTestFinished } from "vitest";
import { WebSocket } from "ws";
import { chromiumCommand, eventually } from "./chromium.js";

/**
 * A tab that can really be hidden, behind another. Playwright keeps every page that it attaches to visible, so this
 * speaks the DevTools protocol itself. Its `page` has `evaluate`, and a `keyboard` for letters.
 */
export async function openHideable(url: string) {
  const send = await startBrowser();
  const { targetId } = await send("Target.createTarget", { url });
  const { sessionId } = await send("Target.attachToTarget", { targetId, flatten: true });

  const evaluate = async (run, argument?) => {
    const expression = `(${run})(${JSON.stringify(argument)})`;
    const { result, exceptionDetails } = await send("Runtime.evaluate", { expression, returnByValue: true }, sessionId);
    if (exceptionDetails) throw new Error(result.description);
    return result.value;
  };
  const key = (type: string) => (code: string) =>
    send("Input.dispatchKeyEvent", { type, code, key: code.slice(-1).toLowerCase() }, sessionId);
  const becomes = (state: string) => eventually(() => evaluate(() => document.visibilityState)).toBe(state);
  return {
    page: { evaluate, keyboard: { down: key("keyDown"), up: key("keyUp") } },
    hide: () => send("Target.createTarget", { url: "about:blank" }).then(() => becomes("hidden")),
    show: () => send("Target.activateTarget", { targetId }).then(() => becomes("visible")),
  };
}

/** Runs a Chromium until the test ends, and returns what sends it a command. */
async function startBrowser() {
  const { executablePath, args } = chromiumCommand();
  const profile = mkdtempSync(join(tmpdir(), "tickproof-chromium-"));
  const own = ["--headless", "--window-size=700,620", "--remote-debugging-port=0", `--user-data-dir=${profile}`];
  if (process.getuid?.() === 0) own.push("--no-sandbox");
  const child = spawn(executablePath, [...args, ...own, "about:blank"], { stdio: ["ignore", "ignore", "pipe"] });
  const closed = once(child, "close");
  onTestFinished(async () => {
    child.kill();
    await closed;
    rmSync(profile, { recursive: true, force: true, maxRetries: 5 });
  });
  let log = "";
  child.stderr.on("data", (text) => {
    log += text;
  });
  await eventually(() => log).toMatch(/ws:\S+\n/);

  const socket = new WebSocket(/ws:\S+/.exec(log)[0]);
  const answers = new EventEmitter();
  socket.on("message", (data) => {
    const answer = JSON.parse(String(data));
    answers.emit(String(answer.id), answer);
  });
  await once(socket, "open");
  onTestFinished(() => socket.terminate());
  let lastId = 0;
  return async (method: string, params: object, sessionId?: string) => {
    const id = ++lastId;
    socket.send(JSON.stringify({ id, method, params, sessionId }));
    const [{ result, error }] = await once(answers, String(id));
    if (error) throw new Error(`${method}: ${error.message}`);
    return result;
  };
}
