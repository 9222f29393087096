import { configDefaults, defineConfig } from "vitest/config";
import base from "./vitest.config.js";

// Tests that need a program other than Node. A missing program fails them.
export default defineConfig({
  ...base,
  test: { ...base.test, include: ["test/**/*.system.test.ts"], exclude: configDefaults.exclude },
});
