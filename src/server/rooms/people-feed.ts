import type { Model } from "../../game/model.js";
import { BitWriter } from "../../schema/bits.js";
import type { Ops } from "../../schema/compile.js";
import { nodeOf } from "../../schema/t.js";
import { strangersOps } from "../../simulate/visibility/strangers.js";
import type { ListedPerson } from "../../transport/admission.js";
import type { People, Person } from "./people.js";

const writer = new BitWriter();
const visibleOps = new WeakMap<Model, Ops<unknown>>();

/** Keeps each client's list of a room's people up to date: the whole list once, and then only what has changed. */
export class PeopleFeed {
  readonly #model: Model;
  readonly #people: People;
  /** Each person as it was last collected, and the join data from which that was made. */
  readonly #told = new Map<Person, { readonly listed: ListedPerson; readonly join: unknown }>();
  /** What has been collected since the last `publish`. */
  readonly #changed = new Map<number, ListedPerson>();
  #gone: number[] = [];
  /** What stands for other people's join data where it is not shared. */
  readonly #blank: string | undefined;

  constructor(model: Model, people: People, sharesJoins: boolean) {
    this.#model = model;
    this.#people = people;
    this.#blank = sharesJoins ? undefined : this.#encode(model.join.create());
  }

  /** Sends the whole list to someone's new socket. */
  inform({ guest, id: you }: Person): void {
    this.#collect();
    const all = Array.from(this.#told.values(), ({ listed }) => listed);
    guest?.link.say({ type: "people", you, people: this.#shown(all, you) });
  }

  /** Sends everyone what is new since the last call. */
  publish(): void {
    this.#collect();
    if (this.#changed.size + this.#gone.length === 0) return;
    const [changed, gone] = [[...this.#changed.values()], this.#gone];
    this.#changed.clear();
    this.#gone = [];
    for (const { guest, id: you } of this.#people.all)
      guest?.link.say({ type: "people", you, people: this.#shown(changed, you), gone });
  }

  #shown(people: ListedPerson[], you: number): ListedPerson[] {
    const join = this.#blank;
    return join === undefined ? people : people.map((listed) => (listed.id === you ? listed : { ...listed, join }));
  }

  #collect(): void {
    for (const person of this.#told.keys()) if (person.isGone && this.#told.delete(person)) this.#gone.push(person.id);
    for (const person of this.#people.all) {
      const listed = this.#changeOf(person);
      if (listed !== undefined) this.#changed.set(listed.id, listed);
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
