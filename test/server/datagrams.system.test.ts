import { execFile } from "node:child_process";
import { createSocket } from "node:dgram";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";
import { RTCPeerConnection } from "node-datachannel/polyfill";
import { describe, expect, it, onTestFinished } from "vitest";
import { game as tag } from "../fixtures/tag/game.js";
import { input, start } from "./serve-process.js";
import { bare, joined, metric, open, serve, until, walksOn } from "./support.js";

/** Peers on loopback, whose newest channel a test can cut in either direction. */
function loopback() {
  const wire = { up: true, down: true, candidates: [] };
  wire.RTCPeerConnection = class extends RTCPeerConnection {
    constructor(configuration) {
      super({ ...configuration, iceServers: [], bindAddress: "127.0.0.1" });
      wire.peer = this;
    }
    addIceCandidate(found) {
      wire.candidates.push(found.candidate);
      return super.addIceCandidate(found);
    }
    createDataChannel(...values) {
      const channel = super.createDataChannel(...values);
      const [send, dispatch] = [channel.send.bind(channel), channel.dispatchEvent.bind(channel)];
      channel.send = (data) => wire.up && send(data);
      channel.dispatchEvent = (event) => (event.type !== "message" || wire.down) && dispatch(event);
      wire.channel = channel;
      return channel;
    }
  };
  return wire;
}

const datagrams = { bindAddress: "127.0.0.1", iceServers: [] };

async function onDatagrams(options = {}, transport = "datagrams") {
  const server = await serve({ datagrams, ...options });
  const wire = loopback();
  const client = await joined(server, { transport, RTCPeerConnection: wire.RTCPeerConnection });
  await until(() => client.link.transport === "datagrams");
  return { server, wire, client };
}

describe("datagrams", () => {
  it("take over from the WebSocket once they open", async () => {
    const { server, client } = await onDatagrams({}, "auto");
    await walksOn(client);
    expect(await metric(server, 'bytes_total{direction="in",transport="websocket"}')).toBeGreaterThan(0);
    await until(() => metric(server, 'bytes_total{direction="in",transport="datagrams"}'));
    expect([await metric(server, 'connections{transport="datagrams"}'), client.links.length]).toEqual([1, 1]);
  });

  it("carry every packet when they are required, from a loopback address", async () => {
    const { server, client, wire } = await onDatagrams();
    await walksOn(client);
    expect(await metric(server, 'bytes_total{direction="in",transport="websocket"}')).toBe(0);
    expect(await metric(server, 'bytes_total{direction="out",transport="websocket"}')).toBe(0);
    expect(wire.candidates).toEqual([expect.stringContaining(" 127.0.0.1 ")]);
  });

  it.each(["up", "down"])("give way while the %s direction is silent, and come back, on one link", async (way) => {
    const { wire, client } = await onDatagrams();
    wire[way] = false;
    await until(() => client.link.transport === "websocket");
    await walksOn(client);
    wire[way] = true;
    await until(() => client.link.transport === "datagrams");
    await walksOn(client);
    expect(client.links).toHaveLength(1);
  });

  it("give way for good when the channel dies", async () => {
    const { wire, client } = await onDatagrams();
    wire.peer.close();
    await until(() => client.link.transport === "websocket");
    await walksOn(client);
    expect(client.links).toHaveLength(1);
  });

  it("lose neither a goodbye nor a refusal", async () => {
    const leaving = await onDatagrams();
    leaving.wire.up = false;
    leaving.client.driver.stop(true);
    await until(() => leaving.server.rooms[0].players.length === 0);
    const sentAway = await onDatagrams();
    sentAway.wire.down = false;
    sentAway.server.rooms[0].close();
    expect((await until(() => sentAway.client.refusal)).reason).toBe("closed");
  });

  it("are held to the same limits as the WebSocket", async () => {
    const { wire, client } = await onDatagrams({ limits: { badPacketsPerMin: 10 } });
    for (let sent = 0; sent < 20; sent++) wire.channel.send(sent % 2 ? "text" : new Uint8Array([255]));
    expect((await until(() => client.refusal)).reason).toBe("abuse");
  });

  it("use the port range, and are done without when it is used up", async () => {
    const holder = createSocket("udp4");
    await new Promise((resolve) => holder.bind(0, "127.0.0.1", resolve));
    const { port } = holder.address();
    const options = { datagrams: { ...datagrams, portRange: [port, port] } };
    const server = await serve(options);
    const client = await joined(server, { RTCPeerConnection: loopback().RTCPeerConnection });
    await until(() => metric(server, 'refusals_total{reason="datagrams"}'));
    await walksOn(client);
    await new Promise((resolve) => holder.close(resolve));
    expect((await onDatagrams(options)).wire.candidates[0]).toContain(` 127.0.0.1 ${port} `);
  });

  it("fail clearly when required of a server that has none", async () => {
    const options = { transport: "datagrams", RTCPeerConnection: loopback().RTCPeerConnection };
    await expect(open(await serve({ datagrams: false }), options)).rejects.toThrow("the server offers none");
  });

  it("are counted, and harm nobody, when the offer is nonsense", async () => {
    const { server, client } = await onDatagrams();
    for (const sdp of ["", "m=application 9 nonsense", "v=0\r\nm=video 9 UDP/TLS/RTP/SAVPF 96"]) {
      (await bare(server, { create: true, datagrams: true })).socket.send(JSON.stringify({ type: "offer", sdp }));
    }
    await until(async () => (await metric(server, 'refusals_total{reason="datagrams"}')) === 3);
    await walksOn(client);
  });

  it("are offered by the command, which still exits cleanly", async () => {
    const run = await start({}, ["--bots", "1", "--udp-host", "127.0.0.1", "--drain-ms", "0"]);
    const { RTCPeerConnection } = loopback();
    const client = await joined(run, { game: tag, input, transport: "datagrams", RTCPeerConnection });
    run.child.kill("SIGTERM");
    expect([await run.exit, client.ended]).toEqual([[0, null], { outcome: undefined }]);
  });

  it("let the process end by itself once the server has closed", async () => {
    const script = fileURLToPath(new URL("./play-and-close.mjs", import.meta.url));
    const run = promisify(execFile)(process.execPath, [script], { timeout: 60_000 });
    onTestFinished(() => void run.child.kill());
    expect((await run).stdout).toBe("datagrams\n");
  });
});
