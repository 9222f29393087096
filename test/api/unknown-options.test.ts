import {
  CorrectionMonitor,
  connect,
  derived,
  FixedTimestep,
  InputQueue,
  Interpolator,
  listRooms,
  Predictor,
  SimulatedLink,
  Smoother,
} from "tickproof";
import { overlay } from "tickproof/overlay";
import { expect, test } from "vitest";
import { game } from "../fixtures/tag/game.js";

const typo = { colour: 1 };
const KIT = [CorrectionMonitor, FixedTimestep, InputQueue, Interpolator, Predictor, SimulatedLink, Smoother];

test.each([
  ...KIT.map((Part) => [Part.name, () => new Part(typo)]),
  ["derived", () => derived(() => 0, typo)],
  ["listRooms", () => listRooms({ game, ...typo })],
  ["connect", () => connect({ game, ...typo })],
  ["smoothing", () => connect({ game, smoothing: typo })],
  ["overlay", () => overlay({ divert() {} }, typo)],
])("%s refuses an option that it does not know", async (name, call) => {
  await expect(async () => call()).rejects.toThrow(`${name} has no option "colour".`);
});
