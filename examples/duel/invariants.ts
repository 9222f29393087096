import type { EventOf } from "tickproof";
import type { Invariant } from "tickproof/lab";
import { attackOf, durationTicks, isActive, isStun, MAX_HP } from "./frames.js";
import { type Duel, fighterAt, movesBetween, type SeenFighter } from "./schemas.js";

type Events = readonly EventOf<Duel>[];

/**
 * Checks one fighter across one tick, and returns what is wrong. A tick gives a fighter no move while the server
 * waits for an input and two while it catches up, so `frame` says how far into its earlier action it should now be.
 */
type Check = (before: SeenFighter, now: SeenFighter, frame: number, events: Events) => string | undefined;

function eachFighter(check: Check): Invariant<Duel> {
  return (state, { previous, events }) => {
    for (const now of state.players) {
      const before = fighterAt(previous, now.seat);
      // A newcomer has no past, even in a seat that someone left on this tick.
      if (before === undefined || emitted(events, "enter", now.seat)) continue;
      const fault = check(before, now, before.actionTicks + movesBetween(before, now), events);
      if (fault !== undefined) return `seat ${now.seat} ${fault}`;
    }
    return true;
  };
}

function emitted(events: Events, name: "enter" | "massive", seat: number): boolean {
  for (const event of events) if (event.name === name && event.seat === seat) return true;
  return false;
}

function took(events: Events, name: "hit" | "block" | "parry", role: "attacker" | "defender", seat: number): boolean {
  for (const event of events) if (event.name === name && event.data[role] === seat) return true;
  return false;
}

/** An attack or a stun goes on frame by frame to its end, unless a hit or a parry cuts it short. */
const runsItsCourse: Check = (before, now, frame, events) => {
  if (took(events, "hit", "defender", now.seat) || took(events, "parry", "attacker", now.seat)) {
    return isStun(now.action) && now.actionTicks === 0 ? undefined : `was struck, but is in ${now.action}`;
  }
  const duration = durationTicks(before.action);
  const onCourse =
    frame < duration
      ? now.action === before.action && now.actionTicks === frame
      : !isStun(now.action) && now.actionTicks <= frame - duration;
  if (onCourse) return undefined;
  return `went from ${before.action} frame ${before.actionTicks} to ${now.action} frame ${now.actionTicks}`;
};

/** What must hold on every confirmed tick. */
export const invariants = {
  "attacks keep to their frame data": eachFighter((before, now, frame, events) => {
    if (attackOf(before.action) !== undefined) return runsItsCourse(before, now, frame, events);
    const skipped = attackOf(now.action) !== undefined && now.actionTicks >= movesBetween(before, now);
    return skipped ? `began ${now.action} on frame ${now.actionTicks}` : undefined;
  }),

  "a swing lands once, on an active frame": eachFighter((before, { seat }, frame, events) => {
    const landed =
      took(events, "hit", "attacker", seat) ||
      took(events, "block", "attacker", seat) ||
      took(events, "parry", "attacker", seat);
    if (!landed) return undefined;
    const attack = attackOf(before.action);
    if (attack === undefined || !isActive(attack, frame)) return `landed a blow on ${before.action} frame ${frame}`;
    return before.connected ? `landed one ${before.action} twice` : undefined;
  }),

  "nobody acts while stunned": eachFighter((before, now, frame, events) => {
    if (!isStun(before.action)) return undefined;
    if (frame < durationTicks(before.action) && !took(events, "hit", "defender", now.seat)) {
      if (now.facing !== before.facing) return `turned while ${before.action}`;
      if (Math.abs(now.vx) > Math.abs(before.vx)) return `ran while ${before.action}`;
      if (now.vy > Math.max(0, before.vy)) return `jumped while ${before.action}`;
    }
    return runsItsCourse(before, now, frame, events);
  }),

  "a parry earns each massive": eachFighter((before, now, _frame, events) => {
    if (emitted(events, "massive", now.seat) || (now.action === "massive" && before.action !== "massive")) {
      if (!before.massiveReady) return "began a massive that was not ready";
      if (now.massiveReady) return "began a massive without spending it";
    }
    const armed = now.massiveReady && !before.massiveReady;
    return armed && !took(events, "parry", "defender", now.seat) ? "was armed without a parry" : undefined;
  }),

  "health changes only by hits and respawns": eachFighter((before, now, _frame, events) => {
    let hp = before.action === "dead" && now.action !== "dead" ? MAX_HP : before.hp;
    for (const { name, data } of events) {
      if (name === "hit" && data.defender === now.seat) hp = Math.max(0, hp - data.damage);
    }
    if (now.hp !== hp) return `has ${now.hp} hp, not ${hp}`;
    return (hp === 0) === (now.action === "dead") ? undefined : `is ${now.action} with ${hp} hp`;
  }),
};
