import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

export const ROOT = fileURLToPath(new URL("../../", import.meta.url));

const FENCED = /^( *)```(.*)\n([\s\S]*?)^\1```$/gm;

/** A fenced block. `place` is its page and line. */
export interface Block {
  readonly page: string;
  readonly place: string;
  /** The second-level heading above it, if there is one. */
  readonly section: string | undefined;
  readonly language: string;
  readonly text: string;
}

/** A Markdown file of the checkout: its fenced blocks, and the prose around them. */
export function readPage(page: string): { page: string; prose: string; blocks: Block[] } {
  const markdown = readFileSync(join(ROOT, page), "utf8").replaceAll("\r\n", "\n");
  const blocks = [...markdown.matchAll(FENCED)].map(({ 2: language, 3: text, index }) => {
    const above = markdown.slice(0, index).split("\n");
    const section = above.findLast((line) => line.startsWith("## "))?.slice(3);
    return { page, place: `${page}:${above.length}`, section, language, text };
  });
  return { page, prose: markdown.replace(FENCED, ""), blocks };
}

const docs = readdirSync(join(ROOT, "docs"), { recursive: true, encoding: "utf8" });

/** The whole manual. */
export const PAGES = ["README.md", ...docs.filter((name) => name.endsWith(".md")).map((name) => `docs/${name}`)].map(
  readPage,
);
export const BLOCKS = PAGES.flatMap(({ blocks }) => blocks);
