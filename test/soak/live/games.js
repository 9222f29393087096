import { fileURLToPath } from "node:url";
import { modelOf } from "../../../dist/game/model.js";
import { defineGame, t } from "../../../dist/index.js";
import { realGlobals } from "../../../dist/project/globals/globals.js";
import { loadProject } from "../../../dist/project/load.js";
import { Journal } from "../../../dist/simulate/journal.js";
import { Simulator } from "../../../dist/simulate/simulator.js";

/** Short, so that the seats of those who vanish are taken again many times over. */
export const GRACE_MS = 10_000;

/** Each has a server of its own, and that share of the visits. The settings let matches end within a visit or two. */
export const GAMES = {
  duel: { project: "examples/duel", mode: "server", share: 0.4, settings: { scoreLimit: 5 } },
  arena: { project: "examples/arena", mode: "server", share: 0.15, settings: { killLimit: 8 }, bots: 2, lobby: true },
  crawler: { project: "examples/crawler", mode: "lockstep", share: 0.15 },
  tag: { project: "test/fixtures/tag", mode: "rollback", share: 0.3, lobby: true },
};

/** Whether a room goes on after this match, as two in three do. The clients know it, and wait. */
export const hasRematch = (code, match) => (code.charCodeAt(0) + match) % 3 !== 0;

/** What `joinAs` calls a visit, in a game whose players have names. */
export const nameOf = (visit) => `visit ${visit}`;

/** Loads a game's project. Returns a function that gives the config of a fresh instance. */
export async function load(name) {
  const { project, mode } = GAMES[name];
  const { factory } = await loadProject(fileURLToPath(new URL(`../../../${project}`, import.meta.url)));
  return async () => {
    const config = await factory.instantiate(realGlobals());
    const netcode = { ...config.game.netcode, mode, graceMs: GRACE_MS };
    const game = defineGame({ ...withServerCommands(config.game), netcode });
    fillDerivedData(game);
    return { ...config, game, metrics: config.metrics && { ...config.metrics, game } };
  };
}

/** Adds two commands from the server: `note` comes back as an event, and `whistle` ends the match. */
function withServerCommands(game) {
  const note = t.struct({ number: t.int(1, 1e6) });
  return {
    ...game,
    serverCommands: { note, whistle: t.struct({}) },
    events: { ...game.events, noted: note },
    step(state, ctx) {
      const orders = ctx.commands.filter(({ seat }) => seat === null);
      for (const { name, data } of orders) if (name === "note") ctx.emit("noted", data);
      if (orders.some(({ name }) => name === "whistle")) ctx.end(modelOf(game).outcome.create());
      else game.step?.(state, ctx);
    },
  };
}

/** `derived` keeps the levels of its last 64 matches. Until it has that many, its growth would look like a leak. */
function fillDerivedData(game) {
  const model = modelOf(game);
  for (let seed = 0; seed < 2 * 64; seed++) {
    const journal = new Journal(model);
    const simulator = new Simulator(model, { moveSeed: seed, stepSeed: seed, settings: model.resolveSettings() });
    const [first, second] = [journal.begin(0), journal.begin(1)];
    simulator.setup(first);
    second.joins.push({ seat: 0, data: model.join.create() });
    simulator.advance(first.state, second);
  }
}

/** For one tick in 60 of a game whose clients all see the same, what they must have. Peers also check each tick. */
export function fingerprint(game, tick, state) {
  const model = modelOf(game);
  if (tick % 60 !== 0 || model.isSelective) return undefined;
  return model.state.hash(model.state.copyVisible(model.state.create(), state));
}
