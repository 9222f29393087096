import { expect, onTestFinished, test, vi } from "vitest";
import { senderOn } from "../../src/client/sockets/data-channel.js";

/** An open channel that queues all it is given, on a clock that the test moves. */
function queueing() {
  vi.useFakeTimers({ toFake: ["performance"] });
  onTestFinished(() => void vi.useRealTimers());
  const channel = {
    readyState: "open",
    bufferedAmount: 0,
    send: (data) => (channel.bufferedAmount += data.length),
  };
  return { channel, send: senderOn(channel) };
}

test("a channel whose queue has stood for over 20 ms takes nothing until it is empty", async () => {
  const { channel, send } = queueing();
  const queuedAfter = async (waitMs: number) => {
    await vi.advanceTimersByTimeAsync(waitMs);
    send(new Uint8Array(10));
    return channel.bufferedAmount;
  };
  expect([await queuedAfter(1000), await queuedAfter(20), await queuedAfter(1)]).toEqual([10, 20, 20]);
  channel.bufferedAmount = 5;
  expect(await queuedAfter(1)).toBe(5);
  channel.bufferedAmount = 0;
  expect(await queuedAfter(1)).toBe(10);
});

test("a slow task sends all of its packets, up to 64 KiB", () => {
  const { channel, send } = queueing();
  for (let i = 0; i < 100; i++) {
    send(new Uint8Array(1000));
    vi.advanceTimersByTime(5);
  }
  expect(channel.bufferedAmount).toBe(66_000);
});
