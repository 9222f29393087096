import { kinds } from "../../schema/kinds-support.js";
import type * as eager from "./support.js";

/** In a page this code comes in one download with that of the schema's kinds: see client/on-demand/kinds.ts. */
export const opaqueSupport = kinds as unknown as typeof eager.opaqueSupport;
