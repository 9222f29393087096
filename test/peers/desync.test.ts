import { describe, expect, test } from "vitest";
import { Recording } from "../../src/recording/recording.js";
import { NETWORKS } from "../../src/transport/simulated/network.js";
import { arena } from "./arena.js";
import { LOSSY, MODES, Party, restless, sampleFrames, seeds } from "./party.js";

const BUG_TICK = 240;

describe.each(MODES)("a desync in %s", (mode) => {
  const game = arena({ mode });
  const wrongBy = (size: number) => ({ game: arena({ mode }, (tick) => (tick === BUG_TICK ? size : 0)) });

  test("is found at its first tick and field, told to both sides with a recording, and repaired", () => {
    for (const seed of seeds(4)) {
      const party = new Party(game, seed % 2 ? NETWORKS.wifi : LOSSY, seed);
      const peers = party.seat({}, wrongBy(3), {});
      for (const [seat, peer] of peers.entries()) peer.held = restless(seat + seed, 2);
      party.run(4000);
      const found = { tick: BUG_TICK, field: expect.stringMatching(/^players.*0.*\.x$/) };
      expect(peers.map(({ desyncs }) => desyncs)).toMatchObject([[], [found], []]);
      const { explanation, recording } = peers[1].desyncs[0];
      expect(explanation).toMatch(/the peer has [\d.]+, the sequencer [\d.]+/);
      expect(party.reports).toEqual([{ ...found, seat: 1, explanation }]);
      const ticks = Array.from(new Recording(recording).entries(peers[1].client.model), ({ tick }: any) => tick.number);
      expect([ticks.length > 60, ticks.at(-1)]).toEqual([true, BUG_TICK]);
      expect([party.agrees(...peers), peers[1].baselines.length]).toEqual([true, 1]);
    }
  });

  test.each([
    [30, { smoothed: 1, snapped: 0 }],
    [3000, { smoothed: 0, snapped: 1 }],
  ])("of size %i is drawn and counted as %o", (size, repairs) => {
    const party = new Party(game);
    const [, wrong] = party.seat({}, wrongBy(size));
    const drawn = sampleFrames(wrong, 3000, (view) => view.state.players[0].x);
    const wayBack = drawn.slice(drawn.lastIndexOf(size)).filter((x) => x > size / 10 && x < size);
    expect([drawn.includes(size), drawn.at(-1), wayBack.length > 10]).toEqual([true, 0, repairs.smoothed === 1]);
    expect(wayBack.length === 0).toBe(repairs.snapped === 1);
    expect(wrong.client.stats().repairs).toEqual(repairs);
  });

  test("is still repaired when the link breaks before the answer comes", () => {
    const party = new Party(game);
    const [, wrong] = party.seat({}, wrongBy(3));
    party.until(() => wrong.follower.confirmedTick >= BUG_TICK);
    party.run(60);
    wrong.client.driver.reconnect();
    party.run(2000);
    expect([party.lines.length, party.agrees(wrong)]).toEqual([2, true]);
    expect(wrong.desyncs).toMatchObject([{ tick: BUG_TICK }]);
  });

  test("on every tick costs the host two states a second at most, and the others nothing", () => {
    const party = new Party(game, { rttMs: 20 });
    const [host, wrong, other] = party.seat({}, { game: arena({ mode }, () => 0.5) }, {});
    const [reports, { heldInputs }] = [party.reports.length, other.client.stats()];
    party.run(10_000);
    expect(party.reports.length - reports).toBeGreaterThan(10);
    expect(party.reports.length - reports).toBeLessThanOrEqual(20);
    expect(wrong.client.status).toBe("playing");
    expect([party.agrees(host, other), other.desyncs, other.baselines.length]).toEqual([true, [], 1]);
    expect(other.client.stats().heldInputs).toBe(heldInputs);
  });
});
