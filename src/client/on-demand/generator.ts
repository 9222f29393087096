// What a page downloads when its game does enough work on states to gain from generated code.

export { canGenerate, generating } from "../../schema/generate.js";
export * from "./first-load.js";
