import { acquit, COMINGS_AND_GOINGS, plant } from "./support.js";

const FIRE = "if (input.fire) ctx.create(world.shots, { at: { x: player.x, y: 0 }, life: 9 });";
const STILL = "{ dx: 0, dy: 1, fire: false }";

plant("illegal-write", {
  "move pushes another player": {
    move: `for (const other of players) {
      if (other.seat === player.seat || !input.fire) continue;
      other.x += 1; // <-
    }`,
    twin: 'ctx.emit("hit", { power: 1 });',
    field: "players[*].x",
  },
  "move changes the world, in a helper": {
    top: 'import { kick } from "./ball.js";',
    files: { "ball.ts": "export function kick(ball, by) {\n  ball.x = by.x + 1; // <-\n  ball.y = by.y;\n}" },
    move: "if (input.fire) kick(world.ball, player);",
    twin: { move: "if (input.fire) kick(player.home, player);" },
    field: "world.ball.x",
  },
  "move pushes onto a list of the world": {
    move: "if (input.fire && world.order.length < 6) world.order.push(player.seat); // <-",
    twin: "if (input.fire && player.bag.length < 3) player.bag.push(player.seat);",
    field: "world.order",
  },
  "move sorts the players in place": {
    move: "player.score = players.sort((a, b) => b.x - a.x)[0]?.seat ?? 0; // <-",
    twin: "player.score = [...players].sort((a, b) => b.x - a.x)[0]?.seat ?? 0;",
    field: "players[*]",
  },
  "move removes an entity": {
    step: "ctx.create(world.shots, { at: { x: 0, y: 0 }, life: 9 });",
    move: "if (input.fire) world.shots.splice(0, 1); // <-",
    twin: "if (input.fire) player.score = world.shots.slice(0, 1).length;",
    field: "world.shots[*]",
  },
  "move marks another player with a new property": {
    move: "for (const other of players) if (input.fire) other.marked = true; // <-",
    twin: "",
    field: "players[*].marked",
  },
  "move changes derived data": {
    top: "const level = derived(() => ({ coins: [1, 2] }));",
    move: "if (input.fire) level().coins.pop(); // <-",
    twin: "if (input.fire) player.score = level().coins.at(-1);",
    field: null,
  },
  "step removes a player": {
    step: "if (ctx.tick === 30) players.pop(); // <-",
    twin: "if (ctx.tick === 30) world.round = players.length;",
    field: "players",
    tick: 30,
  },
  "move writes an unpredicted field": {
    player: "lives: t.unpredicted(count),",
    spawned: "lives: 0,",
    move: "if (input.fire) player.lives++; // <-",
    twin: "if (input.fire) player.score += player.lives;",
    field: "players[*].lives",
  },
  "move changes its input": {
    move: "if (input.fire) input.fire = false; // <-",
    twin: "if (input.fire) player.score++;",
    field: "input.fire",
  },
  "idle changes the last input": {
    rules: `idle(last) {
      last.dx = last.dx === 0 ? 1 : 0; // <-
      return { ...last };
    },`,
    twin: "",
    field: "input.dx",
    options: COMINGS_AND_GOINGS,
  },
  "a rule changes the settings": {
    step: "if (ctx.tick === 9) ctx.settings.speed = 1; // <-",
    twin: "if (ctx.tick === 9) world.round = ctx.settings.speed;",
    field: null,
    tick: 9,
  },
  "a bot changes its player": {
    config: `bot: () => ({ self }) => {
      self.score = 5; // <-
      return ${STILL};
    },`,
    twin: "",
    field: "players[*].score",
  },
  "a bot reverses the players in place": {
    config: `bot: () => ({ state }) => {
      const [last] = state.players.reverse(); // <-
      return ${STILL};
    },`,
    twin: "const [last] = state.players.toReversed();",
    field: "players[*]",
  },
  "a renderer changes the state": {
    config: `renderer: () => ({ state }) => {
      state.world.ball.x += 0.5; // <-
    },`,
    twin: "const x = state.world.ball.x + 0.5;",
    field: "world.ball.x",
  },
});

plant("not-in-schema", {
  "a property of the player": {
    move: "if (input.fire) player.dashing = true; // <-",
    twin: 'if (input.fire) player.mode = "dash";',
    field: "players[*].dashing",
  },
  "a misspelt counter, deep in a struct": {
    move: "if (input.fire) player.gear.sword.levle++; // <-",
    twin: "if (input.fire) player.gear.sword.level++;",
    field: "players[*].gear.sword.levle",
  },
  "a property of an entity": {
    move: FIRE,
    step: "for (const shot of world.shots) shot.at.z = 1; // <-",
    twin: "for (const shot of world.shots) shot.at.y = 1;",
    field: "world.shots[*].at.z",
  },
  "a field given to ctx.create in move": {
    move: `if (input.fire) {
      ctx.create(world.shots, { at: { x: 0, y: 0 }, life: 9, owner: player.seat }); // <-
    }`,
    twin: FIRE,
    field: "world.shots[*].owner",
  },
  "a field given to ctx.create in step, by a helper": {
    top: `function rain(world, ctx) {
      ctx.create(world.shots, { at: { x: 0, y: 0 }, life: 9, wet: true }); // <-
    }`,
    step: "if (ctx.tick % 10 === 0) rain(world, ctx);",
    twin: "ctx.create(world.shots, { at: { x: 0, y: 0 }, life: 9 });",
    field: "world.shots[*].wet",
  },
  "a field that spawn returns": { spawned: "mana: 3, // <-", twin: "", field: "players[*].mana" },
  "a field that spawn gets from a helper": {
    top: `const newGear = () => ({
      sword: { level: 1 },
      shield: 1, // <-
    });`,
    spawned: "gear: newGear(),",
    twin: "",
    field: "players[*].gear.shield",
  },
  "a field that a constructor sets": {
    top: `class Point {
      constructor() {
        this.x = this.y = 0;
        this.z = 0; // <-
      }
    }`,
    worldFields: "spot: t.instance(Point, { x: real, y: real }),",
    world: "spot: new Point(),",
    twin: "",
    field: "world.spot.z",
  },
  "a field that setup returns": { world: "weather: 3, // <-", twin: "", field: "world.weather", tick: 0 },
  "a misspelt name in place of a field": {
    move: "if (input.fire) player.home = { x: 1, z: 1 }; // <-",
    twin: "if (input.fire) player.home = { x: 1, y: 1 };",
    field: "players[*].home.z",
  },
  "a field of an event": {
    move: 'if (input.fire) ctx.emit("hit", { power: 1, by: 2 }); // <-',
    twin: 'if (input.fire) ctx.emit("hit", { power: 1 });',
    field: "events.hit.by",
  },
});

plant("bad-value", {
  "NaN from normalising a zero vector": {
    move: `const length = Math.sqrt(input.dx * input.dx + input.dy * input.dy);
      player.vx = input.dx / length; // <-
      player.x = inField(player.x + player.vx);
      player.home.y = player.x;`,
    twin: "player.vx = length === 0 ? 0 : input.dx / length;",
    field: "players[*].vx",
    says: "NaN",
  },
  "NaN from a helper that normalises a vector": {
    top: "const unit = ({ dx, dy }) => ({ x: dx / Math.sqrt(dx * dx + dy * dy), y: dy / Math.sqrt(dx * dx + dy * dy) });",
    move: `player.home = unit(input); // <-
      player.vx = player.home.x;`,
    twin: "if (input.dx || input.dy) player.home = unit(input);",
    field: "players[*].home.x",
  },
  "a field that spawn leaves out": {
    spawned: "home: { x: 0 }, // <-",
    twin: "",
    field: "players[*].home.y",
  },
  "a value of an event": {
    move: 'if (input.fire) ctx.emit("hit", { power: 10 }); // <-',
    twin: 'if (input.fire) ctx.emit("hit", { power: 9 });',
    field: "events.hit.power",
  },
  "a number out of range": {
    move: "player.vx += 5; // <-",
    twin: "player.vx = inField(player.vx + 5);",
    field: "players[*].vx",
  },
  "a number out of range that a later line only adds to": {
    move: `if (input.fire) player.score -= 10; // <-
      if (input.fire) player.score += 1;`,
    twin: "if (input.fire) player.score = Math.max(0, player.score - 10);",
    field: "players[*].score",
  },
  "a fraction in an int": {
    step: "world.round = ctx.tick / 2; // <-",
    twin: "world.round = ctx.tick >> 1;",
    field: "world.round",
    tick: 1,
  },
  "a list past its length": {
    move: "if (input.fire) player.bag.push(1); // <-",
    twin: "if (input.fire) player.bag = [...player.bag, 1].slice(-3);",
    field: "players[*].bag",
  },
  "too many entities": {
    step: "for (let n = 0; n < 9; n++) ctx.create(world.shots, { at: { x: 0, y: 0 }, life: 20 }); // <-",
    twin: "ctx.create(world.shots, { at: { x: 0, y: 0 }, life: 20 });",
    field: "world.shots",
    tick: 15,
  },
  "an unknown enum member": {
    move: 'if (input.fire) player.mode = "dsah"; // <-',
    twin: 'if (input.fire) player.mode = "dash";',
    field: "players[*].mode",
  },
  "a value that spawn returns": { spawned: "vx: 500, // <-", twin: "vx: 50,", field: "players[*].vx" },
  "a value given to ctx.create": {
    move: "if (input.fire) ctx.create(world.shots, { at: { x: 0, y: 0 }, life: 99 }); // <-",
    twin: FIRE,
    field: "world.shots[*].life",
  },
  "a value that leave sets": {
    leave: "world.round -= 1; // <-",
    twin: "world.round += 1;",
    field: "world.round",
    options: COMINGS_AND_GOINGS,
  },
  "a value that idle returns": {
    rules: "idle: (last) => ({ ...last, dx: 0.5 }), // <-",
    twin: "idle: (last) => ({ ...last, dx: 0 }),",
    field: "input.dx",
    options: COMINGS_AND_GOINGS,
  },
});

plant("aliasing", {
  "two places share one object": {
    step: "if (ctx.tick === 20) world.ball = world.goal; // <-",
    twin: "if (ctx.tick === 20) world.ball = { ...world.goal };",
    field: "world.ball",
    tick: 20,
  },
  "a player takes an object of the world": {
    move: "if (input.fire) player.home = world.goal; // <-",
    twin: "if (input.fire) player.home = { ...world.goal };",
    field: "players[*].home",
  },
  "spawn returns an object of the world": {
    spawned: "home: world.goal, // <-",
    twin: "home: { ...world.goal },",
    field: "players[*].home",
  },
  "an entity follows an object of the world": {
    move: FIRE,
    step: "for (const shot of world.shots) shot.at = world.ball; // <-",
    twin: "for (const shot of world.shots) shot.at = { ...world.ball };",
    field: "world.shots[*].at",
  },
  "a module's constant, changed in the same call": {
    top: "const CENTRE = { x: 0, y: 0 };",
    step: `if (ctx.tick % 20 === 0) world.ball = CENTRE; // <-
      world.ball.x = inField(world.ball.x + 0.5);`,
    twin: "if (ctx.tick % 20 === 0) world.ball = { ...CENTRE };",
    field: "world.ball",
  },
  "a module's constant from spawn, changed later": {
    top: "const STARTER = { sword: { level: 1 } };",
    spawned: "gear: STARTER, // <-",
    move: "if (input.fire) player.gear.sword.level++;",
    twin: "gear: structuredClone(STARTER),",
    field: "players[*].gear.sword",
  },
  "a list from a module, pushed onto later": {
    top: "const EMPTY = [];",
    spawned: "bag: EMPTY, // <-",
    move: "if (input.fire && player.bag.length < 3) player.bag.push(1);",
    twin: "bag: [],",
    field: "players[*].bag",
  },
  "one object that setup returns twice": {
    setup: "const middle = { x: 0, y: 0 };",
    world: "ball: middle,\n goal: middle, // <-",
    twin: "goal: { ...middle },",
    field: "world.goal",
  },
  "a shallow copy of a module's constant": {
    top: "const STARTER = { sword: { level: 1 } };",
    spawned: "gear: { ...STARTER }, // <-",
    move: "if (input.fire) player.gear.sword.level++;",
    twin: "gear: structuredClone(STARTER),",
    field: "players[*].gear.sword",
  },
});

const ranking = (sort: string) => `world.order = [...players].${sort}.map(({ seat }) => seat);`;

plant("bad-comparator", {
  "a boolean": {
    step: `${ranking("sort((a, b) => a.x > b.x)")} // <-`,
    twin: ranking("sort((a, b) => a.x - b.x)"),
    field: null,
  },
  "a boolean to toSorted, in a helper": {
    top: 'import { nearest } from "./near.js";',
    files: { "near.ts": "export const nearest = (all) =>\n  all.toSorted((a, b) => a.x < b.x)[0]; // <-" },
    move: "player.score = nearest(players)?.seat ?? 0;",
    twin: "all.toSorted((a, b) => a.x - b.x)[0];",
    field: null,
  },
  "1 or 0": {
    spawned: "x: -seat,",
    step: `${ranking("sort((a, b) => (a.x > b.x ? 1 : 0))")} // <-`,
    twin: ranking("sort((a, b) => (a.x > b.x ? 1 : a.x < b.x ? -1 : 0))"),
    field: null,
  },
});

acquit({
  "an object given to ctx.create, which copies it": { step: "ctx.create(world.shots, { at: world.ball, life: 3 });" },
  "a frozen constant in two places": {
    top: "const ORIGIN = Object.freeze({ x: 0, y: 0 });",
    step: "world.ball = world.goal = ORIGIN;",
  },
  "a module's constant that nothing changes": { top: "const HOME = { x: 1, y: 1 };", spawned: "home: HOME," },
  "two objects that swap places": { step: "[world.ball, world.goal] = [world.goal, world.ball];" },
  "an object of the input, copied": {
    input: "target: vector,",
    move: "if (input.fire) player.home = { ...input.target };",
  },
  "a class instance in the state": {
    top: "class Vec { constructor(x, y) { this.x = x; this.y = y; } flipped() { return new Vec(this.y, this.x); } }",
    player: "aim: t.instance(Vec, { x: real, y: real }),",
    spawned: "aim: new Vec(0, 0),",
    move: "player.aim = new Vec(player.x, player.y).flipped();",
  },
  "a value that is out of range only within a call": { move: "player.vx += 500; player.vx = inField(player.vx);" },
  "a bot that sorts with a boolean": {
    config: `bot: () => () => { [2, 1].sort((a, b) => a > b); return ${STILL}; },`,
  },
});
