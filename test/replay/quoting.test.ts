import { execFileSync } from "node:child_process";
import fc from "fast-check";
import { expect, test } from "vitest";
import { firstWord, jsonWord, parseJsonWord, reproduceCommand, shellWord } from "../../src/lab/plan/reproduce.js";
import { replayCommand } from "../../src/report/launcher.js";

const unit = fc.constantFrom(..."aZ0 \\/'\"`$%!&|<>^(){};,@#=~*?é“”„‘’\n");
const text = fc.string({ unit, maxLength: 12 });
const RUNS = { seed: 1, numRuns: 2000 };

test("a POSIX shell hands each word over as it was", () => {
  const words = fc.sample(text, { ...RUNS, numRuns: 300 });
  const command = `printf '%s\\0' ${words.map((word) => shellWord(word, "posix")).join(" ")}`;
  expect(execFileSync("/bin/sh", ["-c", command], { encoding: "utf8" }).split("\0")).toEqual([...words, ""]);
});

test.each([
  ["C:\\games\\duel", "C:\\games\\duel"],
  ["C:\\My Games\\it's", `"C:\\My Games\\it's"`],
  ["easy,hard", '"easy,hard"'],
  ["a & calc", '"a & calc"'],
  ["$(calc)", '"`$(calc)"'],
  ['a" & calc', '"a"" & calc"'],
  ["C:\\a b\\", '"C:\\a b\\\\"'],
])("on Windows %s is printed as %s", (given, word) => {
  expect(shellWord(given, "windows")).toBe(word);
});

test.each(["posix", "windows"])("a %s word is read back, and any text is safe to read", (quoting) => {
  fc.assert(
    fc.property(text, (given) => {
      firstWord(given);
      expect(firstWord(`${shellWord(given, quoting)} --next`)).toBe(given);
    }),
    RUNS,
  );
});

test("JSON for Windows holds nothing that cmd.exe or PowerShell reads, and parses to the same value", () => {
  fc.assert(
    fc.property(
      fc.dictionary(text, fc.oneof(text, fc.integer(), fc.array(text)), { noNullPrototype: true }),
      (value) => {
        const word = jsonWord(value, "windows");
        expect(word).toMatch(/^"[\w '{}[\]:,.+\\-]*\}"$/);
        expect(parseJsonWord(word.slice(1, -1))).toEqual(value);
        expect(parseJsonWord(JSON.stringify(value))).toEqual(value);
      },
    ),
    { ...RUNS, numRuns: 300 },
  );
});

test("a report gives its replay command in this machine's quoting, wherever it was made", () => {
  const spec = { mode: "server", network: "wifi", without: [], players: 2, seconds: 1, seed: 1 };
  const made = reproduceCommand("C:\\it's a game", { live: null, settingsOption: { map: "a b" } }, spec, "windows");
  expect(made).toMatch(/^tickproof check "C:\\it's a game" .* --settings "\{'map':'a b'\}"$/);
  for (const reproduce of [made, "tickproof check 'C:\\it'\\''s a game' --mode server"]) {
    const finding = { recording: "C:\\a b\\1.tpr", reproduce };
    expect(replayCommand(finding, "windows")).toBe(`tickproof replay "C:\\a b\\1.tpr" "C:\\it's a game"`);
  }
  const crafted = { recording: "1.tpr", reproduce: "tickproof check $(id)" };
  expect(replayCommand(crafted, "posix")).toBe("tickproof replay 1.tpr '$(id)'");
});
