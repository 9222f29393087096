import type { Renderer, View } from "../../../../client/view.js";
import { playerAt } from "../../../../game/state.js";
import type { Game } from "../../../../game/types.js";
import { type Bookmark, receiverOf } from "./place.js";
import type { UnpackedLog } from "./unpacked-log.js";

/** How far back the events go that a fresh renderer is shown, so that their effects are under way. */
const WARM_UP_MS = 500;

/** Shows any tick through a game's renderer, which expects time to run forwards. Throws what that throws. */
export class Painter {
  /** Whether the renderer has ever asked for the ghost. One that does not needs a second picture beside it. */
  drawsGhost = false;
  readonly #log: UnpackedLog;
  readonly #renderer: Renderer<Game>;
  readonly #canvas: HTMLCanvasElement;
  #draw: ((view: View<Game>) => void) | undefined;
  #tick = 0;
  #receiver: number | undefined;

  constructor(log: UnpackedLog, renderer: Renderer<Game>, canvas: HTMLCanvasElement) {
    this.#log = log;
    this.#renderer = renderer;
    this.#canvas = canvas;
  }

  paint(place: Bookmark): void {
    const log = this.#log;
    const warmTicks = Math.ceil(WARM_UP_MS / log.tickLog.tickMs);
    const { tick } = place;
    // A renderer remembers events, and one seat must not be shown those that another was sent.
    if (receiverOf(place) !== this.#receiver) this.#draw = undefined;
    this.#receiver = receiverOf(place);
    if (this.#draw === undefined || tick < this.#tick || tick > this.#tick + warmTicks) {
      this.#draw = this.#renderer(this.#canvas);
      this.#tick = log.clamp(tick - warmTicks) - 1;
    }
    for (let next = this.#tick + 1; next < tick; next++) {
      if (log.frame(next).events !== undefined) this.#show({ ...place, tick: next });
    }
    this.#show(place);
  }

  #show({ tick, seat, show }: Bookmark): void {
    const log = this.#log;
    const state = log.state(tick, this.#receiver);
    const [events, outcome] = [log.events(tick, this.#receiver), log.outcome(tick)];
    const isNew = tick > this.#tick;
    this.#tick = tick;
    if (state === undefined) return;
    const { actual, predicted } =
      show === "sent" ? { actual: playerAt(state, seat ?? -1), predicted: undefined } : log.players(tick, seat);
    const self = (show === "authority" ? undefined : predicted) ?? actual;
    const ghostOf = (): unknown => {
      this.drawsGhost = true;
      return show === "both" && predicted !== undefined ? actual : undefined;
    };
    const view = {
      state: { ...state, players: state.players.map((player) => (player.seat === seat ? self : player)) },
      self,
      get ghost() {
        return ghostOf();
      },
      effects: isNew
        ? events.map((event, index) => ({ ...event, tick, id: tick * 1024 + index, predicted: false }))
        : [],
      cancelled: [],
      settings: log.settings,
      outcome,
      tick,
      timeMs: tick * log.tickLog.tickMs,
    };
    this.#draw?.(view as unknown as View<Game>);
  }
}
