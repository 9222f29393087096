import { once } from "node:events";
import { createServer } from "node:http";
import { fileURLToPath } from "node:url";
import { build } from "esbuild";
import { createSignalServer } from "tickproof/server";
import { expect, onTestFinished, test } from "vitest";
import { eventually, useChromium } from "./chromium.js";
import { openHideable } from "./hideable-tab.js";
import { holdUntil, look, playing } from "./play-page.js";

const openPage = useChromium({ width: 320, height: 240 });
const ROOT = fileURLToPath(new URL("../..", import.meta.url));

/** A game's page as its author would write it. It also keeps the hash of every tenth confirmed tick. */
const SCRIPT = `
import { connect } from "tickproof";
import { controls } from "./examples/crawler/controls.ts";
import { game } from "./examples/crawler/game.ts";
import { renderer } from "./examples/crawler/renderer.ts";

const query = new URLSearchParams(location.search);
const element = document.querySelector("canvas");
const where = query.has("room") ? { room: query.get("room") } : { create: true };
Object.assign(window, { desyncs: [], hashes: {} });
const client = await connect({
  game, ...where, element, peerToPeer: true, url: query.get("url"), controls,
  join: { name: query.get("name") }, settings: { enemyDamagePct: 0 }, onDesync: ({ explanation }) => desyncs.push(explanation),
});
window.tickproof = client;
const draw = renderer(element);
setInterval(() => {
  const view = document.hidden ? undefined : client.view();
  if (view === undefined) return;
  draw(view);
  const { timeline } = client.driver.end.follower;
  const tick = timeline.confirmed - (timeline.confirmed % 10);
  if (tick >= timeline.first) hashes[tick] = client.model.state.hash(timeline.at(tick).state, 0);
}, 100);`;

/** Serves that page, and signalling on another origin. Returns what makes a player's address. */
async function host() {
  const { outputFiles } = await build({
    stdin: { contents: SCRIPT, resolveDir: ROOT },
    alias: { tickproof: `${ROOT}dist/index.js` },
    bundle: true,
    write: false,
    format: "esm",
  });
  const pages = createServer(({ url }, response) => {
    if (url === "/game.js") response.writeHead(200, { "content-type": "text/javascript" }).end(outputFiles[0].text);
    else
      response.end(
        '<!doctype html><canvas width="240" height="160"></canvas><script type="module" src="/game.js"></script>',
      );
  });
  await once(pages.listen(0, "127.0.0.1"), "listening");
  const origin = `http://127.0.0.1:${pages.address().port}`;
  const signalling = await createSignalServer({ port: 0, origins: [origin], iceServers: [] });
  onTestFinished(async () => {
    pages.close().closeAllConnections();
    await signalling.close();
  });
  return (query) => `${origin}/?${new URLSearchParams({ url: signalling.url, ...query })}`;
}

/** Keeps the address of each candidate that a page is given in `window.addresses`. */
function keepAddresses(page) {
  return page.addInitScript(() => {
    window.addresses = [];
    const add = RTCPeerConnection.prototype.addIceCandidate;
    RTCPeerConnection.prototype.addIceCandidate = function (given) {
      window.addresses.push(given.candidate.split(" ")[4]);
      return add.call(this, given);
    };
  });
}

const open = (url: string) => openPage(url, keepAddresses).then(playing);
const each = (pages, read) => Promise.all(pages.map((page) => page.evaluate(read)));
const hosts = (pages) => each(pages, () => window.tickproof.isHost);
const names = async (page) => (await look(page)).players.map(({ name }) => name).sort();

/** One player walks by keyboard, and all see it end up in the same place. */
async function expectWalk(walker, key: "KeyA" | "KeyD", watchers) {
  const { seat, self } = await look(walker);
  await holdUntil(walker, key, ({ x }) => x !== self.x);
  await eventually(async () => {
    const views = await Promise.all([walker, ...watchers].map(look));
    const places = new Set(views.map(({ players }) => players.find((player) => player.seat === seat).x));
    return places.size === 1 && !places.has(self.x);
  }).toBe(true);
}

/** The pages go on to a tick that all have confirmed, and have one hash for it and for every earlier one. */
async function expectAgreement(pages) {
  const fromTick = Math.max(...(await Promise.all(pages.map(look))).map(({ tick }) => tick));
  let tables = [];
  const shared = () => Object.keys(tables[0]).filter((tick) => tables.every((table) => tick in table));
  await eventually(async () => {
    tables = await each(pages, () => window.hashes);
    return Math.max(...shared().map(Number));
  }).toBeGreaterThan(fromTick);
  const [first, ...others] = tables.map((table) => shared().map((tick) => table[tick]));
  for (const hashes of others) expect(hashes).toEqual(first);
  expect((await each(pages, () => window.desyncs)).flat()).toEqual([]);
}

test("three pages play the crawler over WebRTC; the host closes its page, and the others go on and agree", async () => {
  const address = await host();
  const ada = await open(address({ name: "Ada" }));
  const { room } = await look(ada);
  const [bo, cy] = await Promise.all(["Bo", "Cy"].map((name) => open(address({ name, room }))));
  for (const page of [ada, bo, cy]) await eventually(() => names(page)).toEqual(["Ada", "Bo", "Cy"]);
  expect(await hosts([ada, bo, cy])).toEqual([true, false, false]);
  await expectWalk(ada, "KeyD", [bo, cy]);
  await expectWalk(bo, "KeyD", [ada, cy]);
  await expectAgreement([ada, bo, cy]);
  await eventually(() => cy.evaluate(() => window.tickproof.link.transportRoundTripMs())).toEqual(expect.any(Number));
  const seats = await each([bo, cy], () => window.tickproof.seat);

  await ada.close();
  await eventually(async () => (await hosts([bo, cy])).sort()).toEqual([false, true]);
  await Promise.all([bo, cy].map(playing));
  await expectWalk(cy, "KeyD", [bo]);
  await expectWalk(bo, "KeyA", [cy]);
  await expectAgreement([bo, cy]);
  expect(await each([bo, cy], () => window.tickproof.seat)).toEqual(seats);

  const di = await open(address({ name: "Di", room }));
  for (const page of [bo, cy, di])
    await eventually(() => names(page)).toEqual(expect.arrayContaining(["Bo", "Cy", "Di"]));
  await expectWalk(di, "KeyA", [bo, cy]);
  await expectAgreement([bo, cy, di]);

  const addresses = (await each([bo, cy, di], () => window.addresses)).flat();
  expect(addresses).toContain("127.0.0.1");
  expect(addresses.filter((given) => given !== "127.0.0.1" && given !== "::1")).toEqual([]);
});

test("a host that reloads its page returns to its seat as a guest, or starts afresh if it was alone", async () => {
  const address = await host();
  const ada = await open(address({ name: "Ada" }));
  const first = await look(ada);
  await ada.reload();
  const { room } = await look(await playing(ada));
  expect(room).not.toBe(first.room);

  const bo = await open(address({ name: "Bo", room }));
  await expectWalk(ada, "KeyD", [bo]);
  const { x } = (await look(ada)).self;
  await ada.reload();
  await eventually(() => look(ada)).toMatchObject({ status: "playing", room, seat: 0, self: { x } });
  expect(await hosts([ada, bo])).toEqual([false, true]);
  await expectAgreement([ada, bo]);
});

test("a host whose tab is hidden lets a guest in, and stops nobody", async () => {
  const address = await host();
  const { page: tab, hide, show } = await openHideable(address({ name: "Ada" }));
  const { room } = await look(await playing(tab));
  await hide();
  // A browser only slows a hidden page's timers. Stopping them shows that nothing depends on them, at any speed.
  await tab.evaluate(() => {
    const real = window.setTimeout;
    window.setTimeout = (...args) => (document.hidden ? 0 : real(...args));
  });

  const bo = await open(address({ name: "Bo", room }));
  await expectWalk(bo, "KeyD", []);
  const { tick } = await look(bo);
  await eventually(async () => (await look(bo)).tick).toBeGreaterThan(tick + 120);
  expect(await tab.evaluate(() => document.visibilityState)).toBe("hidden");
  expect(await hosts([tab, bo])).toEqual([true, false]);

  await show();
  await expectWalk(tab, "KeyA", [bo]);
  await expectAgreement([tab, bo]);
});
