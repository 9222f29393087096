import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { expect, test } from "vitest";
import { readJson } from "../../src/node/saved-files.js";
import { bundleForBrowser } from "../../src/project/browser-bundle.js";
import { bundleProject } from "../../src/project/bundle.js";
import { writeProject } from "../support/project.js";

const CONFIG = "tickproof.config.ts";
const ansi = (text) => Buffer.from(text, "latin1");

test.each([
  ["a b/rules.ts", "", '\r\nexport default "Café";'],
  ["rules.cjs", "", '\nmodule.exports = "Café";'],
  ["names.json", "", '[\n"Café"]'],
  ["names.txt", "", "\nCafé"],
  ["names.csv", "?raw", "\nCafé"],
  ["logo.svg", "", "<svg>\nCafé</svg>"],
  ["page.module.css", "", '\np::after { content: "Café" }'],
])("%s in Windows-1252 is refused by name and line, in the lab and for a page", async (name, suffix, text) => {
  const root = writeProject({ [CONFIG]: `import "./${name}${suffix}"; export default 1;`, [name]: ansi(text) });
  const refusal = { message: `${name}:2: This file is not UTF-8. Save it as UTF-8.` };
  await expect(bundleProject(root)).rejects.toMatchObject(refusal);
  const page = bundleForBrowser({ root, configFile: join(root, CONFIG) }, "dev/play/page/main.js");
  await expect(page).rejects.toMatchObject(refusal);
});

test("a replacement character that was typed, and an installed package's old comment, are taken", async () => {
  const root = writeProject({
    [CONFIG]: 'import old from "old"; export default [old, "\ufffd"];',
    "node_modules/old/index.js": ansi("// © 1999\nmodule.exports = 1999;"),
  });
  expect((await bundleProject(root)).code).toContain("1999");
});

test("a saved JSON file in Windows-1252 is refused too", async () => {
  const file = join(writeProject({ "a.json": ansi('"Café"') }), "a.json");
  await expect(readJson(file, "")).rejects.toThrow("a.json:1: This file is not UTF-8");
});

test("a machine has its own crypto where the real one is read-only, as it is in Deno", () => {
  const script = `Object.defineProperty(globalThis, "crypto", { value: crypto, writable: false });
    const { createGlobals } = await import(${JSON.stringify(new URL("../../dist/project/globals/globals.js", import.meta.url))});
    const own = createGlobals({ seed: 1, nowMs: () => 0, onAmbient() {} });
    console.log(own.globalThis.crypto === own.crypto, own.crypto !== crypto);`;
  const env = { ...process.env, FORCE_COLOR: "0" };
  expect(execFileSync(process.execPath, ["--input-type=module", "-e", script], { env, encoding: "utf8" })).toBe(
    "true true\n",
  );
});
