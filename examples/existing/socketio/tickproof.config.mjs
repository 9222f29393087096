import { defineConfig } from "tickproof/lab";

export default defineConfig({
  existing: {
    name: "chests",
    seats: { min: 2, max: 4 },
    server: { entry: "server.js", env: { PORT: "3000" } },
    client: { entry: "lab/bot.js", platform: "browser" },
  },
  settings: { bug: false },
  mustHappen: ["opened", "too late"],
});
