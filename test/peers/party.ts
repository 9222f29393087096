// Browsers on the virtual clock: the production client, dialer and host, over simulated links and a signalling table.

import { checkConnectOptions } from "../../src/client/connect-options.js";
import { GameClient } from "../../src/client/game-client.js";
import { PeerDialer } from "../../src/client/peers/dialer.js";
import type { Hosting, PeerRole } from "../../src/client/peers/rendezvous.js";
import { PEER_SUPPORT } from "../../src/client/peers/support.js";
import { modelOf } from "../../src/game/model.js";
import { playerAt } from "../../src/game/state.js";
import { createRandom, type Network, SimulatedLink, VirtualClock } from "../../src/index.js";
import { MachineClock } from "../../src/kit/machine-clock.js";
import { deriveSeed } from "../../src/math/random.js";
import type { PeerFollower } from "../../src/netcode/peers/peer-follower.js";
import type { PacketFilter } from "../../src/transport/simulated/simulated-link.js";

export const MODES = ["lockstep", "rollback"] as const;
export const LOSSY: Network = { rttMs: 80, jitterMs: 20, lossPct: 20, reorder: true, duplicatePct: 2 };
export const FOREVER_MS = 1e9;
const SIGNALLING_MS = 60;

interface PeerOptions {
  game?: any;
  network?: Network;
  clockRate?: number;
  identity?: string;
  /** For `connect`. */
  options?: object;
}

/** One room. Its first peer is the host. */
export class Party {
  readonly clock = new VirtualClock();
  readonly peers: Peer[] = [];
  /** Whom the signalling server takes for the host, and all that it ever has. */
  host: { peer: Peer; hosting: Hosting } | undefined;
  readonly hosts: Peer[] = [];
  readonly lines: { guest: Peer; host: Peer; link: SimulatedLink }[] = [];
  /** What the hosts were told of desyncs. */
  readonly reports: any[] = [];

  constructor(
    readonly game: any,
    readonly network: Network = { rttMs: 80 },
    readonly seed = 1,
  ) {}

  add(options: PeerOptions = {}) {
    const peer = new Peer(this, options);
    this.peers.push(peer);
    return peer;
  }

  /** Seats these in order, and gives them time to settle. */
  seat(...all: PeerOptions[]): [Peer, Peer, Peer, Peer, ...Peer[]] {
    const peers = all.map((options) => {
      const peer = this.add(options);
      this.until(() => peer.client.driver.end.isWelcome);
      return peer;
    });
    this.run(2000);
    return peers as never;
  }

  run(durationMs: number) {
    this.clock.advance(durationMs);
  }

  /** Runs until something is so, and returns how long that took. */
  until(isSo: () => unknown, limitMs = 30_000) {
    const startMs = this.clock.now();
    while (!isSo()) {
      if (this.clock.now() - startMs > limitMs) throw new Error(`Not so after ${limitMs} ms: ${isSo}`);
      this.run(5);
    }
    return this.clock.now() - startMs;
  }

  /** Runs until the room's nth host makes ticks, and these peers play under it. */
  untilHost(nth: number, ...peers: Peer[]) {
    const isBack = (peer: Peer) => peer.client.status === "playing" && peer.follower.confirmedTick > this.tick - 30;
    return this.until(
      () => this.hosts.length === nth && this.host && !this.match.authority.isHolding && peers.every(isBack),
    );
  }

  get server() {
    return this.host!.peer.dialer.host!.driver.end;
  }

  get match() {
    return this.server.match;
  }

  get tick() {
    return this.match.current?.number ?? -1;
  }

  /** The sequencer's player for a peer. */
  player(peer: Peer): any {
    return playerAt(this.match.current!.state, peer.client.seat);
  }

  /** Whether these peers' newest confirmed states are recent, and the sequencer's. */
  agrees(...peers: Peer[]) {
    return peers.every(({ follower: { timeline, confirmedTick } }) => {
      const actual = this.tick - confirmedTick < 60 && this.match.journal.at(confirmedTick);
      return actual && modelOf(this.game).state.equal(actual.state, timeline!.at(confirmedTick).state);
    });
  }

  find(peer: Peer, canHost: boolean): PeerRole | Error {
    const { host } = this;
    if (peer.isOffline) return new Error("offline");
    if (host !== undefined && !host.peer.isOffline && host.peer !== peer) return this.#connect(peer, host);
    if ((!canHost && this.hosts.length > 0) || !peer.mayHost) return new Error("The room has no host just now.");
    const hosting: Hosting = {
      onGuest: null,
      onDeposed: null,
      describe() {},
      close: () => {
        if (this.host?.hosting === hosting) this.host = undefined;
      },
    };
    const formerHost = this.hosts.at(-1)?.identity ?? "";
    if (host !== undefined) host.peer.deposed = host.hosting;
    this.host = { peer, hosting };
    this.hosts.push(peer);
    return { hosting, formerHost };
  }

  #connect(guest: Peer, { peer: host, hosting }: { peer: Peer; hosting: Hosting }): PeerRole {
    const clocks = { clock: this.clock, clientClock: guest.clock, serverClock: host.clock };
    const seed = deriveSeed(this.seed, `link ${this.lines.length}`);
    const link = new SimulatedLink({ ...clocks, network: guest.network, seed });
    link.filter = (packet) => (guest.isOffline || host.isOffline ? "drop" : guest.filter?.(packet));
    this.lines.push({ guest, host, link });
    hosting.onGuest!(link.server, guest.identity);
    return { link: Object.assign(link.client, { room: "ROOM", transport: "datagrams" }) as never };
  }
}

/** One browser. An error that closes its client comes out of `run`, unless it is a refusal. */
export class Peer {
  readonly clock: MachineClock;
  readonly identity: string;
  readonly network: Network;
  readonly dialer: PeerDialer;
  readonly client: any;
  readonly events: any[] = [];
  readonly desyncs: any[] = [];
  readonly refusals: string[] = [];
  /** The ticks of its baselines, and the depth of each rollback. */
  readonly baselines: number[] = [];
  readonly depths: number[] = [];
  held: object | (() => object) = {};
  filter: PacketFilter | undefined;
  isOffline = false;
  mayHost = true;
  deposed: Hosting | undefined;

  constructor(
    readonly party: Party,
    { game = party.game, network = party.network, clockRate = 1, identity, options }: PeerOptions,
  ) {
    const model = modelOf(game);
    const clock = new MachineClock(party.clock, { rate: clockRate });
    const random = createRandom(deriveSeed(party.seed, `peer ${party.peers.length}`));
    this.clock = clock;
    this.network = network;
    this.identity = identity ?? `peer ${party.peers.length}`;
    const find = (canHost: boolean, done: (result: PeerRole | Error) => void) =>
      clock.timer(() => done(party.find(this, canHost))).at(clock.now() + SIGNALLING_MS * (1 + random()));
    this.dialer = new PeerDialer({
      model,
      random,
      hostClock: () => clock,
      settings: model.resolveSettings(),
      shareCauses: true,
      rendezvous: { room: "ROOM", identity: this.identity, token: "secret", find, close() {} },
      onDesync: (member, desync) => party.reports.push({ seat: member.seat, ...desync }),
    });
    const onStatus = (_status: string, error: any) => {
      if (error !== undefined && error.reason === undefined) throw error;
      if (error !== undefined) this.refusals.push(error.reason);
    };
    // GameClient itself ignores an option that it does not know.
    checkConnectOptions({ game, ...options });
    this.client = new GameClient(
      {
        game,
        onStatus,
        controls: () => (typeof this.held === "function" ? this.held() : this.held),
        onEvent: (event: unknown) => this.events.push(event),
        onDesync: (desync) => this.desyncs.push(desync),
        ...options,
      },
      {
        clock,
        random,
        mode: PEER_SUPPORT,
        token: "secret",
        dial: (_room, done, end) => this.dialer.dial(end, done),
        settled: (error) => onStatus("closed", error),
        closed: () => this.dialer.close(),
        listener: {
          rebased: (tick) => this.baselines.push(tick),
          rewound: (_seen, _settled, depthTicks) => depthTicks > 0 && this.depths.push(depthTicks),
        },
      },
    );
  }

  get follower(): PeerFollower {
    return this.client.driver.end.follower;
  }

  /** Its newest link to another peer. */
  get link() {
    return this.party.lines.filter(({ guest }) => guest === this).at(-1)!.link;
  }

  /** The present host's end of it. */
  get connection() {
    return this.party.server.connections.filter(({ identity }) => identity === this.identity).at(-1)!;
  }

  /** Its confirmed events of one name. */
  heard(name: string) {
    return this.events.filter((event) => event.name === name);
  }

  /** Vanishes. With `isNoticed` its links close, as when a page does; without, the others have to time out. */
  crash(isNoticed = false) {
    this.isOffline = true;
    this.clock.pause(FOREVER_MS);
    for (const { guest, host, link } of isNoticed ? this.party.lines : []) {
      if (host === this) link.server.close();
      if (guest === this) link.client.close();
    }
  }

  /** Is back on the network, and hears what the signalling server has for it. */
  comeOnline() {
    this.isOffline = false;
    this.deposed?.onDeposed?.();
    this.deposed = undefined;
  }
}

/** An input that changes at random, about every `everyTicks`. */
export function restless(seed: number, everyTicks = 4) {
  const random = createRandom(seed);
  let run = false;
  return () => {
    if (random() * everyTicks < 1) run = !run;
    return { run };
  };
}

/** Draws frames for a while, and returns what `take` makes of each. */
export function sampleFrames<T>(peer: Peer, durationMs: number, take: (view: any) => T, frameMs = 7): T[] {
  return seeds(Math.ceil(durationMs / frameMs)).map(() => {
    peer.party.run(frameMs);
    return take(peer.client.view());
  });
}

export const seeds = (count: number) => Array.from({ length: count }, (_, index) => index + 1);
export const mean = (values: number[]) => values.reduce((sum, value) => sum + value, 0) / values.length;
