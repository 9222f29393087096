// Audio and video are negotiated, and carry nothing.

export interface Track {
  readonly kind?: unknown;
}

/** A sender or a receiver. */
export class RtpEndpoint {
  track: Track | null;
  #parameters: object = { encodings: [{}], codecs: [] };

  constructor(track: Track | null) {
    this.track = track;
  }

  async replaceTrack(track: Track | null): Promise<void> {
    this.track = track;
  }

  getParameters(): object {
    return this.#parameters;
  }

  async setParameters(parameters: object): Promise<void> {
    this.#parameters = parameters;
  }

  async getStats(): Promise<Map<string, object>> {
    return new Map();
  }
}

export class Transceiver {
  readonly kind: string;
  readonly mid = null;
  readonly sender: RtpEndpoint;
  readonly receiver: RtpEndpoint;
  direction = "sendrecv";

  constructor(source: Track | string) {
    this.kind = (typeof source === "string" ? source : source.kind) === "video" ? "video" : "audio";
    this.sender = new RtpEndpoint(typeof source === "string" ? null : source);
    this.receiver = new RtpEndpoint({ kind: this.kind });
  }

  setCodecPreferences(): void {}

  stop(): void {
    this.direction = "stopped";
  }
}
