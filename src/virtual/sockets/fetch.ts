// `fetch`, with Node's own Request and Response, over the simulated `http` and `https`.
import type { Agent, ClientRequest, IncomingMessage } from "node:http";
import { brotliDecompressSync, unzipSync } from "node:zlib";
import type { Machine } from "../core/machine.js";
import { codedError } from "./errors.js";
import type { HttpModule } from "./http.js";

const MAX_REDIRECTS = 20;
const KEEP_ALIVE_MS = 4000;
const REDIRECT_STATUSES = [301, 302, 303, 307, 308];
const BODILESS_STATUSES = [204, 205, 304];
const BODY_HEADERS = ["content-encoding", "content-language", "content-location", "content-type", "content-length"];
const CREDENTIAL_HEADERS = ["authorization", "proxy-authorization", "cookie"];
const DEFAULT_HEADERS = {
  accept: "*/*",
  "accept-language": "*",
  "sec-fetch-mode": "cors",
  "user-agent": "node",
  "accept-encoding": "gzip, deflate",
};
const DECODERS = new Map([
  ["gzip", unzipSync],
  ["x-gzip", unzipSync],
  ["deflate", unzipSync],
  ["br", brotliDecompressSync],
]);
/** It is given only the URLs that need no network. */
const realFetch = fetch;

/** One request of a chain of redirects. */
interface Hop {
  url: URL;
  method: string;
  headers: Headers;
  body: Buffer | ReadableStream<Uint8Array> | null;
}

function failure(cause: unknown, message = "fetch failed"): TypeError {
  return new TypeError(message, { cause: typeof cause === "string" ? new Error(cause) : cause });
}

/** Node's `http` reports a connection that the other side closed as a reset with no system call. */
function causeOf(error: NodeJS.ErrnoException): Error {
  if (error.code !== "ECONNRESET" || error.syscall !== undefined) return error;
  return Object.assign(codedError("UND_ERR_SOCKET", "other side closed"), { name: "SocketError" });
}

async function upload(body: Hop["body"], request: ClientRequest): Promise<void> {
  if (body === null || Buffer.isBuffer(body)) return void request.end(body ?? undefined);
  const reader = body.getReader();
  for (let read = await reader.read(); !read.done; read = await reader.read()) {
    if (request.destroyed) return reader.cancel();
    if (!request.write(read.value)) await new Promise((resolve) => request.once("drain", resolve));
  }
  request.end();
}

/** A compressed body is decoded in one piece, which needs no thread pool. */
function bodyOf(message: IncomingMessage, signal: AbortSignal): ReadableStream<Uint8Array> {
  const decode = DECODERS.get(message.headers["content-encoding"]?.toLowerCase() ?? "");
  const encoded: Buffer[] = [];
  let isCancelled = false;
  const source: UnderlyingDefaultSource<Uint8Array> = {
    start(controller) {
      const fail = (error: unknown): void =>
        controller.error(signal.aborted ? signal.reason : failure(causeOf(error as Error), "terminated"));
      signal.addEventListener("abort", fail, { once: true });
      message.on("error", fail);
      message.on("data", (bytes: Buffer) => {
        if (decode !== undefined) encoded.push(bytes);
        else if (!isCancelled) controller.enqueue(new Uint8Array(bytes));
        if ((controller.desiredSize ?? 0) <= 0) message.pause();
      });
      message.on("end", () => {
        try {
          if (decode !== undefined && encoded.length > 0)
            controller.enqueue(new Uint8Array(decode(Buffer.concat(encoded))));
          controller.close();
        } catch (error) {
          fail(error);
        }
      });
    },
    pull: () => void message.resume(),
    cancel() {
      isCancelled = true;
      message.destroy();
    },
  };
  return new ReadableStream(source, { highWaterMark: 65_536, size: (bytes) => bytes.length });
}

/** Gives a response and its clones the fields that its constructor cannot set. */
function withFields(response: Response, fields: object): Response {
  const clone = (): Response => withFields(Response.prototype.clone.call(response), fields);
  for (const [name, value] of Object.entries({ ...fields, clone }))
    Object.defineProperty(response, name, { value, configurable: true, writable: true });
  return response;
}

function responseOf(message: IncomingMessage, hop: Hop, redirected: boolean, signal: AbortSignal): Response {
  const { statusCode: status = 0, statusMessage: statusText, rawHeaders } = message;
  const headers = new Headers();
  for (let at = 0; at < rawHeaders.length; at += 2) headers.append(rawHeaders[at] ?? "", rawHeaders[at + 1] ?? "");
  const hasBody = hop.method !== "HEAD" && !BODILESS_STATUSES.includes(status);
  if (!hasBody) message.resume();
  const response = new Response(hasBody ? bodyOf(message, signal) : null, { status, statusText, headers });
  return withFields(response, { url: hop.url.href.split("#")[0], redirected, type: "basic" });
}

function redirect(hop: Hop, status: number, location: string): void {
  if (!URL.canParse(location, hop.url.href)) throw failure("Invalid URL");
  const url = new URL(location, hop.url);
  if (status !== 303 && hop.body !== null && !Buffer.isBuffer(hop.body)) throw failure("a stream cannot be sent twice");
  if (status === 303 ? hop.method !== "HEAD" : status < 303 && hop.method === "POST") {
    hop.method = "GET";
    hop.body = null;
    for (const name of BODY_HEADERS) hop.headers.delete(name);
  }
  if (url.origin !== hop.url.origin) for (const name of CREDENTIAL_HEADERS) hop.headers.delete(name);
  hop.url = url;
}

export function createFetch(machine: Machine, moduleOf: (name: "http" | "https") => HttpModule): typeof fetch {
  const agents: { http?: Agent; https?: Agent } = {};
  let forms = 0;

  const exchange = ({ url, method, headers, body }: Hop, signal: AbortSignal): Promise<IncomingMessage> =>
    new Promise((resolve, reject) => {
      signal.throwIfAborted();
      const name = url.protocol.slice(0, -1);
      if (name !== "http" && name !== "https") throw failure("unknown scheme");
      const http = moduleOf(name);
      agents[name] ??= new http.Agent({ keepAlive: true, timeout: KEEP_ALIVE_MS });
      const length = Buffer.isBuffer(body) ? { "content-length": body.length } : {};
      const all = { ...DEFAULT_HEADERS, ...Object.fromEntries(headers as unknown as string[][]), ...length };
      const request = http.request(url, { method, headers: all, agent: agents[name] }, resolve);
      const abort = (): void => {
        reject(signal.reason);
        request.destroy();
      };
      signal.addEventListener("abort", abort, { once: true });
      request.on("close", () => signal.removeEventListener("abort", abort));
      request.on("error", (error) => reject(failure(causeOf(error))));
      upload(body, request).catch((error) => request.destroy(error));
    });

  /** Reads the whole body, unless the program gave a stream. */
  const contentOf = async (request: Request, given: unknown, headers: Headers): Promise<Hop["body"]> => {
    if (request.body === null || Symbol.asyncIterator in Object(given)) return request.body;
    const read = (): Promise<ArrayBuffer> => request.arrayBuffer();
    const bytes = Buffer.from(
      await (given instanceof Blob || given instanceof FormData ? machine.realWork(read) : read()),
    );
    // Node draws the boundary of a form from real chance.
    const type = headers.get("content-type") ?? "";
    const boundary = /boundary=(-+formdata-undici-\d+)/.exec(type)?.[1];
    if (boundary === undefined) return bytes;
    const counted = `----formdata-undici-${String(++forms).padStart(12, "0")}`;
    headers.set("content-type", type.replace(boundary, counted));
    return Buffer.from(bytes.toString("latin1").replaceAll(boundary, counted), "latin1");
  };

  return async function fetch(input, init) {
    // Node would hold a signal, and through its listeners the whole world, until the request is collected, which is never.
    const request = new Request(input, init?.signal ? { ...init, signal: null } : init);
    const signal = init?.signal ?? (input instanceof Request ? input : request).signal;
    signal.throwIfAborted();
    const url = new URL(request.url);
    if (url.protocol === "data:" || url.protocol === "blob:")
      return machine.realWork(async () => {
        const local = await realFetch(url, { method: request.method });
        return withFields(new Response(await local.arrayBuffer(), local), { url: local.url, type: "basic" });
      });
    const headers = new Headers(request.headers);
    const hop: Hop = { url, method: request.method, headers, body: await contentOf(request, init?.body, headers) };
    for (let redirects = 0; ; redirects++) {
      const message = await exchange(hop, signal);
      const status = message.statusCode ?? 0;
      const { location } = message.headers;
      if (!REDIRECT_STATUSES.includes(status) || location === undefined || request.redirect === "manual")
        return responseOf(message, hop, redirects > 0, signal);
      message.resume();
      if (request.redirect === "error") throw failure("unexpected redirect");
      if (redirects === MAX_REDIRECTS) throw failure("redirect count exceeded");
      redirect(hop, status, location);
    }
  };
}
