import { useLayoutEffect, useRef } from "preact/hooks";
import type { Inspection, Trace, TraceEntry } from "../../../../lab/results/inspection.js";
import { changed, indexIn } from "../route.js";
import { Members } from "./details.js";
import { useLatest } from "./hooks.js";
import { KeyLegend, useKeys, ZOOM_HELP, zoomKeys } from "./keys.js";
import { MARKS, Sign } from "./marks.js";
import { clock, TRACE_MARKS, TraceLanes } from "./trace-lanes.js";
import { ZoomButtons } from "./transport.js";
import { isBranch } from "./words.js";
import { spanValues, TimeRange } from "./zoom.js";

const FIRST_SPAN_MS = 1000;
const MIN_SPAN_MS = 50;
/** How many entries are listed on each side of the cursor. */
const NEARBY = 30;

const KEYS = [[["←", "→"], "entries"], ...ZOOM_HELP] as const;
const CORRECTION_KEYS = [[["P", "N"], "corrections"]] as const;

interface TraceViewerProps {
  readonly inspection: Inspection;
  readonly trace: Trace;
  readonly query: URLSearchParams;
  readonly setQuery: (query: URLSearchParams) => void;
}

/** The inspector of an existing game. In its address, `tick` is in ms and `lane` is the chosen machine. */
export function TraceViewer({ inspection, trace, query, setQuery }: TraceViewerProps) {
  const { firstTick, lastTick, focusTick, fault } = inspection;
  const { machines, entries } = trace;
  const within = (ms: number): number => Math.max(firstTick, Math.min(lastTick, Math.round(ms)));
  const corrections = entries.filter(({ kind }) => kind === "correction");
  const correction = corrections[Number(query.get("correction")) - 1];
  const asked = Number(query.get("tick") ?? correction?.atMs ?? focusTick);
  const atMs = within(Number.isNaN(asked) ? focusTick : asked);
  const lane = query.has("lane") ? indexIn(query, "lane", machines.length) : (correction?.lane ?? 0);
  const range = new TimeRange(firstTick, lastTick + MIN_SPAN_MS, MIN_SPAN_MS);
  const span = range.spanIn(query, atMs, FIRST_SPAN_MS);
  const now = useLatest({ span, atMs });
  const go = ({ tick, ...others }: { tick?: number; lane?: number; correction?: number }): void => {
    const toMs = within(tick ?? now.current.atMs);
    now.current = { atMs: toMs, span: tick === undefined ? now.current.span : range.following(now.current.span, toMs) };
    setQuery(changed(query, { tick: toMs, ...others, ...spanValues(now.current.span) }));
  };
  const zoom = range.zoom(
    () => now.current,
    (next) => {
      now.current = { ...now.current, span: next };
      go({});
    },
  );

  const cursor = useRef<HTMLLIElement>(null);
  useLayoutEffect(() => {
    const list = cursor.current?.closest(".ins-scroll");
    if (list && cursor.current) list.scrollTop = cursor.current.offsetTop - list.clientHeight / 2;
  }, [atMs, lane]);

  const own = entries.filter((entry) => entry.lane === lane);
  const timeOf = ({ atMs: ms, packet }: TraceEntry): number => (packet?.to === lane ? (packet.arrivesAtMs ?? ms) : ms);
  const seen = [...entries.filter(({ packet }) => packet?.to === lane), ...own].sort((a, b) => timeOf(a) - timeOf(b));
  const next = seen.findLastIndex((entry) => timeOf(entry) <= atMs) + 1;
  const back = (): void => go({ tick: seen.map(timeOf).findLast((ms) => ms < atMs) ?? firstTick });
  const on = (): void => go({ tick: seen.map(timeOf).find((ms) => ms > atMs) ?? lastTick });
  const select = (entry: TraceEntry | undefined): void =>
    entry && go({ tick: entry.atMs, lane: entry.lane, correction: corrections.indexOf(entry) + 1 });
  useKeys({
    ArrowLeft: back,
    ArrowRight: on,
    Home: () => go({ tick: firstTick }),
    End: () => go({ tick: lastTick }),
    p: () => select(corrections.findLast((each) => each.atMs < atMs)),
    n: () => select(corrections.find((each) => each.atMs > atMs)),
    ...zoomKeys(zoom),
  });
  const lineOf = (entry: TraceEntry) => {
    const { packet, step, kind, text } = entry;
    const isLost = packet?.arrivesAtMs === null;
    const [lossMark, loss] = packet?.hasOverflowed
      ? [MARKS.overflowed, ", dropped at a full queue"]
      : [MARKS.dropped, ", lost"];
    const way = packet?.to === lane ? `from ${machines[entry.lane]}` : `to ${machines[packet?.to ?? 0]}`;
    return (
      <li>
        <Sign mark={isLost ? lossMark : TRACE_MARKS[kind][0]} />
        <span>
          <b>{clock(timeOf(entry))}</b> {packet && `${packet.bytes} B ${way}${isLost ? loss : ""}: `}
          {packet || kind === "log" ? <code>{text}</code> : text}{" "}
          {step && <code>{JSON.stringify(step.state).slice(0, 200)}</code>}
        </span>
      </li>
    );
  };
  const seats = lane === 0 ? [...machines.keys()].slice(0, -1) : [lane - 1];
  const states = [...new Set([lane, 0])].flatMap((where) =>
    seats.map((seat) =>
      entries
        .filter((each) => each.lane === where && each.step?.seat === seat && each.atMs <= atMs)
        .slice(-2)
        .reverse(),
    ),
  );
  const rooted = (entry: TraceEntry | undefined): unknown =>
    isBranch(entry?.step?.state) ? entry.step.state : { state: entry?.step?.state };
  const marks = new Set(entries.map(({ kind }) => TRACE_MARKS[kind][0])).add(MARKS.dropped);
  if (entries.some(({ packet }) => packet?.hasOverflowed)) marks.add(MARKS.overflowed);

  return (
    <>
      {fault && (
        <p class="ins-note ins-fault">
          At {clock(fault.tick)}, {fault.kind}: {fault.message}
        </p>
      )}
      {correction && (
        <p class="ins-note">
          Correction of {machines[correction.lane]} at {clock(correction.atMs)}, {correction.text}
        </p>
      )}
      <section class="ins-card" aria-label="Timeline">
        <div class="ins-row ins-transport">
          <span class="ins-group">
            <button type="button" onClick={back}>
              Back
            </button>
            <button type="button" onClick={on}>
              Next
            </button>
          </span>
          <input
            type="range"
            aria-label="Time"
            min={firstTick}
            max={lastTick}
            value={atMs}
            onInput={(event) => go({ tick: Number(event.currentTarget.value) })}
          />
          <span class="ins-clock">
            <b>{clock(atMs)}</b>
          </span>
          <ZoomButtons zoom={zoom} />
        </div>
        <TraceLanes trace={trace} fault={fault} span={span} atMs={atMs} lane={lane} go={go} />
        <ul class="ins-legend" aria-label="Legend">
          {[...marks].map((mark) => (
            <li key={mark.name}>
              <Sign mark={mark} /> {mark.name}
            </li>
          ))}
        </ul>
      </section>
      <KeyLegend help={corrections.length > 0 ? [...KEYS, ...CORRECTION_KEYS] : KEYS} />
      <div class="ins-bottom">
        <section class="ins-card" aria-label="Entries">
          <h2>On {machines[lane]}</h2>
          <ul class="ins-scroll ins-lines" style={{ position: "relative", gap: 0 }}>
            {seen.slice(Math.max(0, next - NEARBY), next).map(lineOf)}
            <li ref={cursor} class="ins-note">
              Cursor at {clock(atMs)}
            </li>
            {seen.slice(next, next + NEARBY).map(lineOf)}
          </ul>
        </section>
        {entries.some(({ kind }) => kind === "step") && (
          <>
            <section class="ins-card" aria-label="State">
              <h2>State after the last step</h2>
              <div class="ins-scroll ins-tree">
                {states.map(
                  ([last, before]) =>
                    last && (
                      <div key={`${last.lane} ${last.step?.seat}`}>
                        <h3>
                          {machines[last.lane]}, {clock(last.atMs)}: {last.text}
                        </h3>
                        <Members value={rooted(last)} before={rooted(before)} depth={0} />
                      </div>
                    ),
                )}
                {states.flat().length === 0 && <p class="ins-empty">No step is known before this time.</p>}
              </div>
            </section>
            <section class="ins-card" aria-label="Corrections">
              <h2>Corrections ({corrections.length})</h2>
              <ul class="ins-scroll ins-list" style={{ gap: 0 }}>
                {corrections.map((each, index) => (
                  <li key={index}>
                    <button type="button" aria-current={each === correction} onClick={() => select(each)}>
                      <b>{clock(each.atMs)}</b> {machines[each.lane]} <code>{each.text}</code>
                    </button>
                  </li>
                ))}
              </ul>
            </section>
          </>
        )}
      </div>
    </>
  );
}
