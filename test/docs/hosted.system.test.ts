// The examples that need a port or a browser. Port 8080 is free here, since these tests have a network of their own.
import { execFile } from "node:child_process";
import { once } from "node:events";
import { chmodSync } from "node:fs";
import { createServer as createHttpServer } from "node:http";
import { dirname, join } from "node:path";
import { promisify } from "node:util";
import { build } from "esbuild";
import { connect, defineGame } from "tickproof";
import { createServer } from "tickproof/server";
import { expect, onTestFinished, test, vi } from "vitest";
import { WebSocket } from "ws";
import { game as crawler } from "../../examples/crawler/game.js";
import { game as starter } from "../../starter/game.js";
import { chromiumCommand, eventually, useChromium } from "../browser/chromium.js";
import { edit } from "../lab/support.js";
import { startNginx } from "../server/nginx.js";
import { filesOf, HOSTED, install } from "./examples.js";
import { BLOCKS, ROOT } from "./pages.js";

const open = useChromium();
const HTML = '<!doctype html><canvas width="420" height="420"></canvas><script type="module" src="/page.js"></script>';

/** Runs a server's example in this process. */
async function start(path: string) {
  // It throws unless loopback is the only network.
  chromiumCommand();
  const files = filesOf(dirname(path));
  const log = vi.spyOn(console, "log").mockImplementation(() => {});
  const { server } = await import(join(install({ ...files, [path]: `${files[path]}export { server };` }), path));
  onTestFinished(async () => {
    await server.close();
    log.mockRestore();
  });
  return { server, printed: log.mock.calls };
}

async function enter({ url }, options = {}) {
  const client = await connect({ game: starter, url, WebSocket, transport: "websocket", onStatus() {}, ...options });
  onTestFinished(() => client.leave());
  await eventually(() => client.view()?.tick).toBeGreaterThan(0);
  return client;
}

/** Opens a page's example beside a server of the game. `more` is code to run after it, in its scope. */
async function show(path: string, more: string, game = starter, prepare = (files, _url) => files) {
  let script = "";
  const http = createHttpServer(({ url }, response) => {
    const [type, body] = url === "/page.js" ? ["text/javascript", script] : ["text/html", HTML];
    response.writeHead(200, { "content-type": type }).end(body);
  });
  await once(http.listen(0, "127.0.0.1"), "listening");
  const server = await createServer({ game, server: http, bots: { count: 1 }, datagrams: false });
  onTestFinished(async () => {
    await server.close();
    http.close().closeAllConnections();
  });
  const files = prepare(filesOf(dirname(path)), server.url);
  const root = install({ ...files, [path]: files[path] + more, "tsconfig.json": "{}" });
  const options = { bundle: true, format: "esm", write: false, tsconfig: join(root, "tsconfig.json") } as const;
  script = (await build({ entryPoints: [join(root, path)], ...options })).outputFiles[0].text;
  return open(`http://127.0.0.1:${server.port}/`);
}

/** Runs production.md's server beside an account service that knows one token. */
async function startProduction() {
  const accounts = createHttpServer(({ url, headers }, response) => {
    const isAda = url === "/me" && headers.authorization === "Bearer ada.token";
    response.writeHead(isAda ? 200 : 401).end(JSON.stringify({ id: "7", name: "Ada" }));
  });
  await once(accounts.listen(0, "127.0.0.1"), "listening");
  vi.stubEnv("PORT", "8081");
  vi.stubEnv("ACCOUNTS", `http://127.0.0.1:${accounts.address().port}`);
  const others = process.listeners("SIGTERM");
  onTestFinished(() => {
    for (const listener of process.listeners("SIGTERM"))
      if (!others.includes(listener)) process.off("SIGTERM", listener);
    vi.unstubAllEnvs();
    accounts.close().closeAllConnections();
  });
  return start("production/server.ts");
}

const RUNS = {
  async "production/server.ts"() {
    const { server, printed } = await startProduction();
    const { game } = await import(join(install(filesOf("production")), "production/game.ts"));
    const as = (auth) => connect({ game, url: server.url, WebSocket, auth, join: { name: "Eve" }, onStatus() {} });
    for (const auth of ["a.guess", "two\nlines", 7]) await expect(as(auth)).rejects.toHaveProperty("reason", "auth");
    const client = await as("ada.token");
    await eventually(() => client.people.map(({ join }) => join.name)).toEqual(["Ada", "Bot"]);
    client.ready();
    await eventually(() => client.status).toBe("playing");
    server.room(client.room).driver.end.match.end();
    await eventually(() => client.snapshot()).toMatchObject({ status: "waiting", match: 2 });
    expect(JSON.parse(printed[0][0])).toMatchObject({ match: 1, players: [{ user: "7", left: null }, { seat: 1 }] });
    expect(await (await fetch(`${server.url}/metrics`)).text()).toContain("tickproof_dropped_ticks_total");
  },

  async "production/main.ts"(path) {
    await startProduction();
    const root = install({ ...filesOf("production"), "tsconfig.json": "{}" });
    const cwd = dirname(join(root, path));
    await promisify(execFile)(process.execPath, [join(ROOT, "node_modules/vite/bin/vite.js"), "build"], { cwd });
    // nginx's workers are another user.
    chmodSync(root, 0o755);
    const nginxOf = (page) => BLOCKS.filter((block) => block.page === page && block.language === "nginx");
    const [first, deploys] = nginxOf("docs/hosting.md").map(({ text }) => text);
    const locations = nginxOf("docs/production.md")[0].text.replace("/srv/my-game", cwd);
    const site = deploys
      .replace("443 ssl", "127.0.0.1:8000")
      .replace(/ssl_.*/g, "")
      .replace(/location \/ .*/, () => locations);
    await startNginx(() => `types { text/html html; text/javascript js; } ${/^map[^}]+}/.exec(first)} ${site}`);
    for (const route of ["", "/blue"]) {
      const statusOf = async (name) => (await fetch(`http://127.0.0.1:8000${route}/tickproof/${name}`)).status;
      expect([await statusOf("health"), await statusOf("metrics")]).toEqual([200, 404]);
    }

    const logIn = (page) => page.addInitScript(() => localStorage.setItem("token", "ada.token"));
    const page = await open("http://127.0.0.1:8000/", logIn);
    await eventually(() => page.innerText("p")).toMatch(/^Ada, Bot/);
    await page.getByRole("button", { name: "Ready" }).click();
    await eventually(() => page.innerText("p")).toBe("playing");
  },

  async "hosting/server.ts"(path) {
    const others = process.listeners("SIGTERM");
    const { server, printed } = await start(path);
    const client = await enter(server);
    expect([server.port, client.view().state.players.length]).toEqual([8080, 2]);
    const [onSigterm] = process.listeners("SIGTERM").filter((listener) => !others.includes(listener));
    process.off("SIGTERM", onSigterm);
    const drained = onSigterm("SIGTERM");
    expect((await fetch(`${server.url.replace(/^ws/, "http")}/health`)).status).toBe(503);
    await Promise.all([server.close(), drained]);
    expect(printed).toEqual([[client.room, undefined]]);
  },

  async "hosting/members-only.ts"(path) {
    const { server } = await start(path);
    await expect(enter(server, { auth: "a guess" })).rejects.toHaveProperty("reason");
    const member = { auth: "a long random token" };
    await Promise.all([enter(server, member), enter(server, member)]);
  },

  async "balance/server.ts"(path) {
    const { server, printed } = await start(path);
    const shots = [];
    const onEvent = ({ name }) => name === "shot" && shots.push(name);
    await enter(server, { game: crawler, controls: () => ({ fire: true }), onEvent });
    await eventually(() => shots.length).toBeGreaterThan(0);
    await server.close();
    expect(printed).toEqual([[expect.any(Number)]]);
  },

  async "signalling/signal.ts"(path) {
    const { server } = await start(path);
    expect(await (await fetch(`${server.url}/health`)).json()).toEqual({ status: "ok" });
  },

  async "signalling/main.ts"(path) {
    const netcode = { mode: "rollback" } as const;
    const page = await show(
      path,
      "window.found = { room: client.room, isHost: client.isHost, rooms };",
      defineGame({ ...starter, netcode }),
      (files, url) => ({
        ...edit(files, path, "https://signal.my-game.example", url),
        "signalling/rules.ts": files["signalling/game.ts"],
        "signalling/game.ts": `import { defineGame } from "tickproof"; import { game as rules } from "./rules.js";
          export const game = defineGame({ ...rules, netcode: ${JSON.stringify(netcode)} });`,
      }),
    );
    await eventually(() => page.evaluate(() => window.found)).toEqual({
      room: expect.any(String),
      isHost: true,
      rooms: [],
    });
  },

  async "client/main.ts"(path) {
    const page = await show(path, "Object.assign(window, { client, pen });");
    await eventually(() => page.evaluate(() => window.client.view().self.x)).toBeTypeOf("number");
    const x = () => page.evaluate(() => client.view().self.x);
    const from = await x();
    await page.keyboard.down(from < 10 ? "ArrowRight" : "ArrowLeft");
    await eventually(async () => Math.abs((await x()) - from)).toBeGreaterThan(0.5);
    expect(await page.evaluate(() => pen.getImageData(0, 0, 420, 420).data.some((byte) => byte > 0))).toBe(true);
  },

  async "overlay/main.ts"(path) {
    const page = await show(
      path,
      'import { drawGhost } from "./ghost.js"; Object.assign(window, { client, panel, drawGhost });',
    );
    await eventually(() => page.innerText(".status")).toBe("playing");
    await page.getByText("Server's ghost").click();
    const isGhostDrawn = () => {
      const pen = document.querySelector("canvas").getContext("2d");
      drawGhost(pen, client.view());
      return pen.getImageData(0, 0, 420, 420).data.some((byte) => byte > 0);
    };
    await eventually(() => page.evaluate(isGhostDrawn)).toBe(true);
    await page.evaluate(() => panel.remove());
    expect(await page.locator(".status").count()).toBe(0);
  },
};

test.each(HOSTED)("%s runs", (path) => RUNS[path](path));
