// Packets, and the messages inside them, given to the production client and server in the middle of a match.
import { onTestFinished } from "vitest";
import { GameClient } from "../../src/client/game-client.js";
import { loadSupport } from "../../src/client/load-support.js";
import { Explainer } from "../../src/explain/explainer.js";
import { modelOf } from "../../src/game/model.js";
import { SimulatedLink, VirtualClock } from "../../src/index.js";
import { ServerMatch } from "../../src/netcode/server-match.js";
import { mispredictionMessage } from "../../src/netcode/session/misprediction.js";
import { desyncMessage, stateDelta } from "../../src/netcode/wire/desync.js";
import { message, Topic } from "../../src/netcode/wire/messages.js";
import { ReliableChannel } from "../../src/netcode/wire/reliable.js";
import { SequenceWindow } from "../../src/netcode/wire/sequence-window.js";
import { explanationMessage, outcomeMessage, teleportMessage } from "../../src/netcode/wire/write-messages.js";
import { BitReader, MalformedError } from "../../src/schema/bits.js";
import { ServerDriver } from "../../src/transport/server-driver.js";
import { FOG, field } from "../sight/field.js";
import { mutate } from "../support/mutate.js";
import { Room, walker } from "../support/wired.js";
import { takes } from "./harness.js";
import { mutateBytes, pick } from "./mutations.js";

/** Of each real packet. */
const MUTANTS = 32;
const FRAME_MS = 50;

const talker = (mode) => ({
  game: walker({ mode }),
  input: (random) => ({ run: random() < 0.5, tap: random() < 0.1 }),
  command: (n) => ["say", { n, text: "a".repeat(n === 3 ? 2000 : 3) }],
});

const GAMES = {
  server: talker("server"),
  lockstep: talker("lockstep"),
  rollback: talker("rollback"),
  selective: {
    game: field(
      { visibility: FOG, netcode: { maxRewindMs: 200 } },
      { motes: 30, deeds: [({ players }, ctx) => ctx.teleport(players[0])] },
    ),
    input: (random) => ({ dx: 1, drop: random() < 0.1, peek: true, whisper: random() < 0.1 }),
    command: () => ["deed", { n: 0 }],
  },
};
for (const entry of Object.values(GAMES)) entry.mode = await loadSupport(modelOf(entry.game));

/** Puts `wrap(original)` in a method's place for the rest of the test. A spy would keep every call. */
function intercept({ prototype }, name, wrap) {
  const original = prototype[name];
  prototype[name] = wrap(original);
  onTestFinished(() => {
    prototype[name] = original;
  });
}

/** A forged state or command may be one that the game's own rules cannot take, and a forged refusal ends a client. */
function allow(error) {
  if (error !== undefined && error.name !== "RuleError" && error.name !== "RefusedError") throw error;
}

/** A server that explains corrections, and one client that draws. `onLink` is told of each link between them. */
function startMatch({ game, input, command, mode }, random, onLink = (_link) => {}) {
  const model = modelOf(game);
  const clock = new VirtualClock();
  const match = { moveSeed: 1, stepSeed: 2, settings: model.resolveSettings() };
  const server = new ServerDriver({
    model,
    match,
    clock,
    journalTicks: 60,
    maxSpectators: 1,
    newToken: () => "token",
    onError: allow,
    onMisprediction: (_, claim) => new Explainer(model, match, server.end.match.journal).explain(claim),
  });
  const dial = (_room, done) => {
    const link = new SimulatedLink({ clock, network: { rttMs: 20 }, seed: 1 });
    server.attach(link.server);
    onLink(link);
    done(Object.assign(link.client, { room: "ROOM" }));
  };
  const client = new GameClient(
    { game, controls: () => input(random), onStatus: (_, error) => allow(error), onDesync() {} },
    { clock, random, mode, dial, settled: allow },
  );
  /** Plays a second. */
  const play = (eachFrame = () => {}) => {
    for (let frame = 0; frame < 1000 / FRAME_MS && client.status !== "closed"; frame++) {
      if (frame % 4 === 0) client.send(...command(frame / 4));
      eachFrame();
      clock.advance(FRAME_MS);
      client.view();
    }
  };
  return { model, clock, server, client, play };
}

/**
 * Makes rounds of one match each, in which `spoil` hands the receiver mutants before each real
 * packet that goes one way. It returns whether it gave an input: one that is dropped for its header alone is not.
 */
function spoilingMatches(direction, entryFor, spoil) {
  // The first mutant to pass for real would use up its number, and the rest be dropped unread. A liar counts on.
  let countsOn = false;
  intercept(
    SequenceWindow,
    "mark",
    (mark) =>
      function (sequence) {
        if (!countsOn) mark.call(this, sequence);
      },
  );
  return (random, seed) => {
    const totals = { inputs: 0, refused: 0 };
    countsOn = seed % 9 !== 0;
    const match = startMatch(entryFor(seed), random, (link) => {
      const receiver = link[direction === "up" ? "server" : "client"];
      const precede = (packet) => {
        const { dropped } = direction === "up" ? match.server.end : match.client.driver.end;
        for (let left = MUTANTS; left > 0 && receiver.onPacket !== null; left--) {
          const { malformed } = dropped;
          if (!spoil(packet, { match, receiver, dropped, random })) continue;
          totals.inputs++;
          totals.refused += dropped.malformed - malformed;
        }
      };
      link.filter = ({ direction: going, bytes }) => {
        // A mutant that passes for real often ends the session, so some matches get further before any comes.
        if (going !== direction || match.clock.now() < (seed % 5) * 100) return;
        const copy = bytes.slice();
        match.clock.timer(() => precede(copy)).at(0);
      };
    });
    match.play();
    return totals;
  };
}

const unread = ({ replayed, otherSession, oversized, flood }) => replayed + otherSession + oversized + flood;

const packets = (entry, direction) => () =>
  spoilingMatches(
    direction,
    () => entry,
    (packet, { receiver, dropped, random }) => {
      const before = unread(dropped);
      receiver.onPacket((random() < 0.5 ? mutate : mutateBytes)(packet, random));
      return unread(dropped) === before;
    },
  );

/** Messages that a second of honest play does not bring about. */
function rareMessages(model, direction, { tick, self, state }) {
  if (direction === "down") {
    const cause = explanationMessage(tick, "authority", "x: predicted 1, was 2");
    return [cause, outcomeMessage(model, model.outcome.create()), teleportMessage(tick, { by: "seat", key: 0 })];
  }
  const inputs = new Array(3).fill(model.input.create());
  const claim = {
    seat: 0,
    fromTick: Math.max(0, tick - 3),
    toTick: tick,
    firstNumber: tick,
    inputs,
    predicted: self,
    shown: { seen: self, settled: self },
    worldHash: 1,
  };
  return [
    ...new Array(3).fill(mispredictionMessage(model, { ...claim, view: state })),
    message(Topic.repair, "A request", (w) => w.varint(tick)),
    desyncMessage(
      { tick, field: "world.ticks", explanation: "the hashes differ" },
      { engine: "Gecko", delta: stateDelta(model, state, state, tick) },
    ),
  ];
}

/** A receiver reads each message once, however many packets repeat it, so these mutants are slipped into good packets. */
const messages = (direction) => () => {
  /** By channel: the short messages that it was given. */
  const sent = new WeakMap();
  let mutant;
  intercept(
    ReliableChannel,
    "send",
    (send) =>
      function (bytes) {
        if (bytes.length < 1000) sent.set(this, [...(sent.get(this) ?? []).slice(-8), bytes]);
        send.call(this, bytes);
      },
  );
  intercept(
    ReliableChannel,
    "read",
    (read) =>
      function (r, into, room) {
        read.call(this, r, into, room);
        if (mutant !== undefined) into.push(mutant);
        mutant = undefined;
      },
  );
  let valid;
  let lastPacket;
  const entryFor = (seed) => Object.values(GAMES)[seed % 4];
  return spoilingMatches(direction, entryFor, (packet, { match: { model, server, client }, receiver, random }) => {
    const { end } = client.driver;
    if (end.self === undefined) return false;
    if (packet !== lastPacket) {
      const channel = direction === "up" ? end.channel : server.end.match.roster.members[0]?.channel;
      valid = [...(sent.get(channel) ?? []), ...rareMessages(model, direction, end)];
      lastPacket = packet;
    }
    mutant = mutateBytes(pick(valid, random), random);
    receiver.onPacket(packet);
    const wasRead = mutant === undefined;
    mutant = undefined;
    return wasRead;
  });
};

/** What a peer offers a new host: the bundles that the old one made and the new one missed. */
function offers() {
  const room = new Room(walker({ mode: "lockstep" }), { network: { rttMs: 0 }, explain: false });
  const bequest = ({ end: { follower } }) =>
    follower.migration.makeInheritance(follower.timeline.at(follower.confirmedTick), "gone");
  const [heir, other] = [room.add(), room.add()];
  room.run(500);
  heir.driver.stop(true);
  other.held = { run: true };
  other.end.command("say", { n: 1, text: "hi" });
  room.add();
  room.run(100);
  const first = bequest(heir).tick.number + 1;
  const { log } = bequest(other);
  const offer = message(Topic.bundles, "An offer", (w) => {
    w.varint(first);
    for (let tick = first; tick <= log.newest; tick++) {
      w.varint(log.at(tick).length);
      w.bytes(log.at(tick));
    }
    w.varint(0);
  }).subarray(1);
  const { model } = room;
  const setup = { model, match: { moveSeed: 1, stepSeed: 2, settings: {} }, newToken: () => "token" };
  const reader = new BitReader();
  let match;
  return (random) => {
    // A host that has taken a tick would skip the rest of the mutants of it.
    if (match?.current.number !== first - 1) match = new ServerMatch({ ...setup, inheritance: bequest(heir) });
    reader.reset(mutateBytes(offer, random));
    const isTaken = takes(() => match.authority.handle(Topic.bundles, reader, match.roster.at(1)), MalformedError);
    if (match.current.number < first) return isTaken;
    // Nobody comes back, and the host plays on from what it was given.
    while (match.authority.isHolding) match.authority.beginSending([], 0);
    match.tick();
    return isTaken;
  };
}

export const PACKET_TARGETS = {};
for (const direction of ["up", "down"]) {
  for (const [name, entry] of Object.entries(GAMES))
    PACKET_TARGETS[`${name} packets going ${direction}`] = packets(entry, direction);
  PACKET_TARGETS[`messages going ${direction}`] = messages(direction);
}
PACKET_TARGETS["offers to a new host"] = offers;
