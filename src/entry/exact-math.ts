export { installExactMath } from "../math/install.js";
