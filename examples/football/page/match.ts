import type { Client, DeepReadonly, OutcomeOf } from "tickproof";
import type { game } from "../game.js";
import { renderer } from "../renderer.js";
import { byId, element } from "./dom.js";
import { replayedTick } from "./replay.js";

/** Draws the client's matches, with a replay of each goal, until the client closes. */
export function drawMatches(client: Client<typeof game>): void {
  const canvas = byId<HTMLCanvasElement>("pitch");
  const draw = renderer(canvas);

  requestAnimationFrame(function frame() {
    if (client.status === "closed") return;
    requestAnimationFrame(frame);
    const view = client.view();
    if (view === undefined || byId("match").hidden) return;
    const tick = replayedTick(view);
    // A player who joined after the goal has no past to show.
    const replay = tick === undefined ? undefined : client.viewAt(tick);
    byId("replay").hidden = replay === undefined;
    canvas.width = innerWidth * devicePixelRatio;
    canvas.height = innerHeight * devicePixelRatio;
    draw(replay ?? view);
  });
}

export function drawResult({ winner, score }: DeepReadonly<OutcomeOf<typeof game>>): void {
  Object.assign(byId("winner"), { className: winner ?? "", textContent: winner === null ? "Draw" : `${winner} wins` });
  byId("score").replaceChildren(
    element("span", { className: "blue" }, String(score.blue)),
    " – ",
    element("span", { className: "orange" }, String(score.orange)),
  );
}
