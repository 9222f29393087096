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

/** Whether an error says that asking again is pointless. */
export function isFinal(error: unknown): error is RefusedError {
  return error instanceof RefusedError && !error.retry;
}
