import { readFileSync } from "node:fs";
import { join } from "node:path";
import { constants, deflateRawSync, inflateSync } from "node:zlib";
import { expect, test } from "vitest";
import { PacketReader } from "../../src/lab/inspect/packet-text.js";
import { Stretch } from "../../src/lab/inspect/tracer.js";
import { dataIn } from "../html/support.js";
import { callCli } from "../support/call-cli.js";
import { writeProject } from "../support/project.js";
import { duelGame } from "./duel-game.js";

const traceOf = ({ log }) => JSON.parse(String(inflateSync(Buffer.from(log, "base64"))));

test("findings, corrections and recordings of an existing game can be inspected", async () => {
  const tick = `if (ticks % 40 === 0) { player.fighter.massiveReady = true; console.log("<b>parry"); }
    if (ticks === 130) throw new Error("boom");
    for (const input of player.queue.splice(0, 3)) apply(player, input);`;
  const project = writeProject(duelGame({ tick }));
  const [out, page] = [join(project, "out"), join(project, "page.html")];
  await callCli([
    "check",
    project,
    ..."--network slow --matches 1 --seconds 3 --shrink-sec 0 --workers 1".split(" "),
    "--out",
    out,
  ]);
  const html = readFileSync(join(out, "report.html"), "utf8");
  const { findings, play, inspections } = dataIn(html);
  expect(html).not.toContain("<b>parry");
  expect(findings[0].inspect).toBe(`#/inspect/1?tick=${findings[0].tick}`);
  expect(play.patterns[0].inspect).toMatch(/^#\/inspect\/\d\?tick=\d+&correction=\d+$/);
  expect(inspections.inspections[0].notes).toEqual([]);
  const trace = traceOf(inspections.inspections[0]);
  const first = (kind, lane) => trace.entries.find((entry) => entry.kind === kind && entry.lane === lane);
  expect(trace.machines).toEqual(["server", "seat 0", "seat 1"]);
  expect(JSON.parse(first("packet", 1).text)).toEqual([{ seq: 1, dx: 1, attack: false }]);
  expect(first("log", 0).text).toBe("<b>parry");
  expect(first("applied", 1).text).toMatch(/^Input 1: applied \d+ ms later/);
  expect(first("step", 1).step).toEqual({ seat: 0, state: { x: 0.37, action: "idle", massiveReady: false } });
  expect(first("correction", 1).text).toMatch(/^authority: .*massiveReady/);

  await callCli(["report", findings[0].recording, project, "--html", page]);
  expect(traceOf(dataIn(readFileSync(page, "utf8")).inspections.inspections[0])).toEqual(trace);
}, 60_000);

test("WebSocket frames are joined, unmasked and inflated, and other bytes are hex", () => {
  const reader = new PacketReader();
  expect(reader.read(Buffer.of(0, 255, 16))).toBe("00 ff 10");
  reader.read(Buffer.from("GET / HTTP/1.1\r\nUpgrade: websocket\r\n\r\n"));
  const [mask, text] = [[1, 2, 3, 4], Buffer.from('42["move",{"x":1}]')];
  reader.read(Buffer.of(0x81, 0x80 | text.length, ...mask));
  expect(reader.read(text.map((byte, at) => byte ^ mask[at % 4]))).toBe('["move",{"x":1}]');
  const deflated = deflateRawSync('{"y":2}', { finishFlush: constants.Z_SYNC_FLUSH }).subarray(0, -4);
  expect(reader.read(Buffer.of(0xc1, deflated.length, ...deflated, 0x89, 0))).toBe('{"y":2}\n(ping)');
});

test("a stretch that is too large narrows round its moment", () => {
  const stretch = new Stretch(0, 5000, 8000);
  for (let atMs = 0; atMs <= 8000; atMs++) stretch.add({ atMs, lane: 0, kind: "log", text: `${Math.sin(atMs)}` });
  const log = stretch.pack(["server"], 5000);
  expect(log.length).toBeLessThanOrEqual(5000);
  expect(traceOf({ log }).entries.map(({ atMs }) => atMs)).toContain(5000);
});
