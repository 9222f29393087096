import { useState } from "preact/hooks";
import { CorrectionCard, TickButton } from "./correction-card.js";
import { CorrectionList, StateCard, TickCard } from "./details.js";
import { useLatest, usePlayback } from "./hooks.js";
import { KeyLegend, useKeys, ZOOM_HELP, zoomKeys } from "./keys.js";
import { MARKS, Sign } from "./marks.js";
import { Picture } from "./picture.js";
import {
  atCorrection,
  type Bookmark,
  bookmarkOf,
  neighbour,
  queryOf,
  SPEEDS,
  selectedOf,
  timeRangeOf,
} from "./place.js";
import { TimelineView } from "./timeline.js";
import { Transport } from "./transport.js";
import type { UnpackedLog } from "./unpacked-log.js";

const LONG_STEP_TICKS = 10;

const KEYS = [
  [["Space"], "play"],
  [["←", "→"], "a tick, or ten with Shift"],
  [["P", "N"], "corrections"],
  [["C"], "cause"],
  ...ZOOM_HELP,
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
  const place = bookmarkOf(log, query, innerWidth);
  const [isPlaying, setPlaying] = useState(false);
  const range = timeRangeOf(log);
  // Two key presses can come between two renders, so the place is read afresh for each.
  const now = useLatest(place);
  const move = (change: Partial<Bookmark>): void => {
    const tick = log.clamp(change.tick ?? now.current.tick);
    const span = change.tick === undefined ? now.current.span : range.following(now.current.span, log.timeOf(tick));
    now.current = { ...now.current, span, ...change, tick };
    setQuery(queryOf(now.current));
  };
  const go = (change: Partial<Bookmark>): void => {
    if (change.tick !== undefined) setPlaying(false);
    move(change);
  };
  const zoom = range.zoom(
    () => ({ span: now.current.span, atMs: log.timeOf(now.current.tick) }),
    (span) => move({ span }),
  );
  const toggle = (): void => {
    if (!isPlaying && place.tick === lastTick) move({ tick: firstTick });
    setPlaying(!isPlaying && firstTick < lastTick);
  };
  usePlayback(log, place.tick, isPlaying ? place.speed : 0, (tick) => (tick === lastTick ? go : move)({ tick }));

  const step = (by: number) => (isShifted: boolean) =>
    go({ tick: now.current.tick + by * (isShifted ? LONG_STEP_TICKS : 1) });
  const shift = (by: number) => () =>
    move({ speed: SPEEDS[SPEEDS.indexOf(now.current.speed) + by] ?? now.current.speed });
  useKeys({
    " ": toggle,
    ArrowLeft: step(-1),
    ArrowRight: step(1),
    Home: () => go({ tick: firstTick }),
    End: () => go({ tick: lastTick }),
    p: () => go(atCorrection(log, neighbour(log, now.current, -1))),
    n: () => go(atCorrection(log, neighbour(log, now.current, 1))),
    c: () => go({ tick: selectedOf(log, now.current)?.calls[0]?.tick }),
    ...zoomKeys(zoom),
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
        <Transport {...viewing} zoom={zoom} isPlaying={isPlaying} toggle={toggle} />
        <TimelineView {...viewing} zoom={zoom} />
      </section>
      <KeyLegend help={KEYS} remark="Drag the axis to pan, and hold Ctrl to zoom with the wheel." />
      <div class="ins-bottom">
        <CorrectionList {...viewing} />
        <TickCard {...viewing} />
        <StateCard {...viewing} />
      </div>
    </>
  );
}
