import { deflateSync } from "node:zlib";

/** A log as an inspection holds it: JSON, deflated, in base 64. The page's `unpack` reads it. */
export function pack(log: unknown): string {
  return deflateSync(JSON.stringify(log)).toString("base64");
}
