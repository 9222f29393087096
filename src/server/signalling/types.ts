import type { IceServers, ServerOptions } from "../types.js";
import type { SignalLimits } from "./limits.js";

/** How peers are brought together. docs/signalling.md has the details. */
export interface SignallingOptions {
  /** STUN and TURN servers. Default: none. Whoever makes or joins a room is told them, credentials included. */
  readonly iceServers?: IceServers | undefined;
  readonly limits?: Partial<SignalLimits> | undefined;
}

/** Where a signalling server listens, and for whom. */
export interface SignalServerOptions
  extends SignallingOptions,
    Pick<
      ServerOptions,
      "port" | "host" | "server" | "path" | "origins" | "trustedProxies" | "authenticate" | "allowCreate"
    > {
  /** `authenticate` or `iceServers` failed. Default: it is logged. */
  readonly onError?: ((error: unknown) => unknown) | undefined;
}

/** A running signalling server. */
export interface SignalServer {
  /** What clients on this machine pass as `url`. An attached server must be listening on a port. */
  readonly url: string;
  readonly port: number;
  /** Forgets every room. Matches go on, but take no newcomers and cannot change host. */
  close(): Promise<void>;
}
