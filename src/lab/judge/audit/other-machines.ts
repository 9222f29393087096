import type { Fact, Facts } from "../../../project/globals/surroundings.js";

/** A real machine that differs from the simulated ones. */
export interface OtherMachine {
  /** It is tried once the game has asked for this. */
  readonly fact: Fact;
  readonly facts: Partial<Facts>;
  /** Ends the sentence "The field was 1 in this match, and 2 …". */
  readonly where: string;
}

/**
 * Between them they sort accented letters, capitals, "ch" and "z" differently, change the case of "I", and have other
 * digits, separators, plurals and calendars.
 */
const LOCALES = ["sv-SE", "tr-TR", "da-DK", "cs-CZ", "et-EE", "de-DE", "ar-EG"];
/** A game compares a language with those that it has texts for. */
const LANGUAGES = ["de-DE", "fr-FR", "es-ES", "pt-BR", "ru-RU", "sv-SE", "ja-JP", "zh-CN"];
/** Far to each side of UTC, and both with daylight saving time. One is not a whole number of hours away. */
const TIME_ZONES = ["Pacific/Chatham", "America/Adak"];

const DEVICES: Readonly<Record<string, Facts["device"]>> = {
  "in Chrome on Android": {
    userAgent:
      "Mozilla/5.0 (Linux; Android 10; K) AppleWebKit/537.36 (KHTML, like Gecko) Chrome/130.0.0.0 Mobile Safari/537.36",
    platform: "Linux armv81",
    vendor: "Google Inc.",
    hardwareConcurrency: 2,
    deviceMemory: 2,
    maxTouchPoints: 5,
    onLine: true,
  },
  "in Safari on an iPhone": {
    userAgent:
      "Mozilla/5.0 (iPhone; CPU iPhone OS 18_0 like Mac OS X) AppleWebKit/605.1.15 (KHTML, like Gecko) Version/18.0 Mobile/15E148 Safari/604.1",
    platform: "iPhone",
    vendor: "Apple Computer, Inc.",
    maxTouchPoints: 5,
  },
  "in Firefox on Windows": {
    userAgent: "Mozilla/5.0 (Windows NT 10.0; Win64; x64; rv:132.0) Gecko/20100101 Firefox/132.0",
    platform: "Win32",
    hardwareConcurrency: 32,
    maxTouchPoints: 0,
  },
};

const SYSTEMS: Readonly<Record<string, Facts["system"]>> = {
  "on Windows": { platform: "win32", arch: "x64", version: "v20.12.0", versions: { node: "20.12.0" }, pid: 4 },
  "on macOS": { platform: "darwin", arch: "arm64", version: "v24.0.0", versions: { node: "24.0.0" }, pid: 501 },
  "with the `process` that a bundler gives a browser": {
    browser: true,
    title: "browser",
    version: "",
    versions: {},
    platform: undefined,
    arch: undefined,
    release: undefined,
    pid: undefined,
  },
};

/** How far after a variable's name the code is searched for the values that it is compared with. */
const NEARBY_CHARACTERS = 160;

/** The machines on which to try a bundle's `code`, for one fact that it has asked for. */
export function otherMachines(fact: Fact, code: string): OtherMachine[] {
  const machine = (facts: Partial<Facts>, where: string): OtherMachine => ({ fact, facts, where });
  switch (fact) {
    case "locale":
      return LOCALES.map((locale) => machine({ locale }, `under the locale ${locale}`));
    case "timeZone":
      return TIME_ZONES.map((timeZone) => machine({ timeZone }, `in the time zone ${timeZone}`));
    case "runtime":
      return [
        machine({ runtime: "browser" }, "in a browser"),
        ...(/\b(?:typeof |\.|")(?:self|navigator)\b|"(?:self|navigator)" in /.test(code)
          ? [machine({ runtime: "bare node" }, "in a Node without that global")]
          : []),
      ];
    case "language":
      return LANGUAGES.map((language) => machine({ runtime: "browser", language }, `in a browser set to ${language}`));
    case "device":
      return Object.entries(DEVICES).map(([where, device]) => machine({ runtime: "browser", device }, where));
    case "system":
      return Object.entries(SYSTEMS).map(([where, system]) => machine({ system }, where));
    case "env": {
      const values: Facts["env"][] = [
        (_name, real) => (real === undefined ? "7" : undefined),
        () => "true",
        ...[0, 1].map((index) => nearbyString(code, index)),
      ];
      return values.map((env) => machine({ env }, "with another value of it"));
    }
    case "nodeEnv":
      // Each file of a bundle follows a comment with its path. A package's own checks of NODE_ENV are normal.
      if (!code.split(/^\/\/ /m).some((file) => !/^.*node_modules\//.test(file) && file.includes("NODE_ENV")))
        return [];
      return ["production", "development", "test"].map((value) =>
        machine({ nodeEnv: () => value }, `when it is "${value}"`),
      );
  }
}

/** Gives each variable one of the strings that follow its name in the code, as in `process.env.LEVEL === "hard"`. */
function nearbyString(code: string, index: number): Facts["env"] {
  const values = new Map<string, string>();
  return (name) => {
    if (!values.has(name)) {
      const nearby = code
        .split(name)
        .slice(1)
        .map((rest) => rest.slice(0, NEARBY_CHARACTERS));
      const compared = nearby.flatMap((text) => [...text.matchAll(/(?:[=!]= |case |\()"([^"\n]*)"/g)]);
      values.set(name, compared[index]?.[1] ?? String(index));
    }
    return values.get(name);
  };
}
