import { Client, Predict } from "@colyseus/sdk";
import { probe } from "tickproof/probe";
import { Board, Input, type Point, step } from "./rules.js";

const RETRY_MS = 1000;

/** Gives the keys that are held. `me` is the predicted position. */
export type Controls = (me: Point, board: Board) => { dx: number; dy: number };

/** Plays for as long as the page is open. Colyseus mends a short break itself; after a long one, this joins again. */
export async function play(url: string, controls: Controls): Promise<never> {
  const client = new Client(url);
  for (;;) {
    await visit(client, controls).catch((error) => console.log(`Could not join: ${error.message}`));
    await new Promise((resolve) => setTimeout(resolve, RETRY_MS));
  }
}

/** Resolves when the client has left the room. */
async function visit(client: Client, controls: Controls): Promise<void> {
  const room = await client.joinOrCreate("paint", {}, Board);
  const input = room.input({ type: Input });
  const predict = Predict.get(room);
  let me: { readonly state: Point } | undefined;

  let frame = requestAnimationFrame(function onFrame(nowMs) {
    frame = requestAnimationFrame(onFrame);
    const painter = room.state.painters?.get(room.sessionId);
    if (painter === undefined) return;
    me ??= predict.reconciler(painter, { input, fields: ["x", "y"], step: (_, state, keys) => step(state, keys) });
    const ticksDue = predict.tick(nowMs);
    if (room.reconnection.isReconnecting) return;
    for (let tick = 0; tick < ticksDue; tick++) {
      Object.assign(input.data, probe.input(controls(me.state, room.state)));
      input.send();
    }
  });

  await new Promise((resolve) => room.onLeave(resolve));
  cancelAnimationFrame(frame);
}
