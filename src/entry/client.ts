export { connect } from "../client/connect.js";
export { listRooms } from "../client/peers/signalling/list-rooms.js";
export { RefusedError } from "../client/sockets/refused-error.js";
export type {
  Client,
  ClientCorrection,
  ClientPerson,
  ClientSnapshot,
  ClientStats,
  ClientStatus,
  ConnectOptions,
  Controls,
  Keys,
} from "../client/types.js";
export type { Effect, Renderer, View } from "../client/view.js";
export type { ListedRoom } from "../transport/signalling.js";
