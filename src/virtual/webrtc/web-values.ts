// The small classes of the standard WebRTC interface, and its events.
import { readCandidate } from "./sdp.js";

const DESCRIPTION_TYPES = ["offer", "pranswer", "answer", "rollback"];

export interface DescriptionInit {
  readonly type?: string | null;
  readonly sdp?: string;
}

export interface CandidateInit {
  readonly candidate?: string;
  readonly sdpMid?: string | null;
  readonly sdpMLineIndex?: number | null;
  readonly usernameFragment?: string | null;
}

export class RTCSessionDescription {
  type: string | null;
  sdp: string;

  constructor(init?: DescriptionInit | null) {
    this.type = init?.type ?? null;
    this.sdp = init?.sdp ?? "";
    if (this.type !== null && !DESCRIPTION_TYPES.includes(this.type))
      throw new TypeError(`The provided value '${this.type}' is not a valid enum value of type RTCSdpType.`);
  }

  toJSON(): DescriptionInit {
    return { type: this.type, sdp: this.sdp };
  }
}

export class RTCIceCandidate {
  readonly candidate: string;
  readonly sdpMid: string | null;
  readonly sdpMLineIndex: number | null;
  readonly usernameFragment: string | null;

  constructor(init?: CandidateInit | null) {
    this.candidate = init?.candidate ?? "";
    this.sdpMid = init?.sdpMid ?? null;
    this.sdpMLineIndex = init?.sdpMLineIndex ?? null;
    this.usernameFragment = init?.usernameFragment ?? null;
    if (this.sdpMid === null && this.sdpMLineIndex === null)
      throw new TypeError("Failed to construct 'RTCIceCandidate': sdpMid and sdpMLineIndex are both null.");
  }

  toJSON(): CandidateInit {
    const { candidate, sdpMid, sdpMLineIndex, usernameFragment } = this;
    return { candidate, sdpMid, sdpMLineIndex, usernameFragment };
  }
}

for (const field of ["foundation", "component", "protocol", "priority", "address", "port", "type"] as const)
  Object.defineProperty(RTCIceCandidate.prototype, field, {
    get(this: RTCIceCandidate) {
      return readCandidate(this.candidate)?.[field] ?? null;
    },
  });

export class RTCPeerConnectionIceEvent extends Event {
  readonly candidate: RTCIceCandidate | null;

  constructor(type: string, init?: { candidate?: RTCIceCandidate | null }) {
    super(type);
    this.candidate = init?.candidate ?? null;
  }
}

export class RTCDataChannelEvent extends Event {
  readonly channel: EventTarget;

  constructor(type: string, init: { channel: EventTarget }) {
    super(type);
    this.channel = init.channel;
  }
}

/** Gives a class an `on…` property for each of these events. */
export function defineHandlers(prototype: EventTarget, types: readonly string[]): void {
  for (const type of types) {
    const handlers = new WeakMap<EventTarget, ((event: Event) => void) | null>();
    Object.defineProperty(prototype, `on${type}`, {
      configurable: true,
      enumerable: true,
      get(this: EventTarget) {
        return handlers.get(this) ?? null;
      },
      set(this: EventTarget, handler: unknown) {
        if (!handlers.has(this))
          EventTarget.prototype.addEventListener.call(this, type, (event) => handlers.get(this)?.call(this, event));
        handlers.set(this, typeof handler === "function" ? (handler as () => void) : null);
      },
    });
  }
}
