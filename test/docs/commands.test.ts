// The manual's command lines, and those of --help, go through the real parser and the checks of values. None is run.
import { existsSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import manifest from "../../package.json" with { type: "json" };
import { createProgram } from "../../src/cli/program.js";
import { planBalance } from "../../src/lab/balance/plan.js";
import { parseUrl } from "../../src/lab/campaign/queue/redis.js";
import { campaignLimitsOf } from "../../src/lab/plan/campaign-limits.js";
import { makePlan } from "../../src/lab/plan/plan.js";
import { checkSignalOptions } from "../../src/server/options.js";
import { BLOCKS, PAGES, ROOT } from "./pages.js";

/** The simple commands of a script, as lists of words. */
function commandsIn(script: string): string[][] {
  const commands: string[][] = [[]];
  for (const [word] of script.replaceAll("\\\n", "").matchAll(/#.*|\n|(?:'[^']*'|"[^"]*"|[^\s'"])+/g)) {
    if (["\n", "&&", "||", "|", ">"].includes(word)) commands.push([]);
    else if (!word.startsWith("#")) commands.at(-1).push(word.replace(/'([^']*)'|"([^"]*)"/g, "$1$2"));
  }
  return commands;
}

/** The arguments that a command passes to tickproof, itself or through a script of package.json. */
function callsIn(words: string[]): string[][] {
  const [program, ...rest] = words.filter((word, index) => index > 0 || !/^[A-Z_]+=/.test(word));
  if (program === "tickproof") return [rest];
  if (program === "npx") return callsIn(rest);
  if (program === "node") {
    const main = rest.findIndex((word) => word.endsWith(manifest.bin.tickproof));
    return main < 0 ? [] : [rest.slice(main + 1)];
  }
  if (program !== "npm" || !["run", "start"].includes(rest[0])) return [];
  const [name, ...more] = rest.filter((word) => !["run", "-s", "--"].includes(word));
  if (manifest.scripts[name] === undefined) throw new Error(`The manual runs "${name}", which package.json lacks.`);
  return callsIn([...commandsIn(manifest.scripts[name]).at(-1), ...more]);
}

const COMMANDS = createProgram(() => {}).commands;
const flagsOf = (command) => ["--help", ...command.options.map(({ long }) => long)];

function helpOf(name: string): string {
  let help = "";
  const { commands } = createProgram((text) => (help += text));
  commands.find((command) => command.name() === name).outputHelp();
  return help.slice(help.search(/^Examples?:/m));
}

const scripts = [
  ...BLOCKS.filter(({ language }) => language === "sh"),
  ...COMMANDS.map((command) => ({ place: `${command.name()} --help`, text: helpOf(command.name()) })),
];
const calls = scripts.flatMap(({ place, text }) =>
  commandsIn(text)
    .flatMap(callsIn)
    .map((args) => ({ place, args, line: args.join(" ") })),
);
const isSynopsis = ({ line }) => /(^| )\[(?!\{)/.test(line);

/** What each command checks before it starts. */
const VALUES = {
  check: ({ json, junit, ...flags }, config) => [campaignLimitsOf(flags), makePlan(flags, config)],
  balance: ({ json, metric, ...flags }, config) => [campaignLimitsOf(flags), planBalance(flags, config)],
  play: ({ mode, players, settings }, config) => makePlan({ mode, players, settings }, config),
  serve: ({ settings, ...flags }, config) => [makePlan({ settings }, config), VALUES.signal(flags)],
  signal: ({ port, host, iceServers, origin, trustProxy }) =>
    checkSignalOptions({ port, host, iceServers, origins: origin, trustedProxies: trustProxy }),
};

test.each(calls.filter((call) => !isSynopsis(call)))("$place: tickproof $line", async ({ args }) => {
  const program = createProgram(() => {});
  const parsed = [];
  for (const command of program.commands) command.action(() => void parsed.push(command.name(), command.opts()));
  program.parse(args, { from: "user" });
  const [name, flags] = parsed;
  expect(name).toBe(args[0]);

  // The reader's own game, such as my-game, is played by the duel.
  const example = args.find((word) => word.startsWith("examples/")) ?? "examples/duel";
  const { default: config } = await import(join(ROOT, example, "tickproof.config.ts"));
  VALUES[name]?.(flags, config);
  if (flags.queue !== undefined) parseUrl(flags.queue);
});

test("each command has a synopsis, and what a synopsis or a sentence shows of one exists", () => {
  const mentions = PAGES.flatMap(({ prose }) => [...prose.matchAll(/`(?:npx )?tickproof (\w[^`]*)`/g)]);
  const synopses = calls.filter(isSynopsis).map(({ line }) => line);
  const wrong = [...synopses, ...mentions.map(([, line]) => line)].filter((line) => {
    const command = COMMANDS.find((each) => each.name() === line.split(/\s/)[0]);
    return command === undefined || line.match(/--[\w-]+/g)?.some((flag) => !flagsOf(command).includes(flag));
  });
  expect(wrong).toEqual([]);
  expect(new Set(synopses.map((line) => line.split(" ")[0]))).toEqual(new Set(COMMANDS.map((each) => each.name())));
});

test("every flag that a sentence or a table names belongs to a command", () => {
  const ofEsbuild = ["--splitting"];
  const known = [...COMMANDS.flatMap(flagsOf), ...ofEsbuild];
  const unknown = PAGES.flatMap(({ page, prose }) =>
    [...prose.matchAll(/`([^`]*)`/g)]
      .map(([, code]) => /^--[\w-]*\w(?![\w-])/.exec(code)?.[0])
      .filter((flag) => flag !== undefined && !known.includes(flag))
      .map((flag) => `${page}: ${flag}`),
  );
  expect(unknown).toEqual([]);
});

test("every test that the manual says to run exists", () => {
  const text = [...PAGES.map(({ prose }) => prose), ...scripts.map(({ text }) => text)].join("\n");
  const paths = [...text.matchAll(/vitest run (test\/[\w/-]+)/g)].map(([, path]) => path);
  expect(paths).not.toEqual([]);
  expect(paths.filter((path) => !["", ".test.ts"].some((end) => existsSync(join(ROOT, path + end))))).toEqual([]);
});
