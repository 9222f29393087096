// The text that peers exchange through signalling: session descriptions and ICE candidates.

const BASE64 = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
/** The largest message that a peer takes if its description names none (RFC 8841). */
export const DEFAULT_MESSAGE_BYTES = 65_536;

/** One `m=` part. Its kind is "application" for data channels, or "audio" or "video". */
export interface Section {
  readonly kind: string;
  readonly mid: string;
}

/** What names one round of ICE. A restart has new ones. */
export interface Credentials {
  readonly ufrag: string;
  readonly password: string;
}

/** The parts of a session description that the simulation uses. */
export interface Session extends Credentials {
  readonly id: string;
  readonly fingerprint: string;
  readonly sections: readonly Section[];
  readonly maxMessageBytes: number;
  readonly candidates: readonly string[];
}

export interface Candidate {
  readonly foundation: string;
  readonly component: string;
  readonly protocol: string;
  readonly priority: number;
  readonly address: string;
  readonly port: number;
  readonly type: string;
}

export function newCredentials(random: () => number): Credentials {
  const text = (length: number): string => Array.from({ length }, () => BASE64[Math.floor(random() * 64)]).join("");
  return { ufrag: text(4), password: text(24) };
}

export function newFingerprint(random: () => number): string {
  const byte = (): string => (256 + Math.floor(random() * 256)).toString(16).slice(1);
  return Array.from({ length: 32 }, byte).join(":").toUpperCase();
}

export function writeSdp(session: Session, setup: string, isComplete: boolean): string {
  const { sections } = session;
  const lines = ["v=0", `o=- ${session.id} 2 IN IP4 127.0.0.1`, "s=-", "t=0 0"];
  if (sections.length > 0) lines.push(`a=group:BUNDLE ${sections.map(({ mid }) => mid).join(" ")}`);
  lines.push("a=msid-semantic: WMS");
  for (const [index, { kind, mid }] of sections.entries()) {
    const isData = kind === "application";
    lines.push(
      `m=${kind} 9 ${isData ? "UDP/DTLS/SCTP webrtc-datachannel" : "UDP/TLS/RTP/SAVPF 96"}`,
      "c=IN IP4 0.0.0.0",
    );
    if (index === 0) lines.push(...session.candidates.map((candidate) => `a=${candidate}`));
    if (index === 0 && isComplete) lines.push("a=end-of-candidates");
    lines.push(`a=ice-ufrag:${session.ufrag}`, `a=ice-pwd:${session.password}`, "a=ice-options:trickle");
    lines.push(`a=fingerprint:sha-256 ${session.fingerprint}`, `a=setup:${setup}`, `a=mid:${mid}`);
    if (isData) lines.push("a=sctp-port:5000", `a=max-message-size:${session.maxMessageBytes}`);
    else lines.push("a=sendrecv", "a=rtcp-mux", `a=rtpmap:96 ${kind === "audio" ? "opus/48000/2" : "VP8/90000"}`);
  }
  return `${lines.join("\r\n")}\r\n`;
}

/** Reads any text. What is missing is empty. */
export function readSdp(sdp: string): Session {
  const attribute = (name: string, text = sdp): string | undefined =>
    new RegExp(`^a=${name}:(.*)`, "m").exec(text)?.[1]?.trim();
  const maxMessageBytes = Number(attribute("max-message-size")?.match(/^\d+$/)?.[0] ?? DEFAULT_MESSAGE_BYTES);
  return {
    id: /^o=\S+ (\d+)/m.exec(sdp)?.[1] ?? "",
    ufrag: attribute("ice-ufrag") ?? "",
    password: attribute("ice-pwd") ?? "",
    fingerprint: attribute("fingerprint")?.split(" ")[1]?.toUpperCase() ?? "",
    sections: sdp
      .split(/^m=/m)
      .slice(1)
      .map((part, index) => ({ kind: part.split(" ", 1)[0] as string, mid: attribute("mid", part) ?? `${index}` })),
    maxMessageBytes: maxMessageBytes === 0 ? Number.POSITIVE_INFINITY : maxMessageBytes,
    candidates: (sdp.match(/(?<=^a=)candidate:.*/gm) ?? []).filter((line) => readCandidate(line) !== undefined),
  };
}

/** The candidate of a machine's own address. */
export function hostCandidate(address: string, port: number): string {
  return `candidate:1 1 udp 2122260223 ${address} ${port} typ host`;
}

/** The candidate that a STUN server would give. No address is translated on the simulated network. */
export function reflexiveCandidate(address: string, port: number): string {
  return `candidate:2 1 udp 1686052607 ${address} ${port} typ srflx raddr ${address} rport ${port}`;
}

export function readCandidate(text: string): Candidate | undefined {
  const match = /^(?:a=)?(?:candidate:)?(\S+) (\d+) (\S+) (\d+) (\S+) (\d+) typ (\S+)/.exec(text);
  if (match === null) return undefined;
  const [, foundation = "", component, protocol = "", priority, address = "", port, type = ""] = match;
  return {
    foundation,
    component: component === "1" ? "rtp" : "rtcp",
    protocol: protocol.toLowerCase(),
    priority: Number(priority),
    address,
    port: Number(port),
    type,
  };
}
