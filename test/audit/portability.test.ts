import { dependency } from "./game.js";
import { acquit, type Planted, plant } from "./support.js";

const options = { network: "perfect", matches: 1, seconds: 1, players: 1 };
const brief = <Game>(games: Record<string, Game>): Record<string, Game> =>
  Object.fromEntries(Object.entries(games).map(([name, game]) => [name, { ...game, options }]));

/** A game whose `step` sets a field from an expression. */
const inStep = (wrong: string, right: string, says: string): Planted => ({
  step: `world.round = ${wrong}; // <-`,
  twin: `world.round = ${right};`,
  field: "world.round",
  says,
});
/** The same, from a constant of the module, between two reads that decide nothing. */
const atLoad = (wrong: string, right: string, says: string): Planted => ({
  top: `const before = [typeof window, (1).toLocaleString(), new Date(0).getDay(), process.env.OTHER];
    const value = ${wrong}; // <-
    const after = [typeof document, "a".localeCompare("b")];`,
  step: "world.round = value;",
  twin: `const value = ${right};`,
  field: "world.round",
  says,
});

plant(
  "machine-dependent",
  brief<Planted>({
    localeCompare: inStep(`1 + "ä".localeCompare("z")`, `1 + "ä".localeCompare("z", "en")`, "sv-SE"),
    "a collator made at load": {
      top: "const { compare } = new Intl.Collator(undefined, { numeric: true }); // <-",
      move: `player.score = ["ch", "d"].sort(compare).indexOf("d");`,
      twin: `const { compare } = new Intl.Collator("en", { numeric: true });`,
      field: "players[*].score",
    },
    "a change of case, only in setup": {
      world: `\nround: "I".toLocaleLowerCase().charCodeAt(0), // <-\n`,
      twin: `round: "I".toLowerCase().charCodeAt(0),`,
      field: "world.round",
      tick: 0,
    },
    "a browser's language": inStep(
      `globalThis.navigator?.language.startsWith("fr") ? 1 : 2`,
      "2",
      "navigator.language",
    ),
    "a local getter": inStep("new Date(0).getHours()", "new Date(0).getUTCHours()", "getHours"),
    "a local date": inStep("new Date(2024, 0, 5).getUTCDate()", "new Date(2024, 0, 5).getDate()", "new Date"),
    "a parsed date": atLoad(`Date.parse("1970-01-02T00:00") / 1e3`, `Date.parse("1970-01-02T00:00Z") / 1e3`, "zone"),
    "typeof window": atLoad(`typeof window === "undefined" ? 1 : 2`, "1", "in a browser"),
    "the in operator": inStep(`"document" in globalThis ? 1 : 2`, `"Map" in globalThis ? 1 : 2`, "document"),
    "typeof require": inStep(`typeof require === "function" ? 1 : 2`, "1", "require"),
    "Node's version": atLoad("globalThis.process?.versions?.node ? 1 : 2", "1", "process"),
    "the system": inStep(`process.platform === "win32" ? 1 : 2`, "process.platform ? 2 : 2", "process.platform"),
    "a feature test beside a package that wants a real page": {
      top: `import "dom";\nconst isNode = typeof Buffer !== "undefined"; // <-`,
      files: dependency("dom", "module", `if (typeof document !== "undefined") document.createElement("div");`),
      step: "world.round = isNode ? 1 : 2;",
      twin: "const isNode = true;",
      field: "world.round",
    },
    "a number from the environment": { ...atLoad("Number(process.env.LIVES ?? 3)", "3", "LIVES"), severity: "warning" },
    "a word from the environment": {
      ...inStep(`process.env.LEVEL === "hard" ? 1 : 2`, "2", "LEVEL"),
      severity: "warning",
    },
    NODE_ENV: { ...inStep(`process.env.NODE_ENV === "production" ? 1 : 2`, "2", "NODE_ENV"), severity: "warning" },
  }),
);

plant(
  "ambient-clock",
  brief({
    "Intl's clock": inStep(
      `Number(new Intl.DateTimeFormat("en", { second: "numeric", timeZone: "UTC" }).format())`,
      `Number(new Intl.DateTimeFormat("en", { second: "numeric", timeZone: "UTC" }).format(0))`,
      "Intl.DateTimeFormat",
    ),
  }),
);

acquit(
  brief({
    "a module that exits when a variable is missing": { top: "if (!process.env.PATH) process.exit(1);" },
    "a UMD header, and a package's check of NODE_ENV": {
      top: `import umd from "umd";`,
      files: dependency(
        "umd",
        "commonjs",
        `const root = typeof window !== "undefined" ? window : typeof self !== "undefined" ? self : global;
        module.exports = root.umd = { lives: () => (process.env.NODE_ENV === "production" ? 1 : 2) };`,
      ),
      step: "world.round = umd.lives();",
    },
    "a page's start-up code": {
      top: `async function start() { document.getElementById("game").focus(); }
        if (typeof window !== "undefined") { start(); setInterval(() => document.body.focus(), 1); }`,
    },
    "a rule that plays a sound in a page": {
      top: "const play = async () => window.sounds.play();",
      step: `if (typeof window !== "undefined") play();`,
    },
    "a text that changes no result": { step: "[ctx.tick.toLocaleString(), String(new Date(0))].join();" },
    "a bot that asks": {
      config: `bot: () => () => ({ dx: "ä".localeCompare("z"), dy: typeof window === "undefined" ? 1 : 0, fire: false }),`,
    },
  }),
);
