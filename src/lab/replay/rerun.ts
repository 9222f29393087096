import type { Model } from "../../game/model.js";
import type { Recording } from "../../recording/recording.js";
import { hashOfTick } from "../../recording/tick-hash.js";
import { diff } from "../../schema/diff.js";
import { RuleError } from "../../simulate/call.js";
import { compareTicks } from "../../simulate/compare-ticks.js";
import { Journal } from "../../simulate/journal.js";
import { Simulator } from "../../simulate/simulator.js";
import type { Tick } from "../../simulate/tick.js";
import { FaultLog, THE_SERVER } from "../faults/fault-log.js";
import { Audit } from "../judge/audit/audit.js";
import { AnomalyWatch } from "../judge/detectors/anomaly-watch.js";
import { Invariants } from "../judge/invariants.js";
import { Machine } from "../machine/machine.js";
import type { Program } from "../machine/program.js";
import type { MatchAnomalies } from "../results/anomalies.js";
import type { Difference } from "../results/replay-report.js";
import { type MachineId, SERVER } from "../results/whereabouts.js";

/** How often the audit may load a fresh instance. */
const REFRESH_MS = 1000;
const MAX_LATER_FIELDS = 5;

/** What the recorded inputs do under today's rules. */
export interface Rerun {
  readonly faults: FaultLog;
  readonly difference: Difference | null;
  readonly anomalies: MatchAnomalies;
}

/**
 * Runs the recorded ticks through a program's rules, each from the result of the one before, under the checks that a
 * match's server has. It stops where a rule throws or ends the match. `onTick` is told of each finished tick.
 * A tick that is stored as a hash is checked against that.
 */
export async function rerun(
  program: Program,
  recording: Recording,
  hostSeed: number,
  onTick?: (tick: Tick) => void,
): Promise<Rerun> {
  const faults = new FaultLog(program.sites);
  let nowMs = 0;
  const machine = (id: MachineId): Promise<Machine> =>
    Machine.create(program, { ...id, seed: hostSeed, nowMs: () => nowMs, faults });
  const host = await machine(SERVER);
  const { model } = host;
  const setup = recording.setup(model);
  const journal = new Journal(model);
  const audit = await Audit.create(program, { host, hostSeed, setup, faults, past: journal });
  const checker = await machine({ name: "invariants", role: "checker" });
  const invariants = new Invariants(checker, faults);
  const detectors = new AnomalyWatch(checker.model, checker.config.detectors, (error, who) =>
    faults.addThrown(error, SERVER, { name: who }, Math.round(nowMs / model.tickMs)),
  );
  const simulator = new Simulator(model, setup, host, journal);
  if (simulator.opaque) simulator.opaque.keptTicks = host.rerunsTicks;
  const refreshTicks = model.ticksIn(REFRESH_MS);
  /** The last tick that is taken as it was recorded: the first of a part of a match, or all that look back before it. */
  let leadInTick: number | undefined;
  let difference: Difference | null = null;

  for (const entry of recording.storedEntries(model)) {
    if (entry.kind === "misprediction") continue;
    const recorded = entry.tick;
    const { number } = recorded;
    const previous = journal.at(number - 1);
    leadInTick ??= number === 0 ? -1 : number + model.historyTicks;
    const isKeyframe = number <= leadInTick && entry.kind === "tick";
    const tick = isKeyframe ? journal.begin(number) : journal.begin(number).repeat(recorded);
    nowMs = number * model.tickMs;
    program.heartbeat?.(number);
    try {
      if (isKeyframe) {
        tick.state = model.state.copy(tick.state, recorded.state);
        tick.teleports.splice(0, tick.teleports.length, ...recorded.teleports);
      } else if (previous === undefined) simulator.setup(tick);
      else simulator.advance(previous.state, tick);
      if (entry.kind === "hashed" && difference === null && hashOfTick(model, tick) !== entry.hash) {
        difference = {
          tick: number,
          rule: "a rule",
          field: null,
          recorded: null,
          now: null,
          byHash: { later: null },
        };
      } else if (entry.kind === "tick" && !isKeyframe) {
        difference ??= differenceOf(model, recorded, tick);
        if (difference?.byHash) difference.byHash.later ??= fieldsOf(model, recorded, tick);
      }
      onTick?.(tick);
      if (number >= leadInTick) {
        audit.watch(tick);
        invariants.watch(tick);
        detectors.watch(tick);
      }
    } catch (error) {
      faults.addThrown(error, SERVER, THE_SERVER, number);
      if (error instanceof RuleError && entry.kind !== "unfinished") {
        difference ??= { tick: number, rule: error.rule, field: null, recorded: null, now: null };
      }
      break;
    }
    if (tick.ended) break;
    if (number % refreshTicks === 0) await audit.refresh();
  }
  await audit.refresh();
  audit.close();
  simulator.opaque?.release();
  const anomalies = detectors.close();
  return { faults, difference, anomalies: model.netcode.mode === "server" ? anomalies : withoutStandstills(anomalies) };
}

/** The fields in which a tick differs from the recorded one, whichever earlier tick set them apart. */
function fieldsOf(model: Model, recorded: Tick, now: Tick): NonNullable<Difference["byHash"]>["later"] {
  const fields = diff(model.stateSchema, recorded.state, now.state)
    .slice(0, MAX_LATER_FIELDS)
    .map(({ path, before = null, after = null }) => ({ field: path, recorded: before, now: after }));
  if (fields.length > 0) return { tick: now.number, fields };
  const found = differenceOf(model, recorded, now);
  if (found?.field == null) return null;
  return { tick: now.number, fields: [{ field: found.field, recorded: found.recorded, now: found.now }] };
}

/** Between peers a recording does not mark held inputs, so a player who is cut off looks like one who stands still. */
function withoutStandstills({
  counts,
  first: { stall: _stall, frozenDrain: _drain, ...first },
  playSec,
}: MatchAnomalies): MatchAnomalies {
  return { playSec, counts: { ...counts, stall: null, frozenDrain: null }, first };
}

function differenceOf(model: Model, recorded: Tick, now: Tick): Difference | null {
  const found = compareTicks(model, recorded, now);
  if (found === undefined) return null;
  const { rule, field, original = null, rerun = null } = found;
  return { tick: now.number, rule, field, recorded: original, now: rerun };
}
