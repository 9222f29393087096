import type { Model } from "../../game/model.js";
import { Tick } from "../../game/tick.js";
import type { ClientEnd } from "../client-end.js";
import { message, Topic } from "../messages.js";
import { MAX_MESSAGE_BYTES } from "../reliable.js";
import { adoptTick, type Baseline } from "./baseline.js";
import type { Bulletin } from "./bulletin.js";
import type { BundleNotes } from "./bundle.js";
import { BundleLog } from "./bundle-log.js";
import type { Inheritance } from "./handover.js";

/** A peer's part in a change of host: what it keeps in case it becomes one, and what it owes a new one. */
export class Succession {
  readonly #model: Model;
  readonly #end: ClientEnd;
  readonly #log: BundleLog;
  #identities = new Map<number, string>();
  /** This peer's commands that no bundle has brought back yet, oldest first. */
  #commands: Uint8Array[] = [];
  /** Set from meeting a new host until play goes on: the newest tick that it had from the old one. */
  #broughtTick: number | undefined;
  #offeredTick = 0;

  constructor(model: Model, end: ClientEnd) {
    this.#model = model;
    this.#end = end;
    this.#log = new BundleLog(model);
  }

  /** What a sequencer of this peer's own would carry on from. */
  bequeath(confirmed: Tick, formerHost: string): Inheritance {
    const log = new BundleLog(this.#model);
    log.restart(this.#log.floor);
    for (let tick = this.#log.floor + 1; tick <= this.#log.newest; tick++) log.add(this.#log.at(tick) as Uint8Array);
    const tick = adoptTick(this.#model, new Tick(this.#model), confirmed);
    return { tick, log, identities: new Map(this.#identities), formerHost };
  }

  /** Returns whether the command may be sent now. During a change of host it waits, so as to keep its place in line. */
  commanded(command: Uint8Array): boolean {
    this.#commands.push(command);
    return this.#broughtTick === undefined;
  }

  restart({ tick, identities }: Baseline): void {
    this.#log.restart(tick.number);
    this.#identities = new Map(identities);
    // They may be in the ticks that were skipped. Losing one is better than running it twice.
    this.#commands = [];
  }

  confirmed(tick: Tick, bytes: Uint8Array, notes: BundleNotes, ownSeat: number | null): void {
    this.#log.add(bytes);
    for (const seat of tick.leaves) this.#identities.delete(seat);
    if (tick.joins.length > 0)
      for (const [index, { seat }] of tick.joins.entries()) this.#identities.set(seat, notes.identities[index] ?? "");
    for (const { seat } of tick.commands) if (seat === ownSeat) this.#commands.shift();
  }

  meetHost(confirmedTick: number): void {
    this.#broughtTick = confirmedTick;
    this.#offeredTick = 0;
  }

  /** Takes a packet's word. Returns false if this peer has ticks that the new host went on without. */
  hear({ tick, isGathering, resumedTick }: Bulletin, confirmedTick: number): boolean {
    const broughtTick = this.#broughtTick;
    if (broughtTick === undefined) return true;
    if (isGathering) {
      for (let number = Math.max(tick, this.#offeredTick) + 1; number <= broughtTick; number++) this.#offer(number);
      return true;
    }
    // Only with all of the old host's ticks in hand is it known which commands it ran.
    if (confirmedTick >= 0 && confirmedTick < resumedTick) return true;
    this.#broughtTick = undefined;
    for (const command of this.#commands) this.#end.channel.send(command);
    return broughtTick <= resumedTick;
  }

  #offer(number: number): void {
    const bytes = this.#log.at(number);
    this.#offeredTick = number;
    if (bytes === undefined || bytes.length > MAX_MESSAGE_BYTES - 16) return;
    this.#end.channel.send(
      message(Topic.bundle, "A bundle", (w) => {
        w.varint(number);
        w.bytes(bytes);
      }),
    );
  }
}
