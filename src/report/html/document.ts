import { createHash } from "node:crypto";
import { readFileSync } from "node:fs";
import { packageFile } from "../../node/package.js";
import { escapeControls } from "../../text/figures.js";
import { DATA_ID, type PageData } from "./data.js";

/** The attribute by which a page is known before it is overwritten. Its value is the version of the page's data. */
export const PAGE_MARK = "data-tickproof-page";

/** This path resolves to the same place from src/ and from dist/. */
const built = (name: string): string => readFileSync(packageFile(`dist/report/html/${name}`), "utf8");

/** JSON for a script element, escaped so that no text in it can close the element or start a comment. */
function embeddedJson(value: unknown): string {
  return JSON.stringify(value).replaceAll("<", "\\u003c");
}

/** The same program, without what an HTML parser would obey or change. Each escape is valid in strings and patterns. */
function embeddedScript(code: string): string {
  return code
    .replace(/<(\/script)/gi, "<\\$1")
    .replaceAll("<!--", "<!-\\x2d")
    .replace(/\r\n?/g, "\n")
    .replaceAll("\0", "\\x00");
}

/** One file that needs no other, and may reach no network. */
export function documentOf(data: PageData): string {
  const scripts = [data.inspections.script ?? [], built("page.js")].flat().map(embeddedScript);
  const hashes = scripts.map((code) => `'sha256-${createHash("sha256").update(code).digest("base64")}'`);
  // Schemas compile their codecs to functions if the policy allows it.
  const policy = `default-src 'none'; script-src ${hashes.join(" ")} 'unsafe-eval'; style-src 'unsafe-inline'; img-src data: blob:; font-src data:; base-uri 'none'; form-action 'none'`;
  const title = escapeControls(data.game).replace(/[&<>]/g, (char) => `&#${char.charCodeAt(0)};`);
  // The page needs to know only whether there is a script.
  const inspections = { ...data.inspections, script: data.inspections.script === null ? null : "" };
  return `<!doctype html>
<html lang="en" ${PAGE_MARK}="1">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="${policy}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>${title} · tickproof</title>
<link rel="icon" href="data:,">
<style>${built("page.css")}</style>
</head>
<body>
<div id="app"></div>
<noscript>This report needs JavaScript. It uses no network.</noscript>
<script type="application/json" id="${DATA_ID}">${embeddedJson({ ...data, inspections })}</script>
${scripts.map((code) => `<script>${code}</script>`).join("\n")}
</body>
</html>
`;
}
