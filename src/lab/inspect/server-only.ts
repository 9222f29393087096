// Keeps the values of `t.serverOnly` fields out of a page. A place is named by its path with no positions or ids.

import { describeSeen } from "../../explain/describe.js";
import { readJson } from "../../game/json-form.js";
import type { Model } from "../../game/model.js";
import type { Player, State } from "../../game/state.js";
import { compile } from "../../schema/compile.js";
import { nodeOf, type Schema } from "../../schema/node.js";
import type { Ops } from "../../schema/ops.js";
import { generalPath } from "../../schema/path.js";
import type { CorrectionPattern, Finding, FindingKind } from "../results/check-report.js";
import type { Culprit, FieldRow, Frame, InspectedCorrection, TickLog } from "../results/inspection.js";
import { logged, type Patch, patched, patchOf } from "../results/patch.js";

/** Stands for a value that is not shown. */
export const MASK = "(masked)";
/** The paths to mask for a report that does not say which fields are server-only. */
export const ANY_STATE: readonly string[] = ["world", "players", "input"];

/** The messages of these kinds name code and fields, and never quote a value. */
const VALUELESS: readonly FindingKind[] = [
  "ambient-random",
  "ambient-clock",
  "engine-math",
  "chronic-correction",
  "hung",
];
/** The messages of these kinds quote no value but that of the finding's field. */
const ABOUT_ONE_FIELD: readonly FindingKind[] = [
  "bad-value",
  "rounded-away",
  "not-in-schema",
  "illegal-write",
  "aliasing",
];

/** The paths to mask when only a project's source is known: all of them if it mentions `serverOnly`. */
export function serverOnlyInCode({ code }: { readonly code: string }): readonly string[] {
  return /\bserverOnly\b/.test(code) ? ANY_STATE : [];
}

const namesIn = (path: string): string[] => generalPath(path).replaceAll("[*]", "").split(".").filter(Boolean);

/** Masks the texts that quote values, given the paths of a game's server-only fields. */
export class TextMask {
  readonly #paths: readonly string[][];

  constructor(paths: readonly string[]) {
    this.#paths = paths.map(namesIn);
  }

  /** Whether a path of the state, a player or an input is server-only, lies in such a field, or holds one. */
  covers(path: string, roots = ["", "players", "input"]): boolean {
    return roots.some((root) => {
      const names = namesIn(`${root}.${path}`);
      return this.#paths.some((secret) =>
        secret.every((name, index) => index >= names.length || name === names[index]),
      );
    });
  }

  /** A path without the keys that lie inside a server-only field, since the key of an entry is part of its value. */
  path(path: string): string {
    return path.replace(/\[("(\\.|[^"\\])*"|[^[\]]*)\]/g, (segment, _key, _last, at: number) => {
      const isInside = ["", "players", "input"].some((root) => {
        const names = namesIn(`${root}.${path.slice(0, at)}`);
        return this.#paths.some((secret) => secret.every((name, index) => name === names[index]));
      });
      return isInside ? "[*]" : segment;
    });
  }

  /** A finding's message. A throw or an invariant may quote anything that the rules can see. */
  message({ kind, message, field }: Pick<Finding, "kind" | "message" | "field">): string {
    if (this.#paths.length === 0 || VALUELESS.includes(kind))
      return field === null ? message : message.replaceAll(field, () => this.path(field));
    const names = namesIn(field ?? "");
    const isOfState = names[0] === "world" || names[0] === "players";
    if (ABOUT_ONE_FIELD.includes(kind) && isOfState && !this.covers(field as string, [""])) return message;
    const opening = kind === "invariant" ? /^The invariant "[^"]*" broke/.exec(message)?.[0] : undefined;
    return `${opening ? `${opening}. ` : ""}The message is masked, as it may quote a server-only value. tickproof report --full-page shows it.`;
  }

  pattern(pattern: CorrectionPattern): CorrectionPattern {
    const { causes, fields, evidence, example } = pattern;
    const quoted = [...fields, ...(evidence.read ?? []), ...(evidence.guessed ?? []), ...(evidence.seen ?? [])];
    if (!this.#isUnsafe(causes.includes("unexplained"), quoted)) return pattern;
    const parts = [
      fields.length > 0 && `${fields.join(", ")} mispredicted`,
      evidence.wrote.length > 0 && `the server set ${evidence.wrote.join(", ")}`,
      evidence.read && `move read ${evidence.read.join(", ")}`,
      evidence.guessed && `${evidence.guessed.join(", ")} guessed wrongly`,
      evidence.seen && `the player saw ${evidence.seen.join(", ")} change`,
    ];
    return { ...pattern, example: { ...example, explanation: `${parts.filter(Boolean).join("; ")} ${MASK}`.trim() } };
  }

  correction(correction: InspectedCorrection): InspectedCorrection {
    const paths = (rows: readonly FieldRow[]): string[] => rows.map(([path]) => this.path(path));
    const masked = (rows: readonly FieldRow[]): FieldRow[] =>
      rows.map((row) => (this.covers(row[0]) ? [this.path(row[0]), MASK, MASK] : row));
    // The text of a write names its fields, and quotes nothing but their keys.
    const isUnsafe = ({ did, fields }: Culprit): boolean =>
      did === "wrote" ? fields.some(([path]) => this.path(path) !== path) : this.#isUnsafe(false, paths(fields));
    const calls = correction.calls.map((call) => ({
      ...call,
      fields: masked(call.fields),
      ...(isUnsafe(call) && {
        text: `at tick ${call.tick} ${call.rule} ${call.did} ${paths(call.fields).join(", ")} ${MASK}`,
      }),
    }));
    const changes = masked(correction.changes);
    const seen = masked(correction.seen ?? []);
    const quoted = paths([...changes, ...seen]);
    if (!this.#isUnsafe(correction.cause === "unexplained", quoted) && !correction.calls.some(isUnsafe))
      return { ...correction, calls };
    const differences = changes
      .slice(0, 3)
      .map(([path, before, after]) => `${path}: predicted ${before}, was ${after}`);
    return {
      ...correction,
      changes,
      seen,
      calls,
      text: [...differences, ...calls.map(({ text }) => text), describeSeen(seen)].filter(Boolean).join("; ") || MASK,
    };
  }

  /** Whether a text may quote a server-only value. That of an unexplained correction may quote any field of a player. */
  #isUnsafe(isUnexplained: boolean, quoted: readonly string[]): boolean {
    return (isUnexplained && this.#paths.length > 0) || quoted.some((path) => this.covers(path));
  }
}

/** A value with its server-only fields at their defaults, as a client has it. */
export function visible<Value>(ops: Ops<Value>, value: unknown): Value {
  return ops.copyVisible(ops.create(), value as Value);
}

/** The same for a value of a tick log. */
function visibleInLog(schema: Schema | undefined, json: unknown): unknown {
  return schema === undefined ? json : logged(visible(compile(schema), readJson(nodeOf(schema), json)));
}

/** A tick log with server-only fields at their defaults, no server-only event, and such values masked in its texts. */
export function maskTickLog(log: TickLog, model: Model, mask: TextMask): TickLog {
  const real: { state?: unknown; inputs: unknown } = { inputs: {} };
  let shown: { state?: unknown; inputs: object } = { inputs: {} };
  const frames = log.frames.map((frame): Frame => {
    real.state = patched(real.state, frame.state);
    real.inputs = patched(real.inputs, frame.inputs);
    const before = shown;
    shown = {
      state: real.state === undefined ? undefined : visibleInLog(model.stateSchema, real.state),
      inputs: Object.fromEntries(
        Object.entries(real.inputs as object).map(([seat, input]) => [seat, visibleInLog(model.game.input, input)]),
      ),
    };
    const predicted = Object.entries(frame.predicted ?? {}).flatMap(([seat, patch]): [string, Patch][] => {
      const actual = (real.state as State | undefined)?.players.find((player: Player) => player.seat === Number(seat));
      const masked =
        actual &&
        patchOf(visibleInLog(model.playerSchema, actual), visibleInLog(model.playerSchema, patched(actual, patch)));
      return masked === undefined ? [] : [[seat, masked]];
    });
    const events = (frame.events ?? []).flatMap((event) => {
      const { serverOnly } = model.events.of(event.name);
      return serverOnly ? [] : [{ ...event, data: visibleInLog(model.game.events?.[event.name], event.data) }];
    });
    return {
      ...frame,
      state: patchOf(before.state, shown.state),
      inputs: patchOf(before.inputs, shown.inputs),
      predicted: predicted.length > 0 ? Object.fromEntries(predicted) : undefined,
      events: events.length > 0 ? events : undefined,
      outcome: frame.outcome === undefined ? undefined : visibleInLog(model.game.outcome, frame.outcome),
    };
  });
  return {
    ...log,
    settings: visibleInLog(model.game.settings, log.settings),
    frames,
    corrections: log.corrections.map((one) => mask.correction(one)),
  };
}
