import { ADMISSION_VERSION, type Enter } from "../../transport/admission.js";
import { type LinkSocket, type Opening, type RoomLink, SocketLink } from "./socket-link.js";
import { socketUrl } from "./socket-url.js";

export { RefusedError } from "./refused-error.js";
export type { RoomLink } from "./socket-link.js";

/** Where to connect, and how. With neither `room` nor `create`: any free seat, in a new room if there is none. */
export interface OpenLinkOptions {
  readonly url: string | URL;
  readonly room?: string | undefined;
  readonly create?: boolean | undefined;
  /** For a room that this call creates. They count only if the server allows it. */
  readonly settings?: object | undefined;
  readonly tags?: Enter["tags"];
  /** Aborting it closes a link that is still opening. */
  readonly signal?: AbortSignal | undefined;
  readonly spectator?: boolean | undefined;
  /** Handed, as JSON, to the server's `authenticate`. If it is a function, its result is. */
  readonly auth?: unknown;
  /** Default: "auto", which starts on the WebSocket and moves to datagrams if it can. */
  readonly transport?: "auto" | "websocket" | "datagrams" | undefined;
  /** Default: the global of that name. The types are loose because Node's libraries differ from the DOM's in details. */
  readonly WebSocket?: (new (url: string) => object) | undefined;
  readonly RTCPeerConnection?: (new (...configuration: never[]) => object) | undefined;
}

/** Opens a link to a room. Rejects with a `RefusedError` if the server says no, and an Error if it is not reached. */
export async function openLink(options: OpenLinkOptions, tunnel?: Pick<Opening, "place" | "open">): Promise<RoomLink> {
  const auth = await credentialsOf(options);
  return new Promise((resolve, reject) => {
    const { room, create, settings, tags, signal, spectator, transport = "auto" } = options;
    const Peer = (options.RTCPeerConnection ?? globalThis.RTCPeerConnection) as typeof RTCPeerConnection;
    const needsDatagrams = transport === "datagrams";
    if (!needsDatagrams && transport !== "auto" && transport !== "websocket") {
      throw new TypeError(`transport must be "auto", "websocket" or "datagrams", not "${transport}".`);
    }
    signal?.throwIfAborted();
    const way = tunnel ?? direct(options);
    if (!Peer && needsDatagrams) throw missing("RTCPeerConnection", "node-datachannel/polyfill");
    const datagrams = transport !== "websocket" && Peer !== undefined;
    const link: RoomLink = new SocketLink({
      ...way,
      enter: { type: "enter", door: ADMISSION_VERSION, room, create, settings, tags, spectator, auth, datagrams },
      Peer,
      needsDatagrams,
      settle(error) {
        signal?.removeEventListener("abort", abort);
        if (error) reject(error);
        else resolve(link);
      },
    });
    function abort(): void {
      link.close();
      reject(new Error("The connection was aborted."));
    }
    signal?.addEventListener("abort", abort);
  });
}

/** What to send as `auth`. A function is asked each time, so that a reconnection has credentials that are still good. */
export function credentialsOf({ auth }: { readonly auth?: unknown }): unknown {
  return typeof auth === "function" ? auth() : auth;
}

function direct(options: OpenLinkOptions): Pick<Opening, "place" | "open"> {
  const Socket = options.WebSocket ?? globalThis.WebSocket;
  if (!Socket) throw missing("WebSocket", "ws");
  const url = socketUrl(options.url);
  return {
    // A query may hold a secret, and messages end up in logs.
    place: `a tickproof server at ${url.split("?")[0]}`,
    open: () => Object.assign(new Socket(url), { binaryType: "arraybuffer" }) as unknown as LinkSocket,
  };
}

/** The error for a global that this runtime lacks. */
export function missing(name: string, source: string): TypeError {
  return new TypeError(`There is no global ${name} here, as on Node 20. Pass the option ${name}, from "${source}".`);
}
