import { defineConfig } from "tickproof/lab";
import config from "./tickproof.config.js";

export default defineConfig({
  ...config,
  existing: { ...config.existing, step: { module: "rules.ts", export: "step" } },
  settings: { ...config.settings, variant: "none" },
});
