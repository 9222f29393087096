// Programs that must leave the same trace on the real node-datachannel and on its stand-in.
const CONFIG = { iceServers: [], bindAddress: "127.0.0.1" };

const next = (target, method: string) => new Promise<unknown>((resolve) => target[method](resolve));
const event = (target, type: string) => new Promise<unknown>((resolve) => target.addEventListener(type, resolve));

function outcome(run: () => unknown): unknown {
  try {
    return run();
  } catch (error) {
    return `${error.name}: ${error.message}`;
  }
}

function pair(native, config = {}) {
  const peers = [new native.PeerConnection("a", CONFIG), new native.PeerConnection("b", { ...CONFIG, ...config })];
  for (const [index, peer] of peers.entries()) {
    // The real package calls each callback from a queue of its own, so a candidate can overtake its description.
    const described = new Promise<void>((resolve) =>
      peer.onLocalDescription((sdp, type) => resolve(peers[1 - index].setRemoteDescription(sdp, type))),
    );
    peer.onLocalCandidate((text, mid) =>
      described.then(() => outcome(() => peers[1 - index].addRemoteCandidate(text, mid))),
    );
  }
  return peers;
}

async function open([a, b], init = {}) {
  const announced = next(b, "onDataChannel");
  const mine = a.createDataChannel("game", init);
  await next(mine, "onOpen");
  return [mine, await announced];
}

function collect(channel, count: number): Promise<unknown[]> {
  const messages: unknown[] = [];
  return new Promise((resolve) => channel.onMessage((data) => messages.push(data) === count && resolve(messages)));
}

const SENDING = "Error: libdatachannel error while sending data channel message:";

export const PROGRAMS = [
  {
    name: "refuses what comes too early",
    async run({ native }) {
      const peer = new native.PeerConnection("a", CONFIG);
      const trace = [
        peer.state(),
        peer.iceState(),
        peer.gatheringState(),
        peer.signalingState(),
        peer.localDescription(),
      ];
      trace.push(peer.rtt(), peer.maxMessageSize(), peer.getSelectedCandidatePair());
      trace.push(outcome(() => peer.addRemoteCandidate("a=candidate:1 1 UDP 1 127.0.0.1 5 typ host", "0")));
      trace.push(outcome(() => peer.setRemoteDescription("x", "offer")));
      trace.push(outcome(() => peer.createDataChannel("x", { maxRetransmits: 1, maxPacketLifeTime: 1 })));
      const channel = peer.createDataChannel("x");
      trace.push(
        channel.getId(),
        channel.isOpen(),
        peer.signalingState(),
        outcome(() => channel.sendMessage("x")),
      );
      peer.close();
      return [...trace, outcome(() => peer.createDataChannel("y"))];
    },
    trace: [
      ...["new", "new", "new", "stable", null, -1, 65_536, null],
      "Error: libdatachannel error while adding remote candidate: Got a remote candidate without remote description",
      "Error: libdatachannel error while adding remote description: Remote description has no ICE user fragment",
      "TypeError: Wrong DataChannel Init Config, maxPacketLifeTime and maxRetransmits are exclusive",
      ...[65_535, false, "have-local-offer", `${SENDING} DataChannel not open`],
      "Error: createDataChannel() called on destroyed peer connection",
    ],
  },
  {
    name: "goes through its states, and tells the other side of a close",
    async run({ native }) {
      const [a, b] = pair(native);
      const [states, signalling, gathering] = [[], [], []] as string[][];
      const closed = new Promise((resolve) =>
        b.onStateChange((state) => states.push(state) && state === "closed" && resolve(0)),
      );
      b.onSignalingStateChange((state) => signalling.push(state));
      b.onGatheringStateChange((state) => gathering.push(state));
      const [, theirs] = await open([a, b]);
      const channelClosed = next(theirs, "onClosed");
      a.close();
      await Promise.all([closed, channelClosed]);
      return [states, signalling, gathering, a.state(), theirs.isOpen()];
    },
    trace: [
      ["connecting", "connected", "disconnected", "closed"],
      ["have-remote-offer", "stable"],
      ["in-progress", "complete"],
      "closed",
      false,
    ],
  },
  {
    name: "carries text and bytes, and keeps them for a late callback",
    async run({ native }) {
      const [mine, theirs] = await open(pair(native), { protocol: "v1" });
      const sent = [mine.sendMessage("é"), mine.sendMessage(""), mine.sendMessageBinary(Buffer.from([1, 2]))];
      theirs.sendMessage("back");
      const back = await collect(mine, 1);
      return [theirs.getLabel(), theirs.getProtocol(), theirs.getId(), sent, back, await collect(theirs, 3)];
    },
    trace: ["game", "v1", 1, [true, true, true], ["back"], ["é", "", Buffer.from([1, 2])]],
  },
  {
    name: "keeps to the smaller of two size limits",
    async run({ native }) {
      const [mine, theirs] = await open(pair(native, { maxMessageSize: 100_000 }));
      const refused = outcome(() => mine.sendMessageBinary(Buffer.alloc(100_001)));
      mine.sendMessageBinary(Buffer.alloc(100_000));
      const [message] = (await collect(theirs, 1)) as Buffer[];
      return [mine.maxMessageSize(), refused, message.length];
    },
    trace: [100_000, `${SENDING} Message size exceeds limit`, 100_000],
  },
  {
    name: "buffers a burst, and says when it has left",
    async run({ native }) {
      const [mine, theirs] = await open(pair(native));
      const [low, all] = [next(mine, "onBufferedAmountLow"), collect(theirs, 40)];
      const sent = Array.from({ length: 40 }, () => mine.sendMessageBinary(Buffer.alloc(200_000)));
      await Promise.all([low, all]);
      return [sent[0], sent.includes(false), mine.bufferedAmount()];
    },
    trace: [true, true, 0],
  },
  {
    name: "joins negotiated channels, and closes one channel alone",
    async run({ native }) {
      const [a, b] = pair(native);
      const [first, firstThere] = await open([a, b]);
      const [mine, theirs] = [a, b].map((peer) => peer.createDataChannel("n", { negotiated: true, id: 8 }));
      await Promise.all([next(mine, "onOpen"), next(theirs, "onOpen")]);
      const closed = next(firstThere, "onClosed");
      first.close();
      await closed;
      mine.sendMessage("still here");
      return [outcome(() => first.sendMessage("x")), theirs.getId(), await collect(theirs, 1), b.state()];
    },
    trace: ["Error: sendMessage() called on destroyed channel", 8, ["still here"], "connected"],
  },
  {
    name: "connects through the polyfill, with gathered candidates",
    async run({ polyfill }) {
      const [a, b] = [0, 1].map(() => new polyfill.RTCPeerConnection(CONFIG));
      const gathered = (peer) =>
        new Promise((resolve) =>
          peer.addEventListener("icegatheringstatechange", () => peer.iceGatheringState === "complete" && resolve(0)),
        );
      const [offered, answered, announced] = [gathered(a), gathered(b), event(b, "datachannel")];
      const mine = a.createDataChannel("game");
      const opened = event(mine, "open");
      await a.setLocalDescription(await a.createOffer());
      await offered;
      await b.setRemoteDescription(a.localDescription);
      await b.setLocalDescription(await b.createAnswer());
      await answered;
      await a.setRemoteDescription(b.localDescription);
      const { channel } = (await announced) as RTCDataChannelEvent;
      await opened;
      const received = event(channel, "message");
      mine.send(new Uint8Array([9, 8, 7]).subarray(1));
      const { data } = (await received) as MessageEvent;
      const trace = [channel.label, channel.binaryType, [...new Uint8Array(data)], a.connectionState, mine.readyState];
      a.close();
      b.close();
      return trace;
    },
    trace: ["game", "arraybuffer", [8, 7], "connected", "open"],
  },
];

/** A program for a page, which must leave the same trace in Chromium. It uses nothing outside itself. */
export async function pageProgram({ RTCPeerConnection } = globalThis) {
  const next = (target, type: string) => new Promise<Event>((resolve) => target.addEventListener(type, resolve));
  const failure = async (run: () => unknown) => {
    try {
      await run();
    } catch (error) {
      return error.name;
    }
  };
  const [a, b] = [new RTCPeerConnection(), new RTCPeerConnection()];
  const states = { signalingState: [], iceGatheringState: [], iceConnectionState: [], connectionState: [] };
  for (const [name, seen] of Object.entries(states)) a[`on${name.toLowerCase()}change`] = () => seen.push(a[name]);
  const gathered = (peer) =>
    new Promise((resolve) => peer.addEventListener("icecandidate", ({ candidate }) => candidate || resolve(0)));
  const [needed, offered, answered] = [next(a, "negotiationneeded"), gathered(a), gathered(b)];
  const mine = a.createDataChannel("game", { ordered: false, maxRetransmits: 5 });
  const [announced, opened] = [next(b, "datachannel"), next(mine, "open")];
  const early = [
    mine.id,
    await failure(() => mine.send("x")),
    await failure(() => a.createDataChannel("x", { negotiated: true })),
    await failure(() => a.createDataChannel("x", { maxRetransmits: 1, maxPacketLifeTime: 1 })),
    await failure(() => b.createAnswer()),
    await failure(() => b.addIceCandidate({ candidate: "candidate:1 1 udp 1 127.0.0.1 5 typ host", sdpMid: "0" })),
    await failure(() => b.setRemoteDescription({ type: "offer", sdp: "x" })),
  ];
  await needed;
  await a.setLocalDescription();
  await offered;
  await b.setRemoteDescription(a.localDescription);
  await b.setLocalDescription();
  await answered;
  await a.setRemoteDescription(b.localDescription);
  const { channel: theirs } = (await announced) as RTCDataChannelEvent;
  await opened;
  const [received, low] = [next(theirs, "message"), next(mine, "bufferedamountlow")];
  mine.send(new Uint8Array(3));
  const open = [mine.bufferedAmount, theirs.id, theirs.ordered, theirs.maxRetransmits, a.sctp.maxMessageSize];
  open.push(((await received) as MessageEvent).data.byteLength, (await low).type);
  const tooLarge = await failure(() => mine.send(new Uint8Array(262_145)));
  const closed = next(theirs, "close");
  a.close();
  await closed;
  const late = [a.signalingState, a.connectionState, await failure(() => a.createOffer()), theirs.readyState];
  b.close();
  return { early, states, open, tooLarge, late };
}

export const PAGE_TRACE = {
  early: [
    null,
    "InvalidStateError",
    "TypeError",
    "TypeError",
    "InvalidStateError",
    "InvalidStateError",
    "OperationError",
  ],
  states: {
    signalingState: ["have-local-offer", "stable"],
    iceGatheringState: ["gathering", "complete"],
    iceConnectionState: ["checking", "connected"],
    connectionState: ["connecting", "connected"],
  },
  open: [3, 1, false, 5, 262_144, 3, "bufferedamountlow"],
  tooLarge: "TypeError",
  late: ["closed", "closed", "InvalidStateError", "closed"],
};
