import { deriveSeed } from "../../math/random.js";
import { createBottlenecks } from "../../transport/simulated/bottleneck.js";
import { Stalls } from "../../transport/simulated/faults.js";
import { NETWORKS, type Network } from "../../transport/simulated/network.js";
import { errorWithStack } from "../core/blocked.js";
import type { Machine } from "../core/machine.js";
import { Connection } from "./connection.js";
import { Route, Station, Traffic } from "./route.js";

const LOCAL_HOSTS = /^(?:|localhost|.+\.localhost|127(?:\.\d+){3}|0\.0\.0\.0|\[?::1?\]?|\[?::ffff:127(?:\.\d+){3}\]?)$/;
const FIRST_FREE_PORT = 40_000;
const LAST_PORT = 65_535;

/** The names and ports that lead to the server. */
export interface Directory {
  /** Host names, beside `localhost`. */
  readonly hosts: readonly string[];
  /** For a port that is dialled, the port on which the server listens, as a proxy would pass it on. */
  readonly ports: Readonly<Record<number, number>>;
}

/** Receives a datagram, as an event of its machine. It may keep `bytes`. */
export type DatagramReceiver = (bytes: Buffer, address: string, port: number) => void;

/** The network that joins a world's machines. The first machine to be attached is the server. */
export class VirtualNetwork {
  readonly traffic = new Traffic();
  readonly directory: Directory;
  readonly adapters: Adapter[] = [];
  readonly #conditions: Network;
  readonly #routes = new Map<Adapter, Map<Adapter, Route>>();

  /** Every pair of machines has a link of its own with these conditions, but a rate is that of a client's whole line. */
  constructor(conditions: Network, directory: Directory = { hosts: [], ports: {} }) {
    this.#conditions = conditions;
    this.directory = directory;
  }

  attach(machine: Machine): Adapter {
    const number = this.adapters.length + 1;
    const adapter = new Adapter(this, machine, `10.0.${number >> 8}.${number & 255}`);
    const seed = deriveSeed(machine.world.seed, `bottleneck ${machine.name}`);
    if (number > 1) adapter.bottlenecks = createBottlenecks(this.#conditions, seed);
    this.adapters.push(adapter);
    this.#routes.set(adapter, new Map());
    return adapter;
  }

  /** The machine that a host name or an address leads to. */
  resolve(host: string): Adapter | undefined {
    const name = host.toLowerCase();
    if (LOCAL_HOSTS.test(name) || this.directory.hosts.includes(name)) return this.adapters[0];
    return this.adapters.find(({ address }) => address === name.replace(/^::ffff:/, ""));
  }

  route(from: Adapter, to: Adapter): Route {
    const known = this.#routes.get(from)?.get(to);
    if (known !== undefined) return known;
    const { world } = from.machine;
    const conditions = from === to ? NETWORKS.perfect : this.#conditions;
    const stalls = new Stalls(deriveSeed(world.seed, [from.machine.name, to.machine.name].sort().join(" and ")));
    stalls.configure(conditions, world.nowMs);
    const out = new Route(from, to, conditions, stalls, this.traffic);
    if (from !== to) {
      out.reverse = new Route(to, from, conditions, stalls, this.traffic);
      out.reverse.reverse = out;
    }
    this.#routes.get(from)?.set(to, out);
    this.#routes.get(to)?.set(from, out.reverse);
    return out;
  }
}

/** One machine's access to the network: what its operating system would offer. */
export class Adapter extends Station {
  readonly network: VirtualNetwork;
  /** By port: what takes a new connection. It must set the connection's listener, and run none of the program's code. */
  readonly tcpPorts = new Map<number, (connection: Connection) => void>();
  readonly udpPorts = new Map<number, DatagramReceiver>();
  /** Called by `loseConnections`, for what is not TCP. They run as no machine's event. */
  readonly onConnectionsLost = new Set<() => void>();
  /** Each open connection of this machine, with its other end once it has one. */
  readonly #connections = new Map<Connection, Connection | undefined>();
  readonly #random: () => number;
  #lastPort = FIRST_FREE_PORT - 1;

  constructor(network: VirtualNetwork, machine: Machine, address: string) {
    super(machine, address);
    this.network = network;
    this.#random = machine.random("reads");
    machine.onHalt(() => {
      this.tcpPorts.clear();
      this.udpPorts.clear();
      for (const connection of [...this.#connections.keys()]) connection.close();
    });
  }

  /** A port that is not in use, as for listening on port 0. */
  freePort(): number {
    do this.#lastPort = this.#lastPort === LAST_PORT ? FIRST_FREE_PORT : this.#lastPort + 1;
    while (this.tcpPorts.has(this.#lastPort) || this.udpPorts.has(this.#lastPort));
    return this.#lastPort;
  }

  /** Dials. The connection's listener, which the caller sets, hears `opened` or `failed`. */
  connect(host: string, port: number): Connection {
    const { machine, network } = this;
    const target = network.resolve(host);
    const route = network.route(this, target ?? this);
    const connection = this.#open(route, this.freePort(), port);
    const origin = errorWithStack(`Cannot reach ${host}:${port}.`);
    if (target === undefined) {
      machine.block({ kind: "host", host, port }, origin);
      connection.fail("ENOTFOUND", route.reliableArrivalMs(0));
      return connection;
    }
    const arrival = machine.world.event(() => {
      if (connection.isClosed) return;
      if (machine.world.nowMs < route.cutUntilMs) return arrival.at(route.cutUntilMs);
      const localPort = network.directory.ports[port] ?? port;
      const take = target.tcpPorts.get(localPort);
      if (take === undefined) {
        if (!target.machine.isHalted) machine.block({ kind: "port", host, port }, origin);
        return connection.fail("ECONNREFUSED", route.reverse.reliableArrivalMs(0));
      }
      const answer = target.#open(route.reverse, localPort, connection.localPort);
      this.#connections.set(connection, answer);
      target.#connections.set(answer, connection);
      take(answer);
      answer.accept(connection);
    });
    arrival.at(route.reliableArrivalMs(0));
    return connection;
  }

  /** Sends a copy of a UDP datagram. Returns false if the host is unknown. */
  sendDatagram(fromPort: number, host: string, port: number, bytes: Uint8Array): boolean {
    const { machine, network } = this;
    const target = network.resolve(host);
    if (target === undefined) {
      machine.block({ kind: "host", host, port }, `Cannot reach ${host}:${port}.`);
      return false;
    }
    const localPort = network.directory.ports[port] ?? port;
    if (!target.udpPorts.has(localPort) && target === network.adapters[0] && !network.traffic.hasArrived)
      machine.block({ kind: "port", host, port }, `Cannot reach ${host}:${port}.`);
    const copy = Buffer.from(bytes);
    const route = network.route(this, target);
    route.sendUdp(copy, (packet) => {
      route.noteRead(packet);
      target.udpPorts.get(localPort)?.(Buffer.from(copy), this.address, fromPort);
    });
    return true;
  }

  /** Lets nothing through in one direction for a while. */
  cut(direction: "up" | "down", durationMs: number): void {
    this.cutUntilMs[direction] = Math.max(this.cutUntilMs[direction], this.machine.world.nowMs + durationMs);
  }

  /** Resets all its connections at both ends, as when a phone changes its network. */
  loseConnections(): void {
    const { nowMs } = this.machine.world;
    for (const ends of [...this.#connections])
      for (const end of ends) if (!end?.isClosed) end?.fail("ECONNRESET", nowMs);
    for (const lose of [...this.onConnectionsLost]) lose();
  }

  #open(route: Route, localPort: number, remotePort: number): Connection {
    const connection = new Connection(route, localPort, remotePort, this.#random);
    this.#connections.set(connection, undefined);
    connection.onClosed = () => this.#connections.delete(connection);
    return connection;
  }
}
