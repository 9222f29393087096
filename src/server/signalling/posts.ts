// The HTTP side of a POST of JSON from a page, which signalling and the list of rooms share.

import type { IncomingMessage, ServerResponse } from "node:http";
import type { Clock } from "../../kit/clock.js";
import { HOLD_MS, type SignalRefusal } from "../../transport/signalling.js";
import { after } from "../clock.js";
import type { Requester } from "./held-requests.js";
import { REFUSED, Refused } from "./refusals.js";

/** How long a body may take to arrive. */
const BODY_MS = 10_000;
const PREFLIGHT = {
  "access-control-allow-methods": "POST",
  "access-control-allow-headers": "content-type",
  "access-control-max-age": "7200",
};

/** Answers a preflight, another method than POST, and a body that is too large or too slow. `use` gets any other body. */
export function readPost(
  request: IncomingMessage,
  response: ServerResponse,
  { caller, maxBytes, clock }: { caller: Requester; maxBytes: number; clock: Clock },
  use: (body: string) => void,
): void {
  if (request.method !== "POST") {
    if (request.method === "OPTIONS") response.writeHead(204, PREFLIGHT).end();
    else caller.reply(REFUSED.method);
    return;
  }
  const chunks: Buffer[] = [];
  let bytes = 0;
  const finish = (refusal?: Refused): void => {
    deadline.cancel();
    request.off("data", add).off("end", finish);
    if (refusal === undefined) use(Buffer.concat(chunks).toString());
    else caller.reply(refusal);
  };
  const add = (chunk: Buffer): void => {
    bytes += chunk.length;
    if (bytes > maxBytes) finish(REFUSED.large);
    else chunks.push(chunk);
  };
  const deadline = after(clock, BODY_MS, () => finish(REFUSED.slow));
  request.on("data", add).on("end", finish);
  request.on("close", () => deadline.cancel());
}

/** The way to answer a request, with the headers that let a page on another origin read the answer. */
export function callerOf(request: IncomingMessage, response: ServerResponse): Requester {
  // A page from an origin that is not allowed only ever gets the refusal, and must be able to read it.
  response.setHeader("access-control-allow-origin", request.headers.origin ?? "*");
  response.setHeader("access-control-expose-headers", "retry-after");
  response.setHeader("vary", "origin");
  response.setHeader("cache-control", "no-store");
  // The server's own timeout for idle sockets may be shorter than a poll.
  if (request.socket.timeout) request.socket.setTimeout(Math.max(request.socket.timeout, 2 * HOLD_MS));
  const caller: Requester = {
    onHangUp: null,
    reply(body) {
      caller.onHangUp = null;
      response.setHeader("content-type", "application/json");
      // The rest of a body that was turned down is not worth reading.
      if (!request.readableEnded) response.setHeader("connection", "close");
      if (body instanceof Refused) refuse(response, body);
      else response.end(JSON.stringify(body));
    },
  };
  response.on("close", () => caller.onHangUp?.());
  return caller;
}

function refuse(response: ServerResponse, { status, reason, message, retryAfterSec }: Refused): void {
  const retry = retryAfterSec !== undefined;
  if (retry) response.setHeader("retry-after", retryAfterSec);
  if (status === REFUSED.method.status) response.setHeader("allow", "POST, OPTIONS");
  response.writeHead(status).end(JSON.stringify({ reason, message, retry } satisfies SignalRefusal));
}
