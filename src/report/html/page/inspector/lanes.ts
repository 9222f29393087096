import type { LoggedPacket } from "../../../../lab/results/inspection.js";
import { describeValue } from "../../../../schema/describe-changes.js";
import { MARKS } from "./marks.js";
import { type Bookmark, selectedOf } from "./place.js";
import type { TimelineCanvas } from "./timeline-canvas.js";
import type { UnpackedLog } from "./unpacked-log.js";
import { fateText, packetText, seconds } from "./words.js";

export const AXIS_PX = 36;
export const AUTHORITY_PX = 46;
export const ROW_PX = { packets: 30, inputs: 18, corrections: 22 };
/** Below this, packets that arrived and inputs that were applied run together, and are drawn as bands. */
const MIN_TICK_PX = 2;
const MIN_LABEL_GAP_PX = 60;

export function laneHeight(log: UnpackedLog): number {
  return (log.tickLog.packets === null ? 0 : ROW_PX.packets) + ROW_PX.inputs + ROW_PX.corrections + 6;
}

/** Draws the axis, the authority's lane, and a lane for each of `seats`. */
export class LaneMarks {
  readonly #timeline: TimelineCanvas;
  readonly #log: UnpackedLog;
  readonly #place: Bookmark;
  /** By seat, the top of its packets and the middles of its other rows. */
  readonly #rows = new Map<number, { top: number; inputs: number; corrections: number }>();
  readonly #firstTick: number;
  readonly #lastTick: number;
  readonly #tickPx: number;

  constructor(timeline: TimelineCanvas, log: UnpackedLog, place: Bookmark, seats: readonly number[]) {
    const { fromMs, lengthMs } = timeline.span;
    this.#timeline = timeline;
    this.#log = log;
    this.#place = place;
    this.#firstTick = log.clamp(log.tickAt(fromMs) - 1);
    this.#lastTick = log.clamp(log.tickAt(fromMs + lengthMs) + 1);
    this.#tickPx = (log.tickLog.tickMs / lengthMs) * timeline.width;
    for (const [index, seat] of seats.entries()) {
      const top = AXIS_PX + AUTHORITY_PX + index * laneHeight(log) + 4;
      const inputs = top + (log.tickLog.packets === null ? 0 : ROW_PX.packets) + ROW_PX.inputs / 2;
      this.#rows.set(seat, { top, inputs, corrections: inputs + (ROW_PX.inputs + ROW_PX.corrections) / 2 });
    }
  }

  draw(): void {
    const ruled = this.#ruledTicks();
    this.#ground(ruled);
    this.#packets();
    this.#ticks();
    const x = this.#x(this.#place.tick);
    this.#timeline.line("--text", [x, 18, x, this.#timeline.height], { width: 1.5, alpha: 0.75 });
    this.#corrections();
    this.#causes();
    const label = `tick ${this.#place.tick}`;
    this.#timeline.tag(label, x - this.#timeline.measure(label, 600) / 2 - 6, 10, "--text", "--surface");
    // Ticks can share a time, as the first two do and those after a pause, so even steps do not keep labels apart.
    for (const tick of ruled) {
      const left = Math.round(this.#x(tick)) + 4.5;
      this.#timeline.label("--text", String(tick), left, 10);
      this.#timeline.label("--muted", seconds(this.#log.timeOf(tick)), left, 27);
    }
  }

  /** The round ticks that get a line and a label. */
  #ruledTicks(): number[] {
    const least = MIN_LABEL_GAP_PX / this.#tickPx;
    const decade = 10 ** Math.max(0, Math.floor(Math.log10(least)));
    const step = decade * ([1, 2, 5].find((each) => each * decade >= least) ?? 10);
    const ticks: number[] = [];
    for (let tick = Math.ceil(this.#firstTick / step) * step; tick <= this.#lastTick; tick += step) ticks.push(tick);
    return ticks;
  }

  #x(tick: number): number {
    return this.#timeline.x(this.#log.timeOf(tick));
  }

  #ground(ruled: readonly number[]): void {
    const timeline = this.#timeline;
    const { width, height } = timeline;
    timeline.ink("--sunken", 0.6).fillRect(0, AXIS_PX, width, AUTHORITY_PX);
    const selected = selectedOf(this.#log, this.#place);
    if (selected !== undefined) {
      const from = this.#x(selected.fromTick);
      timeline.ink("--series-2", 0.14).fillRect(from, AXIS_PX, this.#x(selected.tick) - from, height);
    }
    for (const tick of ruled) {
      const x = Math.round(this.#x(tick)) + 0.5;
      timeline.line("--border", [x, 2, x, height], { alpha: 0.8 });
    }
    for (const y of [AXIS_PX, ...[...this.#rows.values()].map(({ top }) => top - 4)])
      timeline.line("--border", [0, y + 0.5, width, y + 0.5]);
  }

  /** The top of a seat's row is the authority's end of the link, and its bottom the seat's. */
  #packets(): void {
    const timeline = this.#timeline;
    const { packets } = this.#log.tickLog;
    const isDense = this.#tickPx < MIN_TICK_PX;
    if (packets === null) return;
    if (isDense) for (const { top } of this.#rows.values()) this.#band("--series-1", top, ROW_PX.packets - 2);
    const losses: [number, number, LoggedPacket][] = [];
    for (const packet of packets) {
      const [seat, isUp, sentMs, flightMs] = packet;
      const [top, x, toX] = [this.#rows.get(seat)?.top, timeline.x(sentMs), timeline.x(sentMs + (flightMs ?? 0))];
      if (x > timeline.width) break;
      if (top === undefined || toX < 0 || (isDense && flightMs !== null)) continue;
      const [y, toY] = isUp ? [top + ROW_PX.packets - 2, top] : [top, top + ROW_PX.packets - 2];
      const endY = flightMs === null ? y + (toY - y) * 0.35 : toY;
      const line = [x, y, toX, endY] as const;
      timeline.line(flightMs === null ? "--bad" : MARKS[isUp ? "up" : "down"].colour, line, {
        alpha: Math.min(0.8, 0.25 + this.#tickPx / 30),
      });
      if (flightMs === null) losses.push([x, endY, packet]);
      else timeline.spots.push({ line, text: packetText(packet) });
    }
    for (const [x, y, packet] of losses)
      timeline.mark(packet[5] ? MARKS.overflowed : MARKS.dropped, x, y, { text: packetText(packet) });
  }

  #band(variable: string, y: number, height: number): void {
    const from = this.#x(this.#firstTick);
    this.#timeline.ink(variable, 0.15).fillRect(from, y, this.#x(this.#lastTick) - from, height);
  }

  #ticks(): void {
    const timeline = this.#timeline;
    const isDense = this.#tickPx < MIN_TICK_PX;
    if (isDense) for (const { inputs } of this.#rows.values()) this.#band("--series-6", inputs - 3, 6);
    const named: [x: number, names: string][] = [];
    for (let tick = this.#firstTick; tick <= this.#lastTick; tick++) {
      const { fates = [], events = [], happenings = [] } = this.#log.frame(tick);
      const x = this.#x(tick);
      if (!isDense) timeline.line("--series-6", [x, AXIS_PX + AUTHORITY_PX - 4, x, AXIS_PX + AUTHORITY_PX]);
      for (const [seat, fate, number] of fates) {
        const y = this.#rows.get(seat)?.inputs;
        if (y !== undefined && (fate !== "applied" || !isDense))
          timeline.mark(MARKS[fate], x, y, { text: `Tick ${tick}: ${fateText(fate, number)}` });
      }
      for (const [seat, text] of happenings) {
        const y = seat === null ? AXIS_PX + 32 : this.#rows.get(seat)?.corrections;
        const who = seat === null ? "the server" : `seat ${seat}`;
        if (y !== undefined) timeline.mark(MARKS.happening, x, y, { text: `Tick ${tick}: ${who} ${text}` });
      }
      if (events.length === 0) continue;
      const text = `Tick ${tick}: ${events.map(({ name, data }) => `${name} ${describeValue(data)}`).join(", ")}`;
      timeline.mark(MARKS.event, x, AXIS_PX + 32, { text }, isDense ? 0.7 : 1);
      named.push([x, [...new Set(events.map(({ name }) => name))].join(", ")]);
    }
    for (const [index, [x, names]] of named.entries()) {
      const roomPx = (named[index + 1]?.[0] ?? timeline.width + 8) - x - 16;
      if (roomPx > 0 && timeline.measure(names) <= roomPx) timeline.text("--text", names, x + 8, AXIS_PX + 32);
    }
    const { fault } = this.#log.inspection;
    if (fault === null) return;
    const x = this.#x(fault.tick);
    timeline.line("--bad", [x, AXIS_PX, x, timeline.height], { dash: 3 });
    timeline.mark(MARKS.fault, x, AXIS_PX + 13, { text: `Tick ${fault.tick}: ${fault.message}` });
    const width = timeline.measure(fault.kind, 600);
    timeline.text(
      "--bad",
      fault.kind,
      x < timeline.width && x + 14 + width > timeline.width ? x - 6 - width : x + 14,
      AXIS_PX + 12,
      600,
    );
  }

  #corrections(): void {
    const timeline = this.#timeline;
    for (const [index, { seat, tick, atMs, cause, text }] of this.#log.tickLog.corrections.entries()) {
      const y = this.#rows.get(seat)?.corrections;
      if (y === undefined || tick < this.#firstTick || tick > this.#lastTick) continue;
      const x = this.#x(tick);
      const isSelected = index + 1 === this.#place.correction;
      if (isSelected && atMs !== null) {
        const foundX = timeline.x(atMs);
        timeline.line("--series-2", [x, y, foundX, y], { width: 1.5, dash: 3 });
        timeline.line("--series-2", [foundX, y - 5, foundX, y + 5], { width: 1.5 });
        timeline.spots.push({ line: [foundX, y, foundX, y], text: `Seat ${seat} found out here` });
      }
      if (isSelected) {
        const pen = timeline.ink("--text");
        pen.setLineDash([]);
        pen.beginPath();
        pen.arc(x, y + 1, 10, 0, 2 * Math.PI);
        pen.stroke();
      }
      timeline.mark(
        MARKS.correction,
        x,
        y,
        { text: `${cause ?? "Correction"}: ${text}`, correction: index + 1 },
        this.#tickPx < MIN_TICK_PX ? 0.7 : 1,
      );
    }
  }

  /** Marks the selected correction's calls on the authority's lane, and joins each to it. */
  #causes(): void {
    const timeline = this.#timeline;
    const selected = selectedOf(this.#log, this.#place);
    const toY = selected && this.#rows.get(selected.seat)?.corrections;
    if (selected === undefined || toY === undefined) return;
    const y = AXIS_PX + 13;
    for (const { tick, text } of selected.calls) {
      const x = this.#x(tick);
      timeline.line("--accent", [x, y, x, toY], { width: 1.5, dash: 4 });
      timeline.line("--accent", [x, toY, Math.max(x, this.#x(selected.tick) - 10), toY], { width: 1.5 });
      timeline.mark(MARKS.cause, x, y, { text }, 1.2);
    }
    const [first] = selected.calls;
    const lastX = Math.max(...selected.calls.map(({ tick }) => this.#x(tick)));
    if (first === undefined || lastX < 0 || lastX > timeline.width) return;
    const fields = first.fields.slice(0, 2).map(([path]) => path);
    const said = first.did === null ? first.cause : `${first.rule} ${first.did} ${fields.join(", ")}`;
    const label = selected.calls.length > 1 ? `${said}, and ${selected.calls.length - 1} more` : said;
    const firstX = this.#x(first.tick);
    const [leftPx, rightPx] = [firstX - 12, timeline.width - lastX - 12];
    const [widthOf, roomPx] = [(text: string): number => timeline.measure(text, 600) + 12, Math.max(leftPx, rightPx)];
    const text = [label, first.rule].find((each) => widthOf(each) <= roomPx);
    if (text === undefined) return;
    timeline.tag(text, widthOf(text) <= rightPx ? lastX + 12 : leftPx - widthOf(text), y, "--accent", "--on-accent");
  }
}
