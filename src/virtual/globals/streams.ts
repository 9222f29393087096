// The parts of the standard streams that would use real turns of the event loop.
import * as zlib from "node:zlib";
import type { Machine } from "../core/machine.js";

type Codecs = ReadonlyMap<string, () => zlib.Gzip>;

const COMPRESSORS: Codecs = new Map([
  ["gzip", zlib.createGzip],
  ["deflate", zlib.createDeflate],
  ["deflate-raw", zlib.createDeflateRaw],
]);
const DECOMPRESSORS: Codecs = new Map([
  ["gzip", zlib.createGunzip],
  ["deflate", zlib.createInflate],
  ["deflate-raw", zlib.createInflateRaw],
]);

/** A copy of the bytes of a buffer or a view, which later writes do not change. */
export function copyBytes(source: BufferSource): Uint8Array<ArrayBuffer> {
  const view = ArrayBuffer.isView(source)
    ? new Uint8Array(source.buffer, source.byteOffset, source.byteLength)
    : new Uint8Array(source);
  return view.slice();
}

/** The compression streams of one machine. */
export function compressionGlobals(machine: Machine): object {
  const classOf = (codecs: Codecs): object =>
    class extends TransformStream<BufferSource, Uint8Array> {
      constructor(format: string) {
        const create = codecs.get(format);
        if (create === undefined) throw new TypeError(`The compression format ${format} is not supported.`);
        super(transformerOf(machine, create()));
      }
    };
  return { CompressionStream: classOf(COMPRESSORS), DecompressionStream: classOf(DECOMPRESSORS) };
}

function transformerOf(machine: Machine, codec: zlib.Gzip): Transformer<BufferSource, Uint8Array> {
  const output: Uint8Array[] = [];
  let fail: (error: Error) => void;
  codec.on("data", (chunk) => output.push(copyBytes(chunk))).on("error", (error) => fail(error));
  const pump = async (to: TransformStreamDefaultController, start: (done: () => void) => void): Promise<void> => {
    await machine.realWork(
      () =>
        new Promise<void>((resolve, reject) => {
          fail = reject;
          start(() => resolve());
        }),
    );
    for (const chunk of output.splice(0)) to.enqueue(chunk);
  };
  return {
    transform(chunk, to) {
      const bytes = copyBytes(chunk);
      return pump(to, (done) => codec.write(bytes, done));
    },
    flush: (to) => pump(to, (done) => (codec.closed ? done() : codec.end().once("close", done))),
  };
}

/** What `blob.stream()` returns on a machine. */
export function streamOfBlob(machine: Machine, blob: Blob): ReadableStream<Uint8Array> {
  return new ReadableStream({
    type: "bytes",
    async pull(controller) {
      const bytes = await machine.realWork(() => blob.arrayBuffer());
      if (bytes.byteLength > 0) controller.enqueue(new Uint8Array(bytes));
      controller.close();
      controller.byobRequest?.respond(0);
    },
  });
}
