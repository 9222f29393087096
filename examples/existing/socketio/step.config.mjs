import { defineConfig } from "tickproof/lab";
import config from "./tickproof.config.mjs";

export default defineConfig({
  ...config,
  existing: { ...config.existing, step: { module: "rules.js", export: "step" } },
});
