import { MachineClock } from "../../src/kit/machine-clock.js";
import { VirtualClock } from "../../src/kit/virtual-clock.js";
import { SimulatedLink } from "../../src/transport/simulated/simulated-link.js";

/** A link whose client sends numbered packets from one reused buffer, and whose server notes what arrives. */
export function rig(network, seed = 1) {
  const clock = new VirtualClock();
  const serverClock = new MachineClock(clock);
  const link = new SimulatedLink({ clock, network, seed, serverClock });
  const sentAtMs = [];
  const arrivals = [];
  const word = new Uint32Array(1);
  const bytes = new Uint8Array(word.buffer);
  link.server.onPacket = (packet) => {
    const id = packet[0] | (packet[1] << 8) | (packet[2] << 16);
    arrivals.push({ id, atMs: clock.now(), delayMs: clock.now() - sentAtMs[id] });
  };
  function send(count, gapMs = 1000 / 60) {
    for (let i = 0; i < count; i++) {
      word[0] = sentAtMs.push(clock.now()) - 1;
      link.client.send(bytes);
      clock.advance(gapMs);
    }
  }
  /** Lets everything arrive, and returns the packets' numbers in order of arrival. */
  function drain() {
    clock.runUntil(Infinity);
    return arrivals.map(({ id }) => id);
  }
  return { clock, serverClock, link, arrivals, send, drain };
}
