import { execFile } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";
import { describe, expect, it } from "vitest";
import { Recording } from "../../src/recording/recording.js";

const HOST = fileURLToPath(new URL("runaway-host.mjs", import.meta.url));
const LINES = readFileSync(HOST, "utf8").split("\n");

/** Runs the host program, and opens the first error's recording. */
async function host(where, how, { flags = [], listens = "" } = {}) {
  const folder = mkdtempSync(join(tmpdir(), "tickproof-"));
  try {
    const args = [...flags, HOST, where, how, folder, listens];
    const { stdout } = await promisify(execFile)(process.execPath, args, { timeout: 90_000, killSignal: "SIGKILL" });
    const { errors, rooms } = JSON.parse(stdout);
    const file = errors[0].recordingFile;
    return { errors, rooms, recording: file && new Recording(readFileSync(file)) };
  } finally {
    rmSync(folder, { recursive: true });
  }
}

describe.concurrent("only its own room closes, with the line and a recording", () => {
  it.each([
    ["setup", "loop", "at tick 0, setup did not return within 600 ms"],
    ["spawn", "loop", "spawn did not return"],
    ["move", "loop", "did not return"],
    ["visibility", "loop", "did not return"],
    ["bot", "loop", "did not return"],
    ["metric", "loop", "did not return"],
    ["replay", "loop", "did not return"],
    ["leave", "loop", "leave did not return"],
    ["step", "interval", "did not return"],
    ["step", "queued", "without a pause"],
    ["step", "reject", "rejected with Error: the database is down"],
    ["bot", "text", "rejected with no stack"],
    ["move", "library", "ENOENT"],
    ["step", "timer", "threw SyntaxError"],
    ["step", "microtask", "SyntaxError"],
  ])("%s: %s", async (where, how, message) => {
    const { errors, rooms, recording } = await host(where, how);
    const line = LINES.findIndex((text) => text.endsWith(`// trouble: ${how}`)) + 1;
    expect(rooms).toEqual(["bystander"]);
    expect(errors[0].stack).toContain(message);
    expect(/runaway-host\.mjs:(\d+)/.exec(errors[0].stack)?.[1]).toBe(String(line));
    expect(recording.header.game).toBe("runaway");
    expect(errors.length).toBeLessThanOrEqual(how === "timer" ? 10 : 1);
  });

  it("whatever Node is told to do with rejections, and the host's listener hears nothing", async () => {
    const options = { flags: ["--unhandled-rejections=strict"], listens: "yes" };
    const { errors, rooms } = await host("step", "reject", options);
    expect([errors.map(Object.keys), rooms]).toEqual([[["stack", "recordingFile"]], ["bystander"]]);
  });
});

describe.concurrent("a rejection of the host's own", () => {
  it("ends the process, as Node has it", async () => {
    await expect(host("hook", "reject")).rejects.toMatchObject({
      code: 1,
      stderr: expect.stringContaining("the database is down"),
    });
  });

  it("goes to the host's listener, and closes no room", async () => {
    const { errors, rooms } = await host("hook", "reject", { listens: "yes" });
    expect([errors, rooms]).toEqual([[{ host: "the database is down" }], ["bystander", "doomed"]]);
  });
});
