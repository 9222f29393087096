import { defineConfig } from "tickproof/lab";
import config from "./tickproof.config.js";

export default defineConfig({
  ...config,
  existing: { ...config.existing, step: { module: "rules.ts", export: "Kart.step", state: "this" } },
  settings: { ...config.settings, variant: "none" },
  networks: { shuffled: { rttMs: 150, jitterMs: 60, reorder: true } },
});
