import type { View } from "../../../client/view.js";
import { toJson } from "../../../game/json-form.js";
import type { Game } from "../../../game/types.js";
import { nodeOf } from "../../../schema/node.js";
import { childAt } from "../../../schema/walk.js";
import { byId, element, fitCanvas, setText } from "./dom.js";

/** How often the tables are redrawn. Numbers that change faster cannot be read. */
const REFRESH_MS = 100;
const MAX_EVENTS = 8;
const MAX_TEXT_LENGTH = 600;

type TableRow = readonly string[];

/** For a game with no renderer: its state and its latest events as tables, and a map if its players have x and y. */
export function plainView(game: Game): (view: View<Game>) => void {
  const drawMap = mapOf(game);
  let events: TableRow[] = [];
  let shownAtMs = Number.NEGATIVE_INFINITY;
  byId("canvas").hidden = true;
  byId("plain").hidden = false;
  byId("map").hidden = drawMap === undefined;

  return (view) => {
    drawMap?.(view);
    for (const { tick, name, data } of view.effects)
      events = [[String(tick), name, text(data)], ...events.slice(0, MAX_EVENTS - 1)];
    if (view.timeMs - shownAtMs < REFRESH_MS) return;
    shownAtMs = view.timeMs;

    const players = view.state.players as readonly Readonly<Record<string, unknown>>[];
    const fields = Object.keys(players[0] ?? {}).filter((field) => field !== "seat");
    const rows = players.map((player) => [
      player.seat === view.self?.seat ? `${player.seat} (you)` : String(player.seat),
      ...fields.map((field) => text(player[field])),
    ]);
    const world = Object.entries(view.state.world as object).map(([field, value]) => [field, text(value)]);
    if (view.outcome !== undefined) world.push(["outcome", text(view.outcome)]);
    fill("players", [["seat", ...fields], ...rows]);
    fill("world", [["field", "value"], ...world]);
    fill("events", [["tick", "event", "data"], ...events]);
  };
}

function text(value: unknown): string {
  const round = (_key: string, inner: unknown): unknown =>
    typeof inner === "number" ? Number(inner.toFixed(2)) : inner;
  const whole =
    typeof value === "string"
      ? value
      : (JSON.stringify(
          toJson(value, (bytes) => [...bytes.subarray(0, MAX_TEXT_LENGTH)]),
          round,
        ) ?? "");
  return whole.length > MAX_TEXT_LENGTH ? `${whole.slice(0, MAX_TEXT_LENGTH)}…` : whole;
}

function fill(id: string, rows: readonly TableRow[]): void {
  const table = byId<HTMLTableElement>(id);
  while (table.rows.length > rows.length) table.deleteRow(-1);
  for (const [index, cells] of rows.entries()) {
    const row = table.rows[index] ?? table.insertRow();
    for (const [column, cell] of cells.entries()) {
      setText(row.cells[column] ?? row.appendChild(element(index === 0 ? "th" : "td")), cell);
    }
  }
}

function mapOf(game: Game): ((view: View<Game>) => void) | undefined {
  const player = nodeOf(game.player);
  const [across, down] = ["x", "y"].map((name) => {
    const node = childAt(player, name);
    return node !== undefined && "min" in node && node.max > node.min ? node : undefined;
  });
  const canvas = byId<HTMLCanvasElement>("map");
  const pen = canvas.getContext("2d");
  if (across === undefined || down === undefined || pen === null) return undefined;

  return ({ state, self, ghost }) => {
    fitCanvas(canvas);
    const radius = 11 * devicePixelRatio;
    const circle = (who: object): [number, number] => {
      const { x, y } = who as { x: number; y: number };
      const at: [number, number] = [
        radius + ((x - across.min) / (across.max - across.min)) * (canvas.width - 2 * radius),
        radius + ((y - down.min) / (down.max - down.min)) * (canvas.height - 2 * radius),
      ];
      pen.beginPath();
      pen.arc(...at, radius, 0, 2 * Math.PI);
      return at;
    };
    pen.clearRect(0, 0, canvas.width, canvas.height);
    Object.assign(pen, {
      font: `700 ${radius}px system-ui`,
      textAlign: "center",
      textBaseline: "middle",
      strokeStyle: "#fff",
    });
    for (const each of state.players) {
      const at = circle(each);
      pen.fillStyle = each.seat === self?.seat ? "#ffd166" : "#8fa3d9";
      pen.fill();
      pen.fillStyle = "#0d0f1a";
      pen.fillText(String(each.seat), ...at);
    }
    if (ghost === undefined) return;
    circle(ghost);
    pen.stroke();
  };
}
