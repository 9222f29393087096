import { useState } from "preact/hooks";
import { CorrectionCard, TickButton } from "./correction-card.js";
import { CorrectionList, StateCard, TickCard } from "./details.js";
import { useKeys, useLatest, usePlayback } from "./hooks.js";
import { MARKS, Sign } from "./marks.js";
import { Picture } from "./picture.js";
import { atCorrection, type Bookmark, bookmarkOf, neighbour, queryOf, selectedOf } from "./place.js";
import { TimelineView, useZoom } from "./timeline.js";
import { SPEEDS, Transport } from "./transport.js";
import type { UnpackedLog } from "./unpacked-log.js";

const LONG_STEP_TICKS = 10;

const KEYS = [
  [["Space"], "play"],
  [["←", "→"], "a tick, or ten with Shift"],
  [["P", "N"], "corrections"],
  [["C"], "cause"],
  [["−", "+", "0"], "zoom"],
  [["A", "D"], "pan"],
  [["<", ">"], "speed"],
] as const;

interface ViewerProps {
  readonly log: UnpackedLog;
  readonly query: URLSearchParams;
  readonly setQuery: (query: URLSearchParams) => void;
}

/** One inspection. The reader's place is kept in the address, so every view has a link. */
export function MatchViewer({ log, query, setQuery }: ViewerProps) {
  const { firstTick, lastTick, fault } = log.inspection;
  const place = bookmarkOf(log, query);
  const [isPlaying, setPlaying] = useState(false);
  const [speed, setSpeed] = useState(1);
  const zoom = useZoom(log, place.tick);
  // Two key presses can come between two renders, so the place is read afresh for each.
  const now: { current: Bookmark } = useLatest(place);
  const move = (change: Partial<Bookmark>): void => {
    now.current = { ...now.current, ...change, tick: log.clamp(change.tick ?? now.current.tick) };
    setQuery(queryOf(now.current));
  };
  const go = (change: Partial<Bookmark>): void => {
    if (change.tick !== undefined) setPlaying(false);
    move(change);
  };
  const toggle = (): void => {
    if (!isPlaying && place.tick === lastTick) move({ tick: firstTick });
    setPlaying(!isPlaying && firstTick < lastTick);
  };
  usePlayback(log, place.tick, isPlaying ? speed : 0, (tick) => (tick === lastTick ? go : move)({ tick }));

  const step = (by: number) => (isShifted: boolean) =>
    go({ tick: now.current.tick + by * (isShifted ? LONG_STEP_TICKS : 1) });
  const shift = (by: number) => () => setSpeed(SPEEDS[SPEEDS.indexOf(speed) + by] ?? speed);
  useKeys({
    " ": toggle,
    ArrowLeft: step(-1),
    ArrowRight: step(1),
    Home: () => go({ tick: firstTick }),
    End: () => go({ tick: lastTick }),
    p: () => go(atCorrection(log, neighbour(log, now.current, -1))),
    n: () => go(atCorrection(log, neighbour(log, now.current, 1))),
    c: () => go({ tick: selectedOf(log, now.current)?.calls[0]?.tick }),
    "+": () => zoom.by(0.5),
    "=": () => zoom.by(0.5),
    "-": () => zoom.by(2),
    "0": () => zoom.by(Number.POSITIVE_INFINITY),
    a: () => zoom.pan(-zoom.span.lengthMs / 4),
    d: () => zoom.pan(zoom.span.lengthMs / 4),
    "<": shift(-1),
    ">": shift(1),
  });

  const viewing = { log, place, go };
  return (
    <>
      {fault && (
        <p class="ins-note ins-fault">
          <Sign mark={MARKS.fault} /> <b>{fault.kind}</b> at <TickButton {...viewing} tick={fault.tick} />.{" "}
          {fault.message}
        </p>
      )}
      <div class="ins-top">
        <Picture {...viewing} />
        <CorrectionCard {...viewing} />
      </div>
      <section class="ins-card" aria-label="Timeline">
        <Transport {...viewing} zoom={zoom} isPlaying={isPlaying} toggle={toggle} speed={speed} setSpeed={setSpeed} />
        <TimelineView {...viewing} zoom={zoom} />
      </section>
      <ul class="ins-legend ins-keys" aria-label="Keys">
        {KEYS.map(([keys, does]) => (
          <li key={does}>
            {keys.map((key) => (
              <kbd key={key}>{key}</kbd>
            ))}{" "}
            {does}
          </li>
        ))}
        <li>Drag the axis to pan, and hold Ctrl to zoom with the wheel.</li>
      </ul>
      <div class="ins-bottom">
        <CorrectionList {...viewing} />
        <TickCard {...viewing} />
        <StateCard {...viewing} />
      </div>
    </>
  );
}
