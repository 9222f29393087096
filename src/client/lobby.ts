import type { Model } from "../game/model.js";
import type { GameSchemas } from "../game/types.js";
import { BitReader, BitWriter } from "../schema/bits.js";
import { type ListedPerson, type LobbyRequest, mergePeople, type PeopleMessage } from "../transport/admission.js";
import type { RoomNews } from "./sockets/socket-link.js";
import type { ClientPerson, ConnectOptions } from "./types.js";

type Person = ClientPerson<GameSchemas>;
type Fields = Record<string, unknown>;

/** What a client knows of the people in its room, and what it asks of the room beside playing. */
export class Lobby {
  people: readonly Person[] = Object.freeze([]);
  id: Person["id"] | null = null;
  readonly #model: Model;
  readonly #options: ConnectOptions<GameSchemas>;
  /** Returns false if the client is not connected. */
  readonly #say: (request: LobbyRequest) => boolean;
  /** The people as the server lists them, in the same order. */
  #listed: readonly ListedPerson[] = [];
  /** The join data as it was last asked for. */
  #asked: Fields;
  /** The fields that were chosen since the server last declined a choice. */
  #chosen: Fields = {};
  #hasUnsentChoice = false;
  #unsentReady: boolean | undefined;

  constructor(model: Model, options: ConnectOptions<GameSchemas>, say: (request: LobbyRequest) => boolean) {
    this.#model = model;
    this.#options = options;
    this.#say = say;
    this.#asked = model.resolveJoin(options.join) as Fields;
  }

  ready(isReady: boolean): void {
    if (typeof isReady !== "boolean") throw new TypeError("ready takes true, false or nothing.");
    this.#unsentReady = isReady;
    this.flush();
  }

  choose(fields: object): void {
    const checked = this.#model.resolveJoin(fields) as Fields;
    for (const [key, value] of Object.entries(fields)) if (value !== undefined) this.#chosen[key] = checked[key];
    this.#hasUnsentChoice = true;
    this.flush();
  }

  chat(text: string): boolean {
    if (typeof text !== "string") throw new TypeError("chat takes a string.");
    return this.#say({ type: "chat", text });
  }

  /** Sends what is waiting. A choice needs the server's list first, which has the fields that it leaves alone. */
  flush(): void {
    const own = this.#own;
    if (this.#hasUnsentChoice) {
      if (own === undefined || !this.#say({ type: "choose", join: this.#encode(this.#wanted(own)) })) return;
      this.#hasUnsentChoice = false;
    }
    const ready = this.#unsentReady;
    if (ready !== undefined && this.#say({ type: "ready", ready })) this.#unsentReady = undefined;
  }

  hear(news: RoomNews): void {
    if (news.type === "people") this.#list(news);
    else if (news.type === "chat") {
      const from = this.people.find(({ id }) => id === news.id);
      if (from !== undefined) this.#options.onChat?.({ from, text: news.text });
    } else if (news.type === "declined") {
      const { request, reason, message } = news;
      if (request === "choose" && !this.#hasUnsentChoice) this.#chosen = {};
      if (this.#options.onDeclined) this.#options.onDeclined({ request, reason, message });
      else console.warn(`tickproof: ${message} Handle this with connect's onDeclined.`);
    }
  }

  get #own(): Fields | undefined {
    return this.people.find(({ id }) => id === this.id)?.join as Fields | undefined;
  }

  #list(message: PeopleMessage): void {
    // A person who has not changed stays the same object, also when a new link brings the whole list again.
    const known = new Map(this.#listed.map((entry, index) => [JSON.stringify(entry), this.people[index]]));
    try {
      const listed = mergePeople(this.#listed, message);
      const people = listed.map(
        (entry) => known.get(JSON.stringify(entry)) ?? Object.freeze({ ...entry, join: this.#decode(entry.join) }),
      );
      if (people.length !== known.size || people.some((person, index) => person !== this.people[index]))
        this.people = Object.freeze(people);
      this.#listed = listed;
    } catch {
      // A malformed list is dropped, like a malformed packet.
      return;
    }
    this.id = message.you;
    this.flush();
  }

  /** The server's own version of the join data with the chosen fields over it. Hidden fields stay as they were asked. */
  #wanted(own: Fields): Fields {
    const { join } = this.#model;
    const asked = this.#asked;
    const visible = join.copyVisible(join.create(), asked) as Fields;
    const wanted = { ...own };
    for (const key in asked) if (!join.equal(asked, { ...asked, [key]: visible[key] })) wanted[key] = asked[key];
    this.#asked = Object.assign(wanted, this.#chosen);
    return wanted;
  }

  #encode(value: Fields): string {
    const { join } = this.#model;
    const w = new BitWriter();
    join.encode(w, value, join.create());
    return btoa(String.fromCharCode(...w.finish()));
  }

  #decode(base64: string): Person["join"] {
    const { join } = this.#model;
    const r = new BitReader();
    r.reset(Uint8Array.from(atob(base64), (byte) => byte.charCodeAt(0)));
    return Object.freeze(join.decode(r, join.create(), join.create())) as Person["join"];
  }
}
