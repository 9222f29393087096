import { check } from "tickproof/lab";
import { expect, test } from "vitest";
import { start, until } from "../campaign/support.js";
import { freePort, startRedis } from "../support/redis.js";
import { counterProject, QUICK } from "./reports-support.js";

test("a queue's worker gives the report of a thread, and the same message for a mistake", async () => {
  const port = await freePort();
  await startRedis(port, "secret");
  const queue = `redis://:secret@127.0.0.1:${port}`;
  const worker = start(["worker", "--queue", queue, "--workers", "1"]);
  await until(() => worker.stderr.includes("Taking batches"));
  const options = { ...QUICK, project: counterProject(), matches: 10, settings: { bug: true } };

  const wrong = { ...options, settings: { port: 9001 } };
  const { message } = await check(wrong).catch((error) => error);
  expect(message).toContain("9001");
  await expect(check({ ...wrong, queue })).rejects.toMatchObject({ name: "UsageError", message });

  const { digest, cells, findings } = await check(options);
  expect(await check({ ...options, queue })).toMatchObject({ digest, cells, findings: [{ logs: findings[0].logs }] });
});
