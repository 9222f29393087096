/** The server was reached, and said no. */
export class RefusedError extends Error {
  override readonly name = "RefusedError";
  /** A word for programs, such as "room", "auth" or "full". docs/hosting.md lists them. */
  readonly reason: string;
  /** Whether the same request may succeed later. */
  readonly retry: boolean;

  constructor(reason: string, message: string, retry = false) {
    super(message);
    this.reason = reason;
    this.retry = retry;
  }
}
