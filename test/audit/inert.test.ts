import { readdirSync, readFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { writeProject } from "../support/project.js";
import { findingsOf } from "./support.js";

const options = { network: "perfect", matches: 1, seconds: 1, players: 1 };

test("a module that acts on a variable which is not set changes nothing outside itself", async () => {
  const folder = writeProject({ "save.txt": "kept" });
  let connections = 0;
  const server = createServer((_request, response) => response.end()).on("connection", () => connections++);
  await new Promise((resolve) => server.listen(0, "127.0.0.1", resolve));
  onTestFinished(() => void server.close());
  const { port } = server.address();
  const top = `import { execFileSync } from "node:child_process";
    import fs, { rmSync, writeFileSync } from "node:fs";
    import { mkdir, open } from "fs/promises";
    import { get } from "node:http";
    import { Socket } from "node:net";
    const at = (name) => ${JSON.stringify(folder)} + "/" + name;
    const acts = [
      () => rmSync(at("save.txt")),
      () => writeFileSync(at("written"), ""),
      () => fs.closeSync(fs.openSync(at("save.txt"), "w")),
      () => fs.createWriteStream(at("streamed")).end("x"),
      () => fs.promises.writeFile(at("promised"), ""),
      () => mkdir(at("folder")),
      () => open(at("opened"), "a").then((file) => file.close()),
      () => execFileSync(process.execPath, ["-e", "fs.writeFileSync(process.argv[1], '')", at("started")]),
      () => fetch("http://127.0.0.1:${port}"),
      () => new Promise((resolve) => get("http://127.0.0.1:${port}", resolve)),
      () => new Promise((resolve) => new Socket().connect(${port}, "127.0.0.1", resolve)),
    ];
    const isReset = process.env.RESET_THE_SAVES !== undefined; // <-
    if (isReset) for (const act of acts) try { await act(); } catch {}
    const lives = fs.readFileSync(at("save.txt"), "utf8").length + Number(isReset);`;
  const findings = await findingsOf({ top, step: "world.round = lives;" }, options);
  expect(findings).toMatchObject([{ kind: "machine-dependent", message: expect.stringContaining("RESET_THE_SAVES") }]);
  expect(readdirSync(folder)).toEqual(["save.txt"]);
  expect(readFileSync(join(folder, "save.txt"), "utf8")).toBe("kept");
  expect(connections).toBe(0);
});
