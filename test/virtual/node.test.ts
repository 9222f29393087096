import { mkdirSync, mkdtempSync, readdirSync, readFileSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { builtinModules, createRequire } from "node:module";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { compileFunction } from "node:vm";
import { describe, expect, it, onTestFinished } from "vitest";
import { builtinsForPage } from "../../src/virtual/node/start.js";
import { programOf, testWorld } from "./support.js";

/** A folder with a few real files. */
function folder(): string {
  const dir = realpathSync(mkdtempSync(join(tmpdir(), "node platform ")));
  onTestFinished(() => rmSync(dir, { recursive: true }));
  mkdirSync(join(dir, "maps"));
  writeFileSync(join(dir, "maps/one.txt"), "first map");
  writeFileSync(join(dir, "scores.txt"), "1\r\n2\n");
  return dir;
}

const PRELUDE = `const { log, dir } = host;
  const [fs, zlib, crypto, util] = ["fs", "node:zlib", "crypto", "util"].map((name) => require(name));
  const at = (name) => dir + "/" + name;
  const sleep = util.promisify(setTimeout);
  const attempt = (work) => { try { log(work()); } catch (error) { log(error.code); } };`;

async function simulated(code: string, { dir = process.cwd(), seed = 1, durationMs = 1000 } = {}) {
  const lab = testWorld({ seed });
  const trace: unknown[] = [];
  const host = { dir, log: (...values) => trace.push(values.length === 1 ? values[0] : values) };
  const { machine } = lab.node("server", programOf(`${PRELUDE}\n${code}`, host), { cwd: dir, env: { PORT: "1" } });
  await lab.run(durationMs);
  return { ...lab, trace, machine, printed: machine.lastLines.map(({ text }) => text) };
}

async function real(code: string, dir: string): Promise<unknown[]> {
  const trace: unknown[] = [];
  const host = { dir, log: (...values) => trace.push(values.length === 1 ? values[0] : values) };
  await compileFunction(`return (async () => { ${PRELUDE}\n${code} })()`, ["host", "require"])(
    host,
    createRequire(import.meta.url),
  );
  return trace;
}

const PROGRAMS = {
  "timers and their handles": `
    await new Promise((done) => {
      setTimeout(log, 0, "zero"); setTimeout(log, NaN, "not a number"); setTimeout(log, 1.9, "cut"); setTimeout(log, 1, "one");
      clearTimeout(+setTimeout(log, 1, "cleared by number"));
      let count = 0;
      const again = setTimeout(function () { log(this === again, again.hasRef()); if (++count < 2) again.refresh(); else done(); }, 2);
    });
    await new Promise((done) => { let n = 0; const each = setInterval(() => { log(++n); if (n === 3) done(clearInterval(each)); }, 1); });
    await new Promise((done) => {
      setImmediate(() => { log("a"); setImmediate(done); process.nextTick(log, "tick"); });
      clearImmediate(setImmediate(log, "cleared")); setImmediate(log, "b");
    });
    attempt(() => setTimeout("text"));`,
  "timers/promises": `
    const timers = require("timers/promises"), stop = new AbortController();
    log(await sleep(1, "slept"), await timers.setImmediate("soon"));
    const long = timers.setTimeout(1e6, 0, { signal: stop.signal }).catch((error) => log(error.name, error.code));
    for await (const value of timers.setInterval(1, "tick")) { log(value); break; }
    stop.abort(); await long;`,
  "AsyncLocalStorage across timers and files": `
    const storage = new (require("async_hooks").AsyncLocalStorage)();
    const later = (name, start) => new Promise((done) => storage.run(name, () => start(() => done(storage.getStore()))));
    log(await Promise.all([later("a", (run) => setTimeout(run, 2)), later("b", setImmediate), later("c", (run) => fs.stat(dir, run))]));
    log(storage.getStore()); storage.disable();`,
  "files and descriptors": `
    fs.appendFileSync(at("scores.txt"), "3"); log(fs.readFileSync(at("scores.txt"), "utf8"));
    const fd = fs.openSync(at("new"), "w+"), into = Buffer.alloc(8);
    log(fs.writeSync(fd, "hello"), fs.writeSync(fd, Buffer.from("abc"), 1, 2, 7), fs.readSync(fd, into, 0, 8, 1), into);
    fs.ftruncateSync(fd, 2); fs.ftruncateSync(fd, 4); log(fs.fstatSync(fd).size, fs.readFileSync(at("new")));
    log(await util.promisify(fs.read)(fd, into, 0, 2, 0).then(({ bytesRead }) => bytesRead));
    fs.closeSync(fd);
    fs.utimesSync(at("new"), 5, new Date(9000)); fs.chmodSync(at("new"), "600");
    log(fs.statSync(at("new")).mtimeMs, fs.statSync(at("new"), { bigint: true }).mode, await util.promisify(fs.exists)(at("new")));
    fs.writeFileSync(at("maps/one.txt"), ""); log(fs.readFileSync(at("maps/one.txt")));`,
  "folders and links": `
    log(fs.mkdirSync(at("a/b"), { recursive: true }) === at("a"), fs.mkdirSync(at("a"), { recursive: true }));
    fs.renameSync(at("maps"), at("a/b/maps")); fs.symlinkSync("a/b", at("short")); fs.linkSync(at("scores.txt"), at("twin"));
    fs.writeFileSync(at("twin"), "both"); fs.cpSync(at("a"), at("copy"), { recursive: true }); fs.copyFileSync(at("twin"), at("third"));
    log(fs.readFileSync(at("short/maps/one.txt"), "utf8"), fs.readFileSync(at("scores.txt"), "utf8"), fs.readlinkSync(at("short")));
    log(fs.realpathSync(at("short/maps")) === at("a/b/maps"), fs.readdirSync(at("copy"), { recursive: true }));
    fs.rmSync(at("a"), { recursive: true }); fs.unlinkSync(at("twin")); fs.rmdirSync(fs.mkdtempSync(at("t-")));
    log(fs.readdirSync(dir, { withFileTypes: true }).map((each) => [each.name, each.isFile(), each.isSymbolicLink()]));
    fs.mkdirSync(at("maps")); log(fs.readdirSync(at("maps")), fs.existsSync(at("short")));`,
  "errors of files": `
    fs.symlinkSync("loop", at("loop"));
    for (const work of [
      () => fs.readFileSync(at("maps")), () => fs.writeFileSync(at("no/file"), ""), () => fs.writeFileSync(at("maps"), ""),
      () => fs.openSync(at("scores.txt"), "wx"), () => fs.mkdirSync(at("maps")), () => fs.rmdirSync(at("maps")),
      () => fs.rmSync(at("maps")), () => fs.rmSync(at("no/no"), { force: true }), () => fs.readdirSync(at("scores.txt")),
      () => fs.statSync(at("scores.txt/x")), () => fs.statSync(at("no"), { throwIfNoEntry: false }), () => fs.statSync(at("loop")),
      () => fs.renameSync(at("maps"), at("maps/in")), () => fs.renameSync(at("scores.txt"), at("maps")), () => fs.fstatSync(9999),
      () => fs.writeFileSync(at("x"), 5), () => fs.readFileSync(), () => fs.readFileSync(""), () => fs.readFile(at("x")),
    ]) attempt(work);
    await fs.promises.readFile(at("no")).catch(({ message, errno, syscall }) => log(message.replace(dir, ""), errno, syscall));`,
  "file streams and handles": `
    const files = require("fs/promises"), { pipeline } = require("stream/promises");
    await pipeline(fs.createReadStream(at("maps/one.txt"), { start: 1, end: 6, highWaterMark: 2 }), fs.createWriteStream(at("out")));
    const handle = await files.open(at("out"), "a+");
    log((await handle.write("!")).bytesWritten, (await handle.read({ position: 0 })).bytesRead, (await handle.stat()).size);
    await handle.close(); await files.writeFile(at("parts"), ["a", Buffer.from("b")]);
    log(handle.fd, await files.readFile(at("out"), "utf8"), await files.readFile(at("parts"), "utf8"));
    for await (const line of (await files.open(at("scores.txt"))).readLines()) log(line);
    for await (const entry of await files.opendir(at("maps"))) log(entry.name);`,
  compression: `
    const { pipeline } = require("stream/promises"), { buffer } = require("stream/consumers");
    const text = Buffer.from(Array.from({ length: 30000 }, (_, n) => n * n).join());
    for (const [pack, unpack] of [[zlib.createGzip(), new zlib.Gunzip()], [zlib.createBrotliCompress({ params: { 1: 1 } }), zlib.createBrotliDecompress()]])
      log((await buffer(pack.end(text).pipe(unpack))).equals(text), pack.bytesWritten);
    const deflate = zlib.createDeflateRaw().on("data", (chunk) => log(chunk));
    for (const message of ["hello", "hello"]) { deflate.write(message); await new Promise((done) => deflate.flush(zlib.constants.Z_SYNC_FLUSH, done)); }
    deflate.close();
    log(String(await util.promisify(zlib.inflate)(await util.promisify(zlib.deflate)("round trip"))));
    await util.promisify(zlib.gunzip)("junk").catch((error) => log(error.code));
    await buffer(zlib.createInflate().end("junk")).catch((error) => log(error.code));
    await buffer(zlib.createGunzip().end(zlib.gzipSync("cut").subarray(0, 14))).catch((error) => log(error.code));`,
  crypto: `
    log(await util.promisify(crypto.pbkdf2)("a", "b", 2, 8, "sha256"), await util.promisify(crypto.scrypt)("a", "b", 8, { N: 16 }));
    log((await util.promisify(crypto.randomBytes)(5)).length, /^[\\da-f-]{14}4[\\da-f-]{4}[89ab][\\da-f-]{16}$/.test(crypto.randomUUID()));
    log(crypto.randomInt(7, 8), crypto.randomFillSync(new Uint32Array(3), 1, 1).map(Boolean));
    attempt(() => crypto.randomBytes(-1)); attempt(() => crypto.randomInt(2, 1)); attempt(() => crypto.randomFillSync(Buffer.alloc(2), 1, 2));
    for (const [type, hash] of [["rsa", "sha256"], ["ed25519", null], ["ed448", null]]) {
      const { publicKey, privateKey } = await util.promisify(crypto.generateKeyPair)(type, { modulusLength: 512 });
      log(crypto.verify(hash, Buffer.from("x"), publicKey, crypto.sign(hash, Buffer.from("x"), privateKey)), publicKey.asymmetricKeyDetails);
    }
    for (const type of ["ec", "x25519", "x448"]) {
      const [a, b] = [1, 2].map(() => crypto.generateKeyPairSync(type, { namedCurve: "P-521" }));
      log(crypto.diffieHellman({ ...a, publicKey: b.publicKey }).equals(crypto.diffieHellman({ ...b, publicKey: a.publicKey })));
    }`,
};

describe("the same trace as real Node", () => {
  it.each(Object.entries(PROGRAMS))("%s", async (_name, code) => {
    const dir = folder();
    const { trace, crashes, blocked } = await simulated(code, { dir });
    expect([crashes, blocked]).toEqual([[], []]);
    expect(readdirSync(dir, { recursive: true }).sort()).toEqual(["maps", "maps/one.txt", "scores.txt"]);
    expect(["maps/one.txt", "scores.txt"].map((name) => readFileSync(join(dir, name), "utf8"))).toEqual([
      "first map",
      "1\r\n2\n",
    ]);
    expect(trace).toEqual(await real(code, dir));
  });
});

describe("a simulated Node process", () => {
  it("has its own environment, arguments, folder and output", async () => {
    const dir = folder();
    const { trace, printed } = await simulated(
      `process.env.N = 2; process.chdir("maps"); process.stdout.write("out\\n"); fs.writeSync(2, "err");
      log({ ...process.env }, process.argv[1], require("path").resolve("x"), fs.readFileSync("one.txt", "utf8"));
      attempt(() => process.chdir("missing"));
      const start = process.hrtime(); await sleep(500); log(Math.floor(process.hrtime(start)[1] / 1e6));`,
      { dir },
    );
    expect(trace).toEqual([
      [{ PORT: "1", N: "2" }, "/game/program.js", join(dir, "maps/x"), "first map"],
      "ENOENT",
      500,
    ]);
    expect(printed).toEqual(["out", "err"]);
  });

  it.each([
    ["process.on('exit', log); process.nextTick(log, 'tick'); process.exit(3); log('after')", ["exit"], [3]],
    ["process.kill(process.pid)", ["exit"], []],
    ["process.on('SIGINT', (name) => log(name)); process.kill(process.pid, 'SIGINT')", [], ["SIGINT", "alive"]],
    ["throw new Error()", ["uncaught"], []],
    ["Promise.reject(new Error())", ["rejection"], []],
    ["process.on('unhandledRejection', (why) => log(why)); Promise.reject(1)", ["rejection"], [1, "alive"]],
    [
      "process.on('uncaughtException', (why) => log(why)); process.nextTick(() => { throw 2; })",
      ["uncaught"],
      [2, "alive"],
    ],
    ["process.on('uncaughtException', () => { throw 3; }); throw 2", ["uncaught"], []],
  ])("ends or lives on after %s", async (code, hows, expected) => {
    const { trace, crashes } = await simulated(`setTimeout(log, 50, "alive"); ${code}`);
    expect([crashes.map(({ how }) => how), trace]).toEqual([hows, expected]);
  });

  it("lets time pass in a loop of immediates", async () => {
    const { trace } = await simulated(
      "let turns = 0; const spin = () => { turns++; setImmediate(spin); }; spin(); await sleep(100); log(turns);",
      { durationMs: 102 },
    );
    expect(trace[0]).toBeCloseTo(402, -1);
  });

  it("draws all chance from the seed", async () => {
    const code = `log(crypto.randomBytes(8)); log(crypto.randomUUID()); log(crypto.randomInt(2 ** 40)); log(fs.mkdtempSync("t"));
      log(crypto.createECDH("prime256v1").generateKeys("hex")); log(require("vm").runInNewContext("Math.random()"));
      log(require("vm").runInThisContext("Math.random()"));
      log(require("vm").compileFunction("return n + Math.random()", ["n"])(1));
      log(crypto.generateKeyPairSync("rsa", { modulusLength: 512, publicKeyEncoding: { format: "jwk" } }).publicKey);`;
    const { trace } = await simulated(code);
    const other = (await simulated(code, { seed: 2 })).trace;
    expect(trace).toHaveLength(9);
    expect((await simulated(code)).trace).toEqual(trace);
    for (const [index, value] of trace.entries()) expect(other[index]).not.toEqual(value);
  });

  it("can import every built-in module", async () => {
    const { trace, crashes, blocked } = await simulated(
      `log(${JSON.stringify(builtinModules)}.filter((name) => !({ ...require(name) }) || require(name) !== process.getBuiltinModule(name)));`,
    );
    expect([trace, crashes, blocked]).toEqual([[[]], [], []]);
  });

  it.each([
    ["require('child_process').spawn(process.execPath, ['-v'])", "child_process.spawn"],
    ["new (require('worker_threads').Worker)('', { eval: true })", "worker_threads.Worker"],
    ["require('cluster').fork()", "cluster.fork"],
    ["require('http2').createServer()", "http2.createServer"],
    ["fs.statfsSync('.')", "fs.statfsSync"],
    [
      "fs.writeFileSync('big', ''); fs.truncateSync('big', 2 ** 29)",
      "fs.write with more than 256 MiB of changed files",
    ],
    [
      "crypto.sign(null, Buffer.alloc(1), crypto.generateKeyPairSync('ec', { namedCurve: 'P-256' }).privateKey)",
      "crypto.sign with ECDSA, DSA or RSA-PSS",
    ],
  ])("refuses %s", async (code, name) => {
    const { blocked, crashes } = await simulated(code, { dir: folder() });
    expect(blocked.map(({ attempt }) => attempt)).toEqual([{ kind: "unsupported", name }]);
    expect(crashes[0].thrown).toBe(blocked[0].error);
  });

  it("keeps its patches and files from other machines", async () => {
    const dir = folder();
    await simulated("util.format = require('buffer').atob = zlib.gzipSync = null; fs.writeFileSync('mine', '');", {
      dir,
    });
    const { trace } = await simulated(
      "log(!util.format, !require('buffer').atob, !zlib.gzipSync, fs.existsSync('mine'));",
      { dir },
    );
    expect(trace).toEqual([[false, false, false, false]]);
  });
});

it("gives a page the modules that a bundler would", () => {
  const setup = {
    adapter: testWorld().attach("page"),
    program: programOf(""),
    env: {},
    cwd: "/",
    url: "http://localhost/",
  };
  const builtin = builtinsForPage(setup) as (name: string) => any;
  expect(builtin("node:crypto").randomBytes(4)).toHaveLength(4);
  expect([builtin("process").browser, builtin("buffer").Buffer, builtin("left-pad")]).toEqual([
    true,
    Buffer,
    undefined,
  ]);
});
