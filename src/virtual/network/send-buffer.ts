// What a TCP connection has been given and has not yet sent. It feeds a limited route a little at a time, as congestion
// control would, so that the backlog of one connection does not stand in front of a machine's other traffic.
import { type Route, SEGMENT_BYTES } from "./route.js";

interface Entry {
  leftBytes: number;
  readonly sent: (passesAtMs: number) => void;
  next: Entry | undefined;
}

export class SendBuffer {
  byteLength = 0;
  readonly #route: Route;
  readonly #timer: { at(timeMs: number): void };
  #first: Entry | undefined;
  #last: Entry | undefined;

  /** It runs as no machine's event, since an operating system goes on sending for a process that is paused or gone. */
  constructor(route: Route, onProgress: () => void) {
    this.#route = route;
    this.#timer = route.from.machine.world.event(() => {
      this.#feed(true);
      onProgress();
    });
  }

  /** Calls `sent`, in order, once the last of the bytes is in the route's queue, with the time at which it will leave. */
  add(byteLength: number, sent: Entry["sent"]): void {
    const entry = { leftBytes: byteLength, sent, next: undefined };
    this.byteLength += byteLength;
    if (this.#last === undefined) this.#first = entry;
    else this.#last.next = entry;
    this.#last = entry;
    if (this.#first === entry) this.#feed(false);
  }

  clear(): void {
    this.#first = this.#last = undefined;
    this.byteLength = 0;
  }

  /** One that has waited sends a slice even if another has just filled the queue, so that they take turns. */
  #feed(hasWaited: boolean): void {
    const route = this.#route;
    const { nowMs } = route.from.machine.world;
    let hasTurn = hasWaited;
    for (let entry = this.#first; entry !== undefined; entry = this.#first) {
      const readyAtMs = Math.max(hasTurn ? nowMs : route.readyAtMs, route.cutUntilMs);
      hasTurn = false;
      if (readyAtMs > nowMs) {
        this.#timer.at(readyAtMs);
        return;
      }
      const sliceBytes = Math.min(entry.leftBytes, SEGMENT_BYTES);
      const waitMs = route.enqueue(sliceBytes);
      this.byteLength -= sliceBytes;
      entry.leftBytes -= sliceBytes;
      if (entry.leftBytes > 0) continue;
      this.#first = entry.next;
      if (this.#first === undefined) this.#last = undefined;
      entry.sent(nowMs + waitMs);
    }
  }
}
