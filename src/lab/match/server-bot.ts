import type { ServerBotView } from "../../game/bot.js";
import { defaultServerBot } from "../../game/default-bot.js";
import type { Game } from "../../game/types.js";
import type { Clock } from "../../kit/clock.js";
import { createRandom, deriveSeed } from "../../math/random.js";
import type { Judge } from "../judge/judge.js";

/**
 * Has the project's `serverBot` send server commands after each tick, in the place of a host's `room.send`. It runs on
 * an instance of its own and is shown copies, so that nothing else which it does can reach the match.
 * Returns undefined if the project has nothing to send them.
 */
export async function startServerBot(
  judge: Judge,
  clock: Pick<Clock, "now">,
  send: (name: string, data?: unknown) => void,
  onError: (error: unknown) => void,
): Promise<{ isOn: boolean } | undefined> {
  const { serverBot, bot, game } = judge.program.config;
  // Random commands would spoil the matches of bots that were written to play well.
  if (serverBot === undefined && (bot !== undefined || game.serverCommands === undefined)) return undefined;
  const { config, model } = await judge.machine({ name: "server bot", role: "checker" }, clock);
  const random = createRandom(deriveSeed(judge.spec.seed, "server commands"));
  const control = { isOn: true };
  let state = model.state.create();
  let decide: ((view: ServerBotView<Game>) => void) | undefined;
  judge.tickListeners.push((tick) => {
    if (!control.isOn || tick.ended) return;
    state = model.state.copy(state, tick.state);
    const events = tick.events.map((event) => ({ ...event, data: model.events.of(event.name).ops.clone(event.data) }));
    try {
      decide ??= (config.serverBot ?? defaultServerBot(config.game))({ random });
      if (typeof decide !== "function")
        throw new TypeError("serverBot must return a function: write serverBot: ({ random }) => ({ send }) => { … }.");
      decide({ state, events, tick: tick.number, send } as ServerBotView<Game>);
    } catch (error) {
      control.isOn = false;
      onError(error);
    }
  });
  return control;
}
