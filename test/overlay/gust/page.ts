import { connect } from "tickproof";
import { overlay } from "tickproof/overlay";
import { game } from "./game.js";

const blocked: string[] = [];
document.addEventListener("securitypolicyviolation", (event) =>
  blocked.push(`${event.effectiveDirective} ${event.sample}`),
);
const client = await connect({
  game,
  transport: "websocket",
  controls: (keys) => ({ jump: keys.pressed("Space", "Mouse0") }),
});
Object.assign(window, { blocked, client, panel: overlay(client, { open: true }) });
