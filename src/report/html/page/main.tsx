import { render } from "preact";
import { escapeControls } from "../../../text/figures.js";
import { DATA_ID, type PageData } from "../data.js";
import { App } from "./app.js";
import { startTheme } from "./theme.js";

// Markup is never made from text. That leaves the marks that would reorder or hide the text around them.
const data: PageData = JSON.parse(document.getElementById(DATA_ID)?.textContent ?? "", (_, value: unknown) =>
  typeof value === "string" ? escapeControls(value.replaceAll("\t", " ")) : value,
);
startTheme();
render(<App data={data} />, document.getElementById("app") as HTMLElement);
