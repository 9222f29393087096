import fc from "fast-check";
import { expect, test } from "vitest";
import { NETWORKS } from "../../src/transport/simulated/network.js";
import { testWorld } from "./support.js";

/** A connected pair, with what each end has heard. */
async function connected(options = {}) {
  const lab = testWorld(options);
  const [server, client] = [lab.attach("server"), lab.attach("client")];
  const listen = (connection) => {
    const end = { connection, reads: [], news: [] };
    const note = (name) => (code) => end.news.push(code ?? name);
    connection.listener = {
      opened: note("opened"),
      ended: note("ended"),
      drained: note("drained"),
      failed: note("failed"),
      data: (bytes) => end.reads.push(bytes),
    };
    return end;
  };
  let far: ReturnType<typeof listen>;
  server.tcpPorts.set(80, (connection) => {
    far = listen(connection);
  });
  const near = listen(client.connect("localhost", 80));
  await lab.run(5000);
  return { ...lab, server, client, near, far, listen };
}

test("a stream keeps every byte in order on any network, in other pieces than were written", async () => {
  const writes = fc.array(fc.uint8Array({ minLength: 1, maxLength: 3000, size: "max" }), {
    minLength: 40,
    maxLength: 60,
  });
  await fc.assert(
    fc.asyncProperty(fc.nat(), fc.constantFrom(...Object.values(NETWORKS)), writes, async (seed, network, pieces) => {
      const { near, far, run } = await connected({ seed, network });
      for (const [index, piece] of pieces.entries()) {
        near.connection.write(piece);
        if (index % 2 === 1) await run(5);
      }
      near.connection.end();
      // On `slow`, the most that is written takes 23 s.
      await run(30_000);
      expect(Buffer.concat(far.reads).equals(Buffer.concat(pieces))).toBe(true);
      expect(far.news).toEqual(["opened", "ended"]);
    }),
    { seed: 1, numRuns: 10 },
  );
  const { near, far, run } = await connected({ network: NETWORKS.perfect });
  for (let turn = 0; turn < 200; turn++) {
    for (const text of ["0123456789", "abcdefghij"]) near.connection.write(Buffer.from(text));
    await run(1);
  }
  const lengths = far.reads.map(({ length }) => length);
  expect([lengths.includes(20), lengths.some((length) => length % 10 !== 0)]).toEqual([true, true]);
});

test("a reader that pauses holds the writer back, until it reads again", async () => {
  const { near, far, run } = await connected();
  far.connection.pause();
  let written = 0;
  while (near.connection.write(Buffer.alloc(10_000))) written += 10_000;
  await run(1000);
  expect([written, far.reads, near.news]).toEqual([520_000, [], ["opened"]]);
  far.connection.resume();
  await run(1000);
  expect([Buffer.concat(far.reads).length, near.news]).toEqual([530_000, ["opened", "drained"]]);
});

test("an end that has said all can still read, and one that has closed answers data with a reset", async () => {
  const { near, far, run } = await connected();
  near.connection.end();
  await run(100);
  far.connection.write(Buffer.from("late"));
  await run(100);
  expect(String(Buffer.concat(near.reads))).toBe("late");
  near.connection.close();
  far.connection.write(Buffer.from("too late"));
  await run(100);
  expect(far.news).toEqual(["opened", "ended", "ECONNRESET"]);
});

test("a closed port refuses, an unknown host is not found, and both are reported", async () => {
  const { client, listen, run, blocked } = await connected();
  const ends = [listen(client.connect("localhost", 81)), listen(client.connect("elsewhere.test", 80))];
  await run(100);
  expect(ends.map(({ news }) => news)).toEqual([["ECONNREFUSED"], ["ENOTFOUND"]]);
  expect(blocked.map(({ attempt }) => attempt.kind)).toEqual(["host", "port"]);
});

test("an outage holds a stream up and loses datagrams, and a lost connection resets both ends", async () => {
  const { near, far, client, server, run } = await connected();
  const datagrams = [];
  server.udpPorts.set(9, (bytes) => datagrams.push(String(bytes)));
  client.cut("up", 1000);
  near.connection.write(Buffer.from("a"));
  client.sendDatagram(1, "localhost", 9, Buffer.from("lost"));
  await run(990);
  expect(far.reads).toEqual([]);
  await run(20);
  client.sendDatagram(1, "localhost", 9, Buffer.from("kept"));
  await run(30);
  expect([far.reads.map(String), datagrams]).toEqual([["a"], ["kept"]]);
  client.loseConnections();
  await run(1);
  expect([near.news.at(-1), far.news.at(-1)]).toEqual(["ECONNRESET", "ECONNRESET"]);
});

test("timers fire in order and a little late, wait out a pause, and follow their machine's clock", async () => {
  const { attach, world, run } = testWorld();
  const { machine } = attach("fast", 1.01);
  const fired = [];
  for (const delayMs of [1010, 10, 10.01, 10]) machine.timer(() => fired.push([delayMs, world.nowMs])).after(delayMs);
  machine.pause(500);
  await run(2000);
  expect(fired.slice(0, 3)).toEqual([10, 10, 10.01].map((delayMs) => [delayMs, 500]));
  expect(fired[3][1]).toBeGreaterThanOrEqual(1000);
  expect(fired[3][1]).toBeLessThanOrEqual(1000.5);
});

test("a busy wait ends, and costs only its own machine the time", async () => {
  const { attach, run } = testWorld();
  const [busy, other] = [attach("busy").machine, attach("other").machine];
  const times = {};
  busy.schedule(() => {
    for (const endMs = busy.uptimeMs() + 100; busy.uptimeMs() < endMs; );
  }, 0);
  for (const machine of [busy, other])
    machine.schedule(() => {
      times[machine.name] = Math.round(machine.nowMs);
    }, 5);
  await run(200);
  expect(times).toEqual({ busy: 100, other: 5 });
});

test("real work takes no simulated time, and what a machine's promise throws is that machine's", async () => {
  const { attach, world, run, crashes } = testWorld();
  const [first, second] = [attach("first").machine, attach("second").machine];
  second.schedule(() => {}, 1);
  void first
    .realWork(() => new Promise((resolve) => setTimeout(resolve, 20)))
    .then(() => Promise.reject(new Error(`at ${Math.floor(world.nowMs)}`)));
  await run(100);
  expect(crashes).toEqual([{ machine: "first", thrown: new Error("at 0"), how: "rejection" }]);
});

const NARROW = { rttMs: 40, downBytesPerSec: 10_000 };
const lengthOf = (reads: Buffer[]) => Buffer.concat(reads).length;

test("a stream on a limited link delivers its rate despite loss, and makes its writer wait", async () => {
  const { near, far, run } = await connected({ network: { ...NARROW, lossPct: 5 } });
  const accepted = Array.from({ length: 100 }, () => far.connection.write(new Uint8Array(1000)));
  far.connection.end();
  // The send buffer takes 64 KiB, and half of the link's queue 6 kB more.
  expect(accepted.indexOf(false)).toBe(71);
  await run(5000);
  expect(lengthOf(near.reads)).toBeGreaterThan(46_000);
  expect(lengthOf(near.reads)).toBeLessThanOrEqual(50_000);
  expect(far.news).toEqual(["opened"]);
  await run(5300);
  expect([lengthOf(near.reads), near.news, far.news]).toEqual([100_000, ["opened", "ended"], ["opened", "drained"]]);
});

test.each([false, true])("a stream's backlog does not hold up a new connection (reset: %s)", async (isReset) => {
  const { far, client, listen, run } = await connected({ network: NARROW });
  far.connection.write(new Uint8Array(400_000));
  if (isReset) client.loseConnections();
  const second = listen(client.connect("localhost", 80));
  await run(1000);
  expect(second.news).toEqual(["opened"]);
});

test("UDP is dropped at a full queue or for its size, and each client has its own line", async () => {
  const { server, client, attach, network, run } = await connected({ network: { ...NARROW, maxDatagramBytes: 1000 } });
  const counts = [0, 0];
  let overflowed = 0;
  network.traffic.onSend.push(({ hasOverflowed }) => hasOverflowed && overflowed++);
  for (const [index, adapter] of [client, attach("other")].entries()) {
    adapter.udpPorts.set(9, () => counts[index]++);
    for (const length of [1001, ...Array(15).fill(1000)])
      server.sendDatagram(9, adapter.address, 9, new Uint8Array(length));
  }
  await run(550);
  expect(counts).toEqual([5, 5]);
  await run(5000);
  expect([counts, overflowed]).toEqual([[10, 10], 10]);
});
