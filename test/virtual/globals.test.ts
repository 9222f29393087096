import { describe, expect, it } from "vitest";
import { runAlone } from "./globals-support.js";

const EMPTY_WASM = "new Uint8Array([0, 97, 115, 109, 1, 0, 0, 0])";

const CONFORMING: Record<string, string> = {
  "a channel keeps order, copies, and transfers ports": `
    const { port1, port2 } = new MessageChannel(), inner = new MessageChannel(), got = [], sent = { n: 1 };
    port1.postMessage(sent); sent.n = 2; port1.postMessage({ port: inner.port2 }, [inner.port2]);
    await new Promise((done) => { port2.onmessage = ({ data, ports }) => {
      got.push(data.n ?? ports[0] === data.port);
      data.port?.once("message", (text) => done(got.push(text)));
      if (data.port) inner.port1.postMessage("inner");
    }; });
    port1.close(); inner.port1.close(); return got;`,
  "a broadcast reaches the others of its name": `
    const all = ["a", "a", "b"].map((name) => new BroadcastChannel(name)), got = [];
    await new Promise((done) => {
      all.forEach((each, index) => { each.onmessage = ({ data }) => done(got.push([index, data])); });
      all[0].postMessage(7);
    });
    all.forEach((each) => each.close()); return got;`,
  "a signal times out": `
    const signal = AbortSignal.timeout(1); await new Promise((done) => { signal.onabort = done; });
    return [signal.reason.name, signal instanceof AbortSignal];`,
  "blobs and compression": `
    const stream = new Blob(["ab", "c"]).stream().pipeThrough(new CompressionStream("gzip"));
    const parts = []; for await (const part of stream.pipeThrough(new DecompressionStream("gzip"))) parts.push(part);
    const bad = new Blob(["junk"]).stream().pipeThrough(new DecompressionStream("gzip")).getReader().read();
    return [await bad.catch(() => "rejected"), await new Blob(parts).text(), new File([], "x") instanceof Blob];`,
  "digests and keys": `
    const { subtle } = crypto, bytes = new Uint8Array(12), digest = subtle.digest("SHA-256", bytes); bytes[0] = 1;
    const got = [[...new Uint8Array(await digest)]];
    for (const [algorithm, usages] of [[{ name: "AES-GCM", length: 128 }, ["encrypt"]],
      [{ name: "HMAC", hash: "SHA-256" }, ["sign"]], [{ name: "ECDH", namedCurve: "P-521" }, ["deriveBits"]],
      [{ name: "ECDSA", namedCurve: "P-256" }, ["sign", "verify"]], ["Ed25519", ["sign", "verify"]]]) {
      const made = await subtle.generateKey(algorithm, false, usages);
      for (const key of made.type ? [made] : [made.publicKey, made.privateKey])
        got.push([key.type, key.algorithm, key.usages, key.extractable]);
    }
    return got;`,
  WebAssembly: `
    const { module, instance } = await WebAssembly.instantiate(${EMPTY_WASM});
    const failed = await WebAssembly.compile(new Uint8Array(3)).catch((error) => error.name);
    return [instance instanceof WebAssembly.Instance, Object.keys(await WebAssembly.instantiate(module)), failed];`,
  "generated code": `
    const Point = Function("x", "this.x = Math.abs(x)"); let failed;
    try { Function("}, function () {"); } catch (error) { failed = error.name; }
    return [Function("return this")() === globalThis, Function("'use strict'; return this")(), new Point(-2).x, failed,
      Point.length, Point.name, Point instanceof Function, Point.constructor === Function,
      new Date(0).constructor === Date, Function("a, b", "c", "return a + b + c // sum")(1, 2, 3),
      Function("return typeof nothing")(), Function("let Map = 1; return Map")()];`,
  Atomics: `
    const cells = new Int32Array(new SharedArrayBuffer(8)), startMs = performance.now();
    const got = [Atomics.wait(cells, 0, 1), Atomics.wait(cells, 0, 0, 5), performance.now() - startMs >= 4];
    const { value } = Atomics.waitAsync(cells, 1, 0);
    return [...got, Atomics.notify(cells, 0), Atomics.notify(cells, 1), await value];`,
  marks: `
    performance.mark("a", { startTime: 1 }); performance.mark("b", { startTime: 4 });
    const { duration } = performance.measure("ab", "a", "b"); performance.clearMarks(); return duration;`,
};

describe("the common globals", () => {
  it.each(Object.entries(CONFORMING))("behave as Node's: %s", async (_name, code) => {
    const real = await new Function(`return (async () => { ${code} })()`)();
    const { result, blocked, crashes } = await runAlone(code, { watches: true });
    expect({ result, blocked, crashes }).toEqual({ result: real, blocked: [], crashes: [] });
  });

  it("take all time and chance from the seed", async () => {
    const code = `
      const key = await crypto.subtle.generateKey({ name: "ECDH", namedCurve: "P-256" }, true, ["deriveBits"]);
      await WebAssembly.compile(${EMPTY_WASM});
      const format = new Intl.DateTimeFormat("en", { second: "numeric", fractionalSecondDigits: 3 });
      return [Math.random(), Date.now(), +new Date(), performance.now(), crypto.randomUUID(), new Event("x").timeStamp,
        format.format(), format.formatToParts(), new File([], "x").lastModified, Function("return Date.now()")(),
        (await crypto.subtle.exportKey("jwk", key.privateKey)).d];`;
    const [first, again, other] = [await runAlone(code), await runAlone(code), await runAlone(code, { seed: 2 })];
    expect(first.result).toHaveLength(11);
    expect(again.result).toEqual(first.result);
    for (const [index, value] of first.result.entries()) expect(other.result[index]).not.toEqual(value);
  });

  it.each([
    `crypto.subtle.generateKey({ name: "RSA-OAEP", modulusLength: 2048 }, true, ["encrypt"])`,
    `crypto.subtle.sign({ name: "ECDSA" }, null, null)`,
    "Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0)",
  ])("block %s", async (call) => {
    const { result, blocked } = await runAlone(`await ${call};`);
    expect(blocked).toEqual([{ attempt: { kind: "unsupported", name: expect.any(String) }, error: result.error }]);
  });

  it("print to the machine's log", async () => {
    const { machine } = await runAlone(`
      console.log("%d up", 2, { a: 1 }); console.group("in"); console.error("x"); console.groupEnd();
      console.count(); console.time(); await sleep(1000); console.timeEnd();`);
    const lines = machine.lastLines.map(({ text }) => text);
    expect(lines).toEqual([
      "2 up { a: 1 }",
      "in",
      "  x",
      "default: 1",
      expect.stringMatching(/^default: 1000\.\d+ms$/),
    ]);
  });

  it("let generated code read and assign the machine's globals", async () => {
    const { result } = await runAlone(`
      globalThis.given = 3; Function("r", "runtime = r + given")(4);
      return [globalThis.runtime, Function("return typeof process")()];`);
    expect(result).toEqual([7, "undefined"]);
    expect(globalThis).not.toHaveProperty("runtime");
  });
});
