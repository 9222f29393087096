import { defineGame, t } from "tickproof";
import { defineConfig, type Scenario } from "tickproof/lab";
import { expectTypeOf } from "vitest";

const game = defineGame({
  name: "shop",
  tickRate: 20,
  seats: { min: 1, max: 2 },
  input: t.struct({}),
  player: t.struct({}),
  world: t.struct({}),
  commands: { wave: t.struct({}) },
  serverCommands: { grant: t.struct({ gold: t.int(1, 9) }) },
  setup: () => ({}),
  spawn: () => ({}),
  move() {},
  step(_state, ctx) {
    for (const command of ctx.commands) {
      if (command.name === "wave") expectTypeOf(command.seat).toEqualTypeOf<number>();
      else expectTypeOf([command.seat, command.data.gold] as const).toEqualTypeOf<readonly [null, number]>();
    }
  },
});

defineConfig({
  game,
  bot:
    () =>
    ({ send }) => {
      // @ts-expect-error A player cannot send a server command.
      send("grant", { gold: 1 });
      return {};
    },
  serverBot:
    () =>
    ({ send }) => {
      send("grant", { gold: 1 });
      // @ts-expect-error The server cannot send a player's.
      send("wave");
    },
});

export const grant = (match: Scenario<typeof game>): void => match.send("grant", { gold: 1 });
