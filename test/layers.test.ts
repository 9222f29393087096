// The import graph of src/, type imports included. docs/architecture.md explains the layers.
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { posix } from "node:path";
import { fileURLToPath } from "node:url";
import { expect, test } from "vitest";

/**
 * For each folder that has folders: its entries, lowest first. An entry imports only from those before it, so no two
 * can form a circle. A name without a slash is a file, and "." stands for the files that are not named.
 */
const LAYERS = {
  "": `text/ schema/ math/ game/ simulate/ metrics/ kit/ netcode/ recording/ explain/ transport/ client/ node/ server/
       colyseus/ overlay/ probe/ entry/ . project/ virtual/ lab/ report/ dev/ cli/`,
  math: "exact/ .",
  simulate: "watched-view lent-view call tick opaque/ . visibility/",
  netcode: "wire/ session/ snapshots/ peers/ .",
  "netcode/snapshots": ". selective/ snapshot-authority",
  transport: ". simulated/",
  client: `view types sockets/ input/ driver view/ lobby remembered-seat game-client checks vet connect-options
           dial-server take-seat peers/ on-demand/ .`,
  "client/view": "presentation effects ahead/ .",
  "client/peers": ". signalling/",
  server: ". guard/ monitoring/ webrtc/ rooms/ admission/ signalling/ gauges host index",
  colyseus: "wire client/ .",
  project: "config/ globals/ . source/ programs/ load",
  virtual: "core/ network/ program/ globals/ sockets/ webrtc/ node/ browser/",
  lab: `results/ plan/ faults/ machine/ judge/ match/ existing/ diagnose/ threads/ campaign/ tally/ replay/ live/ check/ balance/
        scenario/ inspect/ saved/ .`,
  "lab/existing": "snapshot participant program-host runnables step/ .",
  "lab/judge": "sampling audit/ detectors/ field-bits playable/ .",
  "lab/campaign": "queue/ .",
  "lab/live": "seat/ page/ .",
  report: "launcher terminal/ junit html/",
  "report/html": ". page/",
  "report/html/page": "route theme style/ parts/ charts/ balance/ overview/ health/ inspector/ .",
  dev: "serve/ play/ .",
  "dev/play": ". page/",
};

/** What runs in a browser, and so imports no package and nothing of Node's. */
const BROWSER =
  /^(text|schema|math|game|simulate|metrics|kit|netcode|recording|explain|transport|client|overlay|probe|entry)\/|^(index|colyseus\/(client\/.*|wire))$/;

/** Imports that the order would allow and that are still wrong: the reason, who imports, and what. */
const FORBIDDEN = [
  ["a server never loads the client", /^(server\/|colyseus\/(?!client\/))/, /^(colyseus\/)?client\//],
  ["a browser loads nothing of Node's side", BROWSER, /^(node|server)\//],
  ["node/ knows no game", /^node\//, /^(?!node\/|text\/)/],
  ["virtual/ knows no game", /^virtual\//, /^(game|simulate|metrics|netcode|recording|explain|client|server)\//],
  ["only play's page has the overlay", /^(?!overlay\/|dev\/play\/)/, /^overlay\//],
  [
    "what handles many matches does not know how one is played",
    /^(lab\/(results|threads|campaign|tally)\/|lab\/diagnose\/shrink$|report\/)/,
    /^(game\/model$|lab\/(machine|judge|match|existing)\/|lab\/diagnose\/)/,
  ],
] as const;

const SOURCE = fileURLToPath(new URL("../src/", import.meta.url));
const FILES = readdirSync(SOURCE, { recursive: true, encoding: "utf8" })
  .map((name) => name.replaceAll("\\", "/"))
  .filter((name) => /\.(tsx?|css)$/.test(name));
const withoutEnding = (name: string) => name.replace(/\.\w+$/, "");

const IMPORTS = FILES.flatMap((file) =>
  [
    ...readFileSync(SOURCE + file, "utf8").matchAll(/(?:^(?:import|export|\}) .*?from |^import |import\()"([^"]+)"/gm),
  ].map(([, specifier]) => ({
    from: withoutEnding(file),
    isOwn: specifier.startsWith("."),
    to: specifier.startsWith(".") ? withoutEnding(posix.join(posix.dirname(file), specifier)) : specifier,
  })),
);
// Source text that a module builds for a bundler has imports too, which lead nowhere from here.
const OWN = IMPORTS.filter(
  ({ isOwn, to }) => isOwn && ["ts", "tsx"].some((end) => existsSync(`${SOURCE}${to}.${end}`)),
);
const described = (imports) => imports.map(({ from, to }) => `${from} imports ${to}`);

/** The entry of the folder at this depth that holds a path, such as "wire/" or "driver". */
const entryOf = (parts: string[], depth: number) => parts[depth] + (parts.length > depth + 1 ? "/" : "");
const orderOf = (folder: string): string[] => LAYERS[folder]?.split(/\s+/) ?? ["."];

function rankOf(parts: string[], depth: number): number {
  const order = orderOf(parts.slice(0, depth).join("/"));
  const entry = entryOf(parts, depth);
  return order.indexOf(order.includes(entry) || entry.endsWith("/") ? entry : ".");
}

test("the table places every file, and names nothing that is gone", () => {
  const paths = FILES.map((file) => withoutEnding(file).split("/"));
  expect(paths.filter((parts) => parts.some((_, depth) => rankOf(parts, depth) < 0))).toEqual([]);
  const present = new Set(
    paths.flatMap((parts) => parts.map((_, depth) => `${parts.slice(0, depth).join("/")} ${entryOf(parts, depth)}`)),
  );
  const named = Object.keys(LAYERS).flatMap((folder) => orderOf(folder).map((entry) => `${folder} ${entry}`));
  expect(named.filter((entry) => !entry.endsWith(" .") && !present.has(entry))).toEqual([]);
});

test("nothing imports from a layer above it", () => {
  expect(OWN.length).toBeGreaterThan(FILES.length);
  const upwards = OWN.filter(({ from, to }) => {
    const [a, b] = [from.split("/"), to.split("/")];
    const depth = a.findIndex((_, index) => entryOf(a, index) !== entryOf(b, index));
    return depth >= 0 && rankOf(b, depth) > rankOf(a, depth);
  });
  expect(described(upwards)).toEqual([]);
});

test.each(FORBIDDEN)("%s", (_reason, importer, imported) => {
  expect(described(OWN.filter(({ from, to }) => importer.test(from) && imported.test(to)))).toEqual([]);
});

test("what runs in a browser has no dependencies", () => {
  expect(described(IMPORTS.filter(({ from, isOwn }) => !isOwn && BROWSER.test(from)))).toEqual([]);
});
