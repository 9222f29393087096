/** The server was reached, and said no. */
export class RefusedError extends Error {
  override readonly name = "RefusedError";
  /** A word for programs, such as "room", "auth" or "full". docs/hosting.md lists them. */
  readonly reason: string;
  /** Whether the same request may succeed later. */
  readonly retry: boolean;
  /** Whether the page and the server were built from different code, as after a deploy. Then reload the page. */
  readonly reload: boolean;

  constructor(reason: string, message: string, retry = false) {
    super(message);
    this.reason = reason;
    this.retry = retry;
    this.reload = ["protocol", "version", "schema", "netcode"].includes(reason);
  }
}

/** Whether an error says that asking again is pointless. */
export function isFinal(error: unknown): error is RefusedError {
  return error instanceof RefusedError && !error.retry;
}
