import { stat } from "node:fs/promises";
import type { RequestListener } from "node:http";
import { resolve } from "node:path";
import send from "send";
import { UsageError } from "../usage-error.js";
import { show } from "../values.js";

/** Serves the files in a folder: none above it, none whose name or folder starts with a dot, and no listings. */
export async function staticFiles(folder: string): Promise<RequestListener> {
  const root = resolve(folder);
  const found = await stat(root).catch(() => undefined);
  if (!found?.isDirectory()) {
    throw new UsageError(`--static takes the folder of the game's built page, and ${show(folder)} is no folder.`);
  }
  return (request, response) => {
    response.setHeader("x-content-type-options", "nosniff");
    if (request.method !== "GET" && request.method !== "HEAD") response.writeHead(405, { allow: "GET, HEAD" }).end();
    else send(request, request.url?.split("?")[0] ?? "/", { root, dotfiles: "ignore" }).pipe(response);
  };
}
