// What a client reads that is no packet. Its socket, `fetch` and WebRTC are stand-ins, so nothing leaves the process.
import { setImmediate as turn } from "node:timers/promises";
import { onTestFinished, vi } from "vitest";
import { Lobby } from "../../src/client/lobby.js";
import { enterRoom } from "../../src/client/peers/signalling/enter-room.js";
import { listRooms } from "../../src/client/peers/signalling/list-rooms.js";
import { SocketLink } from "../../src/client/sockets/socket-link.js";
import { modelOf } from "../../src/game/model.js";
import { defineGame, t } from "../../src/index.js";
import { walker } from "../support/wired.js";
import { mutateText, pick } from "./mutations.js";

/** Takes any description, and never connects. */
class Peer {
  iceGatheringState = "complete";
  createDataChannel = () => ({ close() {} });
  createOffer = async () => ({ sdp: "v=0" });
  createAnswer = this.createOffer;
  async setLocalDescription() {}
  async setRemoteDescription() {}
  async addIceCandidate() {}
  close() {}
}

const iceServers = [{ urls: ["stun:stun.invalid"], username: "u", credential: "c" }];
const REFUSAL = { reason: "full", message: "All seats are taken.", retry: false };

function requireTexts(...values) {
  if (values.some((value) => typeof value !== "string")) throw new Error(`Not all text: ${JSON.stringify(values)}`);
}

const person = (id) => ({ id, seat: id, bot: false, connected: true, ready: false, join: "AA==" });
const FRAMES = [
  { type: "admitted", room: "BCDFGH", sharesCauses: true, iceServers },
  { type: "answer", sdp: "v=0" },
  { type: "candidate", candidate: "candidate:1", mid: "0" },
  { type: "route", datagrams: true },
  { type: "recording", base64: "AAAA", last: false },
  { type: "recording", base64: "AAAA", last: true },
  { type: "no-recording", message: "This server keeps its recordings." },
  { type: "people", you: 1, people: [person(1), person(2)] },
  { type: "people", you: 1, people: [person(3)], gone: [2] },
  { type: "chat", id: 1, seat: 1, text: "hello" },
  { type: "declined", request: "chat", reason: "limit", message: "Wait a moment." },
  { type: "refused", ...REFUSAL },
];

const NAMED = defineGame({ ...walker(), join: t.struct({ name: t.string(20) }) });
const LOBBY_CALLBACKS = {
  onChat: ({ from, text }) => requireTexts(from.join.name, text),
  onDeclined: ({ request, reason, message }) => requireTexts(request, reason, message),
};

/** A server's side of a visit, with every frame in its turn, half of them spoilt. */
const serverFrames = () => async (random) => {
  const socket = { readyState: 1, send() {}, close() {} };
  const totals = { inputs: 0, refused: 0 };
  let failure;
  const settle = (error) => {
    failure = error;
  };
  const link = new SocketLink({ place: "here", enter: {}, open: () => socket, Peer, needsDatagrams: false, settle });
  const lobby = new Lobby(modelOf(NAMED), LOBBY_CALLBACKS, () => true);
  link.listen((news) => lobby.hear(news));
  for (const frame of FRAMES) {
    const isSpoilt = random() < 0.5;
    if (frame.type.endsWith("recording")) link.requestRecording().catch(() => {});
    // The link loads the code for a channel and for a recording on demand.
    if (frame.type === "answer") await import("../../src/client/sockets/data-channel.js");
    if (frame.type.endsWith("recording")) await import("../../src/client/sockets/recording-download.js");
    if (frame.type === "answer" || frame.type.endsWith("recording")) await turn();
    socket.onmessage({ data: isSpoilt ? mutateText(frame, random) : JSON.stringify(frame) });
    requireTexts(link.room, failure?.reason ?? "");
    if (isSpoilt) totals.inputs++;
    if (failure !== undefined) break;
  }
  if (link.room === "") totals.refused++;
  link.close();
  return totals;
};

const letter = (type) => ({
  type,
  from: "guest",
  number: 1,
  call: 1,
  sdp: "v=0",
  sharesCauses: true,
  candidates: [{ candidate: "candidate:1", mid: "0" }],
});
const MEMBERSHIP = { room: "BCDFGH", identity: "guest", token: "secret", iceServers };
/** The replies that a peer gets, in order, as far as the one that is to be spoilt. */
const DIALOGUES = [
  [{ ...MEMBERSHIP, hostToken: "key" }],
  [{ ...MEMBERSHIP, hostToken: "key" }, { letters: [letter("offer"), letter("candidates")] }],
  [MEMBERSHIP, { term: 1 }],
  [MEMBERSHIP, { hostToken: "key", formerHost: "gone" }],
  [MEMBERSHIP, { term: 1 }, {}, { letters: [letter("answer")], hostHasGone: false }],
  [REFUSAL],
  [{ rooms: [{ room: "BCDFGH", players: 1, seats: 4, isOpen: true }] }],
];

/** A rejection that nobody handles fails the run. One that reaches the caller must be in words, and no TypeError. */
function signallingReplies() {
  const game = walker({ mode: "lockstep" });
  const options = { model: modelOf(game), url: "http://127.0.0.1", RTCPeerConnection: Peer };
  let replies;
  vi.stubGlobal("fetch", async (url, { signal }) => {
    const reply = url.endsWith("resign") ? { ok: true, body: "{}" } : replies.shift();
    if (reply !== undefined) return { ...reply, status: reply.ok ? 200 : 409, text: async () => reply.body };
    return new Promise((_, reject) => signal.addEventListener("abort", () => reject(signal.reason)));
  });
  // Each call is number 1, and the deadline of a last word does not hold memory for its 15 s.
  const { getRandomValues } = crypto;
  const { timeout } = AbortSignal;
  crypto.getRandomValues = (array) => array.fill(1);
  AbortSignal.timeout = () => undefined;
  onTestFinished(() => {
    vi.unstubAllGlobals();
    Object.assign(crypto, { getRandomValues });
    Object.assign(AbortSignal, { timeout });
  });
  return async (random) => {
    const dialogue = pick(DIALOGUES, random);
    const last = dialogue.at(-1);
    replies = dialogue.map((reply) => ({
      ok: reply !== REFUSAL,
      body: reply === last ? mutateText(reply, random) : JSON.stringify(reply),
    }));
    let found;
    let rendezvous;
    try {
      if ("rooms" in last) requireTexts(...(await listRooms({ game, url: options.url })).map(({ room }) => room));
      else {
        rendezvous = await enterRoom(options);
        rendezvous.find(true, (result) => {
          found = result;
        });
        await turn();
        requireTexts(rendezvous.room, rendezvous.identity, rendezvous.token, found?.formerHost ?? "");
        if (found instanceof Error) throw found;
      }
      return true;
    } catch (error) {
      if (error.name !== "RefusedError" && !/signalling server/.test(error.message)) throw error;
      return false;
    } finally {
      rendezvous?.close();
    }
  };
}

export const REPLY_TARGETS = { "a server's text frames": serverFrames, "signalling replies": signallingReplies };
