import { once } from "node:events";
import { createServer } from "node:http";
import { expect, test } from "vitest";
import { WebSocket as RealWebSocket, WebSocketServer } from "ws";
import { createSocketModules } from "../../src/virtual/sockets/modules.js";
import { createWebSocket } from "../../src/virtual/sockets/web-socket.js";
import { testWorld } from "./support.js";

/** Connects a page to a real `ws` server on a simulated machine, and records the page's events. */
async function play(serve, use = (_socket, _seen) => {}, options = {}) {
  const lab = testWorld();
  const [server, page] = [lab.attach("server"), lab.attach("page")];
  const seen = [];
  server.machine.schedule(() => {
    const http: any = createSocketModules(server).builtin("http");
    new WebSocketServer({ server: http.createServer().listen(3000), ...options }).on("connection", serve);
  });
  page.machine.schedule(() => {
    const WebSocket: any = createWebSocket(page, "http://localhost:3000/game/", () => "id=7");
    const socket = new WebSocket("room?id=1", ["a", "b"]);
    socket.onmessage = (event) => seen.push(event instanceof MessageEvent && event.data);
    socket.onerror = () => seen.push("error");
    socket.onclose = ({ code, reason, wasClean }) => seen.push([code, reason, wasClean]);
    socket.addEventListener("open", () => use(socket, seen));
  });
  await lab.run(2000);
  return { ...lab, page, seen };
}

test("its frames are those of a real ws client", async () => {
  const serve = (frames) => (socket, request) => {
    request.socket.prependListener("data", (bytes) => frames.push(Buffer.from(bytes)));
    socket.ping("there?");
    socket.send("go");
  };
  const use = (socket) =>
    socket.addEventListener("message", () => {
      for (const data of ["", "é", 7, new Uint16Array([1, 2, 3]).subarray(1), new ArrayBuffer(126), "x".repeat(70_000)])
        socket.send(data);
      socket.close(4000, "bye");
    });
  const [real, simulated] = [[], []];
  const server = createServer().listen(0, "127.0.0.1");
  new WebSocketServer({ server }).on("connection", serve(real));
  await once(server, "listening");
  const client = new RealWebSocket(`ws://127.0.0.1:${(server.address() as any).port}`, {
    generateMask: (mask) => mask.fill(0),
  });
  use(client);
  await once(client, "close");
  await once(server.close(), "close");
  const { seen } = await play(serve(simulated), use);
  expect(Buffer.concat(simulated).toString("hex")).toBe(Buffer.concat(real).toString("hex"));
  expect(seen).toEqual(["go", [4000, "bye", true]]);
});

test("a Blob keeps its place among messages, and binaryType chooses what arrives", async () => {
  const echo = (socket, request) => {
    socket.send(`${request.url} ${request.headers.origin} ${request.headers.cookie} ${socket.protocol}`);
    socket.on("message", (data, binary) => socket.send(data, { binary }));
  };
  const { seen } = await play(echo, (socket, seen) => {
    socket.send(new Blob(["ab"]));
    socket.send("c");
    socket.send(Uint8Array.of(1));
    seen.push(socket.bufferedAmount);
    socket.addEventListener("message", ({ data }) => {
      if (data === "c") socket.binaryType = "arraybuffer";
    });
  });
  expect(seen).toEqual([
    4,
    "/game/room?id=1 http://localhost:3000 id=7 a",
    expect.any(Blob),
    "c",
    Uint8Array.of(1).buffer,
  ]);
});

test.each([
  ["a close frame", (socket) => socket.close(4001, "full"), [[4001, "full", true]]],
  ["a close frame with no code", (socket) => socket.close(), [[1005, "", true]]],
  ["an end with no close frame", (socket) => socket.terminate(), [[1006, "", false]]],
  ["a reset", (_, request) => request.socket.resetAndDestroy(), ["error", [1006, "", false]]],
  ["a bad frame", (_, request) => request.socket.write(Buffer.of(0xff, 0)), ["error", [1006, "", false]]],
])("%s closes it", async (_name, serve, expected) => {
  expect((await play(serve)).seen).toEqual(expected);
});

test("a refused handshake is an error", async () => {
  expect((await play(() => {}, undefined, { path: "/other" })).seen).toEqual(["error", [1006, "", false]]);
});

test("promises settle between messages, and a listener's error reaches the machine", async () => {
  const serve = (socket) => ["a", "b"].map((text) => socket.send(text));
  const { seen, crashes } = await play(serve, (socket, seen) => {
    socket.addEventListener("message", () => JSON.parse("{"), { once: true });
    socket.addEventListener("message", () => Promise.resolve().then(() => seen.push("settled")));
  });
  expect(seen).toEqual(["a", "settled", "b", "settled"]);
  expect(crashes).toEqual([{ machine: "page", thrown: expect.any(SyntaxError), how: "uncaught" }]);
});

test("it says that it is going away when its machine halts", async () => {
  const codes = [];
  const { page, run } = await play((socket) => socket.on("close", (code) => codes.push(code)));
  page.machine.halt();
  await run(1000);
  expect(codes).toEqual([1001]);
});
