// The script of a page that holds one bot. It reports all that its client is told, for the match's process to check.

import { loadSchemaCode } from "../../../client/connect.js";
import { modelOf, withMode } from "../../../game/model.js";
import type { BotSource } from "../../../netcode/bot-player.js";
import { describeThrown, RuleError } from "../../../simulate/call.js";
import { BotSeat } from "../seat/bot-seat.js";
import type { LiveSeat, SeatOwner, SeatPlan } from "../seat/seat.js";
import { CONTROL, Packer, type PageReport, type PlainNews, REPORT, type ReportBatch, type Thrown } from "./reports.js";

const BATCH_MS = 100;
/** A fault that repeats on every tick is worth sending only at first. */
const MAX_REPEATS = 4;

/** What the match's process can ask of a page. `open` comes first, and returns why it failed, if it did. */
export interface PageControl extends Pick<LiveSeat, "join" | "befall" | "heal"> {
  open(plan: SeatPlan): Promise<Thrown | null>;
  finish(): Promise<void>;
}

/** The page's entry, which `bundleForBrowser` calls by this name. `load` imports the project's config. */
export function startPage(load: () => Promise<{ default: BotSource }>): void {
  const reports: PageReport[] = [];
  let seat: BotSeat;
  let batching: ReturnType<typeof setInterval>;
  const send = (isLast: boolean): void => {
    const batch: ReportBatch = { reports: reports.splice(0), books: seat.books, isLast };
    Reflect.get(globalThis, REPORT)(JSON.stringify(batch));
  };
  const control: PageControl = {
    async open(plan) {
      try {
        const loaded = (await load()).default;
        await loadSchemaCode();
        const config = { ...loaded, game: withMode(loaded.game, plan.mode) };
        seat = new BotSeat(config, plan, reporter(new Packer(modelOf(config.game)), reports));
      } catch (error) {
        return thrownOf(error);
      }
      batching = setInterval(send, BATCH_MS, false);
      return null;
    },
    join: (invitation) => seat.join(invitation),
    befall: (incident) => seat.befall(incident),
    heal: () => seat.heal(),
    async finish() {
      await seat.finish();
      clearInterval(batching);
      send(true);
    },
  };
  Reflect.set(globalThis, CONTROL, control);
}

function reporter(packer: Packer, reports: PageReport[]): SeatOwner {
  const tell = (...report: PageReport): void => void reports.push(report);
  const plainly =
    (name: PlainNews) =>
    (...values: unknown[]): void =>
      tell("told", name, values);
  const repeats = new Map<string, number>();
  const isNews = (key: string): boolean => {
    const count = (repeats.get(key) ?? 0) + 1;
    repeats.set(key, count);
    return count <= MAX_REPEATS;
  };
  return {
    listener: {
      snapshot: ({ tick, state, isWhole = true }) => tell("snapshot", tick, packer.packState(state), isWhole),
      event: (event) => tell("event", event.tick, packer.packEvent(event)),
      corrected: (correction) => tell("corrected", packer.packCorrection(correction)),
      rewound: (seen, settled, depthTicks) =>
        tell("rewound", packer.packState(seen), packer.packState(settled), depthTicks),
      measured: plainly("measured"),
      rebased: plainly("rebased"),
      diverged: ({ confirmed }) => tell("told", "diverged", [{ confirmed }]),
      desynced: plainly("desynced"),
      ended: () => tell("told", "ended", []),
    },
    observer: {
      enter() {},
      exit() {},
      fault({ rule, seat, tick }, fault) {
        if (isNews(`${rule} ${fault.kind} ${fault.path}`)) tell("ruleFault", { rule, seat, tick }, fault);
      },
    },
    faults: {
      add(details) {
        if (isNews(`${details.kind} ${details.field}`)) tell("fault", details);
      },
    },
    departed: (departure) => tell("departed", departure),
    threw: (error, who) => tell("threw", thrownOf(error), who),
    transportMeasured: (roundTripMs) => tell("transport", roundTripMs),
  };
}

function thrownOf(error: unknown): Thrown {
  const isRule = error instanceof RuleError;
  const thrown = isRule ? error.cause : error;
  const {
    name,
    message,
    stack = "",
  } = thrown instanceof Error ? thrown : { name: "Error", message: describeThrown(thrown) };
  return { name, message, stack, rule: isRule ? { rule: error.rule, tick: error.tick } : null };
}
