// Each program runs on real Node, over loopback, and on a simulated machine. Both must give the same trace.
import { createRequire } from "node:module";
import { expect, test } from "vitest";
import { programOf, testWorld } from "./support.js";

const PRELUDE = `
  const [net, http, dgram, util] = ["net", "http", "dgram", "util"].map((name) => require(name));
  const { log } = host;
  const HOST = "127.0.0.1";
  const next = (emitter, name) => new Promise((resolve) => emitter.once(name, (...args) => resolve(args)));
  const listen = async (server) => (await next(server.listen(0, HOST), "listening"), server.address().port);
  const close = (server) => new Promise((resolve) => server.close(resolve));
  const text = async (stream) => { let all = ""; for await (const piece of stream) all += piece; return all; };
  const watch = (socket) => {
    const seen = [];
    for (const name of ["connect", "ready", "end", "timeout"]) socket.on(name, () => seen.push(name));
    socket.on("error", (error) => seen.push([error.code, error.syscall]));
    return next(socket, "close").then(([hadError]) => [...seen, hadError]);
  };
  const pair = async (options) => {
    const server = net.createServer(options);
    const near = net.connect({ port: await listen(server), host: HOST, ...options });
    const [[far]] = await Promise.all([next(server, "connection"), next(near, "connect")]);
    server.close();
    return { near, far, server };
  };
  const serve = async (handler, use) => {
    const server = http.createServer(handler);
    await use("http://" + HOST + ":" + (await listen(server)), server);
    server.closeAllConnections();
    await close(server);
  };
  const attempt = (act) => { try { act(); } catch (error) { log(error.name, error.code); } };
`;

const PROGRAMS = {
  "net: an echo, with writes before the connection opens": `
    const server = net.createServer((socket) => socket.pipe(socket));
    const socket = net.connect(String(await listen(server)), HOST);
    log(socket.readyState, socket.pending, socket.remoteAddress);
    const events = watch(socket);
    let heard = "";
    socket.on("data", (bytes) => (heard += bytes)).write("one ");
    socket.end("two");
    log(await events, heard, socket.bytesRead, socket.bytesWritten, socket.readyState, await close(server));`,
  "net: half-close": `
    const { near, far } = await pair({ allowHalfOpen: true });
    near.end("question");
    await next(far.resume(), "end");
    log(far.readyState, near.readyState);
    far.end("answer");
    log(await text(near));`,
  "net: a write after the other side has ended": `
    const { near, far } = await pair();
    far.end();
    await next(near, "close");
    log(await new Promise((resolve) => near.write("late", (error) => resolve(error.code))));`,
  "net: back-pressure": `
    const { near, far } = await pair();
    const piece = Buffer.alloc(65536);
    let [sent, read, done] = [0, 0, 0];
    while (near.writableLength === 0) near.write(piece, () => done++), sent++;
    log(near.writableNeedDrain);
    far.on("data", (bytes) => (read += bytes.length));
    await next(near, "drain");
    await next(near.end(), "close");
    log(read === sent * piece.length, done === sent);`,
  "net: a reset": `
    const { near, far } = await pair();
    const events = [watch(near), watch(far)];
    far.resetAndDestroy();
    log(await Promise.all(events));`,
  "net: a port in use, a refusal, and dialling again with the same socket": `
    const server = net.createServer((socket) => socket.end("hello"));
    const port = await listen(server);
    const fields = ([error]) => log({ ...error, port: error.port === port }, error.message.replace(port, "PORT"));
    fields(await next(net.createServer().listen({ port, host: HOST }), "error"));
    attempt(() => server.listen(0, HOST));
    attempt(() => net.connect(70000, HOST));
    await close(server);
    log(server.address(), (await close(server)).code);
    const socket = net.connect(port, HOST);
    fields(await next(socket, "error"));
    log(await next(socket, "close"));
    await next(server.listen(port, HOST, 5), "listening");
    log(await text(socket.connect(port, HOST)));
    await close(server);`,
  "net: close waits for connections, and an idle socket stays open": `
    const { near, far, server } = await pair();
    const closed = next(server, "close").then(() => log("closed"));
    await next(far.setTimeout(5), "timeout");
    log(await util.promisify(server.getConnections).call(server), far.readyState, server.listening);
    near.destroy();
    await closed;`,
  "classes can be extended in both styles": `
    function Old() { net.Socket.call(this); }
    util.inherits(Old, net.Socket);
    class Modern extends http.Server {}
    for (const value of [new Old(), net.Socket(), http.Server(), new Modern(), net.Server(), require("https").Server()])
      log([net.Socket, Old, net.Server, Modern].map((Class) => value instanceof Class));
    log(http.Server() instanceof http.Server, net.Server() instanceof http.Server, http.Agent() instanceof http.Agent);`,
  "http: bodies, headers and keep-alive": `
    await serve(async (request, response) => response.setHeader("X-A", "b").end(await text(request)), async (url) => {
      const agent = new http.Agent({ keepAlive: true, maxSockets: 1 });
      for (const body of ["one", "two"]) {
        const request = http.request(url, { method: "POST", agent }).end(body);
        const [response] = await next(request, "response");
        log(Object.keys(response.headers), await text(response), response instanceof http.IncomingMessage);
        log(request.reusedSocket);
      }
    });`,
  "http: an upgrade outlives closeAllConnections, and a request does not": `
    await serve(() => {}, async (url, server) => {
      server.on("upgrade", (_, socket) => {
        socket.write("HTTP/1.1 101 OK\\r\\nConnection: Upgrade\\r\\nUpgrade: echo\\r\\n\\r\\n");
        socket.pipe(socket);
      });
      const [, socket] = await next(http.get(url, { headers: { connection: "Upgrade", upgrade: "echo" } }), "upgrade");
      const request = http.get(url, { agent: false });
      await next(server, "request");
      server.closeAllConnections();
      log((await next(request, "error"))[0].message, await text(socket.end("still here")));
    });`,
  "dgram: overloads, connected sockets and errors": `
    const [server, client] = [dgram.createSocket("udp4"), dgram.createSocket({ type: "udp4" })];
    server.on("message", (bytes, from) => server.send(bytes, from.port, from.address));
    await Promise.all([server, client].map((socket) => next(socket.bind(0, HOST), "listening")));
    const { port } = server.address();
    const echo = async (...args) => {
      client.send(...args);
      const [bytes, from] = await next(client, "message");
      log(String(bytes), from.size, from.family, from.port === port);
    };
    await echo(["a", Buffer.from("b")], port, HOST);
    await echo(Buffer.from("abcd"), 1, 2, port, HOST);
    log(await new Promise((resolve) => client.send(Buffer.alloc(65508), port, HOST, (error) => resolve(error.code))));
    const twin = dgram.createSocket("udp4");
    log((await next(twin.bind(port, HOST), "error"))[0].code);
    await new Promise((resolve) => client.connect(port, HOST, resolve));
    await echo("connected");
    await Promise.all([server, client, twin].map(close));
    attempt(() => client.close());
    attempt(() => dgram.createSocket("tcp"));`,
  "fetch: redirects, bodies and compression": `
    await serve(async (request, response) => {
      const status = Number(request.url.slice(1));
      const body = request.method + " " + (await text(request));
      if (request.url === "/loop" || status) response.writeHead(status || 302, { location: status ? "/" : "/loop" }).end();
      else response.setHeader("content-encoding", "gzip").end(require("zlib").gzipSync(body));
    }, async (url) => {
      for (const path of ["/", "/302", "/303", "/307", "/204"]) {
        const response = await fetch(url + path, { method: "POST", body: "x" });
        log(response.status, response.redirected, response.clone().url.replace(url, ""), await response.text());
      }
      log((await fetch(url + "/302", { redirect: "manual" })).status);
      log(await fetch(url + "/loop").catch((error) => [error.name, error.message, error.cause.message]));
      log(await (await fetch(url, { method: "PUT", body: new Blob(["streamed"]).stream(), duplex: "half" })).text());
      const local = URL.createObjectURL(new Blob(["blob"]));
      for (const each of ["data:text/plain;base64,aGk=", local]) log(await (await fetch(each)).text());
    });`,
  "fetch: aborts and broken connections": `
    let address;
    await serve((request, response) => (request.url === "/cut" ? request.destroy() : response.write("a")), async (url, server) => {
      address = url;
      const failure = (error) => log(error.name, error.message, error.cause?.code);
      await fetch(url, { signal: AbortSignal.abort() }).catch(failure);
      await fetch(url + "/cut").catch(failure);
      const controller = new AbortController();
      const reader = (await fetch(url, { signal: controller.signal })).body.getReader();
      log([...(await reader.read()).value]);
      controller.abort(new Error("enough"));
      await reader.read().catch(failure);
      const response = await fetch(url);
      server.closeAllConnections();
      await response.text().catch(failure);
    });
    await fetch(address).catch((error) => log(error.message, error.cause.code));`,
};

async function simulate(code: string) {
  const lab = testWorld();
  const trace = [];
  lab.node("server", programOf(`${PRELUDE}${code}\nlog("done");`, { log: (...values) => trace.push(values) }));
  await lab.run(60_000, true);
  expect(lab.crashes).toEqual([]);
  return { trace, attempts: lab.blocked.map(({ attempt }) => attempt) };
}

test.each(Object.entries(PROGRAMS))("%s", async (_name, code) => {
  const real = [];
  const run = new Function("require", "host", `return (async () => {${PRELUDE}${code}\nlog("done");})()`);
  await run(createRequire(import.meta.url), { log: (...values) => real.push(values) });
  const { trace, attempts } = await simulate(code);
  expect(trace).toEqual(real);
  expect(attempts.filter(({ kind }) => kind !== "port")).toEqual([]);
});

test("https skips TLS, and its Date header and keep-alive follow the machine's clock", async () => {
  const { trace, attempts } = await simulate(`
    const https = require("https");
    const server = https.createServer({ key: "none" }, (request, response) => response.end(String(request.socket.encrypted)));
    const port = await listen(server);
    const response = await fetch("https://localhost:" + port);
    log(await response.text(), Math.abs(Date.now() - Date.parse(response.headers.get("date"))) < 1100);
    const socket = require("tls").connect(port, HOST, {}, () => socket.write("GET / HTTP/1.1\\r\\nHost: a\\r\\n\\r\\n"));
    const startMs = Date.now();
    await text(socket);
    log([5, 6].includes(Math.round((Date.now() - startMs) / 1000)));`);
  expect(trace).toEqual([["true", true], [true], ["done"]]);
  expect(attempts).toEqual([]);
});

test("an unknown host and a Unix socket fail, and are reported", async () => {
  const { trace, attempts } = await simulate(`
    log(await require("dns/promises").lookup("localhost"));
    log(await require("dns").promises.lookup("game.invalid").catch((error) => error.code));
    const [error] = await next(net.connect(80, "game.invalid"), "error");
    log(error.message, error.hostname);
    await next(net.connect("game.sock"), "error");`);
  expect(trace).toEqual([
    [{ address: "127.0.0.1", family: 4 }],
    ["ENOTFOUND"],
    ["getaddrinfo ENOTFOUND game.invalid", "game.invalid"],
    ["done"],
  ]);
  expect(attempts.map(({ kind }) => kind)).toEqual(["host", "host", "unsupported"]);
});

test("a form has the same bytes in every run", async () => {
  const code = `
    await serve(async (request, response) => response.end(await text(request)), async (url) => {
      const body = new FormData();
      body.set("name", "value");
      log(await (await fetch(url, { method: "POST", body })).text());
    });`;
  const { trace } = await simulate(code);
  expect(trace[0][0]).toContain("value");
  expect((await simulate(code)).trace).toEqual(trace);
});
