/** A wrong call, config or file. Its message names the cause and the fix, and the command exits with status 2. */
export class UsageError extends Error {
  override readonly name = "UsageError";
}
