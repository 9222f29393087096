import childProcess from "node:child_process";
import crypto from "node:crypto";
import { EventEmitter } from "node:events";
import fs from "node:fs";
import net from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import timers from "node:timers";
import zlib from "node:zlib";
import { describe, expect, it, onTestFinished } from "vitest";
import { isolate } from "../../src/virtual/globals/isolation.js";
import { bareWorld, runAlone } from "./globals-support.js";

const REAL = `const real = (0, eval)("this");`;

describe("a program that reaches the real global object", () => {
  it("gets its machine's timers, clocks and chance", async () => {
    const code = `${REAL} const startMs = Date.now();
      await new Promise((done) => real.setTimeout(done, 5000));
      const clocks = [real.Date.now(), +new real.Date(), new Date(0).constructor.now(), (0, eval)("Date.now()"),
        (() => {}).constructor("return Date.now()")(), await (async () => {}).constructor("return Date.now()")()];
      return [clocks.map((ms) => Math.round((ms - startMs) / 100)), real.Math.random(), real.performance.now(),
        real.crypto.randomUUID()];`;
    const { result, blocked } = await runAlone(code, { watches: true });
    expect([result[0], blocked]).toEqual([[50, 50, 50, 50, 50, 50], []]);
    expect((await runAlone(code)).result).toEqual(result);
  });

  it.each([
    ["real.process.exit(0)", "process.exit"],
    ["real.process.binding('fs')", "process.binding"],
    ["real.process.hrtime()", "process.hrtime"],
    ["host.fs.writeFileSync(host.file, 'x')", "fs.writeFileSync"],
    ["host.fs.openSync(host.file, 'w')", "fs.openSync"],
    ["host.net.connect(host.port, '127.0.0.1')", "net.Socket.connect"],
    ["host.net.createServer().listen(0, '127.0.0.1')", "net.Server.listen"],
    ["host.childProcess.spawnSync(host.node, ['--version'])", "child_process.spawnSync"],
  ])("is refused %s, with its line", async (call, name) => {
    const folder = fs.mkdtempSync(join(tmpdir(), "isolation-"));
    const server = net.createServer((socket) => socket.destroy());
    await new Promise<void>((done) => server.listen(0, "127.0.0.1", done));
    onTestFinished(() => {
      server.close();
      fs.rmSync(folder, { recursive: true });
    });
    const { port } = server.address() as net.AddressInfo;
    const host = { fs, net, childProcess, port, file: join(folder, "out"), node: process.execPath };
    const { result, blocked } = await runAlone(`${REAL}\n${call};`, { host });
    expect(blocked).toEqual([{ attempt: { kind: "escape", name: `the real ${name}` }, error: result.error }]);
    expect(result.error.stack).toContain("program.js:3:");
    expect(fs.readdirSync(folder)).toEqual([]);
  });

  it("leaves the host its own timers and clocks", async () => {
    const lab = bareWorld();
    const startMs = Date.now();
    lab.start("one", "return host.now();", { now: () => Date.now() });
    const release = isolate(lab.world, { watchesResources: true });
    await lab.world.run(10);
    const laterMs = await new Promise((done) => setTimeout(() => done(Date.now()), 1)).finally(release);
    expect(Math.min(lab.results.one, laterMs as number)).toBeGreaterThanOrEqual(startMs);
    expect(lab.blocked).toEqual([]);
  });
});

describe("shared objects", () => {
  const PATCH = `Array.prototype.last = () => host.name; JSON.stringify = () => host.name; delete String.prototype.big;
    Object.defineProperty(Object.prototype, "owner", { value: host.name }); (0, eval)("this").leak = host.name;
    host.EventEmitter.prototype.mine = host.name; Object.freeze(Array.prototype);`;
  const LOOK = `for (let turn = 0; turn < 30; turn++) await sleep(10);
    return [[].last?.(), JSON.stringify(1), typeof "".big, {}.owner, (0, eval)("this").leak, new host.EventEmitter().mine];`;

  it("show each machine only its own changes, and are put back", async () => {
    const watched = [Array.prototype, Object.prototype, String.prototype, Date.prototype, JSON, Object, Date, Error];
    const snapshot = () => [
      setTimeout,
      Date,
      ...watched.map((each) => ({ ...Reflect.ownKeys(each).map(String).sort() })),
    ];
    const [before, stringify] = [snapshot(), JSON.stringify];
    const lab = bareWorld();
    for (const name of ["a", "b"]) lab.start(name, PATCH + LOOK, { name, EventEmitter });
    lab.start("clean", LOOK, { EventEmitter });
    await lab.run(100);
    await lab.run(1000);
    expect(lab.results).toEqual({
      a: ["a", "a", "undefined", "a", "a", "a"],
      b: ["b", "b", "undefined", "b", "b", "b"],
      clean: [undefined, "1", "function", undefined, undefined, undefined],
    });
    expect(snapshot()).toEqual(before);
    expect([JSON.stringify, new Date().constructor, "leak" in globalThis]).toEqual([stringify, Date, false]);
  });

  it("keep a late addition to its machine, and never take a late replacement from it", async () => {
    const lab = bareWorld();
    const wait = "for (let turn = 0; turn < 50; turn++) await sleep(10);";
    const patch = `Array.prototype.late = 1; Object.defineProperty(Promise, "late", { value: 2 }); Number.parseInt = () => 3;`;
    const look = `return [[].late, Promise.late, Number.parseInt("0")];`;
    lab.start("patcher", wait + patch + wait + wait + look);
    lab.start("other", wait + wait + look);
    lab.world.event(() => lab.start("joiner", look)).at(800);
    await lab.run(2000);
    expect(lab.results.patcher).toEqual([1, 2, 3]);
    expect(lab.results.other.slice(0, 2)).toEqual([undefined, undefined]);
    expect(lab.results.joiner).toEqual([undefined, undefined, 0]);
    expect(Number.parseInt("0", 10)).toBe(0);
  });
});

describe("the watch on resources", () => {
  it("reports a real timer, with its line", async () => {
    const { blocked } = await runAlone("\nhost.timers.setTimeout(() => {}, 1);", { host: { timers }, watches: true });
    expect(blocked.map(({ attempt }) => attempt)).toEqual([
      { kind: "escape", name: expect.stringContaining("Timeout") },
    ]);
    expect(blocked[0]!.error.stack).toContain("program.js:3:");
  });

  it("lets synchronous work and microtasks pass", async () => {
    const code = `host.zlib.deflateSync("x"); host.crypto.pbkdf2Sync("a", "b", 1, 8, "sha1");
      await new Promise(queueMicrotask); await new Promise(host.nextTick); return "done";`;
    const host = { zlib, crypto, nextTick: process.nextTick };
    const { result, blocked } = await runAlone(code, { host, watches: true });
    expect([result, blocked]).toEqual(["done", []]);
  });
});

it("keeps a program's deprecated calls off the real terminal, and only while it runs", async () => {
  const warned: string[] = [];
  const note = ({ message }: Error) => void warned.push(message);
  process.on("warning", note);
  onTestFinished(() => void process.off("warning", note));
  await runAlone(`${REAL} new real.Buffer(1);`);
  process.emitWarning("the host's own", "DeprecationWarning");
  await new Promise((done) => setImmediate(done));
  expect(warned).toEqual(["the host's own"]);
});
