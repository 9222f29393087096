// Checked by `npm run typecheck`, and never run. Each @ts-expect-error fails it if the line below starts to compile.
import { defineGame, derived, type EventOf, type InputOf, type PlayerOf, t } from "tickproof";
import { defineConfig, scenario } from "tickproof/lab";

type Same<A, B> = (<T>() => T extends A ? 1 : 2) extends <T>() => T extends B ? 1 : 2 ? true : false;
declare function same<A, B>(proof: Same<A, B>): void;

const level = derived((seed: number) => ({ walls: [seed] }));

const game = defineGame({
  name: "types",
  tickRate: 60,
  seats: { min: 1, max: 2 },
  input: t.struct({ dx: t.int(-1, 1), cast: t.press(t.enum(["fire", "ice"])) }),
  player: t.struct({ x: t.f32(), stance: t.enum(["low", "high"]), target: t.optional(t.seat()) }),
  world: t.struct({ shots: t.entities(t.struct({ x: t.f32() }), 8) }),
  settings: t.struct({ size: t.int(1, 9) }),
  join: t.struct({ name: t.string(8) }),
  outcome: t.struct({ winner: t.seat() }),
  commands: { buy: t.struct({ item: t.int(0, 3) }) },
  events: { hit: t.struct({ damage: t.int(0, 9) }), ping: t.struct({}) },

  setup: () => ({ shots: [] }),
  spawn: (_seat, _state, ctx) => ({ x: ctx.join.name.length, stance: "low" as const, target: null }),

  move(player, input, state, ctx) {
    player.stance = "high";
    ctx.emit("ping");
    ctx.create(state.world.shots, { x: ctx.settings.size });
    // @ts-expect-error not a member of the enum
    player.stance = "middle";
    // @ts-expect-error a seat is read-only
    player.seat = 1;
    // @ts-expect-error the input is read-only
    input.dx = 0;
    // @ts-expect-error the state is read-only in move
    state.world.shots.pop();
    // @ts-expect-error move is not told the tick
    ctx.tick;
    // @ts-expect-error only spawn has the join
    ctx.join;
    // @ts-expect-error settings are read-only
    ctx.settings.size = 1;
    // @ts-expect-error no such event
    ctx.emit("miss");
    // @ts-expect-error this event has data
    ctx.emit("hit");
    // @ts-expect-error an entity needs all its fields
    ctx.create(state.world.shots, {});
    // @ts-expect-error derived data is read-only
    level(1).walls.push(2);
  },

  step(state, ctx) {
    for (const shot of state.world.shots) {
      shot.x++;
      // @ts-expect-error an id is read-only
      shot.id = 1;
    }
    for (const event of ctx.events) {
      if (event.name === "hit") ctx.end({ winner: event.seat + event.data.damage });
      // @ts-expect-error the name narrows the data
      else event.data.damage;
    }
    for (const command of ctx.commands) same<typeof command.data.item, number>(true);
    // @ts-expect-error this game has an outcome
    ctx.end();
  },
});

same<InputOf<typeof game>["cast"], "fire" | "ice" | null>(true);
same<PlayerOf<typeof game>["target"], number | null>(true);
same<EventOf<typeof game>["name"], "hit" | "ping">(true);

const nothing = t.struct({});
defineGame({
  name: "bare",
  tickRate: 60,
  seats: { min: 1, max: 1 },
  input: nothing,
  player: t.struct({ x: t.f32() }),
  world: nothing,
  setup: () => ({}),
  // @ts-expect-error a player needs all its fields
  spawn: () => ({}),
  step: (_state, ctx) => ctx.end(),
  // @ts-expect-error it declares no events
  move: (_player, _input, _state, ctx) => ctx.emit("hit"),
});

defineConfig({
  game,
  profiles: ["weak", "strong"],
  bot:
    ({ profile }) =>
    ({ self, send }) => {
      same<typeof profile, "weak" | "strong">(true);
      send("buy", { item: 1 });
      // @ts-expect-error no such command
      send("sell");
      // @ts-expect-error a bot only looks
      self.x = 0;
      return { dx: 0, cast: null };
    },
  // @ts-expect-error no such event
  mustHappen: ["hit", "miss"],
  // @ts-expect-error no such setting
  settings: { width: 1 },
  // @ts-expect-error no such field
  invariants: { sane: ({ world }) => world.bullets },
});

// @ts-expect-error an input needs all its fields
defineConfig({ game, bot: () => () => ({ dx: 0 }) });

const match = await scenario<typeof game>();
match.seat(0).press({ cast: "ice" });
// @ts-expect-error no such field of the input
match.seat(0).hold({ dy: 1 });
same<(typeof match.state.players)[number]["stance"], "low" | "high">(true);
