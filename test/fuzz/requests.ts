// What a server reads that is no packet. Nothing here has a socket.
import { VirtualClock } from "../../src/index.js";
import { AddressSet, addressKey, clientAddress, isOriginAllowed } from "../../src/server/addresses.js";
import { readClientMessage } from "../../src/server/admission/client-messages.js";
import { SIGNAL_LIMITS, withDefaults } from "../../src/server/limits.js";
import { chosenRoomCode } from "../../src/server/room-code.js";
import { Refused } from "../../src/server/signalling/refusals.js";
import { readListRequest } from "../../src/server/signalling/requests.js";
import { Switchboard } from "../../src/server/signalling/switchboard.js";
import { cleanOffer, isPublicCandidate } from "../../src/server/webrtc/ice.js";
import { normalRoomCode } from "../../src/transport/admission.js";
import { model } from "../recording/support.js";
import { takes } from "./harness.js";
import { mutateString, mutateText, pick } from "./mutations.js";

const OFFER = "v=0\r\nm=application 9 UDP/DTLS/SCTP webrtc-datachannel\r\na=candidate:1 1 udp 1 ::1 9 typ host\r\n";
const FRAMES = [
  { type: "enter", door: 2, room: "BCDFGH", settings: { stride: 2 }, auth: "x", datagrams: true },
  { type: "offer", sdp: OFFER },
  { type: "candidate", candidate: "candidate:1 1 udp 2 2001:db8::7 5000 typ srflx", mid: "0" },
  { type: "ready", ready: true },
  { type: "choose", join: "AQID" },
  { type: "chat", text: "good game" },
];

const clientFrames = () => (random) => {
  const message = readClientMessage(mutateText(pick(FRAMES, random), random));
  if (message.type === "offer") return cleanOffer(message.sdp) !== undefined;
  if (message.type === "candidate") return isPublicCandidate(message.candidate);
  if (message.type !== "enter") return "type" in message;
  normalRoomCode(message.room ?? "");
  return takes(() => model.resolveSettings(message.settings), TypeError);
};

const HOPS = ["192.0.2.7:80, 127.0.0.1", "[2001:db8::7]:443", "2001:db8:1:2:3:4:5:6%eth0", "::ffff:192.0.2.7"];

const headers = () => {
  const proxies = new AddressSet(["127.0.0.0/8"]);
  return (random) => {
    const headers = {
      host: "game.example",
      "x-forwarded-host": "game.example:8443",
      origin: "https://game.example:8443",
      "x-forwarded-for": pick(HOPS, random),
    };
    const name = pick(Object.keys(headers), random);
    headers[name] = mutateString(headers[name], random);
    const request = { headers, socket: { remoteAddress: "127.0.0.1" } };
    addressKey(clientAddress(request, proxies));
    return isOriginAllowed(request, [], proxies, "wss://blue.game.example");
  };
};

const signallingRequests = () => (random) => {
  const clock = new VirtualClock();
  const board = new Switchboard(clock, withDefaults(SIGNAL_LIMITS, {}), true);
  const totals = { inputs: 0, refused: 0 };
  const ask = (route, body) => {
    let answer;
    board.handle(
      route,
      body,
      `10.0.0.${totals.inputs % 200}`,
      { onHangUp: null, reply: (reply) => (answer = reply) },
      (_, done) => done([]),
    );
    return answer;
  };
  const game = { name: "g", version: "", schemaHash: 1, netcodeHash: 2 };
  const { room, hostToken } = ask("create", JSON.stringify({ game, seats: 4, listed: true }));
  const { token, identity } = ask("join", JSON.stringify({ game, room, spectator: false }));
  const signal = (type) => ({ type, call: 1, sdp: "v=0", candidates: [{ candidate: "c", mid: "0" }] });
  const requests = Object.entries({
    lobby: { game },
    create: { game, auth: "x", seats: 4, listed: true },
    match: { game, seats: 4, spectator: false },
    join: { game, room, spectator: false },
    rejoin: { game, room, token },
    "guest/find": { token, canHost: true },
    "guest/send": { token, term: 1, signal: signal("offer") },
    "guest/poll": { token, term: 1, after: 0 },
    "host/poll": { hostToken, after: 0 },
    "host/send": { hostToken, to: identity, signal: signal("answer") },
    "host/describe": { hostToken, players: 2, isOpen: true, guests: [identity] },
    "host/resign": { hostToken },
  });
  for (; totals.inputs < 100; totals.inputs++) {
    const [route, body] = pick(requests, random);
    if (ask(route, mutateText(body, random)) instanceof Refused) totals.refused++;
    clock.advance(500 * random());
  }
  board.close();
  return totals;
};

const LIST = { game: { name: "g", version: "", schemaHash: 1, netcodeHash: 2 }, tags: { mode: "duel", region: "eu" } };

const listRequests = () => (random) => !(readListRequest(mutateText(LIST, random)) instanceof Refused);

const chosenCodes = () => (random) => takes(() => chosenRoomCode(mutateString("friday-night", random)), TypeError);

export const REQUEST_TARGETS = {
  "a client's text frames": clientFrames,
  "a request's headers": headers,
  "signalling requests": signallingRequests,
  "requests for a list of rooms": listRequests,
  "chosen room codes": chosenCodes,
};
