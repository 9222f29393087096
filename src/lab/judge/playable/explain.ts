// Puts a seat's symptom into words, with its cause: which bytes did not fit which link, and how to send fewer.

import type { Model } from "../../../game/model.js";
import { MAX_PACKET_BYTES } from "../../../netcode/wire/protocol.js";
import { brief, counted, duration, figure } from "../../../text/figures.js";
import type { Network } from "../../../transport/simulated/network.js";
import type { FaultDetails } from "../../faults/fault-log.js";
import { type Share, sumOf } from "./demand.js";
import type { Symptom } from "./seat-progress.js";

const MAX_NAMED_SHARES = 4;
const MIN_NAMED_SHARE = 0.02;
/** A game that wants this share of a link can fill it, with its repeats and the link's losses. */
const HEAVY_LOAD = 0.25;

const WHOLE_FIX =
  "Make the state smaller: build what never changes from a seed as derived data, or give its numbers coarser steps";
const INPUT_FIX =
  "Give the input fewer fields or coarser steps, such as t.fixed or t.angle in place of t.f64, or lower tickRate.";
const DATAGRAM_FIX = `Set the network's maxDatagramBytes to ${figure(MAX_PACKET_BYTES)} or more, or play over a stream with ordered: true.`;
const NETWORK_FIX =
  "Check on a network with less delay or loss, or report it with the reproduce command if this one should do.";

/** What is known of a seat that cannot play. */
export interface Evidence {
  readonly model: Model;
  readonly seat: number;
  /** Unknown in a scenario and a live match, whose links are not read. */
  readonly network: Network | undefined;
  /** How many datagrams its links dropped for their size. */
  readonly oversized: number;
  /** The bytes of a whole state, and the bytes a second in each direction. */
  readonly whole: readonly Share[];
  readonly down: readonly Share[];
  readonly up: readonly Share[];
}

/** `about` names the cause, so that a run gives one finding for each, whatever the symptoms. */
export type Verdict = Pick<FaultDetails, "about" | "message" | "fix" | "field">;

export function explainSymptom(symptom: Symptom, evidence: Evidence): Verdict {
  const isLoading = symptom.name === "outside" || (symptom.name === "behind" && symptom.isLoading);
  const cause = oversizedCause(evidence) ?? (isLoading ? sizeCause(evidence) : rateCause(symptom, evidence));
  return { ...cause, message: `Seat ${evidence.seat} ${describeSymptom(symptom)} ${cause.message}` };
}

/** For a match that was over before its players had got going. `isOwnEnd` is whether the rules ended it. */
export function explainUnplayed(applied: number, seconds: number, isOwnEnd: boolean, evidence: Evidence): Verdict {
  const cause = oversizedCause(evidence) ?? sizeCause(evidence);
  const opening =
    `The ${isOwnEnd ? "rules ended the match" : "match ran out of time"} after ${duration(seconds)} with ${counted(applied, "input")} applied. ` +
    `Seat ${evidence.seat} had spent most of that time waiting for its first state.`;
  const message = `${opening} ${cause.message}`;
  if (isOwnEnd) return { ...cause, message };
  const fix = "Raise --seconds so that the check gets to play, or make the state smaller with derived data.";
  return { ...cause, about: "too short", message, fix };
}

function describeSymptom(symptom: Symptom): string {
  switch (symptom.name) {
    case "outside": {
      const { waitedMs, download } = symptom;
      const got = download && `, and had ${figure((100 * download.receivedBytes) / download.totalBytes)}% of the state`;
      return `was not in the match after ${duration(waitedMs / 1000)} on a link that was up${got ?? ""}.`;
    }
    case "behind":
      return `stayed behind the match on a link that was up, by ${duration(symptom.lagMs / 1000)} in the end.`;
    case "unheard":
      return `had ${counted(symptom.applied, "input")} applied in ${figure(symptom.ticks)} ticks, on a link that was up.`;
    case "missed":
      return "lost events, because more piled up than the server keeps while it reconnected.";
    case "dismissed":
      return "fell so far behind that the server ended its connection.";
  }
}

function oversizedCause({ network, oversized }: Evidence): Verdict | undefined {
  if (oversized === 0 || network?.maxDatagramBytes === undefined) return undefined;
  const message =
    `The network's largest datagram is ${figure(network.maxDatagramBytes)} bytes, and tickproof's packets have up to ` +
    `${figure(MAX_PACKET_BYTES)}, so ${figure(oversized)} of them were dropped.`;
  return { about: "datagram", message, fix: DATAGRAM_FIX };
}

function sizeCause(evidence: Evidence): Verdict {
  const { model, network, whole } = evidence;
  if (sumOf(whole) <= MAX_PACKET_BYTES) return rateCause(undefined, evidence);
  const message = `The whole state takes ${bytes(sumOf(whole))}${carried(network, "down")}. ${listShares(whole)}`;
  const fix = `${WHOLE_FIX}${model.hasPeers ? "" : ", or send each player only a part with visibility"}.`;
  return { about: "down", message, fix, field: fieldOf(whole) };
}

function rateCause(symptom: Symptom | undefined, { model, network, down, up }: Evidence): Verdict {
  const downLoad = sumOf(down) / (network?.downBytesPerSec ?? Number.POSITIVE_INFINITY);
  const upLoad = sumOf(up) / (network?.upBytesPerSec ?? Number.POSITIVE_INFINITY);
  const direction = upLoad > Math.max(downLoad, HEAVY_LOAD) ? "up" : "down";
  const shares = direction === "up" ? up : down;
  const wants = `about ${bytes(sumOf(shares))}/s ${direction === "up" ? "from" : "for"} this player${carried(network, direction)}`;
  const isOverflow = symptom?.name === "dismissed" || symptom?.name === "missed";
  const fitsOnePacket = sumOf(down) / model.netcode.snapshotRate <= MAX_PACKET_BYTES;
  if (network !== undefined && !isOverflow && fitsOnePacket && Math.max(downLoad, upLoad) <= HEAVY_LOAD)
    return { about: "network", message: `The game wants only ${wants}.`, fix: NETWORK_FIX };
  const message = `The game wants ${wants}. ${listShares(shares)}`;
  return { about: direction, message, fix: fixOf(shares, direction, model), field: fieldOf(shares) };
}

/** The advice for whatever takes the most bytes. */
function fixOf(shares: readonly Share[], direction: "up" | "down", { hasPeers, netcode }: Model): string {
  const total = (source: Share["source"]): number => sumOf(shares.filter((share) => share.source === source));
  const costliest = shares.map(({ source }) => source).sort((a, b) => total(b) - total(a))[0];
  if (costliest === "event")
    return "Emit fewer or smaller events, or tell only the players whom they concern with visibility.events.";
  if (costliest === "command") return "Send fewer or smaller commands.";
  if (costliest === "input") return INPUT_FIX;
  if (costliest === "header") return `Lower ${direction === "up" || hasPeers ? "tickRate" : "netcode.snapshotRate"}.`;
  const budget = `${netcode.maxBytesPerSec > 0 ? "lower" : "set"} netcode.maxBytesPerSec`;
  return `Give those fields coarser steps, send each player less with visibility, ${budget}, or lower netcode.snapshotRate.`;
}

function carried(network: Network | undefined, direction: "up" | "down"): string {
  if (network === undefined) return "";
  const { rttMs, lossPct = 0, [`${direction}BytesPerSec` as const]: bytesPerSec } = network;
  const rate = bytesPerSec === undefined ? "has no limit on its rate," : `carries ${bytes(bytesPerSec)}/s,`;
  return `, and the link ${rate} with a round trip of ${figure(rttMs)} ms and ${brief(lossPct, 2)}% loss`;
}

function listShares(shares: readonly Share[]): string {
  const total = sumOf(shares);
  const named = shares.filter((share, index) => index === 0 || share.bytes >= MIN_NAMED_SHARE * total);
  const parts = named
    .slice(0, MAX_NAMED_SHARES)
    .map((share) => `${share.path} (${figure((100 * share.bytes) / total)}%)`);
  return `The bytes go to ${parts.join(", ")}.`;
}

function fieldOf([first]: readonly Share[]): string | null {
  return first?.source === "state" || first?.source === "input" ? first.path : null;
}

/** A number of bytes, in the unit that suits it. */
export function bytes(count: number): string {
  if (count < 1000) return `${figure(count)} B`;
  return count < 1e6 ? `${brief(count / 1000)} kB` : `${brief(count / 1e6)} MB`;
}
