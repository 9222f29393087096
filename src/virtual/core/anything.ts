/** A value that accepts any use and does nothing. It stands for a stubbed module, and for the parts of a DOM that we lack. */
export function anything(): unknown {
  return {};
}
