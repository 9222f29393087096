import { mergeConfig } from "vitest/config";
import { common } from "./vitest.config.js";

// Tests that need a program other than Node, or that wait for real processes to hang or end. A missing program fails them.
export default mergeConfig(common, {
  test: {
    include: ["test/**/*.system.test.ts"],
    setupFiles: ["test/support/warm-threads.ts"],
    maxWorkers: "100%",
  },
});
