import type { Clock } from "../../kit/clock.js";
import type { IceServer } from "../../transport/admission.js";
import { normalRoomCode } from "../../transport/admission.js";
import {
  type Fingerprint,
  type ListedRoom,
  MAX_LISTED,
  type Membership,
  type Routes,
} from "../../transport/signalling.js";
import type { Rate, SignalLimits } from "../limits.js";
import { newRoomCode } from "../room-code.js";
import { AddressBuckets } from "../token-bucket.js";
import type { Requester } from "./held-requests.js";
import type { SignalMember } from "./members.js";
import { REFUSED, Refused, tooMany, versionMismatch } from "./refusals.js";
import { type EntryRequest, type Request, rateOf, readRequest } from "./requests.js";
import { type Registry, type RoomSetup, SignalRoom } from "./room.js";

/** A peer's place in a room, before its ICE servers are added. */
type Place = Omit<Membership, "iceServers">;

/** Decides on an entry. It refuses it, or lets it go on with the ICE servers for that peer. */
export type Admit = (entry: EntryRequest, done: (verdict: Refused | readonly IceServer[]) => void) => void;

/** A signalling server without its HTTP: it counts requests, and takes each to its room. */
export class Switchboard {
  readonly #registry: Registry;
  readonly #allowCreate: boolean;
  readonly #buckets = new Map<Rate, AddressBuckets>();
  #draining = false;

  constructor(clock: Clock, limits: SignalLimits, allowCreate: boolean) {
    this.#registry = { clock, limits, rooms: new Map(), tokens: new Map() };
    this.#allowCreate = allowCreate;
  }

  /** Answers `caller`, now or later. */
  handle(route: keyof Routes, body: string, address: string, caller: Requester, admit: Admit): void {
    const excess = this.#count(rateOf(route), address);
    const request = readRequest(route, body);
    if (excess !== undefined && "hostToken" in request) {
      const room = this.#registry.tokens.get(request.hostToken)?.room;
      if (room?.honours(request.hostToken)) room.excuseHost((excess.retryAfterSec as number) * 1000);
    }
    const reply = excess ?? (request instanceof Refused ? request : this.#serve(request, address, caller, admit));
    if (reply !== undefined) caller.reply(reply);
  }

  /** Makes no more rooms. */
  drain(): void {
    this.#draining = true;
  }

  close(): void {
    for (const room of this.#registry.rooms.values()) room.close(REFUSED.draining);
  }

  #count(rate: Rate, address: string): Refused | undefined {
    const { clock, limits } = this.#registry;
    const table = this.#buckets.get(rate) ?? new AddressBuckets(limits[rate]);
    this.#buckets.set(rate, table);
    const bucket = table.of(address);
    return bucket.take(clock.now()) ? undefined : tooMany(rate, bucket.waitSec(clock.now()));
  }

  /** Returns nothing for a request that is held. */
  #serve(request: Request, address: string, caller: Requester, admit: Admit): object | undefined {
    if ("hostToken" in request) return this.#serveHost(request, caller);
    if (!("game" in request)) return this.#serveMember(request, caller);
    let hasHungUp = false;
    caller.onHangUp = () => {
      hasHungUp = true;
    };
    admit(request, (verdict) => {
      if (hasHungUp) return;
      const reply = verdict instanceof Refused ? verdict : this.#enter(request, address);
      caller.reply("token" in reply ? { ...reply, iceServers: verdict } : reply);
    });
    return undefined;
  }

  #enter(request: EntryRequest, address: string): Place | Routes["lobby"]["reply"] | Refused {
    switch (request.route) {
      case "lobby":
        return { rooms: this.#listed(request.game).slice(0, MAX_LISTED).map(listing) };
      case "create":
        return this.#allowCreate ? this.#create(request, true) : REFUSED.create;
      case "match": {
        const { game, seats, spectator } = request;
        return (
          this.#anyRoom(game, !spectator) ??
          (this.#allowCreate ? this.#count("createsPerMin", address) : REFUSED.noSeat) ??
          this.#create({ game, seats, listed: true }, !spectator)
        );
      }
      case "join": {
        const room = this.#registry.rooms.get(normalRoomCode(request.room));
        if (room === undefined) return REFUSED.room;
        const member = versionMismatch(room.setup.game, request.game) ?? room.admit(!request.spectator);
        return member instanceof Refused ? member : this.#membership(room, member);
      }
      case "rejoin": {
        const { room, member } = this.#visit(request.token) ?? {};
        if (member === undefined || room?.code !== normalRoomCode(request.room)) return REFUSED.token;
        return versionMismatch(room.setup.game, request.game) ?? this.#membership(room, member);
      }
    }
  }

  /** The member whose token this is, who has now been seen. */
  #visit(token: string): { readonly room: SignalRoom; readonly member: SignalMember } | undefined {
    const holder = this.#registry.tokens.get(token);
    if (holder?.member.token !== token) return undefined;
    holder.member.seenAtMs = this.#registry.clock.now();
    return holder;
  }

  #serveMember(request: Extract<Request, { route: `guest/${string}` }>, caller: Requester): object | undefined {
    const { room, member } = this.#visit(request.token) ?? {};
    if (room === undefined || member === undefined) return REFUSED.token;
    if (request.route === "guest/send") return room.sendToHost(member, request.term, request.signal);
    if (request.route === "guest/find") room.find(member, request.canHost, caller);
    else room.pollAsGuest(member, request.term, request.after, caller);
    return undefined;
  }

  #serveHost(request: Extract<Request, { hostToken: string }>, caller: Requester): object | undefined {
    const { room, member } = this.#registry.tokens.get(request.hostToken) ?? {};
    if (room === undefined || member?.hostToken !== request.hostToken) return REFUSED.token;
    if (!room.honours(request.hostToken)) return REFUSED.deposed;
    switch (request.route) {
      case "host/poll":
        room.pollAsHost(request.hostToken, request.after, caller);
        return undefined;
      case "host/send":
        return room.sendToGuest(request.to, request.signal);
      case "host/describe":
        room.isOpen = request.isOpen;
        room.members.describe(request.players, request.guests, this.#registry.clock.now());
        return {};
      case "host/resign":
        room.resign();
        return {};
    }
  }

  #create({ game, seats, listed }: RoomSetup, isPlayer: boolean): Place | Refused {
    const { rooms, limits } = this.#registry;
    if (this.#draining) return REFUSED.draining;
    if (rooms.size >= limits.rooms) return REFUSED.rooms;
    const room = new SignalRoom(this.#registry, newRoomCode(rooms), { game, seats, listed }, isPlayer);
    return { ...this.#membership(room, room.host), hostToken: room.host.hostToken };
  }

  #anyRoom(game: Fingerprint, isPlayer: boolean): Place | undefined {
    for (const room of this.#listed(game)) {
      if (isPlayer && room.members.taken(this.#registry.clock.now()) >= room.setup.seats) continue;
      const member = room.admit(isPlayer);
      if (!(member instanceof Refused)) return this.#membership(room, member);
    }
    return undefined;
  }

  /** Open rooms first, and the fullest of those. */
  #listed(game: Fingerprint): SignalRoom[] {
    return [...this.#registry.rooms.values()]
      .filter(({ setup, hasHost }) => setup.listed && hasHost && versionMismatch(setup.game, game) === undefined)
      .sort((a, b) => Number(b.isOpen) - Number(a.isOpen) || b.members.players - a.members.players);
  }

  #membership({ code }: SignalRoom, { identity, token }: SignalMember): Place {
    return { room: code, identity, token };
  }
}

function listing({ code, members, setup, isOpen }: SignalRoom): ListedRoom {
  return { room: code, players: members.players, seats: setup.seats, isOpen };
}
