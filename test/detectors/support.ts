import { programOf } from "../../src/lab/machine/program.js";
import { makePlan } from "../../src/lab/plan/plan.js";
import { specAt } from "../../src/lab/plan/specs.js";
import { loadProject } from "../../src/project/load.js";
import { writeProject } from "../support/project.js";

const READERS = `position: (player) => player, heading: (player) => player.angle, health: (player) => player.hp,
  asksToMove: (input) => input.dx !== 0, asksToTurn: (input) => input.turn / 10,`;

/** Players walk along a line at 3 units a second, turning as they go. Each option is more source for that part. */
export function walkerFiles({ bot = "", move = "", step = "", readers = READERS, more = "", graceMs = 1000 } = {}) {
  const source = `import { defineGame, t } from "tickproof";
const game = defineGame({
  name: "walker", tickRate: 20, seats: { min: 1, max: 3 }, netcode: { graceMs: ${graceMs}, snapshotRate: 20 },
  input: t.struct({ dx: t.int(-1, 1), turn: t.int(-1, 1) }),
  player: t.struct({ x: t.f64(), angle: t.angle(), hp: t.int(0, 9999), stillTicks: t.int(0, 9999) }),
  world: t.struct({ ticks: t.int(0, 9999) }),
  setup: () => ({ ticks: 0 }),
  spawn: () => ({ x: 0, angle: 0, hp: 9999, stillTicks: 0 }),
  move(player, input, _, ctx) {
    player.x += input.dx * 0.15;
    player.angle += input.turn / 10;
    player.stillTicks = input.dx === 0 ? player.stillTicks + 1 : 0;
    ${move}
  },
  step({ world, players }, ctx) {
    world.ticks++;
    ${step}
  },
  idle: () => ({ dx: 0, turn: 0 }),
});
const bot = () => ({ tick }) => {
  const input = { dx: 1, turn: 1 };
  const sec = tick / 20;
  ${bot}
  return input;
};
export default { game, bot, detectors: { ${readers} ${more} } };`;
  return { "tickproof.config.ts": source };
}

/** Loads a project, to play in this thread, with the first match that these options make. */
export async function load(files, options = {}) {
  const { bundle, config } = await loadProject(writeProject(files));
  const spec = specAt(makePlan({ network: "broadband", players: 1, seconds: 20, ...options }, config), 0);
  return { program: await programOf(bundle), config, spec };
}
