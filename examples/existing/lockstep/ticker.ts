// A hidden tab's timers slow down, which would hold up every other player. A Worker's timers do not.
import { TICK_MS } from "./rules.js";

setInterval(() => postMessage("tick"), TICK_MS);
