import type { Model } from "../game/model.js";
import { corrupt, RecordingError } from "./chunks.js";

/** What a recording says of itself. It can be read without the game. */
export interface RecordingHeader {
  readonly game: string;
  readonly version: string | number | null;
  readonly tickRate: number;
  readonly schemaHash: number;
  readonly mode: string;
  /** Of the code that ran the match, if its writer knew it. */
  readonly codeHash: string | null;
  /** Plain JSON of the writer's choosing, or null. It is as untrusted as the file. */
  readonly origin: unknown;
  readonly moveSeed: number;
  readonly stepSeed: number;
}

const MAX_HEADER_BYTES = 2 ** 20;

const isText = (value: unknown): boolean => typeof value === "string";
const FIELDS: Record<Exclude<keyof RecordingHeader, "origin">, (value: unknown) => boolean> = {
  game: isText,
  version: (value) => value === null || isText(value) || Number.isFinite(value),
  tickRate: (value) => Number.isFinite(value) && (value as number) > 0,
  schemaHash: Number.isSafeInteger,
  mode: isText,
  codeHash: (value) => value === null || isText(value),
  moveSeed: Number.isSafeInteger,
  stepSeed: Number.isSafeInteger,
};

/** JSON with all but ASCII escaped, which needs no text encoder. */
export function encodeHeader(header: RecordingHeader): Uint8Array {
  const text = JSON.stringify(header).replace(
    /[\u0080-\uffff]/g,
    (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`,
  );
  if (text.length > MAX_HEADER_BYTES) {
    throw new RangeError(`A recording's header is at most ${MAX_HEADER_BYTES} bytes. Give it a smaller origin.`);
  }
  return Uint8Array.from(text, (unit) => unit.charCodeAt(0));
}

/** Reads and checks a header. Fields that it does not know are left alone. */
export function decodeHeader(payload: Uint8Array): RecordingHeader {
  if (payload.length > MAX_HEADER_BYTES) throw corrupt("its header is too long");
  let header: Record<string, unknown> | null;
  try {
    header = JSON.parse(Array.from(payload, (byte) => String.fromCharCode(byte)).join(""));
  } catch {
    throw corrupt("its header is not JSON");
  }
  for (const [name, isValid] of Object.entries(FIELDS)) {
    if (!isValid(header?.[name])) throw corrupt(`its header has no valid ${name}`);
  }
  return { origin: null, ...header } as RecordingHeader;
}

/** Throws unless this game can read the recording's values. */
export function requireSameGame(header: RecordingHeader, { game, schemaHash }: Model): void {
  requireGameName(header, game.name);
  if (header.schemaHash !== schemaHash) {
    throw new RecordingError(
      "was made before the game's schemas changed, so its values can no longer be read. " +
        "Replay it with the code that made it, or record it again.",
    );
  }
}

/** Throws unless the recording is of the game with this name. */
export function requireGameName({ game }: RecordingHeader, name: string): void {
  if (game === name) return;
  const [theirs, ours] = [game, name].map((each) => JSON.stringify(each.slice(0, 80)));
  throw new RecordingError(`is from another game: it records ${theirs}, not ${ours}. Name that game's project.`);
}
