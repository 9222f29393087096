import type { IncomingMessage, ServerResponse } from "node:http";
import { isIP } from "node:net";
import { type BrowserBundle, SCRIPT_PATH } from "../../project/browser-bundle.js";
import { type Claims, refuseUpgrade } from "../../server/mount.js";
import { markup } from "./markup.js";
import { type PageErrors, readPageError } from "./page-errors.js";
import { ERRORS_PATH, type PlayStatus, STATUS_PATH } from "./status.js";

/** What the development server shows at this moment. */
export interface DevPage {
  readonly status: PlayStatus;
  readonly bundle: BrowserBundle;
  readonly errors: PageErrors;
}

const WRONG_HOST = "tickproof play answers to localhost, to an IP address, and to the name given to --host.\n";

const ROUTES = new Map<string, (page: DevPage) => [type: string, body: string]>([
  ["/", ({ status }) => ["text/html", markup(status)]],
  [STATUS_PATH, ({ status }) => ["application/json", JSON.stringify(status)]],
  [SCRIPT_PATH, ({ bundle }) => ["text/javascript", bundle.code]],
  [`${SCRIPT_PATH}.map`, ({ bundle }) => ["application/json", bundle.map]],
]);

/**
 * Whether a request was meant for this server. A site that points its own name at this machine (DNS rebinding) could
 * read the project's sources, but its requests carry that name. Nobody can rebind an address, or localhost.
 */
function isOwnHost({ headers }: IncomingMessage, host: string): boolean {
  const [, bracketed, plain] = /^(?:\[([\da-f:.]+)\]|([\w.-]+))(?::\d+)?$/i.exec(headers.host ?? "") ?? [];
  const name = (bracketed ?? plain)?.toLowerCase();
  return name !== undefined && (isIP(name) !== 0 || name === "localhost" || name === host.toLowerCase());
}

/** Refuses the requests and the sockets that were not meant for this server. */
export function hostGuard(host: string): Claims {
  return {
    request(_path, request, response) {
      if (isOwnHost(request, host)) return false;
      response.writeHead(403, { "content-type": "text/plain" });
      response.end(WRONG_HOST);
      return true;
    },
    upgrade(_path, request, socket) {
      if (isOwnHost(request, host)) return false;
      refuseUpgrade(request, socket, 403, WRONG_HOST);
      return true;
    },
  };
}

/** Answers one request. No file is ever read for it. */
export async function respond(request: IncomingMessage, response: ServerResponse, page: DevPage): Promise<void> {
  const path = request.url?.split("?")[0] ?? "";
  const send = (code: number, type: string, body: string): void => {
    response.writeHead(code, {
      "content-type": `${type}; charset=utf-8`,
      "cache-control": "no-store",
      "x-content-type-options": "nosniff",
      // Another site could otherwise run the script, and read the sources out of its functions.
      "cross-origin-resource-policy": "same-origin",
      allow: path === ERRORS_PATH ? "POST" : "GET, HEAD",
    });
    response.end(body);
  };
  if (path === ERRORS_PATH) {
    if (request.method !== "POST") return send(405, "text/plain", "Use POST.\n");
    const error = await readPageError(request);
    if (error === undefined) return send(400, "text/plain", "This takes only the errors of the game's page.\n");
    if (error.build !== page.status.build) return send(409, "text/plain", "That page is of another build.\n");
    return send(200, "text/plain", page.errors.report(error));
  }
  const route = ROUTES.get(path);
  if (route === undefined) send(404, "text/plain", "There is nothing here. The game is at /.\n");
  else if (request.method !== "GET" && request.method !== "HEAD") send(405, "text/plain", "Use GET.\n");
  else send(200, ...route(page));
}
