import { plant } from "./support.js";

const options = { matches: 1, seconds: 1, players: 2 };

for (const mode of ["server", "lockstep", "rollback"]) {
  plant("hidden-state", {
    [`a lastIndex that the next player's move uses up, in ${mode} mode`]: {
      top: "const SEVENTH = /^7$/g;",
      rules: `netcode: { mode: "${mode}" },`,
      move: `player.gear.sword.level++;
        if (SEVENTH.test(player.seat === 0 ? String(player.gear.sword.level - 4) : "")) player.score++; // <-`,
      twin: { top: "const SEVENTH = /^7$/;" },
      field: "players[*].score",
      says: /`SEVENTH.lastIndex`.*Drop the expression's g or y flag/,
      options,
    },
  });
}

plant("hidden-state", {
  "a lastIndex that only a client meets, between the audit's samples": {
    top: "const MARK = /^a$/g;",
    move: `const level = ++player.gear.sword.level;
      if (MARK.test(level === 14 || level === 15 ? "a" : "")) player.home.x++; // <-`,
    config: "bot: () => () => ({ dx: 0, dy: 0, fire: false }),",
    twin: { top: "const MARK = /^a$/;" },
    field: "players[*].home.x",
    options,
  },
  "a typed array that is copied out and never cleared": {
    top: "const cells = new Uint8Array(3);",
    step: `cells[ctx.tick % 3] = 1;
      world.order = Array.from(cells); // <-`,
    twin: "world.order = Array.from(cells); cells.fill(0);",
    field: "world.order[*]",
    options,
  },
  "a template that is changed after it is cloned": {
    top: "const GEAR = { sword: { level: 1 } };",
    move: `player.gear = structuredClone(GEAR); // <-
      GEAR.sword.level++;`,
    twin: "player.gear = { sword: { level: 1 } };",
    field: "players[*].gear.sword.level",
    options,
  },
  "an array that is reversed in place, and destructured": {
    top: "const TURNS = [1, 2];",
    step: `const [first] = TURNS.reverse(); // <-
      world.round = first;`,
    twin: "const [first] = TURNS.toReversed();",
    field: "world.round",
    options,
  },
  "a level that only the host's setup built, between peers": {
    top: "let level;",
    rules: 'netcode: { mode: "lockstep" },',
    setup: "level = { round: 1 };",
    step: "world.round = level.round; // <-",
    twin: { top: "const level = { round: 1 };", setup: "" },
    field: null,
    options,
  },
});
