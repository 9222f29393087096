// The network libraries that `init --existing` knows, and the code with which a bot connects over each.

/** Where a bot connects, and with what. */
export interface Target {
  readonly library: string | undefined;
  readonly port: number;
  /** The path that the server's library was given, or "". */
  readonly path: string;
  /** The name of a Colyseus room. */
  readonly room: string;
}

export interface BotCode {
  readonly imports: string;
  readonly connect: string;
  /** A statement that would send `input`. */
  readonly send: string;
}

export interface Transport {
  readonly name: string;
  /** A server that imports one of these uses this transport. */
  readonly servers: readonly string[];
  /** The client's libraries, the preferred one first. */
  readonly clients: readonly string[];
  /** Whether the client's library runs only on Node, only in a browser, or, if undefined, on both. */
  readonly platform?: "node" | "browser";
  readonly defaultPort?: number;
  bot(target: Target): BotCode;
}

const quoted = JSON.stringify;

/** For a server that uses none of `TRANSPORTS`. */
export const PLAIN_HTTP: Transport = {
  name: "HTTP",
  servers: [],
  clients: [],
  bot: ({ port }) => ({
    imports: "",
    connect: `const url = "http://localhost:${port}/";
fetch(url).catch((error) => console.log("Could not connect:", error.message));`,
    send: 'fetch(url, { method: "POST", body: JSON.stringify(input) });',
  }),
};

/** A library comes before those that it is built on. */
export const TRANSPORTS: readonly Transport[] = [
  {
    name: "Colyseus",
    servers: ["colyseus", "@colyseus/core", "@colyseus/tools", "@colyseus/arena"],
    clients: ["@colyseus/sdk", "colyseus.js"],
    defaultPort: 2567,
    bot: ({ library, port, room }) => ({
      imports: `import { Client } from ${quoted(library)};`,
      connect: `// The second argument is what the room's onCreate and onJoin get as their options.
const room = await new Client("ws://localhost:${port}").joinOrCreate(${quoted(room)}, {}).catch((error) => {
  console.log("Could not join:", error.message);
});
room?.onMessage("*", () => {});`,
      send: 'room?.send("input", input);',
    }),
  },
  {
    name: "geckos.io",
    servers: ["@geckos.io/server"],
    clients: ["@geckos.io/client"],
    platform: "browser",
    defaultPort: 9208,
    bot: ({ port }) => ({
      imports: 'import geckos from "@geckos.io/client";',
      connect: `const channel = geckos({ url: "http://localhost", port: ${port} });
channel.onConnect((error) => console.log(error ? error.message : "Connected."));`,
      send: 'channel.emit("input", input);',
    }),
  },
  {
    name: "socket.io",
    servers: ["socket.io"],
    clients: ["socket.io-client"],
    bot: ({ port, path }) => ({
      imports: 'import io from "socket.io-client";',
      connect: `const socket = io("http://localhost:${port}"${path && `, { path: ${quoted(path)} }`});
socket.on("connect", () => console.log("Connected."));`,
      send: 'socket.emit("input", input);',
    }),
  },
  {
    name: "WebSocket",
    servers: ["ws", "websocket", "express-ws", "@fastify/websocket"],
    clients: ["ws"],
    bot: ({ library, port, path }) => ({
      imports: library === undefined ? "" : 'import WebSocket from "ws";',
      connect: `const socket = new WebSocket(${quoted(`ws://localhost:${port}${path}`)});
socket.onopen = () => console.log("Connected.");
socket.onerror = () => console.log("The connection failed.");`,
      send: "if (socket.readyState === WebSocket.OPEN) socket.send(JSON.stringify(input));",
    }),
  },
  {
    name: "UDP",
    servers: ["dgram"],
    clients: ["dgram"],
    platform: "node",
    bot: ({ port }) => ({
      imports: 'import { createSocket } from "node:dgram";',
      connect: `const socket = createSocket("udp4");
// Put the game's own greeting here.
setInterval(() => socket.send("{}", ${port}, "localhost"), 1000);`,
      send: `socket.send(JSON.stringify(input), ${port}, "localhost");`,
    }),
  },
  {
    name: "TCP",
    servers: ["net"],
    clients: ["net"],
    platform: "node",
    bot: ({ port }) => ({
      imports: 'import { connect } from "node:net";',
      connect: `const socket = connect(${port}, "localhost").resume();
socket.on("error", (error) => console.log(error.message));
// Put the game's own greeting here.
socket.write("{}\\n");`,
      send: "socket.write(JSON.stringify(input));",
    }),
  },
];
