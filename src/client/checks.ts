// Finds misspelt options in a page's own code. It is reached only through vet.ts.
import { requireKnownOptions } from "../text/known-options.js";
import { didYouMean } from "../text/nearest.js";

/** The options that do not depend on how a room is reached. */
const COMMON =
  "game room create settings join spectator token remember transport controls element smoothing tags signal " +
  "keepSec onChat onDeclined onEvent onCorrection onDesync onUndelivered onStatus RTCPeerConnection";

/** Throws a TypeError for an option of `connect` that is neither a common one nor among `own`. */
function optionNames(
  options: { readonly smoothing?: object | undefined },
  own = "url peerToPeer listed shareCauses auth WebSocket",
): void {
  const known = `${COMMON} ${own}`.split(" ");
  for (const key of Object.keys(options)) {
    if (!known.includes(key)) throw new TypeError(`connect has no option "${key}".${didYouMean(key, known)}`);
  }
  requireKnownOptions("smoothing", options.smoothing, ["halfLifeMs", "snapAbove"]);
}

export const checks = { optionNames };
