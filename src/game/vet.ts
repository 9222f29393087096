// A bundler for browsers takes vet.browser.ts in place of this file, by the `browser` field of package.json.
export { lockCollections } from "./lock-collections.js";
export { checkGame as vet } from "./validate.js";
