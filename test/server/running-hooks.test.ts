import { setTimeout as sleep } from "node:timers/promises";
import { expect, it } from "vitest";
import { joined, serve, until } from "./support.js";

/** Longer than a test may take, so that a wait which runs into the bound fails. */
const limits = { hookMs: 600_000 };

it.each(["drain", "close"])("%s() waits for a hook, and then for the onError of its rejection", async (method) => {
  const heard = [];
  const server = await serve({
    limits: { ...limits, drainMs: 0 },
    // biome-ignore lint/suspicious/noThenProperty: a thenable that is no promise is the case under test.
    onEnd: () => ({ then: (_resolve, reject) => setTimeout(reject, 200, new Error("not saved")) }),
    onError: (error) => sleep(100).then(() => heard.push(error.message)),
  });
  await joined(server);
  await server[method]();
  expect(heard).toEqual(["not saved"]);
});

it("close() waits for the onError of a room that has just failed", async () => {
  const heard = [];
  const server = await serve({ limits, onError: (error) => sleep(300).then(() => heard.push(error.rule)) });
  const client = await joined(server);
  client.end.command("crash", {});
  await until(() => client.refusal);
  await server.close();
  expect(heard).toEqual(["step"]);
});

it("gives up on a hook after hookMs, and says so", async () => {
  const errors = [];
  const onError = (error) => errors.push(error.message);
  const server = await serve({ limits: { hookMs: 50 }, onEnd: () => new Promise(() => {}), onError });
  await joined(server);
  await server.close();
  expect(errors).toEqual([expect.stringContaining("1 call of a hook after 50 ms")]);
});

it.each(["drain", "close"])("a hook that awaits %s() does not wait for itself", async (method) => {
  let finished = false;
  const server = await serve({
    limits,
    async onEnd() {
      await sleep(10);
      await server[method]();
      finished = true;
    },
  });
  (await joined(server)).end.command("win", {});
  await until(() => finished);
  expect(server.rooms).toEqual([]);
});

it("hooks that await a close() that has begun do not hold it up for good", async () => {
  let finished = 0;
  const server = await serve({
    limits: { hookMs: 100 },
    onEnd: () =>
      sleep(10)
        .then(() => server.close())
        .then(() => finished++),
    onError() {},
  });
  await Promise.all([joined(server, { create: true }), joined(server, { create: true })]);
  await server.close();
  await expect.poll(() => finished).toBe(2);
});
