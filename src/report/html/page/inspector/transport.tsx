import { SPEEDS, type Viewing } from "./place.js";
import { seconds } from "./words.js";
import type { Zoom } from "./zoom.js";

const ICONS = {
  back: "M3 3h2v10H3zM13 3v10L6 8z",
  on: "M11 3h2v10h-2zM3 3v10l7-5z",
  play: "M4 2.5v11L13.5 8z",
  pause: "M4 3h3v10H4zM9 3h3v10H9z",
  out: "M3 7h10v2H3z",
  in: "M3 7h4V3h2v4h4v2H9v4H7V9H3z",
};

function IconButton({ icon, label, onClick }: { icon: keyof typeof ICONS; label: string; onClick: () => void }) {
  return (
    <button type="button" class={`ins-icon ins-${icon}`} aria-label={label} title={label} onClick={onClick}>
      <svg viewBox="0 0 16 16" aria-hidden="true">
        <path d={ICONS[icon]} />
      </svg>
    </button>
  );
}

interface TransportProps extends Viewing {
  readonly zoom: Zoom;
  readonly isPlaying: boolean;
  readonly toggle: () => void;
}

/** Play, step, scrub and zoom. */
export function Transport({ log, place: { tick, speed }, go, zoom, isPlaying, toggle }: TransportProps) {
  const { firstTick, lastTick } = log.inspection;
  return (
    <div class="ins-row ins-transport">
      <span class="ins-group">
        <IconButton icon="back" label="One tick back" onClick={() => go({ tick: tick - 1 })} />
        <IconButton icon={isPlaying ? "pause" : "play"} label={isPlaying ? "Pause" : "Play"} onClick={toggle} />
        <IconButton icon="on" label="One tick on" onClick={() => go({ tick: tick + 1 })} />
      </span>
      <select
        aria-label="Speed"
        value={String(speed)}
        onChange={(event) => go({ speed: Number(event.currentTarget.value) })}
      >
        {SPEEDS.map((each) => (
          <option key={each} value={String(each)}>
            {each}×
          </option>
        ))}
      </select>
      <input
        type="range"
        aria-label="Tick"
        aria-valuetext={`tick ${tick}`}
        min={firstTick}
        max={lastTick}
        value={tick}
        onInput={(event) => go({ tick: Number(event.currentTarget.value) })}
      />
      <span class="ins-clock">
        <b>Tick {tick}</b> {seconds(log.timeOf(tick))}
      </span>
      <ZoomButtons zoom={zoom} />
    </div>
  );
}

export function ZoomButtons({ zoom }: { zoom: Zoom }) {
  return (
    <span class="ins-group">
      <IconButton icon="out" label="Zoom out" onClick={() => zoom.by(2)} />
      <IconButton icon="in" label="Zoom in" onClick={() => zoom.by(0.5)} />
      <button type="button" onClick={() => zoom.by(Number.POSITIVE_INFINITY)}>
        All
      </button>
    </span>
  );
}
