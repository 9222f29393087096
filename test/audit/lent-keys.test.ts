import { acquit, plant } from "./support.js";

const options = { matches: 1, seconds: 1, players: 2 };
const SHOOT = "if (ctx.tick % 5 === 0) ctx.create(world.shots, { at: { x: ctx.tick % 50, y: 0 }, life: 9 });";

plant("lent-key", {
  "a cooldown by player, beside a memo": {
    top: "const wait = new Map(); const names = new WeakMap();",
    move: `if (!names.has(player)) names.set(player, player.seat);
      player.vx = names.get(player);
      const left = wait.get(player) ?? 0; // <-
      wait.set(player, left > 0 ? left - 1 : 5);
      if (left === 0) player.score++;`,
    twin: "const left = player.score % 2;",
    field: "players[*].score",
    says: /Map that outlives the call, with players\[\d\] as a key/,
    options,
  },
  "a WeakSet of the entities that have scored": {
    top: "const scored = new WeakSet();",
    step: `${SHOOT}
      for (const shot of world.shots) {
        if (scored.has(shot)) continue; // <-
        scored.add(shot);
        world.round++;
      }`,
    twin: "if (shot.life < 9) continue;",
    field: "world.round",
    options,
  },
  "a Set of nested objects, walked in a later call": {
    top: "const moving = new Set();",
    step: `for (const at of moving) at.y = 1; // <-
      moving.clear();
      moving.add(world.ball);`,
    twin: "world.ball.y = 1;",
    field: "world.ball.y",
    options,
  },
  "a WeakMap keyed by the player, in a game of flat structs": {
    files: {
      "tickproof.config.ts": `import { defineGame, t } from "tickproof";
        const heat = new WeakMap();
        export default { game: defineGame({
          name: "flat", tickRate: 30, seats: { min: 1, max: 2 },
          input: t.struct({ fire: t.press() }), player: t.struct({ heat: t.int(0, 999) }), world: t.struct({}),
          setup: () => ({}), spawn: () => ({ heat: 0 }),
          move(player, input) {
            const was = heat.get(player) ?? 0; // <-
            if (input.fire) heat.set(player, (player.heat = was + 1));
          },
        }) };`,
    },
    twin: "const was = player.heat;",
    field: "players[*].heat",
  },
});

acquit({
  "a visited set, and a scratch map that each call clears": {
    top: "const scratch = new Map();",
    step: `${SHOOT}
      const visited = new Set();
      scratch.clear();
      for (const one of [...players, ...world.shots, ...players]) {
        if (!visited.has(one)) scratch.set(one, (scratch.get(one) ?? 0) + ctx.tick);
        visited.add(one);
      }
      for (const value of scratch.values()) world.round += value;`,
    options,
  },
  "a memo of entities, and of an object that is replaced when it changes": {
    top: "const memo = new WeakMap(); const xOf = (at) => memo.get(at) ?? memo.set(at, at.x).get(at);",
    step: `${SHOOT}
      if (ctx.tick % 4 === 0) world.ball = { x: ctx.tick % 50, y: 0 };
      world.round = world.shots.reduce((sum, { at }) => sum + xOf(at), xOf(world.ball));`,
    options,
  },
});
