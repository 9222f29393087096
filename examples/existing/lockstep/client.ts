import { type Controls, Round } from "./round.js";
import type { FromServer, ToServer } from "./signals.js";

const RETRY_MS = 500;
/** A round that has stood still for this long is started again. */
const STALL_MS = 5000;

/** Plays for as long as the page is open. */
export function play(url: string, controls: Controls): void {
  let round: Round | undefined;
  let socket = connect();

  function connect(): WebSocket {
    const opened = new WebSocket(url);
    opened.onmessage = ({ data }) => receive(JSON.parse(data));
    opened.onclose = () => {
      leaveRound();
      setTimeout(() => {
        socket = connect();
      }, RETRY_MS);
    };
    return opened;
  }

  function send(message: ToServer): void {
    if (socket.readyState === WebSocket.OPEN) socket.send(JSON.stringify(message));
  }

  function receive(message: FromServer): void {
    if (message.type === "signal") {
      round?.peers.get(message.peer)?.receive(message.signal);
      return;
    }
    leaveRound();
    if (message.players < 2) return;
    round = new Round(message, (peer, signal) => send({ type: "signal", round: message.round, peer, signal }));
  }

  function leaveRound(): void {
    round?.close();
    round = undefined;
  }

  new Worker(new URL("./ticker.ts", import.meta.url), { type: "module" }).onmessage = () => {
    round?.play(controls);
    if (round === undefined || performance.now() - round.advancedAtMs < STALL_MS) return;
    send({ type: "stalled", round: round.lineup.round });
    leaveRound();
  };
}
