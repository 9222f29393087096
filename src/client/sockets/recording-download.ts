/** The largest recording to download, which is more than any recorder holds. */
const MAX_DOWNLOAD_BYTES = 64 * 2 ** 20;

/** A recording on its way from the server, in parts. */
export class Download {
  readonly done: Promise<Uint8Array>;
  fail!: (error: Error) => void;
  #finish!: (bytes: Uint8Array) => void;
  #text = "";

  constructor() {
    this.done = new Promise((resolve, reject) => {
      this.#finish = resolve;
      this.fail = reject;
    });
  }

  /** Throws if the part is not base64, or one too many. */
  add(base64: string, last: boolean): void {
    this.#text += atob(base64);
    if (this.#text.length > MAX_DOWNLOAD_BYTES) throw new RangeError("The recording is too large.");
    if (last) this.#finish(Uint8Array.from(this.#text, (byte) => byte.charCodeAt(0)));
  }
}
