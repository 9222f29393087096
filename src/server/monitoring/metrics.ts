import { Counter, exponentialBuckets, Gauge, Histogram, Registry } from "prom-client";
import { CAUSES } from "../../explain/explanation.js";
import { noDrops } from "../../netcode/wire/protocol.js";
import { DECLINES, DENIALS, type Denial } from "../refusals.js";

/** What can become of an input. */
export const FATES = ["applied", "lost", "late", "evicted", "filled"] as const;

const denials: readonly Denial[] = Object.values(DENIALS);
/** The reasons for refusing a connection, a handshake, or a request from a client that has been admitted. */
const REFUSALS = [
  ...denials.map(({ reason }) => reason),
  "settings",
  "code",
  "ended",
  "token",
  "replaced",
  "behind",
  "datagrams",
  "recording",
];
const COUNTED_LIMITS = [
  ...[...denials, ...Object.values<Denial>(DECLINES)].flatMap(({ limit }) => limit ?? []),
  "chatLength",
  "packetsPerSec",
  "queuedBytes",
  "recordingsPerMin",
  "savedRecordings",
  "hookMs",
];

/** One server's figures, in a registry of their own so that they never clash with the host program's. */
export class ServerMetrics {
  readonly registry = new Registry();
  readonly tickSeconds = this.#histogram(
    "tick_seconds",
    "What a room's tick took, with its bots.",
    exponentialBuckets(0.000125, 2, 10),
  );
  readonly droppedTicks = this.#counter("dropped_ticks", "Ticks that were never run, for lack of time.");
  readonly rooms = this.#gauge("rooms", "Rooms now.", "phase");
  readonly players = this.#gauge("players", "People and bots in rooms now.", "kind");
  readonly connections = this.#gauge("connections", "Connections now.", "transport");
  readonly closedRooms = this.#counter("closed_rooms", "Rooms that were closed.", {
    reason: ["empty", "ended", "error", "drained", "host"],
  });
  readonly roundTripSeconds = this.#histogram(
    "round_trip_seconds",
    "Each player's round trip, once a second.",
    exponentialBuckets(0.005, 2, 9),
  );
  readonly skewSeconds = this.#histogram(
    "skew_seconds",
    "How far off time each player's inputs come, early or late, once a second.",
    exponentialBuckets(0.004, 2, 7),
  );
  readonly playerTicks = this.#counter("player_ticks", "Ticks on which a player's input was due.");
  readonly missedTicks = this.#counter("missed_ticks", "Those on which it was not there.");
  readonly inputs = this.#counter("inputs", "Players' inputs, and the fills that stood in for them.", { fate: FATES });
  readonly limitedClients = this.#gauge("limited_clients", "Clients whose link carries less than the game sends, now.");
  readonly clientSeconds = this.#counter("client_seconds", "Time that clients were connected to a running match.");
  readonly limitedSeconds = this.#counter("limited_seconds", "The part of it for which their packets were held back.");
  readonly skippedSnapshots = this.#counter("skipped_snapshots", "Snapshots that were held back from a slow link.");
  /** Bytes since the last scrape. These are plain sums, since a labelled counter is too slow to call for every packet. */
  readonly bytes = { in: { websocket: 0, datagrams: 0 }, out: { websocket: 0, datagrams: 0 } };
  readonly #bytes = this.#counter("bytes", "Bytes of game packets.", {
    direction: ["in", "out"],
    transport: ["websocket", "datagrams"],
  });
  readonly droppedPackets = this.#counter("dropped_packets", "Packets from clients that were dropped.", {
    reason: Object.keys(noDrops()),
  });
  readonly refusals = this.#counter("refusals", "Clients and requests that were turned down or sent away.", {
    reason: REFUSALS,
  });
  readonly limitHits = this.#counter("limit_hits", "Times that a limit took effect.", { limit: COUNTED_LIMITS });
  readonly corrections = this.#counter("corrections", "Corrections that were explained.", { cause: CAUSES });
  readonly skippedCorrections = this.#counter("skipped_corrections", "Corrections that were not.", {
    reason: ["budget", "span", "failed"],
  });
  readonly desyncs = this.#counter("desyncs", "Times that a peer said that its state differed, and was repaired.");
  readonly valueFaults = this.#counter(
    "value_faults",
    "Values of rules and bots that had to be brought into range or replaced.",
    { kind: ["bad-value", "not-in-schema", "illegal-write", "bot"] },
  );

  /** Moves the plain sums into their counter. */
  countBytes(): void {
    for (const [direction, sums] of Object.entries(this.bytes)) {
      for (const [transport, sum] of Object.entries(sums)) if (sum > 0) this.#bytes.inc({ direction, transport }, sum);
      sums.websocket = sums.datagrams = 0;
    }
  }

  /** Every series starts at 0, since Prometheus's `increase()` misses the event with which a series first appears. */
  #counter(name: string, help: string, labels: Record<string, readonly string[]> = {}): Counter {
    const labelNames = Object.keys(labels);
    const counter = new Counter({ name: `tickproof_${name}_total`, help, labelNames, registers: [this.registry] });
    let series: Record<string, string>[] = [{}];
    for (const [label, values] of Object.entries(labels))
      series = series.flatMap((others) => values.map((value) => ({ ...others, [label]: value })));
    for (const one of series) counter.inc(one, 0);
    return counter;
  }

  #gauge(name: string, help: string, ...labelNames: string[]): Gauge {
    return new Gauge({ name: `tickproof_${name}`, help, labelNames, registers: [this.registry] });
  }

  #histogram(name: string, help: string, buckets: number[]): Histogram {
    return new Histogram({ name: `tickproof_${name}`, help, buckets, registers: [this.registry] });
  }
}
