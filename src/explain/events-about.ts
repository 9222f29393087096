import type { Model } from "../game/model.js";
import { seatsNamedBy } from "../simulate/seats-in.js";
import type { GameEvent } from "../simulate/tick.js";

/** The names of a call's events. Where some name this seat, those that only name other seats are left out. */
export function eventsAbout(model: Model, events: readonly GameEvent[], seat: number): string[] {
  const named = events.map((event) => ({ name: event.name, seats: seatsNamedBy(model, event) }));
  const anyIsOurs = named.some(({ seats }) => seats.includes(seat));
  const kept = named.filter(({ seats }) => !anyIsOurs || seats.length === 0 || seats.includes(seat));
  return [...new Set(kept.map(({ name }) => name))];
}
