import { expect, test } from "vitest";
import { Screen } from "../../src/report/terminal/screen.js";
import { figure } from "../../src/text/figures.js";

function linesOf(draw: (screen: Screen) => void, options = {}): string[] {
  const screen = new Screen(options);
  draw(screen);
  return screen.toString().trimEnd().split("\n");
}

test("a table's columns line up under wide, combining and escaped characters", () => {
  const rows = [
    ["初心者", "1"],
    ["e\u0301🎮", "22"],
    ["a\n", "333"],
  ];
  expect(linesOf((screen) => screen.table([["name", "勝利"]], rows))).toEqual([
    "  name    勝利",
    "  初心者     1",
    "  e\u0301🎮       22",
    "  a\\n      333",
  ]);
});

test("prose wraps by the columns that it takes, and is indented by those of its label", () => {
  const word = "あいうえお";
  expect(linesOf((screen) => screen.wrap(Array(4).fill(word), { label: "名前  " }), { columns: 40 })).toEqual([
    `名前  ${word} ${word} ${word}`,
    `      ${word}`,
  ]);
});

test("colour that was asked for is given, though standard output is no terminal", () => {
  expect(linesOf((screen) => screen.line("a", { style: "cyan" }), { color: true })).toEqual(["\x1b[36ma\x1b[39m"]);
});

test("a figure has commas between its thousands, no negative zero, and a dash for no data", () => {
  const values = [1_234_567.891, -1234, -0.004, -0, Number.NaN, null];
  expect(values.map((value) => figure(value, 2))).toEqual(["1,234,567.89", "-1,234.00", "0.00", "0.00", "–", "–"]);
});
