// The language lets each engine approximate Math.sin and its kin in its own way. These use only operations that it
// defines to the bit. Recorded matches depend on every result, so even the order of two additions here never changes.

export { exp } from "./exp.js";
export { hypot } from "./hypot.js";
export { acos, asin, atan, atan2 } from "./inverse-trig.js";
export { log } from "./log.js";
export { pow } from "./pow.js";
export { cos, sin, tan } from "./trig.js";
