// esbuild makes one file for each set of entry points that reach a module, and small files compress badly. So each entry
// point in this folder re-exports this module, which leads to all that every page loads. That code then stays in one file.

export { t } from "../../schema/t.js";
export { checkConnectOptions } from "../connect-options.js";
export { takeSeat } from "../take-seat.js";
