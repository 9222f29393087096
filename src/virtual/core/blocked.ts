/** Something that a program tried and that the simulation does not offer. */
export type Attempt =
  /** It loaded a module by a name that was not known when it was bundled. */
  | { readonly kind: "require"; readonly name: string }
  /** It loaded a package with a native addon. `name` is the package's. */
  | { readonly kind: "native"; readonly name: string }
  /** It called a part of Node that has no stand-in, such as "child_process.spawn". */
  | { readonly kind: "unsupported"; readonly name: string }
  /** It dialled a host that is not on the simulated network. */
  | { readonly kind: "host"; readonly host: string; readonly port: number }
  /** It dialled a port of the server on which nothing listens. */
  | { readonly kind: "port"; readonly host: string; readonly port: number }
  /** It reached a real socket, timer or file. `name` says which. */
  | { readonly kind: "escape"; readonly name: string };

/** An attempt, and where in the program it was made. */
export interface Blocked {
  readonly attempt: Attempt;
  /** Its stack leads to the line. Where the attempt throws, this is what it throws. */
  readonly error: Error;
}

/** Deep enough to reach a game's own line from inside a chain of packages. */
const STACK_FRAMES = 64;

/** An error whose stack is longer than the engine's default. */
export function errorWithStack(message: string): Error {
  const limit = Error.stackTraceLimit;
  Error.stackTraceLimit = STACK_FRAMES;
  const error = new Error(message);
  Error.stackTraceLimit = limit;
  return error;
}
