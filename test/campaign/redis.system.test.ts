import { once } from "node:events";
import { createServer } from "node:tls";
import { expect, onTestFinished, test } from "vitest";
import { connectRedis } from "../../src/lab/campaign/queue/redis.js";
import { freePort, startRedis } from "../support/redis.js";

test.each([
  ["localhost", ["localhost"]],
  ["127.0.0.1", []],
])("rediss://%s sends the server names %j", async (host, expected) => {
  const names = [];
  const SNICallback = (name, done) => {
    names.push(name);
    done(new Error("no certificate"));
  };
  const server = createServer({ SNICallback }).listen(0, host);
  onTestFinished(() => void server.close());
  await once(server, "listening");
  const greeted = once(server, "tlsClientError");
  await expect(connectRedis(`rediss://${host}:${server.address().port}`, undefined)).rejects.toThrow("Cannot use");
  await greeted;
  expect(names).toEqual(expected);
});

test("the command for a worker keeps the user and the database, and not the password", async () => {
  const port = await freePort();
  await startRedis(port, "hunter2");
  const { redis, workerHint } = await connectRedis(`redis://default:hunter2@127.0.0.1:${port}/3`, undefined);
  redis.disconnect();
  expect(workerHint).toBe(
    `put the password in TICKPROOF_QUEUE_PASSWORD and run: tickproof worker --queue redis://default@127.0.0.1:${port}/3`,
  );
});
