import { describe, expect, test } from "vitest";
import { Recording } from "../../src/recording/recording.js";
import { walker } from "../support/wired.js";
import { LOSSY, MODES, Party, type Peer, restless, seeds } from "./party.js";

const WIFI = { rttMs: 80, jitterMs: 20, lossPct: 5, reorder: true };
const say = (peer: Peer, n: number) => peer.client.send("say", { n, text: "" });
const said = (peer: Peer, by = "") => peer.heard("said").flatMap(({ data }) => (data.text === by ? [data.n] : []));

describe.each(MODES)("host migration in %s", (mode) => {
  const game = walker({ mode });
  function playing(count: number, seed = 1, network: any = WIFI, rules = game) {
    const party = new Party(rules, network, seed);
    const peers = party.seat(...seeds(count).map(() => ({})));
    for (const [index, peer] of peers.entries()) peer.held = restless(seed * 10 + index);
    party.run(300 + seed * 7);
    return { party, peers };
  }
  /** Play goes on, with one state everywhere and no repair, and each of these peers' taps gets through. */
  function expectPlay(party: Party, ...peers: Peer[]) {
    party.run(1000);
    const before = peers.map((peer) => party.player(peer).taps);
    for (const peer of peers) peer.client.press({ tap: true });
    party.run(1000);
    expect(peers.map((peer) => party.player(peer).taps - 1)).toEqual(before);
    expect(party.agrees(...peers)).toBe(true);
    expect(peers.flatMap((peer) => peer.desyncs)).toEqual([]);
  }

  test("a peer drops under uneven loss and then the host: all agree on each tick of leaving, and play goes on", () => {
    for (const seed of seeds(4)) {
      const party = new Party(walker({ mode, graceMs: 1000 }), WIFI, seed);
      const [host, a, b, dropper] = party.seat({}, { network: LOSSY }, { network: { rttMs: 30 } }, {});
      dropper.crash();
      party.until(() => [host, a, b].every((peer) => peer.heard("left").length === 1));
      host.crash();
      party.untilHost(2, a, b);
      expectPlay(party, a, b);
      expect(a.heard("left").map(({ seat }) => seat)).toEqual([3, 0]);
      expect(b.heard("left")).toEqual(a.heard("left"));
      expect(host.heard("left")).toEqual(a.heard("left").slice(0, 1));
    }
  });

  test("a successor that is behind takes the ticks that another peer has confirmed", () => {
    for (const seed of seeds(8)) {
      const { party, peers } = playing(3, seed, seed % 2 ? WIFI : LOSSY);
      const [host, behind, ahead] = peers;
      behind.link.cut("down", 10_000);
      say(ahead, 7);
      party.run(500 * seed);
      ahead.mayHost = false;
      host.crash(true);
      expect(ahead.follower.confirmedTick).toBeGreaterThan(behind.follower.confirmedTick + 15);
      party.untilHost(2, behind, ahead);
      expectPlay(party, behind, ahead);
      expect([party.hosts[1], behind.baselines.length, ahead.baselines.length]).toEqual([behind, 1, 1]);
      expect([said(behind), said(ahead)]).toEqual([[7], [7]]);
      expect(party.server.dropped).toMatchObject({ malformed: 0, unexpected: 0 });
    }
  });

  test("commands, confirmed events and taps happen exactly once across it", () => {
    for (const seed of seeds(9)) {
      const { party, peers } = playing(3, seed, seed % 2 ? WIFI : LOSSY);
      const [host, a, b] = peers;
      for (const n of seeds(60)) {
        if (n === 20) host.crash(seed % 3 > 0);
        if (n === 20) for (const peer of [a, b]) peer.client.press({ tap: true });
        if (n === 20) party.run(20);
        say(a, n);
        b.client.send("say", { n, text: "b" });
        party.run(seed % 3 > 0 ? 30 : 160);
      }
      party.untilHost(2, a, b);
      expectPlay(party, a, b);
      expect([said(a), said(a, "b")]).toEqual([seeds(60), seeds(60)]);
      expect(b.heard("said")).toEqual(a.heard("said"));
      expect([party.player(a).taps, party.player(b).taps]).toEqual([2, 2]);
    }
  });

  test.each([1, 2])("a peer with ticks that never counted starts afresh, %i hosts later", (hosts) => {
    for (const seed of seeds(3)) {
      const { party, peers } = playing(4, seed);
      const [host, a, b, late] = peers;
      for (const peer of [a, b]) peer.link.cut("down", 10_000);
      party.run(700);
      late.isOffline = true;
      say(late, 1);
      host.crash(true);
      expect(late.follower.confirmedTick).toBeGreaterThan(a.follower.confirmedTick + 20);
      party.untilHost(2, a, b);
      party.run(1500);
      const stays = party.hosts[1] === a ? b : a;
      if (hosts === 2) party.hosts[1]!.crash(true);
      // Those who were away under the last host are not waited for.
      expect(party.untilHost(1 + hosts, stays)).toBeLessThan(1500);
      late.comeOnline();
      party.untilHost(1 + hosts, stays, late);
      expectPlay(party, stays, late);
      expect([late.baselines.length, late.client.seat, said(stays)]).toEqual([2, 3, [1]]);
    }
  });

  test("a host that leaves is out of the match on one tick, and play goes on within two seconds", () => {
    for (const seed of seeds(5)) {
      const { party, peers } = playing(3, seed);
      const [host, a, b] = peers;
      host.client.leave();
      expect(party.untilHost(2, a, b)).toBeLessThan(2000);
      expectPlay(party, a, b);
      expect(a.heard("left")).toMatchObject([{ seat: 0 }]);
      expect(b.heard("left")).toEqual(a.heard("left"));
    }
  });

  test("the successor may go too, at any moment of taking over", () => {
    for (const seed of seeds(8)) {
      const { party, peers } = playing(4, seed);
      for (const peer of peers.slice(1)) say(peer, peer.client.seat);
      peers[0].crash(true);
      party.until(() => party.hosts.length === 2);
      party.run((seed - 1) * 90);
      party.hosts[1]!.crash(true);
      const rest = peers.filter((peer) => !peer.isOffline);
      party.untilHost(3, ...rest);
      expectPlay(party, ...rest);
      expect(rest[0]!.heard("said")).toEqual(rest[1]!.heard("said"));
      for (const peer of rest) expect(said(peer).filter((n) => n === peer.client.seat)).toHaveLength(1);
    }
  });

  test.each([0, 300, 3000])("a deposed host that is back %i ms later returns to its seat", (laterMs) => {
    for (const seed of seeds(2)) {
      const { party, peers } = playing(3, seed);
      const [host, a, b] = peers;
      host.isOffline = true;
      party.until(() => party.hosts.length === 2);
      party.run(laterMs);
      expect(host.follower.confirmedTick).toBeGreaterThan(party.tick + 200);
      host.comeOnline();
      party.until(() => host.baselines.length === 2);
      party.untilHost(2, host, a, b);
      expectPlay(party, host, a, b);
      expect([host.client.seat, host.dialer.host, a.heard("left"), a.baselines.length]).toEqual([0, undefined, [], 1]);
    }
  });

  test("a key stays held across it, and the new host has a recording that opens", async () => {
    const { party, peers } = playing(2, 1, { rttMs: 80 });
    const [host, a] = peers;
    a.held = { run: true };
    party.run(500);
    const [{ tick }, { x }] = [party, party.player(a)];
    host.crash(true);
    party.untilHost(2, a);
    party.run(1000);
    expect(party.player(a).x - x).toBe(party.tick - tick);
    const recording = new Recording(await a.client.link.requestRecording());
    const ticks = Array.from(recording.entries(a.client.model), (entry) => "tick" in entry && entry.tick.number);
    expect(ticks.filter(Boolean).length).toBeGreaterThan(60);
    expect(ticks).toContain(party.tick);
  });

  test("a room that is still waiting gets a new host, and starts when it fills", () => {
    for (const seed of seeds(3)) {
      const { party, peers } = playing(3, seed, WIFI, walker({ mode }, { min: 4, max: 4 }));
      const [host, a, b] = peers;
      say(a, 1);
      host.crash(seed > 1);
      party.until(() => party.hosts.length === 2 && party.match.roster.seated === 2);
      expect(party.match.phase).toBe("waiting");
      const [c, d] = party.seat({}, {});
      expectPlay(party, a, b, c, d);
      expect(said(a)).toEqual([1]);
    }
  });

  test("a peer that is joining as the host goes gets one seat, and never restarts the match", () => {
    const stages = new Set<string>();
    for (const seed of seeds(12)) {
      const { party, peers } = playing(2, seed, { rttMs: 80 });
      const [host, a] = peers;
      const joiner = party.add();
      const { end } = joiner.client.driver;
      if (seed % 4 === 0)
        joiner.filter = ({ direction, index }) => (direction === "down" && index > 0 ? "drop" : undefined);
      party.until(() => end.isWelcome);
      party.run(seed * 15);
      const { tick } = party;
      // The joiner asks first.
      a.clock.pause(400);
      host.crash(true);
      party.run(60);
      joiner.filter = undefined;
      stages.add(`${end.snapshots.received > 0} ${joiner.baselines.length}`);
      party.untilHost(2, a, joiner);
      expect(party.tick).toBeGreaterThan(tick - 10);
      expectPlay(party, a, joiner);
      expect(a.heard("came").filter(({ seat }) => seat > 1)).toHaveLength(1);
    }
    expect([...stages].sort()).toEqual(["false 0", "true 0", "true 1"]);
  });
});
