/** A thread keeps this many compiled modules. The oldest makes room for a new one. */
export const MAX_KEPT_MODULES = 32;

const kept: { readonly bytes: Buffer; readonly module: WebAssembly.Module }[] = [];

/** Compiles WebAssembly once in each thread. A module has no state, so machines and matches can share it. */
export function compileOnce(bytes: Uint8Array): WebAssembly.Module {
  // Comparing the bytes is many times faster than hashing them.
  const known = kept.find((each) => each.bytes.equals(bytes));
  if (known !== undefined) return known.module;
  const copy = Buffer.from(bytes);
  const module = new WebAssembly.Module(copy);
  if (kept.push({ bytes: copy, module }) > MAX_KEPT_MODULES) kept.shift();
  return module;
}
