import { describe, expect, it } from "vitest";
import { modelOf } from "../../src/game/model.js";
import { t } from "../../src/index.js";
import { mispredictionMessage } from "../../src/netcode/session/misprediction.js";
import { Kind, kindOf } from "../../src/netcode/wire/protocol.js";
import {
  bare,
  game,
  joined,
  metric,
  now,
  open,
  refusalOf,
  serve,
  serveInMemory,
  until,
  walkers,
  walksOn,
  withHeaders,
} from "./support.js";

const hits = (server, limit) => metric(server, `limit_hits_total{limit="${limit}"}`);
const drops = (server, reason) => metric(server, `dropped_packets_total{reason="${reason}"}`);

/** Has a link send what `change` makes of each inputs packet, and keeps the newest of those. */
const sending = (change) => (link) => {
  const send = link.send.bind(link);
  link.sendRaw = send;
  link.send = (packet) => {
    if (kindOf(packet) !== Kind.inputs) return send(packet);
    link.lastInputs = packet.slice();
    for (const each of change(link.lastInputs)) send(each);
  };
  return link;
};

async function withOffender(options = {}, change = (packet) => [packet], start = serveInMemory) {
  const server = await start(options);
  const bystander = await joined(server);
  const offender = await joined(server, { tamper: sending(change) });
  await until(() => offender.link.lastInputs);
  return { server, bystander, offender };
}

async function expectUndisturbed(client) {
  await walksOn(client);
  expect([client.links.length, client.refusal, Object.values(client.end.dropped).some(Boolean)]).toEqual([
    1,
    undefined,
    false,
  ]);
}

describe("bad packets", () => {
  const BAD = {
    malformed: (good) => good.slice(0, 3),
    oversized: () => new Uint8Array(1201),
    otherSession: (good) => good.map((byte, index) => (index === 1 ? ~byte : byte)),
    unexpected: (good) => good.map((byte, index) => (index === 0 ? byte | 15 : byte)),
    replayed: (good) => good,
  };

  it.each(Object.keys(BAD))("one that is %s is counted, and a persistent sender is closed", async (reason) => {
    const { server, bystander, offender } = await withOffender();
    const packet = BAD[reason](offender.link.lastInputs);
    offender.link.sendRaw(packet);
    await until(async () => (await drops(server, reason)) === 1);
    await walksOn(offender);

    for (let sent = 0; sent < 1300; sent++) offender.link.sendRaw(packet);
    expect((await until(() => offender.refusal)).reason).toBe("abuse");
    expect(await hits(server, "badPacketsPerMin")).toBe(1);
    await expectUndisturbed(bystander);
  });

  it("a flood of good packets is dropped, and its sender closed", async () => {
    const { server, bystander, offender } = await withOffender({ limits: { packetsPerSec: 400 } });
    for (let sent = 0; sent < 3000; sent++) offender.end.flush(now());
    expect((await until(() => offender.refusal)).reason).toBe("abuse");
    expect(await drops(server, "flood")).toBeGreaterThan(200);
    expect(await hits(server, "packetsPerSec")).toBeGreaterThan(0);
    await expectUndisturbed(bystander);
  });

  it("a network's duplicates and reordering count against nobody", async () => {
    let held = [];
    const swapAndRepeat = (packet) => {
      const release = held.length > 0 ? [packet, packet, ...held] : [];
      held = release.length > 0 ? [] : [packet, packet];
      return release;
    };
    const { server, offender } = await withOffender({ limits: { badPacketsPerMin: 1 } }, swapAndRepeat);
    await until(async () => (await drops(server, "replayed")) > 20);
    await expectUndisturbed(offender);
  });

  it("an input outside the schema is dropped, and never reaches a rule", async () => {
    const seen = new Set();
    const watchful = walkers({ move: (_player, input) => void seen.add(input.dx) });
    const server = await serveInMemory({ game: watchful });
    // The wider range takes the same two bits, so its 3 is a value that the server's schema lacks.
    const wider = walkers({ input: t.struct({ dx: t.int(0, 3) }) });
    Object.defineProperty(modelOf(wider), "schemaHash", { value: modelOf(watchful).schemaHash });
    const client = await joined(server, { game: wider });
    await until(() => seen.has(1));
    client.end.input({ dx: 3 }, now());
    await until(() => drops(server, "malformed"));
    expect([...seen].filter((dx) => dx > 2)).toEqual([]);
  });

  it("packets before admission are dropped", async () => {
    const server = await serveInMemory();
    (await bare(server)).socket.send(new Uint8Array(4));
    await until(() => drops(server, "unexpected"));
    expect(server.rooms).toEqual([]);
  });
});

describe("lies", () => {
  const claimOf = (client, seat, span = 1) => {
    const model = modelOf(game);
    const toTick = client.end.tick + span - 1;
    return mispredictionMessage(model, {
      seat,
      fromTick: toTick - span,
      toTick,
      firstNumber: 1,
      inputs: [],
      predicted: model.player.create(),
    });
  };

  it("a forged token gets no seat, and the seat's player keeps it", async () => {
    const server = await serveInMemory();
    const owner = await joined(server);
    const token = owner.end.welcome.token.replace(/^./, (first) => (first === "A" ? "B" : "A"));
    expect((await refusalOf(server, { room: owner.room, token })).reason).toBe("token");
    expect(await metric(server, 'refusals_total{reason="token"}')).toBe(1);
    await expectUndisturbed(owner);
  });

  it("another player's packets, and a claim for that seat, are dropped", async () => {
    const server = await serveInMemory({ shareCauses: true });
    const [victim, liar] = [await joined(server, { tamper: sending((packet) => [packet]) }), await joined(server)];
    liar.link.send(await until(() => victim.link.lastInputs));
    liar.end.channel.send(claimOf(liar, 0));
    await until(async () => (await drops(server, "otherSession")) && drops(server, "unexpected"));
    await expectUndisturbed(victim);
    expect([...victim.causes, ...liar.causes].filter(({ cause }) => cause === "unexplained")).toEqual([]);
  });

  it("made-up claims use up the liar's own budget only", async () => {
    // The budget is time spent computing, which only a real clock shows.
    const options = { shareCauses: true, limits: { explainMsPerSec: 1 } };
    const { server, bystander, offender } = await withOffender(options, undefined, serve);
    offender.end.channel.send(claimOf(offender, 1, 1000));
    for (let sent = 0; sent < 200; sent++) offender.end.channel.send(claimOf(offender, 1));
    await until(() => metric(server, 'skipped_corrections_total{reason="budget"}'));
    bystander.end.command("shove", {});
    await until(() => bystander.causes.length > 0);
    expect(await metric(server, 'skipped_corrections_total{reason="span"}')).toBe(1);
    const skips = () => new Set(offender.causes.filter(({ cause }) => cause === "").map(({ text }) => text));
    await until(() => skips().has("budget"));
    expect([...skips()]).toEqual(["span", "budget"]);
  });

  it("a client that came in to watch cannot sit down", async () => {
    const server = await serveInMemory({ authenticate: ({ spectator }) => spectator });
    const { code } = server.createRoom();
    const asWatcher = class extends withHeaders({}) {
      send = (data) =>
        super.send(typeof data === "string" ? JSON.stringify({ ...JSON.parse(data), spectator: true }) : data);
    };
    expect((await refusalOf(server, { room: code, WebSocket: asWatcher })).message).toContain("came in to watch");
  });

  it("a client built from other rules is told what to do", async () => {
    const refusal = await refusalOf(await serveInMemory(), {
      game: walkers({ world: t.struct({ level: t.int(0, 7) }) }),
    });
    expect(refusal).toEqual({ reason: "schema", message: expect.stringContaining("from the same code") });
  });
});

describe("control frames", () => {
  const enter = JSON.stringify({ type: "enter", door: 2 });

  it.each([
    ["no JSON", ["{"], "malformed"],
    ["null", ["null"], "malformed"],
    ["a room that is no text", ['{"type":"enter","door":2,"room":{}}'], "malformed"],
    ["an offer unasked", ['{"type":"offer","sdp":""}'], "malformed"],
    ["a second entry", [enter, enter], "malformed"],
    ["another version", ['{"type":"enter","door":3,"room":7}'], "protocol"],
    ["settings that do not fit", ['{"type":"enter","door":2,"create":true,"settings":{"stride":6}}'], "settings"],
    ["a prototype for a setting", ['{"type":"enter","door":2,"create":true,"settings":{"__proto__":1}}'], "settings"],
    ["a flood", [enter, ...Array(200).fill('{"type":"recording"}')], "abuse"],
  ])("%s is refused and counted", async (_name, frames, reason) => {
    const server = await serveInMemory({ allowSettings: true });
    const { socket, heard } = await bare(server);
    for (const frame of frames) socket.send(frame);
    expect(await until(() => heard.find(({ type }) => type === "refused"))).toMatchObject({ reason, retry: false });
    expect(await metric(server, `refusals_total{reason="${reason}"}`)).toBe(1);
  });

  it("pings count too", async () => {
    const server = await serveInMemory({ limits: { controlsPerMin: 5 } });
    const { socket } = await bare(server);
    for (let sent = 0; sent < 10; sent++) socket.ping();
    await until(() => hits(server, "controlsPerMin"));
  });

  it("a frame over the limit closes the socket", async () => {
    const server = await serve();
    const peer = await bare(server, {});
    peer.socket.send(new Uint8Array(16_385));
    expect([await until(() => peer.closeCode), await hits(server, "frameBytes")]).toEqual([1009, 1]);
  });
});

describe("limits", () => {
  const from = (address) => ({ WebSocket: withHeaders({ "x-forwarded-for": address }) });

  it.each(["connections", "connectionsPerAddress", "connectsPerMin", "rooms", "createsPerMin"])(
    "%s refuses the one too many, for now",
    async (limit) => {
      const server = await serveInMemory({ limits: { [limit]: 2 } });
      await Promise.all([open(server, { create: true }), open(server, { create: true })]);
      await expect(open(server, { create: true })).rejects.toMatchObject({ reason: "limit", retry: true });
      expect(await hits(server, limit)).toBe(1);
    },
  );

  it("a closed connection makes way for another", async () => {
    const server = await serve({ limits: { connectionsPerAddress: 1 } });
    (await open(server)).close();
    await until(async () => (await metric(server, 'connections{transport="websocket"}')) === 0);
    await joined(server);
  });

  it("a guesser learns nothing once its guesses are spent", async () => {
    const server = await serveInMemory({ limits: { guessesPerMin: 2 } });
    const { code } = server.createRoom();
    for (const room of [code, code, code]) await open(server, { room });
    for (const room of ["AAAAAA", ""]) await expect(open(server, { room })).rejects.toMatchObject({ reason: "room" });
    await expect(open(server, { room: code })).rejects.toMatchObject({ reason: "limit" });
  });

  it("a forwarded address counts only from a trusted proxy, and only its last hop", async () => {
    const limits = { connectionsPerAddress: 1 };
    const direct = await serveInMemory({ limits });
    await open(direct, from("192.0.2.1"));
    await expect(open(direct, from("192.0.2.2"))).rejects.toMatchObject({ reason: "limit" });

    const proxied = await serveInMemory({ limits, trustedProxies: ["127.0.0.0/8"] });
    for (const address of ["192.0.2.1", "192.0.2.2:4000", "2001:db8::1"]) await open(proxied, from(address));
    for (const address of ["192.0.2.9, 192.0.2.1", "::ffff:192.0.2.2", "2001:DB8:0:0:1::2"]) {
      await expect(open(proxied, from(address))).rejects.toMatchObject({ reason: "limit" });
    }
  });

  it.each([
    ["says nothing", undefined],
    ["never says hello", {}],
  ])("a client that %s is closed, and holds no seat", async (_name, enter) => {
    const server = await serveInMemory({ limits: { helloMs: 200 } });
    const peer = await bare(server, enter);
    await until(() => peer.closeCode);
    expect([await hits(server, "helloMs"), server.rooms.filter((room) => room.seating.free < 2)]).toEqual([1, []]);
  });

  it("a slow reader's queue is bounded, and it keeps its seat", async () => {
    const links = [];
    const wrapLink = (link) => links[links.push(link) - 1];
    const server = await serve({ limits: { queuedBytes: 100_000 } }, { wrapLink });
    const bystander = await joined(server);
    let socket;
    const Remembered = class extends withHeaders({}) {
      constructor(url) {
        super(url);
        socket = this;
      }
    };
    const slow = await joined(server, { WebSocket: Remembered });
    socket.pause();
    let mostBytes = 0;
    await until(() => {
      // Snapshots alone would take minutes to fill the kernel's buffers.
      for (let sent = 0; sent < 2000; sent++) {
        links[1].send(new Uint8Array(1200).fill(Kind.snapshot));
        mostBytes = Math.max(mostBytes, links[1].backlogBytes);
      }
      return hits(server, "queuedBytes");
    });
    expect(mostBytes).toBeLessThan(100_000 + 1300);
    await until(() => slow.links.length === 2 && slow.end.isWelcome);
    expect(slow.end.welcome.seat).toBe(1);
    await expectUndisturbed(bystander);
  });
});
