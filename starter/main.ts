// The page that you ship. `tickproof play` has a page of its own, and does not use this one.
import { connect } from "tickproof";
import { controls } from "./controls.js";
import { game } from "./game.js";
import { renderer } from "./renderer.js";

const canvas = document.querySelector("canvas") as HTMLCanvasElement;
const notice = document.querySelector("p") as HTMLElement;
const draw = renderer(canvas);

connect({
  game,
  controls,
  onStatus: (status, error) => (notice.textContent = error?.message ?? (status === "playing" ? "" : status)),
}).then(
  (client) => {
    if (client.status === "waiting") notice.textContent = "waiting";
    requestAnimationFrame(function frame() {
      canvas.width = innerWidth * devicePixelRatio;
      canvas.height = innerHeight * devicePixelRatio;
      const view = client.view();
      if (view !== undefined) draw(view);
      requestAnimationFrame(frame);
    });
  },
  (error: Error) => (notice.textContent = error.message),
);
