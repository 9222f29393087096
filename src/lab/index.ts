export { type Bot, type BotView, type Config, defineConfig, type Invariant } from "./config.js";
