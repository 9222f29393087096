import { expect, it } from "vitest";
import { joined, serveInMemory, settled, sleep, until } from "./support.js";

/** More virtual time than a test can get through, so that a wait which runs into the bound fails. */
const limits = { hookMs: 2 ** 31 - 1 };

it.each(["drain", "close"])("%s() waits for a hook, and then for the onError of its rejection", async (method) => {
  const heard = [];
  const server = await serveInMemory({
    limits: { ...limits, drainMs: 0 },
    // biome-ignore lint/suspicious/noThenProperty: a thenable that is no promise is the case under test.
    onEnd: () => ({ then: (_resolve, reject) => sleep(200).then(() => reject(new Error("not saved"))) }),
    onError: (error) => sleep(100).then(() => heard.push(error.message)),
  });
  await joined(server);
  await settled(server[method]());
  expect(heard).toEqual(["not saved"]);
});

it("close() waits for the onError of a room that has just failed", async () => {
  const heard = [];
  const server = await serveInMemory({ limits, onError: (error) => sleep(300).then(() => heard.push(error.rule)) });
  const client = await joined(server);
  client.end.command("crash", {});
  await until(() => client.refusal);
  await settled(server.close());
  expect(heard).toEqual(["step"]);
});

it("gives up on a hook after hookMs, and says so", async () => {
  const errors = [];
  const onError = (error) => errors.push(error.message);
  const server = await serveInMemory({ limits: { hookMs: 50 }, onEnd: () => new Promise(() => {}), onError });
  await joined(server);
  await settled(server.close());
  expect(errors).toEqual([expect.stringContaining("1 call of a hook after 50 ms")]);
});

it.each(["drain", "close"])("a hook that awaits %s() does not wait for itself", async (method) => {
  let finished = false;
  const server = await serveInMemory({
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
  const server = await serveInMemory({
    limits: { hookMs: 100 },
    onEnd: () =>
      sleep(10)
        .then(() => server.close())
        .then(() => finished++),
    onError() {},
  });
  await Promise.all([joined(server, { create: true }), joined(server, { create: true })]);
  await settled(server.close());
  await settled(sleep(200));
  expect(finished).toBe(2);
});
