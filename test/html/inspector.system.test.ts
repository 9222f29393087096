import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { expect, test } from "vitest";
import { eventually, useChromium } from "../browser/chromium.js";
import { edit, probeFiles } from "../lab/support.js";
import { runCli, tagFiles, writeProject } from "../support/project.js";

const open = useChromium({ width: 1280, height: 900 });
const ALONE = "visibility: { players: { when: () => false } },";

async function checked(project: string, flags: string) {
  const out = join(writeProject({}), "out");
  await runCli(["check", project, ...flags.split(" "), "--out", out]);
  return pathToFileURL(join(out, "report.html")).href;
}

const tickOf = async (page) => Number(await page.getByRole("slider", { name: "Tick" }).inputValue());
const pictureOf = (page) => page.getByRole("img", { name: /^The game/ }).evaluate((canvas) => canvas.toDataURL());

test("the overview leads to the armed-and-spent parry, whose cause can be read and stepped through", async () => {
  const requests: string[] = [];
  const url = await checked("examples/duel", "--network broadband --matches 1 --seed 3817191850 --seconds 10");
  const page = await open(url, async (page) => page.on("request", (request) => requests.push(request.url())));
  const parry = /action: predicted slash, was massive; step set massiveReady at tick (\d+) \(parry\)/;
  await page
    .getByRole("listitem")
    .or(page.getByRole("row"))
    .filter({ hasText: parry })
    .getByRole("link")
    .first()
    .click();

  const card = page.getByRole("region", { name: "Correction" });
  const causeTick = Number(parry.exec(await card.innerText())?.[1]);
  expect(await card.getByRole("row").allInnerTexts()).toEqual([
    "Field\tPredicted\tAuthority",
    "action\tslash\tmassive",
    "Wrote\tBefore\tAfter",
    "massiveReady\tfalse\ttrue",
  ]);
  expect(await card.getByRole("heading", { level: 3 }).innerText()).toContain(`Caused by step at tick ${causeTick}`);

  // A blank canvas makes a far smaller picture.
  await eventually(async () => (await pictureOf(page)).length).toBeGreaterThan(50_000);
  const [tick, link, both] = [await tickOf(page), page.url(), await pictureOf(page)];
  await page.getByRole("button", { name: "Authority", exact: true }).click();
  await eventually(() => pictureOf(page)).not.toBe(both);
  await page.keyboard.press("ArrowRight");
  await page.keyboard.press("Shift+ArrowRight");
  await page.keyboard.press("ArrowLeft");
  await eventually(() => page.url()).toContain(`tick=${tick + 10}&`);
  await page.keyboard.press("c");
  await eventually(() => tickOf(page)).toBe(causeTick);
  expect(await page.getByRole("region", { name: "This tick" }).innerText()).toContain("parry");
  expect(await page.getByRole("region", { name: "State" }).innerText()).toContain("players (2)");
  await page.getByRole("slider", { name: "Tick" }).press("Space");
  await eventually(() => tickOf(page)).toBeGreaterThan(tick + 10);
  await page.keyboard.press("Home");
  await eventually(() => tickOf(page)).toBeLessThan(causeTick);

  const again = await open(link);
  expect(await again.getByRole("region", { name: "Correction" }).innerText()).toMatch(parry);
  expect(await tickOf(again)).toBe(tick);
  const lanes = again.getByRole("img", { name: /^The timeline/ });
  await lanes.click({ position: { x: 900, y: 60 } });
  await eventually(() => tickOf(again)).toBeGreaterThan(tick + 20);
  await again.keyboard.press("0");
  await eventually(() => lanes.getAttribute("aria-label")).toContain("from tick 0 to");

  // A control that was clicked leaves the keys to the inspector, and one that was reached with Tab keeps them.
  const speed = again.getByRole("combobox", { name: "Speed" });
  await again.keyboard.press("Home");
  await again.getByRole("button", { name: "Zoom in" }).click();
  await again.keyboard.press("Space");
  await again.getByRole("button", { name: "Pause" }).waitFor();
  await again.keyboard.press("Home");
  await speed.click();
  await again.keyboard.press("Escape");
  await again.keyboard.press("ArrowRight");
  await eventually(() => tickOf(again)).toBe(1);
  await again.getByRole("button", { name: "One tick on" }).click();
  await again.keyboard.press("Tab");
  await again.keyboard.press("ArrowRight");
  await again.keyboard.press("Shift+Tab");
  await again.keyboard.press("Space");
  await eventually(async () => [await speed.inputValue(), await tickOf(again)]).toEqual(["2", 3]);
  await again.keyboard.press("Shift+N");
  await eventually(() => again.url()).toMatch(/correction=1&.*speed=2&from=/);
  const shown = await lanes.getAttribute("aria-label");
  await again.reload();
  expect([await speed.inputValue(), await lanes.getAttribute("aria-label")]).toEqual(["2", shown]);
  expect(requests.filter((each) => !each.startsWith("file:"))).toEqual([]);
});

test("a renderer that ignores the ghost gets a second picture, and one that throws gives way to the plain view", async () => {
  const renderer = `renderer: (canvas) => ({ self, tick }) => {
    if (typeof document !== "object") return;
    if (tick === 0) throw new Error("<img src=x></script>");
    canvas.getContext("2d").reset();
    canvas.getContext("2d").fillText(JSON.stringify(self), 0, 20, canvas.width);
  },`;
  const project = writeProject(edit(tagFiles(), "tickproof.config.ts", "mustHappen:", `${renderer} mustHappen:`));
  const url = await checked(project, "--network mobile --players 3 --matches 1 --seconds 5");
  const page = await open(`${url}#/inspect/1?correction=1&tick=junk&seat=99`);
  const picture = page.getByRole("region", { name: "The match" });
  await eventually(() => picture.innerText()).toMatch(/Left: what seat \d predicted. Right: the authority/);
  const pictures = picture.getByRole("img");
  const [left, right] = [await pictures.first().boundingBox(), await pictures.last().boundingBox()];
  expect(right.x).toBeGreaterThanOrEqual(left.x + left.width);
  const drawn = () => pictures.evaluateAll((canvases) => canvases.map((canvas) => canvas.toDataURL()));
  await eventually(async () => new Set(await drawn()).size).toBe(2);
  await picture.getByRole("button", { name: "Authority", exact: true }).click();
  await eventually(() => pictures.count()).toBe(1);
  await page.keyboard.press("Home");
  expect(await picture.getByRole("status").innerText()).toContain("plain view. Error: <img src=x></script>");
  await page.keyboard.press("ArrowRight");
  await eventually(() => picture.getByRole("img", { name: "The players by x and y" }).locator("circle").count()).toBe(
    3,
  );
});

test("a seat is drawn with only what it was sent, and the labels of a short match keep apart", async () => {
  const renderer = `renderer: () => ({ state }) => { globalThis.drawn = state.players.map(({ seat }) => seat); }`;
  const step = `if (ctx.tick === 3) throw new Error("boom");`;
  const files = edit(probeFiles({ step, config: renderer }), "tickproof.config.ts", "setup:", `${ALONE} setup:`);
  const url = await checked(writeProject(files), "--network wifi --players 2 --matches 1 --shrink-sec 0 --workers 1");
  const page = await open(`${url}#/inspect/1?tick=2&seat=1`, (page) =>
    page.addInitScript(() => {
      const { fillText } = CanvasRenderingContext2D.prototype;
      CanvasRenderingContext2D.prototype.fillText = function (text, x, y) {
        if (/^tick/.test(text)) globalThis.labels = [];
        globalThis.labels?.push({ x, y, right: x + this.measureText(text).width });
        fillText.call(this, text, x, y);
      };
    }),
  );
  await eventually(() => page.evaluate("globalThis.drawn")).toEqual([0, 1]);
  await page.getByRole("button", { name: "Sent" }).click();
  await eventually(() => page.url()).toContain("show=sent");
  await page.reload();
  await eventually(() => page.evaluate("globalThis.drawn")).toEqual([1]);
  expect(await page.getByRole("region", { name: "State" }).innerText()).toMatch(/rules let seat 1 see.*players \(1\)/s);

  const labels: any[] = await page.evaluate("labels");
  expect(labels.length).toBeGreaterThan(3);
  expect(labels.filter((a) => labels.some((b) => a !== b && a.y === b.y && a.x < b.right && b.x < a.right))).toEqual(
    [],
  );
});

test("of 18 seats, the first 16 have lanes, and the chosen one", async () => {
  const project = writeProject(edit(tagFiles(), "game.ts", "max: 8", "max: 18"));
  const page = await open(await checked(project, "--network mobile --players 18 --matches 1 --seconds 5"));
  const lanes = () => page.locator(".ins-names button").allInnerTexts();
  const first = Array.from({ length: 16 }, (_, seat) => `Seat ${seat}`);
  const choose = (seat) => page.evaluate((hash) => Object.assign(location, { hash }).hash, `#/inspect/1?seat=${seat}`);
  await choose(15);
  await eventually(lanes).toEqual(first);
  await choose(17);
  await eventually(lanes).toEqual([...first, "Seat 17"]);
});
