// The client that `connect` returns, on the virtual clock and a simulated link.

import { checkConnectOptions } from "../../src/client/connect-options.js";
import { GameClient } from "../../src/client/game-client.js";
import { PEER_SUPPORT } from "../../src/client/peers/support.js";
import { KeptTicks } from "../../src/client/view/kept-ticks.js";
import { SHOOTER_SUPPORT } from "../../src/client/view/shooter-support.js";
import { createRandom, type Network, SimulatedLink } from "../../src/index.js";
import { MachineClock } from "../../src/kit/machine-clock.js";
import type { Room } from "../support/wired.js";

export function seat(room: Room<any>, options: object = {}, network: Network = room.options.network ?? { rttMs: 80 }) {
  const clock = new MachineClock(room.clock);
  const links: SimulatedLink[] = [];
  const statuses: string[] = [];
  const errors: (Error | undefined)[] = [];
  const state = { reachable: true };
  const seed = room.server.end.connections.length + 1;
  const onStatus = (status: string, error: Error | undefined) => {
    statuses.push(status);
    if (status === "closed") errors.push(error);
  };
  // GameClient itself ignores an option that it does not know.
  checkConnectOptions({ game: room.game, ...options });
  const client: any = new GameClient(
    { game: room.game, onStatus, ...options },
    {
      clock,
      KeptTicks,
      random: createRandom(seed),
      mode: room.model.hasPeers ? PEER_SUPPORT : SHOOTER_SUPPORT,
      settled: (error) => error && errors.push(error),
      dial(_room, done) {
        if (!state.reachable) return done(new Error("unreachable"));
        const link = new SimulatedLink({
          clock: room.clock,
          clientClock: clock,
          network,
          seed: seed * 100 + links.length,
        });
        links.push(link);
        room.server.attach(link.server);
        done(Object.assign(link.client, { room: "ROOM", transport: "datagrams" }) as any);
      },
    },
  );
  room.run(2000);
  return { client, clock, links, statuses, errors, state, keys: client.sampler.keys.latch };
}

/** Draws frames for a while, and returns what `take` makes of each. */
export function sampleFrames<T>(
  room: Room<any>,
  client: any,
  durationMs: number,
  take: (view: any) => T,
  frameMs = 7,
): T[] {
  const frames: T[] = [];
  for (let left = durationMs; left > 0; left -= frameMs) {
    room.run(frameMs);
    frames.push(take(client.view()));
  }
  return frames;
}

export const steps = (values: number[]) => values.slice(1).map((value, index) => value - values[index]!);
