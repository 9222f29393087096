import type { Peer } from "./peer.js";
import { readCandidate } from "./sdp.js";

/** What `getStats` resolves with: the connection, its channels, and the pair of candidates that it uses. */
export function statsOf(peer: Peer): Map<string, object> {
  const report = new Map<string, object>();
  const timestamp = peer.adapter.machine.wallMs();
  const add = (id: string, type: string, values: object): void =>
    void report.set(id, { id, type, timestamp, ...values });
  add("P", "peer-connection", {});
  for (const [index, { id, settings, state, counts }] of [...peer.channels].entries()) {
    const { label, protocol } = settings;
    add(`D${index}`, "data-channel", { label, protocol, dataChannelIdentifier: id, state, ...counts });
  }
  const { roundTripMs, other } = peer;
  if (roundTripMs === undefined || other === undefined) return report;
  for (const [side, { negotiation }] of Object.entries({ local: peer, remote: other })) {
    const { type, ...candidate } = readCandidate(negotiation.candidates[0] ?? "") ?? {};
    add(`I${side}`, `${side}-candidate`, { ...candidate, candidateType: type, transportId: "T" });
  }
  const bytes = { bytesSent: peer.total("bytesSent"), bytesReceived: peer.total("bytesReceived") };
  add("T", "transport", { ...bytes, dtlsState: "connected", iceState: peer.states.ice, selectedCandidatePairId: "CP" });
  add("CP", "candidate-pair", {
    ...bytes,
    transportId: "T",
    localCandidateId: "Ilocal",
    remoteCandidateId: "Iremote",
    state: peer.states.ice === "failed" ? "failed" : "succeeded",
    nominated: true,
    currentRoundTripTime: roundTripMs / 1000,
  });
  return report;
}
