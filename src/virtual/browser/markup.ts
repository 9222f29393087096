// Enough of HTML for `innerHTML`: tags, attributes and text. Tags that a browser would imply are not added.
import type { Element } from "./element.js";

const TOKEN = /<!--[\s\S]*?(?:-->|$)|<(\/?)([a-z][\w:-]*)((?:"[^"]*"|'[^']*'|[^<>"'])*)>|([^<]+|<)/gi;
const ATTRIBUTE = /([^\s"'<>=/]+)(?:\s*=\s*(?:"([^"]*)"|'([^']*)'|(\S+)))?/g;
const VOID_TAGS = /^(?:area|base|br|col|embed|hr|img|input|link|meta|source|track|wbr)$/;
const ENTITIES = new Map(Object.entries({ amp: "&", lt: "<", gt: ">", quot: '"', "#39": "'", nbsp: "\u00a0" }));
/** Elements that are nested more deeply become siblings, as in a browser. */
const MAX_DEPTH = 512;

function decode(text: string): string {
  return text.replace(/&(#?\w+);/g, (all, name: string) => ENTITIES.get(name) ?? all);
}

export function escapeMarkup(text: string): string {
  return text.replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;");
}

/** Appends the nodes that the markup describes. */
export function parseInto(root: Element, markup: string, create: (tag: string) => Element): void {
  const open: Element[] = [];
  for (const [, slash, tag, attributes = "", text] of markup.matchAll(TOKEN)) {
    const parent = open.at(-1) ?? root;
    if (text !== undefined) parent.append(decode(text));
    if (tag === undefined) continue;
    if (slash) {
      const index = open.findLastIndex(({ localName }) => localName === tag.toLowerCase());
      if (index >= 0) open.length = index;
      continue;
    }
    const element = parent.appendChild(create(tag));
    for (const [, name = "", double, single, bare] of attributes.matchAll(ATTRIBUTE))
      element.setAttribute(name, decode(double ?? single ?? bare ?? ""));
    if (!VOID_TAGS.test(element.localName) && open.length < MAX_DEPTH) open.push(element);
  }
}

/** A node as markup. */
export function serialize(node: Element): string {
  if (node.nodeType !== 1) return node.nodeType === 3 ? escapeMarkup(node.textContent) : "";
  const attributes = node
    .getAttributeNames()
    .map((name) => ` ${name}="${escapeMarkup(String(node.getAttribute(name))).replaceAll('"', "&quot;")}"`);
  const start = `<${node.localName}${attributes.join("")}>`;
  return VOID_TAGS.test(node.localName) ? start : `${start}${node.innerHTML}</${node.localName}>`;
}
