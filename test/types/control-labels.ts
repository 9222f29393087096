// Pins what `controlLabels` takes. It is type-checked, and never run.
import { defineConfig } from "tickproof/lab";
import { game } from "../../examples/crawler/game.js";

defineConfig({ game, controlLabels: { dx: ["left", "right"], dy: "walk", draw: { rail: "railgun" } } });
// @ts-expect-error: the input has no such field.
defineConfig({ game, controlLabels: { jump: "jump" } });
// @ts-expect-error: a flag has no directions.
defineConfig({ game, controlLabels: { fire: ["off", "on"] } });
// @ts-expect-error: the enum has no such member.
defineConfig({ game, controlLabels: { draw: { bow: "bow" } } });
