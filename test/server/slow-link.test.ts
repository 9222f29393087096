import { expect, test } from "vitest";
import { SimulatedLink } from "../../src/index.js";
import { Relay } from "../../src/transport/relay.js";
import { floodWithEvents, heavy } from "../support/heavy.js";
import { inMemory, joined, metric, serveInMemory, settled, sleep, until } from "./support.js";

/** Puts a bottleneck on a client's link. */
const narrowed = (downBytesPerSec: number) => (link) => {
  const relay = new Relay(link, { up: 0, down: 0 });
  relay.divert(new SimulatedLink({ clock: inMemory().clock, network: { rttMs: 40, downBytesPerSec }, seed: 1 }));
  return relay;
};
const input = () => ({ aim: 0 });

test("the room and the metrics show which player is limited, and for how long", async () => {
  const game = heavy({ busy: 400 });
  const server = await serveInMemory({ game });
  await joined(server, { game, input });
  await joined(server, { game, input, tamper: narrowed(8000) });
  await settled(sleep(6000));

  const [fast, slow] = server.rooms[0].players;
  expect([fast, slow]).toMatchObject([{ limited: false, limitedPct: 0 }, { limited: true }]);
  expect(slow.limitedPct).toBeGreaterThan(70);
  expect(await metric(server, "limited_clients")).toBe(1);
  expect(await metric(server, "skipped_snapshots_total")).toBeGreaterThan(30);
  const share = (await metric(server, "limited_seconds_total")) / (await metric(server, "client_seconds_total"));
  expect(share).toBeCloseTo(slow.limitedPct / 200, 1);
});

test("a client that is sent away as behind is counted", async () => {
  const game = heavy({});
  const server = await serveInMemory({ game });
  const client = await joined(server, { game, input, tamper: narrowed(4000) });
  floodWithEvents(server.rooms[0].driver.end.match, game);
  expect(await until(() => client.refusal)).toMatchObject({ reason: "behind" });
  expect(await metric(server, 'refusals_total{reason="behind"}')).toBe(1);
});
