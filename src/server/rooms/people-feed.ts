import type { Model } from "../../game/model.js";
import { BitWriter } from "../../schema/bits.js";
import type { Ops } from "../../schema/compile.js";
import { nodeOf } from "../../schema/t.js";
import { strangersOps } from "../../simulate/visibility/strangers.js";
import type { ListedPerson } from "../../transport/admission.js";
import type { People, Person } from "./people.js";
import type { RoomGuest } from "./room-guest.js";

const writer = new BitWriter();
const visibleOps = new WeakMap<Model, Ops<unknown>>();

/** Keeps each client's list of a room's people up to date: the whole list once, and then only what has changed. */
export class PeopleFeed {
  readonly #model: Model;
  readonly #people: People;
  /** What clients were last told of each person, and the join data from which that was made. */
  readonly #told = new Map<Person, { readonly listed: ListedPerson; readonly join: unknown }>();
  readonly #informed = new WeakSet<RoomGuest>();

  constructor(model: Model, people: People) {
    this.#model = model;
    this.#people = people;
  }

  /** Sends what is new since the last call. */
  publish(): void {
    const changed: ListedPerson[] = [];
    const gone: number[] = [];
    for (const person of this.#told.keys()) if (person.isGone && this.#told.delete(person)) gone.push(person.id);
    for (const person of this.#people.all) {
      const listed = this.#changeOf(person);
      if (listed !== undefined) changed.push(listed);
    }
    for (const { guest, id: you } of this.#people.all) {
      if (guest === undefined) continue;
      if (!this.#informed.has(guest)) {
        this.#informed.add(guest);
        guest.link.say({ type: "people", you, people: Array.from(this.#told.values(), ({ listed }) => listed) });
      } else if (changed.length + gone.length > 0) guest.link.say({ type: "people", you, people: changed, gone });
    }
  }

  #changeOf(person: Person): ListedPerson | undefined {
    const { id, bot, member, isConnected: connected } = person;
    const ready = person.ready || bot;
    const told = this.#told.get(person);
    const before = told?.listed;
    const join = told !== undefined && told.join === member.join ? told.listed.join : this.#encode(member.join);
    const isSame = before?.connected === connected && before.ready === ready && before.join === join;
    if (isSame && told?.join === member.join) return undefined;
    const listed = { id, seat: member.seat, bot, connected, ready, join };
    this.#told.set(person, { listed, join: member.join });
    // A change to a hidden field alone must not show as a message either.
    return isSame ? undefined : listed;
  }

  #encode(join: unknown): string {
    const model = this.#model;
    const ops = model.join;
    const visible = visibleOps.get(model) ?? (model.game.join ? strangersOps(nodeOf(model.game.join)) : ops);
    visibleOps.set(model, visible);
    writer.reset();
    ops.encode(writer, visible.copyVisible(visible.create(), join), ops.create());
    return Buffer.from(writer.finish()).toString("base64");
  }
}
