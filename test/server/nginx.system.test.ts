import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { request } from "node:https";
import { join } from "node:path";
import { expect, test } from "vitest";
import { WebSocket } from "ws";
import { RULES } from "../signalling/support.js";
import { freePort } from "../support/redis.js";
import { startNginx } from "./nginx.js";
import { joined, open, serve, walksOn } from "./support.js";

const MANUAL = readFileSync(new URL("../../docs/hosting.md", import.meta.url), "utf8");
const DOCUMENTED = /```nginx\n([^`]+)```/.exec(MANUAL)[1];
/** Another address of loopback, so that the player can be told from the proxy. */
const PLAYER = "127.0.0.2";

/** Runs nginx in front of a server until the test ends. Only the ports and the certificate's folder are changed. */
async function behindNginx(server, configuration = DOCUMENTED) {
  const port = await freePort();
  const certify = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=game.example";
  const { folder } = await startNginx((cwd) => {
    execFileSync("openssl", `${certify} -keyout key.pem -out cert.pem`.split(" "), { cwd, stdio: "pipe" });
    return configuration
      .replace("listen 443", `listen 127.0.0.1:${port}`)
      .replace("127.0.0.1:8080", `127.0.0.1:${server.port}`)
      .replaceAll("/etc/ssl/game.example", cwd);
  });

  const url = `https://127.0.0.1:${port}/tickproof`;
  const tls = { ca: readFileSync(join(folder, "cert.pem")), servername: "game.example", localAddress: PLAYER };
  const from = (headers) => ({
    WebSocket: class extends WebSocket {
      constructor(address) {
        super(address, { ...tls, headers });
      }
    },
  });
  const statusOf = async (path, headers = {}, body = undefined) => {
    const outgoing = request(url + path, { ...tls, headers, method: body ? "POST" : "GET", agent: false });
    const [response] = await once(outgoing.end(JSON.stringify(body)), "response");
    return response.resume().statusCode;
  };
  return { url, from, statusOf };
}

test("the manual's configuration carries play and signalling, and a client's own headers are not believed", async () => {
  const addresses = [];
  const authenticate = ({ address }) => addresses.push(address);
  const proxy = await behindNginx(await serve({ trustedProxies: ["127.0.0.1"], signalling: true, authenticate }));
  const forged = { "x-forwarded-for": "192.0.2.1", "x-forwarded-host": "other.example" };
  const page = { ...forged, host: "game.example", origin: "https://game.example" };
  await walksOn(await joined(proxy, proxy.from(page)));
  await open(proxy, proxy.from({ ...page, host: "game.example:443" }));
  await open(proxy, proxy.from({ ...page, host: "game.example:8443", origin: "https://game.example:8443" }));
  expect(await proxy.statusOf("/signal/v1/lobby", page, { game: RULES })).toBe(200);
  expect(addresses).toEqual([PLAYER, PLAYER, PLAYER, PLAYER]);
  const foreign = proxy.from({ ...page, origin: "https://other.example" });
  await expect(open(proxy, foreign)).rejects.toMatchObject({ reason: "origin" });
  expect([await proxy.statusOf("/health"), await proxy.statusOf("/metrics")]).toEqual([200, 404]);
});

const UNMARKED = DOCUMENTED.replace(/.*X-Forwarded.*/g, "");

test.each([
  ["the manual's configuration", DOCUMENTED, []],
  ["a bare proxy_pass", DOCUMENTED.replace(/.*proxy_(set_header|http_version).*/g, ""), []],
  ["a named proxy that forwards no address", UNMARKED, ["127.0.0.1"]],
  ["a named proxy that sets no header", DOCUMENTED.replace(/.*proxy_set_header.*/g, ""), ["127.0.0.1"]],
])("metrics are not served through %s, whatever Host a client sends", async (_name, configuration, trustedProxies) => {
  const server = await serve({ trustedProxies });
  const { statusOf } = await behindNginx(server, configuration);
  expect(await statusOf("/health")).toBe(200);
  expect(await statusOf("/metrics", { host: "game.example" })).toBe(404);
  expect(await statusOf("/metrics", { host: `127.0.0.1:${server.port}` })).toBe(404);
});

test("metrics are not served under the site's name by a proxy that is neither named nor adds a header", async () => {
  const server = await serve();
  const { statusOf } = await behindNginx(server, UNMARKED);
  expect(await statusOf("/metrics", { host: "game.example" })).toBe(404);
  expect((await fetch(`${server.url}/metrics`)).status).toBe(200);
});
