import { readFileSync } from "node:fs";
import { connect, defineGame, listRooms } from "tickproof";
import { expect, onTestFinished, test } from "vitest";
import { WebSocket } from "ws";
import { game } from "../fixtures/tag/game.js";
import { tagFiles } from "../support/project.js";
import { freePort } from "../support/redis.js";
import { startNginx } from "./nginx.js";
import { input, start } from "./serve-process.js";
import { until } from "./support.js";

const MANUAL = readFileSync(new URL("../../docs/hosting.md", import.meta.url), "utf8");
const DOCUMENTED = /## Deploys.*?```nginx\n([^`]+)```/s.exec(MANUAL)[1];
const UPGRADE = /map \$http_upgrade[^}]+}/.exec(MANUAL)[0];

test("a deploy keeps a running match on the old process, sends newcomers to the new one, and turns old pages away", async () => {
  const port = await freePort();
  const origin = `http://127.0.0.1:${port}`;
  const flags = ["--no-datagrams", "--bots", "1", "--trust-proxy", "127.0.0.1", "--drain-ms", "600000"];
  const newRules = tagFiles()["game.ts"].replace('name: "tag",', 'name: "tag", version: 2,');
  const [blue, green] = await Promise.all([
    start({}, [...flags, "--address", `${origin}/blue/tickproof`]),
    start({ "game.ts": newRules }, flags, { TICKPROOF_ADDRESS: `${origin}/green/tickproof` }),
  ]);
  // Only the ports are changed, and TLS is left out.
  const site = (configuration) =>
    `${UPGRADE} ${configuration}`
      .replace("listen 443 ssl", `listen 127.0.0.1:${port}`)
      .replace(/ssl_certificate.*/g, "")
      .replace(/127\.0\.0\.1:808([12])/g, (_, digit) => new URL((digit === "1" ? blue : green).url).host);
  const nginx = await startNginx(() => site(DOCUMENTED));

  const sockets = [];
  class PageSocket extends WebSocket {
    constructor(url) {
      super(url, { origin });
      sockets.push(this);
    }
  }
  const page = async (rules) => {
    const client = await connect({ game: rules, url: origin, controls: input, WebSocket: PageSocket });
    onTestFinished(() => client.leave());
    return client;
  };
  const veteran = await page(game);
  await until(() => veteran.status === "playing");
  const { room, seat } = veteran;
  expect(await listRooms({ game, url: origin })).toMatchObject([{ room }]);

  await nginx.reload(site(DOCUMENTED.replace(/8081(;.*public)/, "8082$1")));
  blue.child.kill("SIGTERM");
  await until(() => blue.output.includes("Draining"));

  const reload = { reason: "version", retry: false, message: expect.stringContaining("Reload the page") };
  await expect(page(game)).rejects.toMatchObject(reload);
  await expect(listRooms({ game, url: origin })).rejects.toMatchObject(reload);
  const newGame = defineGame({ ...game, version: 2 });
  const newcomer = await page(newGame);
  expect(await listRooms({ game: newGame, url: green.url })).toMatchObject([{ room: newcomer.room, players: 1 }]);

  const dialled = sockets.length;
  sockets[0].terminate();
  await until(() => veteran.status !== "playing");
  await until(() => veteran.status === "playing" || veteran.status === "closed");
  expect(veteran).toMatchObject({ status: "playing", room, seat });
  expect(sockets.slice(dialled).map(({ url }) => new URL(url).pathname)).toEqual(["/blue/tickproof"]);
  const { tick } = veteran.view();
  await until(() => veteran.view().tick > tick + 10);

  veteran.leave();
  expect(await blue.exit).toEqual([0, null]);
  expect(newcomer.status).toBe("playing");
});
