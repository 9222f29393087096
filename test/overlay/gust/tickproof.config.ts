import { defineConfig } from "tickproof/lab";
import { game } from "./game.js";

export default defineConfig({ game });
