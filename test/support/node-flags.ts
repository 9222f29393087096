/**
 * For Node processes that live for seconds. V8 otherwise spends up to half of their time on optimising code that is
 * about to end. Later versions of Node have other flags, and refuse these.
 */
export const SHORT_LIVED = process.versions.node.startsWith("20.")
  ? ["--interrupt-budget=400000", "--max-inlined-bytecode-size-cumulative=150"]
  : [];
