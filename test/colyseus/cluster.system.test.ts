import { spawn } from "node:child_process";
import { once } from "node:events";
import { createServer } from "node:http";
import { fileURLToPath } from "node:url";
import { Client } from "@colyseus/sdk";
import { build } from "esbuild";
import { connect } from "tickproof/colyseus/client";
import { expect, onTestFinished, test } from "vitest";
import { eventually, useChromium } from "../browser/chromium.js";
import { freePort, startRedis } from "../support/redis.js";
import { game } from "./example/game.js";
import { play, roomsIn } from "./example/play.js";

const here = (path) => fileURLToPath(new URL(path, import.meta.url));
const openPage = useChromium();

async function startProcess(file, redisPort) {
  const port = await freePort();
  const env = { ...process.env, PORT: `${port}`, REDIS_URL: `redis://127.0.0.1:${redisPort}` };
  const child = spawn(process.execPath, [file], { env });
  const started = { url: `http://127.0.0.1:${port}`, child, log: "" };
  onTestFinished(() => void child.kill("SIGKILL"));
  for (const stream of [child.stdout, child.stderr]) stream.on("data", (text) => (started.log += text));
  await eventually(() => started.log).toContain("Listening");
  return started;
}

async function servePage() {
  const { outputFiles, metafile } = await build({
    stdin: {
      contents: `import { overlay } from "tickproof/overlay"; import { play } from "./play.js";
        window.client = await play(new URLSearchParams(location.search).get("server")); overlay(client);`,
      resolveDir: here("example"),
    },
    tsconfig: here("tsconfig.json"),
    bundle: true,
    format: "esm",
    write: false,
    metafile: true,
  });
  expect(Object.keys(metafile.inputs).filter((path) => /^src\/server|@colyseus\/core/.test(path))).toEqual([]);
  const http = createServer(({ url }, response) => {
    if (url === "/page.js") response.writeHead(200, { "content-type": "text/javascript" }).end(outputFiles[0].text);
    else response.writeHead(200, { "content-type": "text/html" }).end('<script type="module" src="/page.js"></script>');
  });
  await once(http.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void http.close().closeAllConnections());
  return `http://127.0.0.1:${http.address().port}`;
}

const places = (client) => client.view()?.state.players.map(({ x }) => x);

test("two processes on one Redis host duels, which clients enter by either", async () => {
  const outfile = here("node_modules/.cache/server.mjs");
  const external = ["@colyseus/*", "prom-client", "ws", "valibot", "node-datachannel"];
  const redisPort = await freePort();
  await Promise.all([
    startRedis(redisPort),
    build({
      entryPoints: [here("example/server.ts")],
      outfile,
      external,
      bundle: true,
      platform: "node",
      format: "esm",
    }),
  ]);
  const [a, b] = await Promise.all([startProcess(outfile, redisPort), startProcess(outfile, redisPort)]);
  const joined = [];
  const leaving = (client) => {
    joined.push(client);
    onTestFinished(() => client.leave());
    return client;
  };

  const sockets = [];
  const statuses = [];
  let dx = 0;
  const first = leaving(await play(a.url));
  const second = leaving(
    await connect(new Client(b.url), {
      game,
      controls: () => ({ dx }),
      onRoom: (room) => sockets.push(room.connection.transport.ws),
      onStatus: (status) => statuses.push(status),
    }),
  );
  expect([second.room, first.seat, second.seat]).toEqual([first.room, 0, 1]);

  const walk = async () => {
    await eventually(() => places(first)).toHaveLength(2);
    const from = places(first)[1];
    dx = 1;
    await eventually(() => places(first)[1]).toBeGreaterThan(from + 20);
    dx = 0;
    await eventually(() => second.view().self.vx === 0 && `${places(first)}` === `${places(second)}`).toBe(true);
  };
  await walk();

  // Twice, because Colyseus would change its token with each connection.
  for (const count of [2, 3]) {
    sockets.at(-1).terminate();
    await eventually(() => [sockets.length, second.status]).toEqual([count, "playing"]);
  }
  expect(statuses).toContain("reconnecting");
  expect(second.seat).toBe(1);
  await walk();

  // The next room goes to the process that has none.
  const others = [];
  const onRoom = (room) => others.push(room.connection.transport.ws);
  const host = leaving(await connect(new Client(a.url), { game, create: true, onRoom }));
  const guest = leaving(await connect(new Client(b.url), { game, room: host.room }));
  await eventually(() => [host.status, guest.status]).toEqual(["playing", "playing"]);
  expect(new URL(others[0].url).port).not.toBe(new URL(sockets[0].url).port);

  // Tags, the list and chosen codes span both processes.
  const tags = { region: "eu" };
  const tagged = leaving(await connect(new Client(a.url), { game, tags }));
  expect(leaving(await connect(new Client(b.url), { game, tags })).room).toBe(tagged.room);
  for (const { url } of [a, b])
    await eventually(() => roomsIn(url, "eu")).toMatchObject([{ room: tagged.room, players: 2 }]);
  const claims = await Promise.allSettled(
    [a, b, a, b].map(({ url }) => connect(new Client(url), { game, room: "the-den", create: true }).then(leaving)),
  );
  expect(claims.map(({ value, reason }) => value?.room ?? reason.reason).sort()).toEqual([
    "THEDEN",
    "taken",
    "taken",
    "taken",
  ]);
  for (const client of joined.slice(-3)) client.leave();

  // A page joins the public room, moves, and has its seat again after a reload.
  const page = await openPage(`${await servePage()}/?server=${b.url}`);
  const where = () => page.evaluate("[client.room, client.seat, client.status]");
  await eventually(where).toEqual([first.room, 2, "playing"]);
  await eventually(() => places(first)).toHaveLength(3);
  const from = places(first)[2];
  await page.keyboard.down("ArrowLeft");
  await eventually(() => places(first)[2]).toBeLessThan(from - 10);
  await page.reload();
  await eventually(where).toEqual([first.room, 2, "playing"]);
  expect(places(first)).toHaveLength(3);

  // A process that is told to stop waits for its match, and then ends.
  const owner = [a, b].find(({ url }) => new URL(url).port === new URL(others[0].url).port);
  owner.child.kill("SIGTERM");
  const { tick } = host.view();
  await eventually(() => host.view().tick).toBeGreaterThan(tick + 15);
  // A client that drops meanwhile asks the process that stays, and is sent to the old one's publicAddress.
  const sdk = new Client([a, b].find((other) => other !== owner).url);
  const heir = leaving(await connect(sdk, { game, room: guest.room, token: guest.token, onRoom }));
  others.at(-1).terminate();
  await eventually(() => [others.length, heir.status, heir.seat]).toEqual([3, "playing", 1]);
  expect(new URL(others[2].url).port).toBe(new URL(owner.url).port);
  host.leave();
  heir.leave();
  await eventually(() => owner.child.exitCode).toBe(0);
  expect(owner.log).toContain(`${host.room} ended`);
  expect(first.status).toBe("playing");
});
