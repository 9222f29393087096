import { type AnyNode, type Options, parse } from "acorn";

/** Accepts both a script and a module. */
const EITHER_KIND: Options = {
  ecmaVersion: "latest",
  allowImportExportEverywhere: true,
  allowAwaitOutsideFunction: true,
  allowReturnOutsideFunction: true,
};

/** Undefined for text with a mistake. */
export function parsed(text: string): AnyNode | undefined {
  try {
    return parse(text, EITHER_KIND);
  } catch {
    // esbuild reads the same text, and reports its mistakes.
    return undefined;
  }
}
