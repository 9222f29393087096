/** Source to put into a small, correct game. */
export interface Parts {
  /** Imports and module-level code. */
  top?: string;
  /** More fields for the input's, the player's and the world's schemas. */
  worldFields?: string;
  input?: string;
  player?: string;
  /** More fields of what `setup` and `spawn` return, or other values for those they have. */
  world?: string;
  spawned?: string;
  /** Statements for the rules. */
  setup?: string;
  spawn?: string;
  move?: string;
  step?: string;
  leave?: string;
  /** More keys for `defineGame`, and for the config. */
  rules?: string;
  config?: string;
  files?: Record<string, string>;
}

/** The files of a project: players walk about a field, and `parts` does the rest. */
export function gameFiles(parts: Parts): Record<string, string> {
  const part = (name: Exclude<keyof Parts, "files">) => parts[name] ?? "";
  const source = `import { createRandom, defineGame, derived, t } from "tickproof";
${part("top")}
const real = t.fixed(-100, 100, 0.01);
const count = t.int(0, 1_000_000);
const vector = t.struct({ x: real, y: real });
const inField = (value: number) => Math.min(100, Math.max(-100, value));

const game = defineGame({
  name: "field",
  tickRate: 30,
  seats: { min: 1, max: 6 },
  input: t.struct({ dx: t.int(-1, 1), dy: t.int(-1, 1), fire: t.press(), ${part("input")} }),
  player: t.struct({
    x: real, y: real, vx: real, score: count, mode: t.enum(["walk", "dash"]), home: vector,
    gear: t.struct({ sword: t.struct({ level: count }) }), bag: t.list(count, 3), ${part("player")}
  }),
  world: t.struct({
    round: count, ball: vector, goal: vector, order: t.list(t.seat(), 6),
    shots: t.entities(t.struct({ at: vector, life: t.int(0, 20) }), 128), ${part("worldFields")}
  }),
  settings: t.struct({ speed: t.int(1, 9) }),
  defaultSettings: { speed: 6 },
  events: { hit: t.struct({ power: t.int(0, 9) }) },
  setup(ctx) {
    ${part("setup")}
    return {
      round: 0, ball: { x: 0, y: 0 }, goal: { x: 9, y: 9 }, order: [], shots: [],
      ${part("world")}
    };
  },
  spawn(seat, { world, players }, ctx) {
    ${part("spawn")}
    return {
      x: seat, y: 0, vx: 0, score: 0, mode: "walk", home: { x: 0, y: 0 }, gear: { sword: { level: 1 } }, bag: [],
      ${part("spawned")}
    };
  },
  move(player, input, { world, players }, ctx) {
    player.x = inField(player.x + input.dx * ctx.settings.speed * ctx.dt);
    player.y = inField(player.y + input.dy * ctx.settings.speed * ctx.dt);
    ${part("move")}
  },
  step({ world, players }, ctx) {
    world.shots = world.shots.filter((shot) => shot.life-- > 0);
    ${part("step")}
  },
  leave(player, { world, players }, ctx) {
    ${part("leave")}
  },
  ${part("rules")}
});

export default {
  game,
  ${part("config")}
};
`;
  return { "tickproof.config.ts": source, ...parts.files };
}

/** The `file:line` of each line that ends in `// <-`. */
export function markedLines(files: Record<string, string>): string[] {
  return Object.entries(files).flatMap(([name, text]) =>
    text.split("\n").flatMap((line, index) => (line.endsWith("// <-") ? [`${name}:${index + 1}`] : [])),
  );
}

/** A package in `node_modules`, with one file. */
export function dependency(name: string, type: "commonjs" | "module", source: string): Record<string, string> {
  return {
    [`node_modules/${name}/package.json`]: JSON.stringify({ name, type, main: "index.js" }),
    [`node_modules/${name}/index.js`]: source,
  };
}
