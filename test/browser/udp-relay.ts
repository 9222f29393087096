import { createSocket, type Socket } from "node:dgram";
import { once } from "node:events";
import { createRandom } from "../../src/math/random.js";

/** What a relay does to each direction. It may be changed at any time. */
export interface Path {
  delayMs?: number;
  lossPct?: number;
  /** How many datagrams are lost in a row, on average. */
  burstPackets?: number;
  bytesPerSec?: number;
  /** What waits at the bottleneck. A datagram that would wait longer is dropped. */
  queueMs?: number;
}

const LOOPBACK = "127.0.0.1";

/** A network beneath SCTP: forwards UDP between whoever sends to `port` and `targetPort`, both on loopback. */
export async function udpRelay(targetPort: number, path: Path) {
  const [front, back] = [createSocket("udp4"), createSocket("udp4")];
  await Promise.all([front, back].map((socket) => once(socket.bind(0, LOOPBACK), "listening")));
  let callerPort = 0;
  let isOpen = true;

  const direction = (socket: Socket, seed: number) => {
    const random = createRandom(seed);
    let freeAtMs = 0;
    let isLosing = false;
    return (datagram: Buffer, port: number): void => {
      const { delayMs = 0, lossPct = 0, burstPackets = 1, bytesPerSec = Infinity, queueMs = 100 } = path;
      const [loss, nowMs] = [lossPct / 100, performance.now()];
      const burstChance = isLosing ? 1 - 1 / burstPackets : loss / (1 - loss) / burstPackets;
      isLosing = random() < (burstPackets > 1 && loss < 1 ? burstChance : loss);
      if (isLosing || freeAtMs - nowMs > queueMs) return;
      freeAtMs = Math.max(freeAtMs, nowMs) + (1000 * datagram.length) / bytesPerSec;
      setTimeout(() => isOpen && socket.send(datagram, port, LOOPBACK), freeAtMs - nowMs + delayMs);
    };
  };
  const [there, home] = [direction(back, 1), direction(front, 2)];
  front.on("message", (datagram, { port }) => {
    callerPort = port;
    there(datagram, targetPort);
  });
  back.on("message", (datagram) => home(datagram, callerPort));
  return {
    port: front.address().port,
    close(): void {
      isOpen = false;
      front.close();
      back.close();
    },
  };
}
