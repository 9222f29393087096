import { BODY, clamp, MOTION } from "../arena.js";
import { type Attack, attackOf, GUARD, STUN_TICKS } from "../frames.js";
import type { SeenFighter } from "../schemas.js";
import { drawFigure, outlineFigure } from "./figure.js";
import { colourOf, disc, glow, INK, type Pen, write } from "./paint.js";
import { type Pose, poseOf } from "./pose.js";

const CHEST_Y = -30;
/** How long the arc of a swing lingers once the blade is harmless. */
const TRAIL_TICKS = 7;
const FLINCH_TICKS = 4;
const VANISH_TICKS = 30;

/** One fighter, with the signs of what it is doing. */
export function drawFighter(pen: Pen, fighter: SeenFighter, timeMs: number): void {
  const { action, actionTicks } = fighter;
  const pose = poseOf(fighter, timeMs);
  const attack = attackOf(action);
  const isCharged = (fighter.massiveReady && action !== "dead") || action === "massive";
  const steel = isCharged ? INK.gold : action === "heavy" ? INK.red : INK.paper;
  pen.save();
  stand(pen, fighter, pose);

  if (isCharged) drawCharge(pen, timeMs);
  if (action === "heavy" && attack !== undefined && actionTicks < attack.startupTicks) {
    glow(pen, `${INK.red}bb`, -12, -48, 10 + (32 * actionTicks) / attack.startupTicks);
  }
  if (action === "dead") pen.globalAlpha = clamp((STUN_TICKS.dead - actionTicks) / VANISH_TICKS, 0, 1);
  else if (fighter.invulnerableTicks > 0 && action !== "hurt") pen.globalAlpha = 0.65 + 0.2 * Math.sin(timeMs / 60);
  const robe = action === "hurt" && actionTicks < FLINCH_TICKS ? "#ffffff" : colourOf(fighter.seat);
  drawFigure(pen, pose, { robe, blade: steel, wind: Math.min(1, Math.abs(fighter.vx) / MOTION.runSpeed), timeMs });

  if (attack !== undefined) drawArc(pen, attack, actionTicks, steel);
  if (action === "guard") drawGuard(pen, actionTicks < GUARD.parryTicks);
  if (action === "staggered") {
    for (let star = 0; star < 3; star++) {
      const angle = timeMs / 130 + star * 2.1;
      disc(pen, INK.gold, 8 + 13 * Math.cos(angle), -56 + 4 * Math.sin(angle), 2.2);
    }
  }
  pen.restore();
}

/** Where the server last had the player. Its label is under the feet, clear of the names. */
export function drawGhost(pen: Pen, ghost: SeenFighter, timeMs: number): void {
  const pose = poseOf(ghost, timeMs);
  pen.save();
  stand(pen, ghost, pose);
  outlineFigure(pen, pose, "#ffffffdd");
  pen.setLineDash([3, 4]);
  pen.strokeRect(-BODY.halfWidth, -BODY.height, 2 * BODY.halfWidth, BODY.height);
  pen.restore();
  write(pen, "server", ghost.x, -ghost.y + 12, { size: 11, colour: "#ffffff" });
}

function stand(pen: Pen, { x, y, facing }: SeenFighter, { roll }: Pose): void {
  pen.translate(x, -y - 4 * roll);
  pen.scale(facing < 0 ? -1 : 1, 1);
  pen.rotate(-roll);
}

/** A crescent whose edge is the attack's true reach. */
function drawArc(pen: Pen, { startupTicks, activeTicks, reach }: Attack, ticks: number, colour: string): void {
  const out = ticks - startupTicks;
  if (out < 0 || out >= activeTicks + TRAIL_TICKS) return;
  const left = Math.min(1, 1 - (out - activeTicks) / TRAIL_TICKS);
  const [from, to] = [-0.5 - 1.3 * left, Math.min(0.7, 0.2 + 0.2 * out)];
  const height = 26 + reach / 4;
  pen.beginPath();
  pen.ellipse(0, CHEST_Y, reach, height, 0, from, to);
  pen.ellipse(0, CHEST_Y, reach * (1 - 0.35 * left), height, 0, to, from, true);
  pen.globalAlpha = 0.85 * left;
  pen.fillStyle = colour;
  pen.fill();
}

function drawGuard(pen: Pen, isParrying: boolean): void {
  if (isParrying) glow(pen, `${INK.ice}cc`, 18, CHEST_Y, 34);
  pen.beginPath();
  pen.ellipse(2, CHEST_Y, 26, 33, 0, -1.05, 1.05);
  pen.strokeStyle = isParrying ? "#ffffff" : `${INK.ice}99`;
  pen.lineWidth = isParrying ? 4.5 : 2.5;
  pen.stroke();
}

function drawCharge(pen: Pen, timeMs: number): void {
  glow(pen, `${INK.gold}aa`, 0, CHEST_Y, 48 + 5 * Math.sin(timeMs / 120));
  for (let ember = 0; ember < 7; ember++) {
    const risen = (timeMs / 700 + ember * 0.37) % 1;
    disc(pen, INK.gold, (ember - 3) * 7, -70 * risen, 2.2 * (1 - risen));
  }
}
