import { useEffect, useRef } from "preact/hooks";
import type { PageData } from "../data.js";
import { Balance } from "./balance/index.js";
import { Health } from "./health/index.js";
import { INSPECTOR_CSS, Inspector } from "./inspector/index.js";
import { Overview } from "./overview/index.js";
import { Badge, Card } from "./parts/basics.js";
import { linkTo, useRoute } from "./route.js";
import { toggleTheme, useTheme } from "./theme.js";

function tabsOf({ headline, cells, balance, comparison, inspections }: PageData) {
  const first = inspections.inspections[0];
  return [
    headline !== null && { page: "", name: "Overview", path: "" },
    cells.length > 0 && { page: "health", name: "Netcode", path: "health" },
    (balance !== null || comparison !== null) && { page: "balance", name: "Balance", path: "balance" },
    first !== undefined && { page: "inspect", name: "Inspector", path: `inspect/${first.id}` },
  ].filter((tab) => tab !== false);
}

/** The frame around every view. An address that names no view shows the first, or a balance run's figures. */
export function App({ data }: { data: PageData }) {
  const [route, setQuery] = useRoute();
  const theme = useTheme();
  const main = useRef<HTMLElement>(null);
  const tabs = tabsOf(data);
  const named = (name: string | null) => tabs.find(({ page }) => page === name);
  const tab = named(route.page) ?? (data.command === "balance" ? named("balance") : undefined) ?? tabs[0];
  const { inspections, headline } = data;
  const view = {
    data,
    query: route.query,
    setQuery: (query: URLSearchParams) => setQuery(query, route.page === tab?.page ? undefined : tab?.path),
  };
  const leftOut = [...data.leftOut, ...(tab?.page === "" || tab?.page === "inspect" ? inspections.leftOut : [])];

  const isFirst = useRef(true);
  useEffect(() => {
    document.title = `${tab?.name ?? "Report"} · ${data.game} · tickproof`;
    if (!isFirst.current) {
      scrollTo(0, 0);
      if (!main.current?.contains(document.activeElement)) main.current?.focus({ preventScroll: true });
    }
    isFirst.current = false;
  }, [tab?.page]);

  return (
    <>
      <style>{INSPECTOR_CSS}</style>
      <header class="top">
        <div class="top-row">
          <span class="brand">
            <svg viewBox="0 0 20 20" aria-hidden="true">
              <rect width="20" height="20" rx="5" />
              <path d="M5 10.5l3.2 3.2L15 6.5" />
            </svg>
            tickproof
          </span>
          <span class="top-game">{data.game}</span>
          {headline && <Badge tone={headline.verdict}>{headline.verdict}</Badge>}
          <nav aria-label="Pages">
            {tabs.map(({ page, name, path }) => (
              <a key={page} href={linkTo(path)} aria-current={page === tab?.page ? "page" : undefined}>
                {name}
              </a>
            ))}
          </nav>
          <button type="button" class="plain-button" onClick={toggleTheme}>
            {theme === "dark" ? "Light" : "Dark"}
            <span class="unseen"> theme</span>
          </button>
        </div>
      </header>
      <main ref={main} tabIndex={-1} class={tab?.page === "inspect" ? "sheet" : "sheet report"}>
        {tab?.page === "" && <Overview {...view} />}
        {tab?.page === "health" && <Health {...view} />}
        {tab?.page === "balance" && <Balance {...view} />}
        {tab?.page === "inspect" && (
          <Inspector
            set={inspections}
            id={(route.page === "inspect" && route.id) || (inspections.inspections[0]?.id ?? "")}
            query={route.query}
            setQuery={view.setQuery}
          />
        )}
      </main>
      {leftOut.length > 0 && (
        <footer class="sheet report">
          <Card title="Left out of this page" remark={data.leftOut.length > 0 ? "report.json has the figures." : ""}>
            <ul class="notes">
              {leftOut.map((sentence) => (
                <li key={sentence}>{sentence}</li>
              ))}
            </ul>
          </Card>
        </footer>
      )}
    </>
  );
}
