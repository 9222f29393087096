import type { GameClient } from "../client/game-client.js";
import { NETWORKS } from "../transport/simulated/network.js";
import { button, html, type PanelPart, section, setShown, write } from "./dom.js";
import { type Knob, OUTAGE_MS, type Trouble } from "./trouble.js";

const SLIDERS: readonly { knob: Knob; label: string; max: number; step: number; text: (value: number) => string }[] = [
  { knob: "rttMs", label: "Round trip", max: 600, step: 2, text: (value) => `+${value} ms` },
  { knob: "jitterMs", label: "Jitter", max: 200, step: 2, text: (value) => `±${value} ms` },
  { knob: "lossPct", label: "Loss", max: 50, step: 1, text: (value) => `${value}%` },
];

/** The controls that worsen the network. */
export function worsen(client: GameClient, trouble: Trouble): PanelPart {
  const presets = Object.entries(NETWORKS)
    .filter(([, network]) => network !== NETWORKS.perfect)
    .map(([name, network]) => ({ network, element: button(name, () => trouble.choose(network)) }));
  const sliders = SLIDERS.map(({ knob, label, max, step, text }) => {
    const input = html("input", { type: "range", min: 0, max, step, "aria-label": `Added ${label.toLowerCase()}` });
    const output = html("b");
    input.addEventListener("input", () => trouble.turn(knob, input.valueAsNumber));
    return {
      element: html("label", "slider", html("span", "label", label), input, output),
      draw(): void {
        const value = trouble.network[knob] ?? 0;
        input.value = String(value);
        input.setAttribute("aria-valuetext", text(value));
        write(output, text(value));
      },
    };
  });
  const stream = html("p", "note", "On a WebSocket a lost packet is sent again, so loss shows as delay.");
  const controls = html(
    "fieldset",
    "",
    html("div", { class: "buttons", role: "group", "aria-label": "Presets" }, ...presets.map(({ element }) => element)),
    ...sliders.map(({ element }) => element),
    html(
      "div",
      "buttons",
      button(`${OUTAGE_MS / 1000} s outage`, () => trouble.cut()),
      button("Drop connection", () => trouble.drop()),
      button("Reset", () => trouble.reset()),
    ),
  );
  return {
    element: section("Worsen the network", "this page only", controls, stream),
    draw() {
      controls.disabled = client.status === "closed";
      for (const { element, network } of presets)
        element.setAttribute("aria-pressed", `${network === trouble.network}`);
      for (const slider of sliders) slider.draw();
      setShown(stream, trouble.isStream && Boolean(trouble.network.lossPct));
    },
  };
}
