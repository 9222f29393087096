// The exchange of offers and answers, as one peer sees it.
import { type Credentials, newCredentials, newFingerprint, readSdp, type Session, writeSdp } from "./sdp.js";

/** The largest message of Chrome and of libdatachannel. */
export const MAX_MESSAGE_BYTES = 262_144;

export type Side = "local" | "remote";

export interface Description {
  readonly type: string;
  readonly sdp: string;
  readonly session: Session;
}

/** Its methods throw the `DOMException` that a browser rejects with. */
export class Negotiation {
  readonly fingerprint: string;
  readonly maxMessageBytes: number;
  state = "stable";
  /** The latest description of each side. */
  readonly latest: Partial<Record<Side, Description>> = {};
  /** The descriptions of the last exchange that was completed. */
  agreed: Partial<Record<Side, Description>> = {};
  /** The kind of each section that this side wants. */
  readonly wanted: string[] = [];
  /** Whether this side gave the first answer, which makes it the DTLS client and gives it the even channel ids. */
  isClient: boolean | undefined;
  /** The candidates that go with the latest local description. */
  candidates: string[] = [];
  hasAllCandidates = false;
  readonly #random: () => number;
  readonly #id: string;
  #credentials: Credentials;

  constructor(random: () => number, maxMessageBytes: number) {
    this.#random = random;
    this.maxMessageBytes = maxMessageBytes;
    this.fingerprint = newFingerprint(random);
    this.#credentials = newCredentials(random);
    this.#id = `${Math.floor(random() * Number.MAX_SAFE_INTEGER)}`;
  }

  /** Whether this side wants something that has not been agreed. */
  get isNeeded(): boolean {
    const session = this.agreed.local?.session;
    return this.#missingKinds().length > 0 || (session !== undefined && session.ufrag !== this.#credentials.ufrag);
  }

  get hasDataSection(): boolean {
    return this.agreed.local?.session.sections.some(({ kind }) => kind === "application") === true;
  }

  /** The type of description that this side would make next. */
  get nextType(): "offer" | "answer" {
    return this.state === "have-remote-offer" || this.state === "have-local-pranswer" ? "answer" : "offer";
  }

  /** Makes the next description start a new round of ICE. */
  restartIce(): void {
    if (this.latest.local?.session.ufrag === this.#credentials.ufrag) this.#credentials = newCredentials(this.#random);
  }

  create(type: string): string {
    if (type !== "offer" && this.nextType === "offer") throw this.#wrongState(`create an ${type}`);
    const sections = [...((type === "offer" ? this.agreed.local : this.latest.remote)?.session.sections ?? [])];
    if (type === "offer") for (const kind of this.#missingKinds()) sections.push({ kind, mid: `${sections.length}` });
    const { fingerprint, maxMessageBytes } = this;
    return this.#write(type, {
      ...this.#credentials,
      id: this.#id,
      fingerprint,
      maxMessageBytes,
      sections,
      candidates: [],
    });
  }

  /** A description as a program reads it. A local one has the candidates that have been gathered. */
  text(side: Side, description = this.latest[side]): { type: string; sdp: string } | null {
    if (description === undefined) return null;
    const { type, sdp, session } = description;
    return { type, sdp: side === "local" ? this.#write(type, session) : sdp };
  }

  apply(side: Side, type: string, sdp: string): void {
    const otherSide = side === "local" ? "remote" : "local";
    if (type === "rollback") {
      if (!this.state.endsWith("-offer")) throw this.#wrongState("roll back");
      this.#rollBack();
      return;
    }
    const from =
      type === "offer"
        ? ["stable", `have-${side}-offer`, "have-local-offer"]
        : [`have-${otherSide}-offer`, `have-${side}-pranswer`];
    if (!from.includes(this.state)) throw this.#wrongState(`set ${side} ${type} sdp`);
    const session = readSdp(sdp);
    if (!sdp.startsWith("v=") || (session.sections.length > 0 && (session.ufrag === "" || session.fingerprint === "")))
      throw new DOMException("Failed to parse SessionDescription.", "OperationError");
    if (side === "local" && session.sections.length > 0 && session.fingerprint !== this.fingerprint)
      throw new DOMException("The SDP does not match the previously generated SDP.", "InvalidModificationError");
    if (side === "remote" && type === "offer") {
      this.#rollBack();
      if (this.agreed.remote !== undefined && this.agreed.remote.session.ufrag !== session.ufrag) this.restartIce();
    }
    this.latest[side] = { type, sdp, session };
    this.state = type === "answer" ? "stable" : `have-${side}-${type}`;
    if (type !== "answer") return;
    this.agreed = { ...this.latest };
    this.isClient ??= side === "local";
  }

  #rollBack(): void {
    this.latest.local = this.agreed.local;
    this.latest.remote = this.agreed.remote;
    this.state = "stable";
  }

  #missingKinds(): string[] {
    const missing = [...this.wanted];
    for (const { kind } of this.agreed.local?.session.sections ?? [])
      if (missing.includes(kind)) missing.splice(missing.indexOf(kind), 1);
    return missing;
  }

  #write(type: string, session: Session): string {
    const setup = type === "offer" ? "actpass" : this.isClient === false ? "passive" : "active";
    const isGathered = session.ufrag === this.latest.local?.session.ufrag;
    const candidates = isGathered ? this.candidates : [];
    return writeSdp({ ...session, candidates }, setup, isGathered && this.hasAllCandidates);
  }

  #wrongState(action: string): DOMException {
    return new DOMException(`Failed to ${action}: Called in wrong state: ${this.state}`, "InvalidStateError");
  }
}
