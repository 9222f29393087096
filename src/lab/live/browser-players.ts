import type { ProjectCode } from "../../project/bundle.js";
import { launchChromium, PATIENCE_MS } from "./chromium.js";
import { PageSeat } from "./page-seat.js";
import { PageSites } from "./page-sites.js";
import { LOOPBACK_ADDRESS, type Players } from "./players.js";

/** No name resolves, so neither Chromium nor the project's code can look up a host. */
const NO_NAMES = `--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE ${LOOPBACK_ADDRESS}`;

/** Bots in the pages of a Chromium of their own, over WebRTC. `bundle` is the pages' script. */
export async function browserPlayers(bundle: ProjectCode): Promise<Players> {
  const sites = new PageSites(bundle);
  const files = new Map([
    ["/", { type: "text/html", body: `<!doctype html><script type="module" src="${sites.path}"></script>` }],
    [sites.path, { type: "text/javascript", body: bundle.code }],
  ]);
  const browser = await launchChromium([NO_NAMES]);
  return {
    transport: "datagrams",
    onRequest({ url = "" }, response) {
      const file = files.get(url);
      if (file === undefined) response.writeHead(404).end();
      else response.writeHead(200, { "content-type": `${file.type}; charset=utf-8` }).end(file.body);
    },
    async open(plan, owner, machine) {
      // A context of its own gives a page a process of its own, so that one which hangs stops no other.
      const context = await browser.newContext({ permissions: ["microphone"] });
      context.setDefaultTimeout(PATIENCE_MS);
      const page = await context.newPage();
      const seat = new PageSeat(page, await context.newCDPSession(page), sites, machine.model, owner);
      await seat.open(plan);
      return seat;
    },
    close: () => browser.close(),
  };
}
