import { url as inspectorUrl } from "node:inspector";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import type { ProjectCode } from "./bundle.js";

/** Whether a debugger can attach to this process. */
export function isInspected(): boolean {
  return inspectorUrl() !== undefined;
}

/** The comment with which a debugger binds breakpoints in the project's files. Empty when there can be none. */
export function inlineSourceMap({ map, root }: Pick<ProjectCode, "map" | "root">): string {
  if (!isInspected()) return "";
  const rooted = JSON.stringify({ ...JSON.parse(map), sourceRoot: pathToFileURL(join(root, "/")).href });
  return `\n//# sourceMappingURL=data:application/json;base64,${Buffer.from(rooted).toString("base64")}`;
}
