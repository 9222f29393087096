import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { expect, test } from "vitest";
import { eventually, useChromium } from "../browser/chromium.js";
import { runCli } from "../support/project.js";
import { counterFiles, counterProject } from "./reports-support.js";

const open = useChromium({ width: 390, height: 800 });

test.each([
  [{}, "No failures"],
  [{ bug: true }, "listening </pre><script>alert(1)</script> \\u001b[2J"],
  [{ connects: false }, "the client's entry never connects"],
])("the page of a run with %j shows only what was measured, and logs as text", async (settings, expected) => {
  const project = counterProject();
  // The server has printed few lines when this shorter match fails.
  writeFileSync(join(project, "server.ts"), counterFiles()["server.ts"].replace("=== 12", "=== 5"));
  const flags = ["--network", "wifi", "--matches", "2", "--seconds", "2", "--settings", JSON.stringify(settings)];
  await runCli(["check", project, ...flags, "--out", join(project, "out")]);
  const page = await open(pathToFileURL(join(project, "out", "report.html")).href);
  await eventually(() => page.locator("main").innerText()).toContain(expected);
  const tabs = ["Overview", "Netcode", ...("bug" in settings ? ["Inspector"] : [])];
  expect(await page.locator("nav a").allInnerTexts()).toEqual(tabs);
  for (const link of await page.locator("nav a").all()) {
    await link.click();
    await eventually(() => link.getAttribute("aria-current")).toBe("page");
    expect(await page.evaluate("document.documentElement.scrollWidth")).toBe(390);
    // The inspector says what a step function would add.
    const text = (await page.locator("body").innerText()).replace(/^Set existing\.step to see .*$/m, "");
    expect(text).not.toMatch(/\b(rules?(?! out)|bots?|ticks?|corrections?|ledger|anomalies|skew|null|NaN)\b/i);
  }
  if (!("bug" in settings)) return;
  const shown = () => page.getByRole("img", { name: /^The timeline/ }).getAttribute("aria-label");
  await page.getByRole("button", { name: "Zoom in" }).click();
  await eventually(() => page.url()).toContain("span=");
  const zoomed = await shown();
  await page.reload();
  expect(await shown()).toBe(zoomed);
  await page.keyboard.press("Shift+A");
  await eventually(shown).not.toBe(zoomed);
});
