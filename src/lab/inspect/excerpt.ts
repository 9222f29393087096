import { DesyncStory } from "../replay/desync.js";
import { extentOf } from "../replay/open.js";
import { parseOrigin } from "../replay/origin.js";
import type { InspectedCorrection, Inspection, TickLog } from "../results/inspection.js";
import { patched } from "../results/patch.js";
import { pack } from "./pack.js";
import { MAX_SENT_WORK_BYTES, narrowed, packSent, type TickRange } from "./sent-log.js";
import { maskTickLog } from "./server-only.js";
import { type OpenedRecording, tickLogOf } from "./tick-log.js";

/** The most ticks in one excerpt. More would make the page slow to open. */
const MAX_TICKS = 36_000;
const MAX_ATTEMPTS = 6;
/** The bytes kept free for an inspection's title, facts and notes. */
const LABEL_BYTES = 2000;
/** The part of an excerpt that is kept free for what seats were sent. */
const SENT_SHARE = 1 / 3;
const MAX_MESSAGE_LENGTH = 300;

/** Which part of a recording to keep. */
export interface Window {
  readonly fromTick: number;
  readonly toTick: number;
  /** The tick to keep if the whole window does not fit. Default: the tick of the recording's fault, or else its last. */
  readonly focusTick?: number;
  readonly maxBytes: number;
}

/** An inspection without its id and title. `corrections` are in its order but unmasked, so they must stay out of the page. */
export interface Excerpt {
  readonly inspection: Omit<Inspection, "id" | "title">;
  readonly corrections: readonly Pick<InspectedCorrection, "seat" | "tick" | "text">[];
}

/** As much of a window as fits. Undefined if not even one tick does. */
export function excerptOf(source: OpenedRecording, window: Window): Excerpt | undefined {
  const { recording, model, mask } = source;
  const extent = extentOf(recording, model, source.heartbeat);
  const desync = DesyncStory.of(recording, source.rebuilder ?? model, source.heartbeat, source.rules !== "unusable");
  const { spec, finding = desync && ({ kind: "desync", tick: desync.tick, message: desync.summary } as const) } =
    parseOrigin(recording.header.origin);
  const within = (tick: number, low: number, high: number): number => Math.max(low, Math.min(high, tick));
  const [from, to] = [window.fromTick, window.toTick].map((tick) =>
    within(tick, extent.firstTick, extent.lastTick),
  ) as [number, number];
  const focusTick = within(window.focusTick ?? finding?.tick ?? to, from, to);

  const hasSent = model.isSelective && source.rules !== "unusable";
  const freeBytes = window.maxBytes - LABEL_BYTES;
  let ticks = Math.min(MAX_TICKS, to - from + 1);
  for (let attempt = 0; attempt < MAX_ATTEMPTS && ticks > 0; attempt++) {
    const range = narrowed({ firstTick: from, lastTick: to, focusTick }, ticks);
    const { firstTick, lastTick } = range;
    const unknown: number[] = [];
    const log = tickLogOf(source, firstTick, lastTick, (tick) => unknown.push(tick));
    const packed = pack(mask ? maskTickLog(log, model, mask) : log);
    const room = (freeBytes * (hasSent ? 1 - SENT_SHARE : 1)) / packed.length;
    if (room < 1) {
      ticks = Math.floor(ticks * room * 0.8);
      continue;
    }
    const facts = [recording.header.game, `${recording.header.mode} mode`, `${model.game.tickRate} ticks/s`];
    if (spec !== undefined) facts.push(`${spec.network} network`, `seed ${spec.seed}`);
    const notes = notesOn(source, log);
    if (unknown.length > 0) {
      notes.unshift(
        `Today's rules do not rebuild ${unknown.length} of these ticks, from tick ${unknown[0]} on, and the recording has only their inputs and hashes. Each shows the last state that is known.`,
      );
    }
    const sent = hasSent ? packSent(source, log.seats, affordable(log, range), freeBytes - packed.length) : undefined;
    if (model.isSelective && sent === undefined)
      notes.push(
        `What each seat was sent is left out: ${hasSent ? "it does not fit" : "today's rules cannot be run"}.`,
      );
    if (desync?.engine) notes.push(desync.engine);
    if (ticks <= to - from)
      notes.unshift(`To fit the page, only ticks ${firstTick} to ${lastTick} of ${from} to ${to} are here.`);
    const threw = { kind: "threw", message: "A rule did not finish this tick.", tick: extent.lastTick };
    const saved = finding ?? (extent.unfinished ? threw : undefined);
    const message = (finding && mask?.message({ ...finding, field: null })) ?? saved?.message ?? "";
    const fault = saved && { tick: saved.tick, kind: saved.kind, message: shortened(message) };
    if (extent.unfinished && lastTick === extent.lastTick)
      notes.push(`Tick ${lastTick} did not finish, so it shows the state that it began with.`);
    const opensAt =
      window.focusTick === undefined && saved === undefined && log.authority !== "This peer" ? firstTick : focusTick;
    return {
      inspection: {
        facts: facts.map(shortened),
        notes,
        firstTick,
        lastTick,
        focusTick: opensAt,
        fault: fault ?? null,
        log: packed,
        sent,
      },
      corrections: log.corrections.map(({ seat, tick, text }) => ({ seat, tick, text })),
    };
  }
  return undefined;
}

/** The ticks for which it is affordable to go through every seat's state, judged by the size of the focus's. */
function affordable({ frames, seats }: TickLog, range: TickRange): TickRange {
  const upToFocus = frames.slice(0, range.focusTick - range.firstTick + 1);
  const state = upToFocus.reduce<unknown>((before, frame) => patched(before, frame.state), null);
  return narrowed(range, Math.ceil(MAX_SENT_WORK_BYTES / (JSON.stringify(state).length * seats.length)));
}

const shortened = (text: string): string =>
  text.length > MAX_MESSAGE_LENGTH ? `${text.slice(0, MAX_MESSAGE_LENGTH)}…` : text;

function notesOn({ recording, lanes, mask }: OpenedRecording, { authority, corrections }: TickLog): string[] {
  const notes: string[] = [];
  if (authority === "This peer") notes.push("These are one peer's own ticks, up to the one that it got wrong.");
  if (mask !== undefined)
    notes.push(
      "Server-only fields are masked: they show their defaults, as on a client. Server-only events are left out.",
    );
  if (recording.cutShort) notes.push("The recording's file was cut short.");
  if (lanes === undefined) {
    const why =
      recording.lanes === undefined ? "This recording holds no packets" : "This recording's packets cannot be read";
    notes.push(`${why}, and it has a player's prediction only where that was corrected.`);
  }
  const unproven = corrections.filter(({ cause }) => cause === null).length;
  if (unproven > 0) {
    notes.push(
      `No cause is given for ${unproven} of the corrections: today's rules do not reproduce them, or they began before the recording.`,
    );
  }
  return notes;
}
