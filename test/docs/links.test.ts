import { existsSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";
import { PAGES, ROOT, readPage } from "./pages.js";

/** As GitHub names them: a heading that is repeated gets a number. */
function anchorsOf(page: string): string[] {
  const slugs = [...readPage(page).prose.matchAll(/^#+ (.*)$/gm)].map(([, heading]) =>
    heading
      .replace(/\]\(.*?\)/g, "")
      .toLowerCase()
      .replace(/[^\p{L}\p{N}_ -]/gu, "")
      .replaceAll(" ", "-"),
  );
  return slugs.map((slug, index) => {
    const earlier = slugs.slice(0, index).filter((other) => other === slug).length;
    return earlier === 0 ? slug : `${slug}-${earlier}`;
  });
}

const links = [...PAGES, readPage("CHANGELOG.md"), readPage("examples/existing/README.md")].flatMap(({ page, prose }) =>
  [...prose.replace(/`[^`]*`/g, "").matchAll(/\]\((?![a-z]+:)([^)#]*)(?:#([^)]*))?\)/g)].map(([, path, anchor]) => {
    return { page, target: path === "" ? page : join(dirname(page), decodeURI(path)), anchor };
  }),
);

test("every relative link leads to a file, and its anchor to a heading there", () => {
  const leadsNowhere = ({ target, anchor }) =>
    !existsSync(join(ROOT, target)) || (anchor !== undefined && !anchorsOf(target).includes(anchor));
  expect(links.length).toBeGreaterThan(PAGES.length);
  expect(links.filter(leadsNowhere)).toEqual([]);
});

test("the README links to every page", () => {
  const linked = links.filter(({ page }) => page === "README.md").map(({ target }) => target);
  expect(PAGES.map(({ page }) => page).filter((page) => !linked.includes(page))).toEqual(["README.md"]);
});
