import type * as eager from "./support.js";

let loaded: ReturnType<typeof eager.opaqueSupport>;

export const opaqueSupport: typeof eager.opaqueSupport = () => loaded;

/** Only a page whose game has a `t.opaque` downloads the code for it. */
export async function loadOpaqueSupport(): Promise<void> {
  const [{ LiveObjects }, { linkRecorded }] = await Promise.all([import("./live-objects.js"), import("./versions.js")]);
  loaded = { LiveObjects, linkRecorded };
}
