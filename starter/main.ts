// The page that you ship. `tickproof play` has a page of its own, and does not use this one.
import { type ClientStatus, connect } from "tickproof";
import { controls } from "./controls.js";
import { game } from "./game.js";
import { renderer } from "./renderer.js";

const NOTICES = {
  waiting: "Waiting for another player",
  playing: "WASD or the arrows run. Space dashes.",
  reconnecting: "Reconnecting",
  ended: "The match is over",
  closed: "Disconnected",
};

const canvas = document.querySelector("canvas") as HTMLCanvasElement;
const notice = document.querySelector("p") as HTMLElement;
const again = document.querySelector("button") as HTMLElement;
const draw = renderer(canvas);
again.onclick = () => location.reload();

function onStatus(status: ClientStatus, error?: Error): void {
  notice.textContent = error?.message ?? NOTICES[status];
  again.hidden = status !== "ended" && status !== "closed";
}

connect({ game, controls, onStatus }).then(
  (client) => {
    onStatus(client.status);
    requestAnimationFrame(function frame() {
      canvas.width = innerWidth * devicePixelRatio;
      canvas.height = innerHeight * devicePixelRatio;
      const view = client.view();
      if (view !== undefined) draw(view);
      requestAnimationFrame(frame);
    });
  },
  (error: Error) => onStatus("closed", error),
);
