import { describe, expect, test } from "vitest";
import { NETWORKS } from "../../src/transport/simulated/network.js";
import { steps } from "../client/seated.js";
import { arena } from "./arena.js";
import { MODES, Party, type Peer, restless, sampleFrames } from "./party.js";

const effectsOf = (peer: Peer, durationMs: number) =>
  sampleFrames(peer, durationMs, ({ effects, cancelled }) => [
    ...effects.map(({ predicted, id }: any) => `${predicted ? "predicted" : "confirmed"} ${id}`),
    ...cancelled.map(({ id }: any) => `cancelled ${id}`),
  ]).flat();

describe.each(MODES)("the view in %s", (mode) => {
  const game = arena({ mode });

  test("moves evenly at any frame rate on wifi, for a player and a spectator, with no skip and never backwards", () => {
    const party = new Party(game, NETWORKS.wifi, 2);
    const [host, ...others] = party.seat({}, {}, { options: { spectator: true } });
    host.held = { run: true };
    party.run(3000);
    for (const peer of others) {
      for (const frameMs of [4, 1000 / 60, 41]) {
        const drawn = sampleFrames(peer, 5000, (view) => view.state.players[0].x, frameMs);
        const speeds = steps(drawn).map((dx) => (1000 * dx) / frameMs);
        expect(Math.max(...speeds)).toBeLessThan(80);
        expect(Math.min(...speeds)).toBeGreaterThanOrEqual(0);
        expect(speeds.filter((speed) => Math.abs(speed - 60) <= 6).length / speeds.length).toBeGreaterThan(0.95);
      }
    }
  });

  test("never shows a teleport on its way, also when it is learnt of late", () => {
    const party = new Party(game, { rttMs: 200 });
    const [host, guest] = party.seat({}, {});
    for (const peer of [host, guest]) {
      guest.link.cut("down", 150);
      peer.client.press({ blink: true });
      const drawn = sampleFrames(guest, 1000, (view) => view.state.players[peer.client.seat].x, 3);
      expect([...new Set(drawn)]).toEqual([0, 20]);
    }
    expect(guest.depths.length > 0).toBe(mode === "rollback");
  });

  test("ends on the last tick, with the outcome, for all", () => {
    const party = new Party(game, NETWORKS.wifi);
    const peers = party.seat({}, {}, {});
    for (const peer of peers) peer.held = { run: true };
    peers[1].client.send("stop", {});
    party.run(1000);
    for (const { client } of peers) {
      client.view();
      party.run(1000);
      expect([client.status, client.view().outcome]).toEqual(["ended", 7]);
      expect(client.view().state).toEqual(party.match.current!.state);
    }
  });

  test("starts an effect once, however often its tick is run", () => {
    const party = new Party(arena({ mode, inputDelayTicks: 0, maxRollbackTicks: 30 }), { rttMs: 300 });
    const [host, guest] = party.seat({}, {});
    host.held = restless(1, 1);
    guest.client.press({ swing: true });
    expect(effectsOf(guest, 1500)).toEqual([mode === "rollback" ? "predicted 1" : "confirmed 1"]);
    expect(guest.depths.filter((depth) => depth >= 5).length > 50).toBe(mode === "rollback");
    expect(guest.heard("hit")).toHaveLength(1);
  });
});

describe("a rollback", () => {
  function duel() {
    const party = new Party(arena({ mode: "rollback", inputDelayTicks: 0, maxRollbackTicks: 30 }), { rttMs: 300 });
    const [host, guest] = party.seat({}, {});
    party.run(2000);
    return { party, host, guest };
  }

  test.each([
    ["reveals a hit late starts its effect once", true, [expect.stringMatching(/^(predicted|confirmed) 1$/)], 1],
    ["undoes a hit cancels the effect that it had started", false, ["predicted 1", "cancelled 1"], 0],
  ])("that %s", (_claim, wasGuarding, effects, hits) => {
    const { party, host, guest } = duel();
    host.held = { guard: wasGuarding };
    party.run(1000);
    guest.client.press({ swing: true });
    const early = effectsOf(guest, 230);
    host.held = { guard: !wasGuarding };
    const onTime = effectsOf(guest, 130);
    expect([early, onTime.length]).toEqual([[], 1 - hits]);
    expect([...onTime, ...effectsOf(guest, 1500)]).toEqual(effects);
    expect(guest.heard("hit")).toHaveLength(hits);
  });

  test("is eased in what is drawn, and whole in what is simulated", () => {
    const { party, host, guest } = duel();
    host.held = { run: true };
    const simulated = () => (guest.follower.original.players[0] as any).x;
    const frames = sampleFrames(guest, 1200, (view) => [view.state.players[0].x, simulated()]);
    const [drawn, actual] = [0, 1].map((column) => frames.map((frame) => frame[column])) as [number[], number[]];
    expect(Math.max(...steps(actual))).toBeGreaterThanOrEqual(8);
    expect(Math.max(...steps(drawn))).toBeLessThan(2);
    expect(Math.min(...steps(drawn))).toBeGreaterThanOrEqual(0);
    expect(Math.abs(actual.at(-1)! - drawn.at(-1)!)).toBeLessThanOrEqual(1);
    expect([party.agrees(guest), guest.desyncs]).toEqual([true, []]);
  });
});
