import * as v from "valibot";
import { ADMISSION_VERSION, type ClientMessage, parseFrame } from "../../transport/admission.js";
import { DENIALS, type Denial } from "../refusals.js";

const flag = v.optional(v.boolean());

const MESSAGE = v.variant("type", [
  v.object({
    type: v.literal("enter"),
    door: v.number(),
    room: v.optional(v.string()),
    create: flag,
    settings: v.optional(v.unknown()),
    tags: v.optional(v.record(v.string(), v.string())),
    spectator: flag,
    auth: v.optional(v.unknown()),
    datagrams: flag,
  }),
  v.object({ type: v.literal("offer"), sdp: v.string() }),
  v.object({ type: v.literal("candidate"), candidate: v.string(), mid: v.string() }),
  v.object({ type: v.literal("recording") }),
  v.object({ type: v.literal("ready"), ready: v.boolean() }),
  v.object({ type: v.literal("choose"), join: v.string() }),
  v.object({ type: v.literal("chat"), text: v.string() }),
]);

/** The message in a client's text frame, or why it is none. */
export function readClientMessage(text: string): ClientMessage | Denial {
  const frame = parseFrame(text);
  if (frame?.type === "enter" && frame.door !== ADMISSION_VERSION) return DENIALS.protocol;
  const result = v.safeParse(MESSAGE, frame);
  return result.success ? result.output : DENIALS.malformed;
}
