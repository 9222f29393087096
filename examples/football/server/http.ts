import { readdirSync, readFileSync } from "node:fs";
import type { RequestListener } from "node:http";
import { extname } from "node:path";

const TYPES: Record<string, string> = { ".html": "text/html", ".css": "text/css", ".js": "text/javascript" };

/** A request that is turned down, with a message for the player. */
export class HttpError extends Error {
  readonly status: number;

  constructor(status: number, message: string) {
    super(message);
    this.status = status;
  }
}

/** Answers a POST with JSON. `token` is the request's bearer token. */
export type Action = (query: URLSearchParams, token: string | undefined) => object;

/** Serves the files of the built page, and each action at /api/<its name>. */
export function serve(folder: URL, actions: Record<string, Action>): RequestListener {
  const files = new Map(readdirSync(folder).map((name) => [`/${name}`, readFileSync(new URL(name, folder))]));
  const routes = new Map(Object.entries(actions).map(([name, action]) => [`POST /api/${name}`, action]));

  return ({ method, url = "/", headers }, response) => {
    const [path = "/", query] = url.split("?");
    const name = path === "/" ? "/index.html" : path;
    const file = method === "GET" ? files.get(name) : undefined;
    const answer = (status: number, type: string, body: string | Buffer) =>
      response.writeHead(status, { "content-type": type, "cache-control": "no-cache" }).end(body);
    if (file !== undefined) return answer(200, TYPES[extname(name)] ?? "application/octet-stream", file);
    try {
      const action = routes.get(`${method} ${path}`);
      if (action === undefined) throw new HttpError(404, "There is no such page.");
      const result = action(new URLSearchParams(query), headers.authorization?.replace(/^Bearer /, ""));
      return answer(200, "application/json", JSON.stringify(result));
    } catch (error) {
      if (!(error instanceof HttpError)) console.error(error);
      const { status, message } = error instanceof HttpError ? error : { status: 500, message: "The server failed." };
      return answer(status, "application/json", JSON.stringify({ message }));
    }
  };
}
