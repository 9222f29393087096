import { useEffect, useLayoutEffect, useRef, useState } from "preact/hooks";
import type { Renderer } from "../../../../client/view.js";
import type { Game } from "../../../../game/types.js";
import { CLASSES_GLOBAL, RENDERER_GLOBAL } from "../../../../lab/results/inspection.js";
import type { Class } from "../../../../schema/node.js";
import { useSize } from "./hooks.js";
import { Painter } from "./painter.js";
import { type Layer, layersOf, type Viewing } from "./place.js";
import { PlainPicture } from "./plain-picture.js";

const LAYER_NAMES: Record<Layer, string> = {
  both: "Both",
  prediction: "Prediction",
  authority: "Authority",
  sent: "Sent",
};

const MAGNIFICATION = 3;

const load = (globalThis as Record<string, unknown>)[RENDERER_GLOBAL] as (() => Promise<Renderer<Game>>) | undefined;
let loading: Promise<Renderer<Game>> | undefined;

/** The match at one tick, with one seat's prediction over it. */
export function Picture(viewing: Viewing) {
  const { log, place, go } = viewing;
  const [failure, setFailure] = useState<string>();
  const [isSplit, setSplit] = useState(false);
  const isPlain = load === undefined || failure !== undefined;
  const differs = log.players(place.tick, place.seat).predicted !== undefined;
  const captions: Record<Exclude<Layer, "sent">, string> = {
    both:
      isSplit && !isPlain
        ? `Left: what seat ${place.seat} predicted. Right: the authority.`
        : `Solid: what seat ${place.seat} predicted. ${isPlain ? "Dashed" : "Ghost"}: the authority.`,
    prediction: `Seat ${place.seat} as it predicted itself.`,
    authority: "As the authority had it.",
  };
  const caption =
    place.show === "sent"
      ? log.sent?.captionAt(place.tick, place.seat)
      : differs
        ? captions[place.show]
        : "No misprediction is recorded here.";
  const isBlank = place.show === "sent" && log.sent?.heldAt(place.tick, place.seat) === undefined;
  return (
    <section class="ins-card ins-picture" aria-label="The match">
      <div class="ins-screen">
        {isPlain ? (
          <PlainPicture {...viewing} />
        ) : (
          <GamePicture {...viewing} onFailure={setFailure} isSplit={isSplit} onSplit={setSplit} />
        )}
        {isBlank && <p class="ins-blank">There is nothing to show of seat {place.seat} here.</p>}
      </div>
      <div class="ins-row">
        <p class={log.sent ? "ins-caption ins-long" : "ins-caption"}>{caption}</p>
        <select
          aria-label="Seat"
          value={String(place.seat)}
          onChange={(event) => go({ seat: Number(event.currentTarget.value) })}
        >
          {log.tickLog.seats.map((seat) => (
            <option key={seat} value={String(seat)}>
              Seat {seat}
            </option>
          ))}
        </select>
        <span class="ins-group">
          {layersOf(log).map((show) => (
            <button key={show} type="button" aria-pressed={show === place.show} onClick={() => go({ show })}>
              {LAYER_NAMES[show]}
            </button>
          ))}
        </span>
      </div>
      {failure !== undefined && (
        <p class="ins-note" role="status">
          The game's renderer threw, so this is the plain view. {failure}
        </p>
      )}
    </section>
  );
}

interface GamePictureProps extends Viewing {
  readonly onFailure: (message: string) => void;
  /** Whether the authority has a picture of its own, beside the prediction. */
  readonly isSplit: boolean;
  readonly onSplit: (isSplit: boolean) => void;
}

function GamePicture({ log, place, onFailure, isSplit, onSplit }: GamePictureProps) {
  const [main, beside] = [useRef<HTMLCanvasElement>(null), useRef<HTMLCanvasElement>(null)];
  const [lens, setLens] = useState<string>();
  const [painters, setPainters] = useState<Painter[]>([]);
  const { width, height } = useSize(main);
  useEffect(() => {
    loading ??= load?.();
    loading?.then(
      (renderer) => {
        for (const type of Reflect.get(globalThis, CLASSES_GLOBAL) as Class[]) log.classes.set(type.name, type);
        setPainters([main, beside].flatMap(({ current }) => (current ? new Painter(log, renderer, current) : [])));
      },
      (error) => onFailure(String(error)),
    );
  }, [log]);
  useLayoutEffect(() => {
    const [first, second] = painters;
    if (first === undefined || second === undefined || width === 0) return;
    try {
      first.paint(place);
      // This holds even where the two agree, or else the picture would jump between layouts as the match plays.
      const needsSecond = !first.drawsGhost && place.show === "both";
      onSplit(needsSecond);
      if (needsSecond) second.paint({ ...place, show: "authority" });
    } catch (error) {
      onFailure(String(error));
    }
  }, [painters, place.tick, place.seat, place.show, width, height, lens]);
  const scale = lens === undefined ? 1 : MAGNIFICATION;
  const size = {
    width: Math.round(width * devicePixelRatio * scale),
    height: Math.round(height * devicePixelRatio * scale),
    style: { transform: `scale(${scale})`, transformOrigin: lens },
  };
  // A click by keyboard has no place, and magnifies the middle.
  const magnify = ({ detail, offsetX, offsetY }: MouseEvent): void =>
    setLens(lens !== undefined ? undefined : detail === 0 ? "center" : `${offsetX}px ${offsetY}px`);
  const lensButton = (
    <button
      type="button"
      class="ins-lens"
      aria-label="Magnify"
      title="Click to magnify"
      aria-pressed={lens !== undefined}
      onClick={magnify}
    />
  );
  return (
    <>
      <div class="ins-pane">
        <canvas ref={main} {...size} role="img" aria-label={`The game at tick ${place.tick}`} />
        {isSplit && <span>Prediction</span>}
        {lensButton}
      </div>
      <div class="ins-pane" hidden={!isSplit}>
        <canvas ref={beside} {...size} role="img" aria-label={`The authority's game at tick ${place.tick}`} />
        <span>Authority</span>
        {lensButton}
      </div>
    </>
  );
}
