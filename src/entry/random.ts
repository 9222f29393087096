export { createRandom } from "../math/random.js";
