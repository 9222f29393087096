export type { Cause } from "../explain/explanation.js";
export { check } from "./check.js";
export { type Bot, type BotView, type Config, defineConfig, type Invariant } from "./config.js";
export type { CheckOptions } from "./options.js";
export { type ReplayOptions, replay } from "./replay/replay.js";
export type { ReplayReport } from "./replay/report.js";
export type { Finding, FindingKind, Report } from "./report.js";
export { scenario } from "./scenario/scenario.js";
export type { Scenario, ScenarioOptions } from "./scenario/types.js";
