// The recording of an existing game holds no packets. The seed decides the match, so it is enough to say which match.
import { EXISTING_TICK_RATE, type ExistingConfig } from "../../project/config/existing.js";
import { ChunkType, joinChunks, makeChunk } from "../../recording/chunks.js";
import { encodeHeader } from "../../recording/header.js";
import { EXISTING_MODE } from "../results/check-report.js";
import type { MatchResult } from "../results/match-result.js";
import type { Sighting } from "../results/playable.js";
import { CHAOS_REVISION } from "../results/recording-origin.js";

/** The recording of a match of an existing game: its spec, its fault and its digest. */
export function recordExisting(
  { existing }: ExistingConfig,
  codeHash: string,
  { spec: { settings = {}, closeUp, ...spec }, fault: { kind, key, message, tick } }: Sighting,
  { digest }: Pick<MatchResult, "digest">,
): Uint8Array {
  const header = encodeHeader({
    game: existing.name,
    version: null,
    tickRate: EXISTING_TICK_RATE,
    mode: EXISTING_MODE,
    codeHash,
    origin: { spec, finding: { kind, key, message, tick }, digest, chaosRevision: CHAOS_REVISION },
    // These mean nothing here. With them, a version that lacks this mode reads the header and asks to be updated.
    schemaHash: 0,
    moveSeed: 0,
    stepSeed: 0,
  });
  const chunks = [
    makeChunk(ChunkType.header, header),
    makeChunk(ChunkType.settings, Buffer.from(JSON.stringify(settings))),
  ];
  return joinChunks([...chunks, makeChunk(ChunkType.end, Uint8Array.of(chunks.length))]);
}
