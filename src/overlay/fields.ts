import { describeValue } from "../schema/describe-changes.js";
import { brief } from "./words.js";

/** A player with a long inventory would otherwise make a table of thousands of rows, four times a second. */
export const MAX_FIELDS = 40;

/** One field of a player, as text. */
export interface FieldRow {
  readonly path: string;
  readonly predicted: string;
  readonly actual: string;
  readonly differs: boolean;
}

type Bag = Record<string, unknown>;

const keysOf = (value: unknown): string[] => (typeof value === "object" && value !== null ? Object.keys(value) : []);
const show = (value: unknown): string => (typeof value === "number" ? brief(value, 5) : describeValue(value));

function* leaves(path: string, predicted: unknown, actual: unknown): Generator<FieldRow> {
  const keys = new Set([...keysOf(predicted), ...keysOf(actual)]);
  if (keys.size === 0) {
    const differs = JSON.stringify(predicted) !== JSON.stringify(actual);
    yield { path, predicted: show(predicted), actual: show(actual), differs };
  }
  for (const key of keys) {
    const inner = Array.isArray(predicted ?? actual) ? `${path}[${key}]` : path === "" ? key : `${path}.${key}`;
    if (inner !== "seat") yield* leaves(inner, (predicted as Bag | null)?.[key], (actual as Bag | null)?.[key]);
  }
}

/** Two versions of a player side by side, leaf by leaf. `isCut` says that there are more than `MAX_FIELDS`. */
export function compareFields(predicted: object, actual: object): { rows: FieldRow[]; isCut: boolean } {
  const rows: FieldRow[] = [];
  for (const row of leaves("", predicted, actual)) {
    if (rows.length === MAX_FIELDS) return { rows, isCut: true };
    rows.push(row);
  }
  return { rows, isCut: false };
}
