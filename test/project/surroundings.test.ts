import { spawnSync } from "node:child_process";
import { expect, test } from "vitest";
import { writeProject } from "../support/project.js";

/** Every way to read the local time, on both sides of a change of the clocks. */
const DATES = `(Date) => [
  ...["2024-03-10T02:30", "2024-11-03T01:30:00.5", "2024-04-07T03:00", "2024-09-29T03:00", "2024-07-01", "2024-7-1",
    "July 1, 2024 3:04 PM", "1 Jul 2024 10:00 GMT+2", "2024-07-01T10:00+05:30", "2024-07-01 10:00Z", "7/1/2024 (EST)", "soon",
  ].map((text) => new Date(text)), new Date(2024, 0, 31, 23), new Date(99, 11),
].map((date) => [+date, date.getDay(), date.getHours(), date.getMinutes(), date.getTimezoneOffset(),
  String(date).split(" (")[0], date.toLocaleString("en-GB"), date.setMonth(5, 3), date.setHours(30)])`;

function inNode(script: string, env: Record<string, string>): unknown {
  const head = ["globals/globals", "globals/surroundings", "bundle", "factory"].map(
    (name, index) => `import * as m${index} from "${new URL(`../../dist/project/${name}.js`, import.meta.url)}";`,
  );
  const source = `${head.join("")}
    const make = (facts) => m0.createGlobals({ seed: 1, nowMs: () => 0, onAmbient() {}, surroundings: new m1.Surroundings(facts) });
    console.log(JSON.stringify(${script}));`;
  const options = { encoding: "utf8", env: { ...process.env, ...env } } as const;
  const { stdout, stderr } = spawnSync(process.execPath, ["--input-type=module", "-e", source], options);
  expect(stderr).toBe("");
  return JSON.parse(stdout);
}

test("a machine's dates are those of a real computer in its time zone", () => {
  const script = `["UTC", "America/Adak", "Pacific/Chatham"].map((timeZone) => {
    const simulated = (${DATES})(make({ timeZone }).Date);
    process.env.TZ = timeZone;
    return [simulated, (${DATES})(Date)];
  })`;
  for (const [simulated, real] of inNode(script, { TZ: "Asia/Tokyo" }) as unknown[][]) expect(simulated).toEqual(real);
});

test("a project has one locale and time zone on every computer, and other code keeps the real ones", () => {
  const ask = `() => ["ä".localeCompare("z"), [1.5].toLocaleString(), Intl.NumberFormat([]).format(1.5), new Date(0).getHours()]`;
  const root = writeProject({ "tickproof.config.ts": `const ask = ${ask}; export default { ask, atLoad: ask() };` });
  const script = `await m3.compileBundle(await m2.bundleProject(${JSON.stringify(root)})).instantiate(make())
    .then(({ ask, atLoad }) => [atLoad, ask(), (${ask})()])`;
  const usual = [-1, "1.5", "1.5", 0];
  expect(inNode(script, { LC_ALL: "sv_SE.UTF-8", TZ: "Asia/Tokyo" })).toEqual([usual, usual, [1, "1,5", "1,5", 9]]);
});
