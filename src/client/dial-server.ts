import type { Surroundings } from "./game-client.js";
import type { Joining } from "./remembered-seat.js";
import { type OpenLinkOptions, openLink, type RoomLink } from "./sockets/open-link.js";
import { isFinal, RefusedError } from "./sockets/refused-error.js";

/**
 * Opens a client's links to a tickproof server: at `url` at first, and after that at the server's own address if it
 * gave one. During a deploy the room is on the old process, and `url` leads to the new one.
 */
export function serverDialler(options: Joining): Surroundings["dial"] {
  const { url = "" } = options;
  let { address } = options;
  /** Set once `url` has led to a process that does not have the room. Asking again would count as guessing codes. */
  let hasMoved = false;

  async function open(room: string | undefined): Promise<RoomLink> {
    const where = room === undefined ? {} : { room, create: undefined, settings: undefined, tags: undefined };
    const dial = (to: string): Promise<RoomLink> => openLink({ ...options, ...where, url: to } as OpenLinkOptions);
    if (address === undefined) return dial(url);
    try {
      return await dial(address);
    } catch (unreached) {
      if (unreached instanceof RefusedError || hasMoved) throw unreached;
      // The address may be closed to this client, while `url` still leads to the same process.
      const link = await dial(url).catch((error) => {
        if (!isFinal(error)) throw error;
      });
      if (link?.address === address) return link;
      link?.close();
      hasMoved = true;
      // A client in a match keeps trying, since its own network may have been down. A page that has just loaded does not.
      throw room === undefined ? new RefusedError("room", "The server that held this seat is gone.") : unreached;
    }
  }

  return (room, done) =>
    void open(room).then((link) => {
      address = link.address;
      done(link);
    }, done);
}
