import type { ServerMessage } from "../../transport/admission.js";

/** The largest recording to download, which is more than any recorder holds. */
const MAX_DOWNLOAD_BYTES = 64 * 2 ** 20;

/** A recording on its way from the server, in parts. */
export class Download {
  readonly done: Promise<Uint8Array>;
  #fail!: (error: Error) => void;
  #finish!: (bytes: Uint8Array) => void;
  #text = "";

  constructor() {
    this.done = new Promise((resolve, reject) => {
      this.#finish = resolve;
      this.#fail = reject;
    });
  }

  /** Takes a part or a refusal, and returns whether the download is over. */
  hear(message: Extract<ServerMessage, { type: "recording" | "no-recording" }>): boolean {
    if (message.type === "no-recording") {
      this.#fail(new Error(message.message));
      return true;
    }
    try {
      this.#add(message.base64, message.last);
      return message.last;
    } catch {
      this.#fail(new Error("The recording arrived damaged."));
      return true;
    }
  }

  abandon(): void {
    this.#fail(new Error("The connection closed before the recording arrived."));
  }

  /** Throws if the part is not base64, or one too many. */
  #add(base64: string, last: boolean): void {
    this.#text += atob(base64);
    if (this.#text.length > MAX_DOWNLOAD_BYTES) throw new RangeError("The recording is too large.");
    if (last) this.#finish(Uint8Array.from(this.#text, (byte) => byte.charCodeAt(0)));
  }
}
