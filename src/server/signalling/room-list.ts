import type { IncomingMessage, ServerResponse } from "node:http";
import { otherRules } from "../../netcode/wire/handshake.js";
import { MAX_LISTED } from "../../transport/signalling.js";
import { AddressSet, addressKey, clientAddress, isOriginAllowed } from "../addresses.js";
import { countDenial } from "../admission/guest.js";
import { identify } from "../admission/hooks.js";
import type { ServerContext } from "../rooms/context.js";
import type { Rooms } from "../rooms/rooms.js";
import { AddressBuckets } from "../token-bucket.js";
import { callerOf, readPost } from "./posts.js";
import { REFUSED, Refused, tooMany } from "./refusals.js";
import { readListRequest } from "./requests.js";

/** Answers `listRooms` with the server's own rooms. A request is screened as a connection is. */
export class RoomList {
  readonly #context: ServerContext;
  readonly #rooms: Rooms;
  readonly #proxies: AddressSet;
  readonly #lists: AddressBuckets;

  constructor(context: ServerContext, rooms: Rooms) {
    this.#context = context;
    this.#rooms = rooms;
    this.#proxies = new AddressSet(context.options.trustedProxies ?? []);
    this.#lists = new AddressBuckets(context.limits.listsPerMin);
  }

  answer(request: IncomingMessage, response: ServerResponse): void {
    const { options, limits, clock } = this.#context;
    const caller = callerOf(request, response);
    const reply = (body: object): void => {
      if (body instanceof Refused)
        countDenial(this.#context, { ...body, ...(body.status === 429 && { limit: "listsPerMin" }) });
      caller.reply(body);
    };
    // Before anything is counted, so that another site's page cannot use up its visitor's rate limit.
    if (!isOriginAllowed(request, options.origins ?? [], this.#proxies, options.address)) reply(REFUSED.origin);
    else {
      const reading = { caller, maxBytes: limits.frameBytes, clock };
      readPost(request, response, reading, (body) => void this.#list(request, body).then(reply));
    }
  }

  async #list(request: IncomingMessage, body: string): Promise<object> {
    const { options, model, clock, reporter } = this.#context;
    const address = clientAddress(request, this.#proxies);
    const bucket = this.#lists.of(addressKey(address));
    if (!bucket.take(clock.now())) return tooMany("lobbyRequestsPerMin", bucket.waitSec(clock.now()));
    const asked = readListRequest(body);
    if (asked instanceof Refused) return asked;
    const { game, auth, tags } = asked;
    const { authenticate } = options;
    const arrival = { auth, request, address, room: undefined, create: false, spectator: false, tags };
    try {
      if (authenticate !== undefined && !(await identify(() => authenticate(arrival), clock))) return REFUSED.auth;
    } catch (error) {
      reporter.report(error);
      return REFUSED.unavailable;
    }
    const refusal = otherRules(model, game);
    if (refusal !== undefined) return new Refused(409, refusal.reason, refusal.message);
    return { rooms: this.#rooms.list(tags).slice(0, MAX_LISTED) };
  }
}
