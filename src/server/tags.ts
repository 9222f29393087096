import { resolveJsonSettings } from "../game/json-settings.js";
import type { Model } from "../game/model.js";
import type { Tags } from "../transport/admission.js";
import type { ServerOptions } from "./types.js";

const MAX_TAGS = 8;
const NAME = /^[A-Za-z][\w.-]{0,31}$/;
/** No control characters, line breaks or marks that reverse the text, since a value is shown to other players. */
const VALUE = /^[^\p{Cc}\p{Cs}\p{Zl}\p{Zp}\p{Bidi_Control}]{0,64}$/u;

/**
 * A frozen copy of tags with its names in order, so that equal tags have equal JSON. A tag that is undefined is left
 * out. Throws a TypeError for anything that is out of bounds, and quotes none of it but a valid name.
 */
export function readTags(given: unknown = {}): Tags {
  if (Object.prototype.toString.call(given) !== "[object Object]")
    throw new TypeError('tags must be an object of strings, such as { mode: "duel" }.');
  const entries = Object.entries(given as object).filter(([, value]) => value !== undefined);
  if (entries.length > MAX_TAGS) throw new TypeError(`A room takes up to ${MAX_TAGS} tags, not ${entries.length}.`);
  for (const [name, value] of entries) {
    if (!NAME.test(name))
      throw new TypeError(
        'A tag\'s name must be a letter from A to Z, and then up to 31 letters, digits, "_", "." or "-".',
      );
    if (typeof value !== "string" || !VALUE.test(value))
      throw new TypeError(`The tag ${name} must be a string of up to 64 characters, with no control characters.`);
  }
  return Object.freeze(Object.fromEntries(entries.sort(([a], [b]) => (a < b ? -1 : 1))));
}

/** Whether `tags` has each of `wanted`, with the same value. */
export function hasTags(tags: Tags, wanted: Tags): boolean {
  return Object.entries(wanted).every(([name, value]) => tags[name] === value);
}

/**
 * The settings that `allowTags` gives a room with these tags, or undefined if it refuses them. Throws if that hook does,
 * or if it returns something that it may not.
 */
export function settingsForTags(
  { options, model }: { options: Pick<ServerOptions, "allowTags" | "settings">; model: Model },
  tags: Tags,
): object | undefined {
  const verdict: unknown = options.allowTags === undefined || options.allowTags(tags);
  if (!verdict) return undefined;
  if (verdict === true) return {};
  // A promise has no fields, so it would pass for empty settings and allow every tag.
  if (typeof (verdict as Partial<PromiseLike<unknown>>).then === "function") {
    Promise.resolve(verdict).catch(() => {});
    throw new TypeError("allowTags returned a promise. It must answer at once, so it cannot be async.");
  }
  try {
    resolveJsonSettings(model, options.settings, verdict);
    return verdict as object;
  } catch (error) {
    const cause = (error as Error).message;
    throw new TypeError(`allowTags must return true, false or settings, for ${JSON.stringify(tags)}. ${cause}`);
  }
}
