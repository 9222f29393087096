import { once } from "node:events";
import { createServer } from "node:http";
import { setTimeout as sleep } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import { build } from "esbuild";
import * as library from "node-datachannel";
import { expect, onTestFinished, test } from "vitest";
import { DatagramPeer } from "../../src/server/webrtc/datagram-peer.js";
import { PACKET_LIFETIME_MS } from "../../src/transport/datagrams.js";
import { systemClock } from "../../src/transport/system-clock.js";
import { metric, serve } from "../server/support.js";
import { eventually, useChromium } from "./chromium.js";
import { swarm } from "./swarm.js";
import { type Path, udpRelay } from "./udp-relay.js";

const openPage = useChromium();
const ROOT = fileURLToPath(new URL("../..", import.meta.url));
const SLOW_AND_LOSSY = { delayMs: 10, lossPct: 5, bytesPerSec: 100_000 };
const OUTAGE_PACKETS = 50;
/** A packet's first byte says when it was sent. */
const [BEFORE, DURING, AFTER] = [1, 2, 3];

/** The browser's ends of both kinds of channel. Each is in `ends`, and keeps the first byte of what it gets in `heard`. */
const SCRIPT = `
import { connect } from "tickproof";
import { swarm } from "./test/browser/swarm.ts";
import { DataChannel } from "./dist/client/sockets/data-channel.js";
import { PeerLink } from "./dist/client/peers/signalling/peer-link.js";

Object.assign(window, { ends: {}, heard: { client: [], host: [], guest: [] } });
window.callServer = () => {
  ends.client = new DataChannel(RTCPeerConnection, [], {
    say: tellServer, deliver: (packet) => heard.client.push(packet[0]), lost() {},
  });
};
window.callHost = () => {
  const open = (name, say) => {
    ends[name] = new PeerLink(new RTCPeerConnection(), { say, opened() {}, ended() {} });
    ends[name].onPacket = (packet) => heard[name].push(packet[0]);
  };
  // The host is told no address, so the relay is the only way between the two.
  open("guest", (signal) => ends.host.take({ ...signal, candidates: [] }));
  open("host", async (signal) => ends.guest.take({ ...signal, candidates: await relayed(signal.candidates) }));
  ends.guest.offer();
};
window.play = async (url) => {
  class Relayed extends RTCPeerConnection {
    async addIceCandidate(given) {
      for (const { candidate } of await relayed([given])) await super.addIceCandidate({ ...given, candidate });
    }
  }
  window.client = await connect({ game: swarm, url, transport: "datagrams", RTCPeerConnection: Relayed });
};`;

/** A page with that script, and what turns candidates into those of relays with this path. */
async function pageBehind(path: Path) {
  const relays = [];
  onTestFinished(() => {
    for (const relay of relays) relay.close();
  });
  const relayed = (candidates) =>
    Promise.all(
      candidates
        .filter(({ candidate }) => /udp \d+ 127\.0\.0\.1 /i.test(candidate))
        .map(async ({ candidate, mid }) => {
          const words = candidate.split(" ");
          const relay = await udpRelay(Number(words[5]), path);
          relays.push(relay);
          return { mid, candidate: words.with(5, relay.port).join(" ") };
        }),
    );
  const { outputFiles } = await build({
    stdin: { contents: SCRIPT, resolveDir: ROOT },
    alias: { tickproof: `${ROOT}dist/index.js` },
    bundle: true,
    write: false,
  });
  const pages = createServer((_, response) => response.end("<!doctype html>"));
  await once(pages.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => pages.close().closeAllConnections());
  const origin = `http://127.0.0.1:${pages.address().port}`;
  const page = await openPage(origin, (page) => page.exposeFunction("relayed", relayed));
  await page.addScriptTag({ content: outputFiles[0].text });
  return { page, origin, relayed };
}

function endIn(page, name: string) {
  return {
    send: (mark: number, count: number) =>
      page.evaluate(
        ([name, mark, count]) => {
          const end = window.ends[name];
          for (let i = 0; i < count; i++) end.send(new Uint8Array(1000).fill(mark));
          // A packet's lifetime starts on WebRTC's own thread, which has taken the packets by the time that it answers.
          return end.roundTripMs?.() ?? end.transportRoundTripMs();
        },
        [name, mark, count],
      ),
    heard: () => page.evaluate((name) => window.heard[name], name),
  };
}

/** Sends from both ends until each has heard the other. */
function exchange(ends, mark: number) {
  return eventually(async () => {
    for (const end of ends) await end.send(mark, 1);
    return Promise.all(ends.map(async (end) => (await end.heard()).includes(mark)));
  }).toEqual([true, true]);
}

/**
 * Both ends send more than SCTP's window takes while the path is down, and it stays down until those packets have
 * expired. Returns how many of them each end hears. A slow machine only makes them older.
 */
async function staleAfterOutage(ends, path: Path): Promise<number[]> {
  await exchange(ends, BEFORE);
  Object.assign(path, SLOW_AND_LOSSY, { lossPct: 100 });
  for (const end of ends) await end.send(DURING, OUTAGE_PACKETS);
  // The relay runs in this process, and reads its sockets between two waits even if the machine stalls in one.
  for (let i = 0; i < 5; i++) await sleep(PACKET_LIFETIME_MS);
  Object.assign(path, SLOW_AND_LOSSY);
  await exchange(ends, AFTER);
  return Promise.all(ends.map(async (end) => (await end.heard()).filter((mark) => mark === DURING).length));
}

test("between browser peers, packets that wait out an outage expire at both ends", async () => {
  const path = {};
  const { page } = await pageBehind(path);
  await page.evaluate(() => window.callHost());
  expect(await staleAfterOutage([endIn(page, "host"), endIn(page, "guest")], path)).toEqual([0, 0]);
});

test("a browser's packets for the server expire in an outage, and the server's get through after it", async () => {
  const path = {};
  const { page, relayed } = await pageBehind(path);
  const heard = [];
  const peer = new DatagramPeer(library, { bindAddress: "127.0.0.1" }, 16_384, {
    clock: systemClock,
    async say(message) {
      if (message.type === "answer") await page.evaluate((sdp) => window.ends.client.takeAnswer(sdp), message.sdp);
      if (message.type !== "candidate") return;
      await page.evaluate(([candidate]) => window.ends.client.takeCandidate(candidate), await relayed([message]));
    },
    deliver: (packet) => heard.push(packet[0]),
    stray: () => heard.push("stray"),
  });
  onTestFinished(() => peer.close());
  await page.exposeFunction("tellServer", ({ sdp }) => peer.answer(sdp));
  await page.evaluate(() => window.callServer());
  await eventually(() => peer.works).toBe(true);
  const server = {
    send(mark: number, count: number) {
      for (let i = 0; i < count; i++) peer.send(new Uint8Array(1000).fill(mark));
    },
    heard: () => heard,
  };
  const [atServer, atClient] = await staleAfterOutage([server, endIn(page, "client")], path);
  expect(atServer).toBe(0);
  // node-datachannel gives up the packets that it sent into the outage, and keeps those that it had yet to send.
  expect(atClient).toBeLessThan(OUTAGE_PACKETS);
});

test("behind a bottleneck, a server leaves snapshots out and does not pile them up in SCTP's buffer", async () => {
  const path = {};
  const { page, origin } = await pageBehind(path);
  const server = await serve({ game: swarm, origins: [origin] });
  await page.evaluate((url) => window.play(url), server.url);
  Object.assign(path, { delayMs: 20, lossPct: 2, bytesPerSec: 16_000, queueMs: 500 });
  await eventually(() => page.evaluate(() => window.client.view()?.tick ?? 0)).toBeGreaterThan(180);
  // The game has had 180 kB to send. What arrives between these two readings only makes their difference smaller.
  const sentBytes = await metric(server, 'bytes_total{direction="out",transport="datagrams"}');
  const receivedBytes = await page.evaluate(() => window.client.stats().bytes.down);
  expect(sentBytes).toBeGreaterThan(0);
  expect(sentBytes - receivedBytes).toBeLessThan(64_000);
});
