// Finds an existing game that keeps sending more than a player's link carries. The lab cannot read its messages, so it
// judges only their rate and their delay.

import { duration } from "../../text/figures.js";
import type { Network } from "../../transport/simulated/network.js";
import type { SentPacket, Traffic } from "../../virtual/network/route.js";
import type { FaultDetails } from "../faults/fault-log.js";
import { bytes } from "../judge/playable/explain.js";
import { BEHIND_MS, PATIENCE_MS } from "../judge/playable/seat-progress.js";
import type { Participant } from "./participant.js";

const FIX = "Send smaller or fewer messages, and skip an update while earlier ones are still waiting to be sent.";

/** One direction of one player's link. A run is the whole seconds in a row in which it was sent more than its rate. */
interface Load {
  second: number;
  bytes: number;
  runSec: number;
  runBytes: number;
}

/** Reports an error where messages come seconds late, and a warning where the excess is dropped. */
export function watchOverload(
  traffic: Traffic,
  network: Network,
  clients: readonly Participant[],
  report: (client: Participant, details: Omit<FaultDetails, "tick">) => void,
): void {
  for (const direction of ["down", "up"] as const) {
    const rate = network[`${direction}BytesPerSec`];
    if (rate === undefined) continue;
    const loads = new Map<string, Load>();
    traffic.onSend.push((packet) => {
      const { name } = direction === "down" ? packet.to : packet.from;
      const load = loads.get(name) ?? { second: 0, bytes: 0, runSec: 0, runBytes: 0 };
      loads.set(name, load);
      if (!count(load, packet, rate)) return;
      const excessMs = 1000 * (load.runBytes / rate - load.runSec);
      const client = clients.find(({ machine }) => machine.name === name);
      if (client === undefined || 1000 * load.runSec < PATIENCE_MS || excessMs < BEHIND_MS) return;
      const delayMs = (packet.arrivesAtMs ?? 0) - packet.sentAtMs;
      const isLate = delayMs > BEHIND_MS + network.rttMs + (network.stallMs ?? 0);
      const message =
        `Seat ${client.seat} ${direction === "down" ? "was sent" : "sent"} ${bytes(load.runBytes / load.runSec)}/s ` +
        `for ${load.runSec} s, and its link carries ${bytes(rate)}/s. ` +
        (isLate ? `A message took ${duration(delayMs / 1000)} to arrive.` : "The rest is dropped or has to wait.");
      report(client, {
        kind: "unplayable",
        severity: isLate ? "error" : "warning",
        about: direction,
        message,
        fix: FIX,
      });
    });
  }
}

/** Adds a packet, and returns whether it is the first of a new second. */
function count(load: Load, packet: SentPacket, rate: number): boolean {
  const second = Math.floor(packet.sentAtMs / 1000);
  const isNew = second > load.second;
  if (isNew) {
    const isOver = second === load.second + 1 && load.bytes > rate;
    load.runSec = isOver ? load.runSec + 1 : 0;
    load.runBytes = isOver ? load.runBytes + load.bytes : 0;
    load.second = second;
    load.bytes = 0;
  }
  load.bytes += packet.bytes.length;
  return isNew;
}
