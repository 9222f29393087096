// What is read from disk. Checksums and compression would stop nearly all damage, so most of it is done beneath them.
import { readFileSync } from "node:fs";
import { CellRun } from "../../src/lab/balance/cell-run.js";
import { compareRuns } from "../../src/lab/balance/compare.js";
import { planBalance } from "../../src/lab/balance/plan.js";
import { checkReport } from "../../src/lab/balance/read-report.js";
import { checkManifest } from "../../src/lab/campaign/manifest.js";
import { decodeRecord, encodeRecord, findRecords } from "../../src/lab/campaign/records.js";
import { recordExisting } from "../../src/lab/existing/recording.js";
import { toFinding } from "../../src/lab/faults/findings.js";
import { tickLogOf } from "../../src/lab/inspect/tick-log.js";
import { checkLanes } from "../../src/lab/match/lanes.js";
import { makePlan } from "../../src/lab/plan/plan.js";
import { specOf } from "../../src/lab/plan/specs.js";
import { DesyncStory } from "../../src/lab/replay/desync.js";
import { extentOf, recordedMode } from "../../src/lab/replay/open.js";
import { readExisting, readOrigin } from "../../src/lab/replay/origin.js";
import { checkRecord } from "../../src/lab/results/match-result.js";
import { patched } from "../../src/lab/results/patch.js";
import { checkSaved } from "../../src/lab/saved/read-saved.js";
import { RunTally } from "../../src/lab/tally/run-tally.js";
import { stateDelta } from "../../src/netcode/wire/desync.js";
import { UsageError } from "../../src/node/usage-error.js";
import { openBundle } from "../../src/project/load.js";
import { joinChunks, makeChunk, RecordingError, splitChunks } from "../../src/recording/chunks.js";
import { Recording } from "../../src/recording/recording.js";
import { makePage, noInspections } from "../../src/report/html/make-page.js";
import { formatBalance } from "../../src/report/terminal/format-balance.js";
import { formatComparison } from "../../src/report/terminal/format-comparison.js";
import { formatReport } from "../../src/report/terminal/format-report.js";
import { Tick } from "../../src/simulate/tick.js";
import { model, play } from "../recording/support.js";
import { takes } from "./harness.js";
import { mutateBytes, mutateJson, pick } from "./mutations.js";

const sample = (path) => readFileSync(new URL(`../formats/1/${path}`, import.meta.url));
const json = (path) => JSON.parse(sample(path));

let opening;
/** Of the project that both sample campaigns played. */
async function sampleConfig() {
  opening ??= openBundle(json("check/project.json"));
  return (await opening).config;
}

const recordsIn = (bytes) =>
  [...findRecords(bytes).extents.values()].flatMap(({ start, end }) => decodeRecord(bytes.subarray(start, end)) ?? []);

function recordings(options = {}) {
  const spec = { mode: "server", network: "wifi", without: ["loss"], players: 2, seconds: 4, seed: 1 };
  const origin = { spec, finding: { kind: "threw", key: "threw step", message: "It threw.", tick: 13 } };
  const blank = model.state.create();
  const desync = {
    ...{ recordedBy: "sequencer", seat: 0, desync: { tick: 5, field: "world.x", explanation: "the hashes differ" } },
    evidence: { engine: "Gecko", delta: stateDelta(model, blank, blank, 5) },
  };
  const file = play(3, 12, options).recorder.finish({ origin, desync, unfinished: new Tick(model).begin(13) });
  const chunks = splitChunks(file);
  const framed = chunks.map(({ type, payload }) => makeChunk(type, payload));
  const { header } = new Recording(file);
  const ticksAt = chunks.flatMap(({ type }, at) => (["TICK", "HASH", "FULL"].includes(type) ? [at] : []));
  const replacing = (at, payload) => joinChunks(framed.with(at, makeChunk(chunks[at].type, payload)));
  const inChunk = (at, random) => replacing(at, mutateBytes(chunks[at].payload, random));
  const spoilers = [
    (random) => mutateBytes(file, random),
    (random) => replacing(0, Buffer.from(JSON.stringify(mutateJson(header, random)))),
    (random) => inChunk(Math.floor(random() * chunks.length), random),
    ...new Array(3).fill((random) => inChunk(pick(ticksAt, random), random)),
    (random) => joinChunks(framed.with(pick(ticksAt, random), framed[pick(ticksAt, random)])),
  ];
  return (random) =>
    takes(() => {
      const recording = new Recording(pick(spoilers, random)(random));
      recordedMode(recording);
      readOrigin(recording.header.origin, { game: model.game }, recording.setup(model).settings);
      const { firstTick, lastTick } = extentOf(recording, model);
      DesyncStory.of(recording, model)?.fault(blank, []);
      if (random() < 0.25) tickLogOf({ recording, model, rules: "same" }, firstTick, lastTick);
    }, RecordingError);
}

function existingRecordings() {
  const config = {
    existing: { name: "counter", seats: { min: 2, max: 8 } },
    profiles: ["calm"],
    settings: { bug: false },
  };
  const match = { mode: "server", network: "wifi", without: ["loss"], players: 2, seconds: 4, seed: 1 };
  const spec = { ...match, profiles: ["calm", "calm"], settings: { bug: true, map: { name: "é", size: [1, 2] } } };
  const fault = { kind: "threw", key: "threw server.ts:3", message: "The server threw.", tick: 1300 };
  const file = recordExisting(config, "hash", { spec, fault }, { digest: 7 });
  const chunks = splitChunks(file);
  return (random) =>
    takes(() => {
      const spoilt = pick(chunks.slice(0, 2), random);
      const spoil = (bytes) =>
        random() < 0.3
          ? mutateBytes(bytes, random)
          : Buffer.from(JSON.stringify(mutateJson(JSON.parse(Buffer.from(bytes)), random)) ?? "");
      const framed = chunks.map((chunk) =>
        makeChunk(chunk.type, chunk === spoilt ? spoil(chunk.payload) : chunk.payload),
      );
      readExisting(new Recording(random() < 0.1 ? mutateBytes(file, random) : joinChunks(framed)), config);
    }, RecordingError);
}

function lanes() {
  const recording = new Recording(play(3, 2).recorder.finish());
  const fields = [["x", "1", "2"]];
  const calls = [{ cause: "authority", tick: 1, rule: "step", text: "", fields, events: ["hit"], did: "wrote" }];
  const valid = {
    format: 1,
    ticks: [[1, 50]],
    packets: [[0, 1, 10, 20, 30]],
    predictions: [[1, 0, { x: 2, trail: { length: 2, 1: [{ x: 1 }] } }]],
    corrections: [{ seat: 0, tick: 2, fromTick: 1, atMs: 9, cause: "authority", text: "", changes: fields, calls }],
  };
  return (random) => {
    const lanes = checkLanes(mutateJson(valid, random));
    if (lanes === undefined) return false;
    // As the page does, which then draws every member.
    for (const { predicted = {} } of tickLogOf({ recording, model, lanes, rules: "unusable" }, 0, 2).frames)
      for (const patch of Object.values(predicted)) JSON.stringify(patched({ x: 1, trail: [{ x: 0 }] }, patch));
    return true;
  };
}

function reports() {
  const all = ["check/report.json", "balance/report.json", "comparison.json"].map(json);
  return (random) =>
    takes(() => {
      const saved = checkSaved(mutateJson(pick(all, random), random), "report.json");
      if (saved.kind === "comparison") formatComparison(saved);
      else if (saved.kind === "balance") formatBalance(saved, undefined);
      else formatReport(saved);
      if (random() < 0.02)
        makePage(saved.kind === "comparison" ? { comparison: saved } : { report: saved }, noInspections());
    }, UsageError);
}

function baselines() {
  // Only what a comparison reads, and a few of the metrics, so that the mutations fall where they matter.
  const whole = checkReport(json("balance/report.json"), "report.json");
  const metrics = whole.metrics.slice(0, 2);
  const few = (values) => Object.fromEntries(Object.entries(values).slice(0, 2));
  const matches = whole.matches.map((row) => ({
    ...{ ...row, team: few(row.team) },
    players: row.players.map((player) => ({ ...player, values: few(player.values) })),
  }));
  const guards = { [metrics[1].name]: { maxRisePct: 5 } };
  const valid = { ...whole, metrics, matches, guards, kind: "balance", format: 1 };
  return (random) =>
    takes(() => {
      const read = checkReport(mutateJson(valid, random), "report.json");
      formatComparison(random() < 0.5 ? compareRuns(read, valid) : compareRuns(valid, read));
    }, UsageError);
}

async function manifests() {
  const config = await sampleConfig();
  const all = ["check/campaign.json", "balance/campaign.json"].map(json);
  return (random) =>
    takes(() => {
      const valid = pick(all, random);
      const spoilt =
        random() < 0.5 ? mutateJson(valid, random) : { ...valid, options: mutateJson(valid.options, random) };
      const { command, options } = checkManifest(spoilt, "campaign.json");
      (command === "check" ? makePlan : planBalance)(options, config);
    }, UsageError);
}

function resultFiles() {
  // Short records, so that damage often falls on their headers.
  const { result } = recordsIn(sample("check/results/0.0.bin"))[0];
  const short = { ...result, seats: [], patterns: [], faults: [], closeUp: undefined };
  const file = Buffer.concat([0, 1].map((index) => encodeRecord(index, index + 7, short)));
  const originals = recordsIn(file).map((record) => JSON.stringify(record));
  return (random) => {
    const records = recordsIn(Buffer.from(mutateBytes(file, random)));
    // A record is lost or it is right.
    for (const record of records)
      if (!originals.includes(JSON.stringify(record))) throw new Error("A damaged record passed.");
    return records.length > 0;
  };
}

async function results() {
  const config = await sampleConfig();
  const plan = makePlan(json("check/campaign.json").options, config);
  const { cells, setup } = planBalance(json("balance/campaign.json").options, config);
  const spec = specOf(plan, "wifi", 0);
  const [checked, measured] = ["check", "balance"].map((command) => {
    const { seed, result } = recordsIn(sample(`${command}/results/0.0.bin`))[0];
    return { seed, result: { ...result, seats: result.seats.slice(0, 1) } };
  });
  return (random) => {
    const valid = random() < 0.5 ? checked : measured;
    const record = checkRecord({ ...valid, result: mutateJson(valid.result, random) });
    if (record === undefined) return false;
    if (valid === measured) new CellRun(cells[0], 0, setup, config).add(spec, record.result, 0);
    else {
      const tally = new RunTally(plan, config);
      tally.add(spec, record.result);
      const findings = tally.cells[0].findings.cases.map((one) => toFinding(one, "", null));
      const report = tally.toReport(findings, "", 1);
      if (random() < 0.2) formatReport(report);
    }
    return true;
  };
}

export const FILE_TARGETS = {
  recordings: () => recordings(),
  "recordings of live rooms": () => recordings({ journalTicks: 4 }),
  "recordings of existing games": existingRecordings,
  "recordings' lanes": lanes,
  reports,
  "baselines to compare": baselines,
  "campaigns' manifests": manifests,
  "campaigns' results files": resultFiles,
  "campaigns' results": results,
};
