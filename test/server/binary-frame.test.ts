import { expect, test } from "vitest";
import { Receiver } from "ws";
import { MAX_PACKET_BYTES } from "../../src/netcode/wire/protocol.js";
import { binaryFrame } from "../../src/server/admission/binary-frame.js";

test("ws reads a packet of every length back from its frame", () => {
  const packets = Array.from({ length: MAX_PACKET_BYTES + 1 }, (_, length) => Buffer.alloc(length, length));
  const read = [];
  const receiver = new Receiver().on("message", (data, isBinary) => read.push(isBinary && data.toString("hex")));
  receiver.write(Buffer.concat(packets.map(binaryFrame)));
  expect(read).toEqual(packets.map((packet) => packet.toString("hex")));
});
