/** Resolves at the next SIGTERM or Ctrl+C, which then does not end the process. */
export function signalled(): Promise<unknown> {
  return new Promise((resolve) => process.once("SIGTERM", resolve).once("SIGINT", resolve));
}
