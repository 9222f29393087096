import type { ComponentChildren } from "preact";
import { useRef, useState } from "preact/hooks";
import { figure } from "../../../../text/figures.js";

type Parent = { children?: ComponentChildren };

const MARKS = { pass: "✓", fail: "✕", invalid: "!", plain: "" } as const;
const COPIED_MS = 2000;

export function Card({ title, remark, children }: Parent & { title: string; remark?: ComponentChildren }) {
  return (
    <section class="card" aria-label={title}>
      <h2>{title}</h2>
      {remark && <p class="remark">{remark}</p>}
      {children}
    </section>
  );
}

/** Each tone has a mark as well as a colour. */
export function Badge({ tone, children }: Parent & { tone: keyof typeof MARKS }) {
  return (
    <span class={`badge ${tone}`}>
      {MARKS[tone] && <span aria-hidden="true">{MARKS[tone]} </span>}
      {children}
    </span>
  );
}

/** How a budget, a guard or a demand fared. */
export function GateBadge({
  broken,
  words = ["ok", "broken", "no data"],
}: {
  broken: boolean | null;
  words?: string[];
}) {
  if (broken === null) return <Badge tone="plain">{words[2]}</Badge>;
  return <Badge tone={broken ? "fail" : "pass"}>{words[Number(broken)]}</Badge>;
}

/** A table that scrolls sideways on a narrow screen. A heading is a name, or a name and a unit. */
export function Table({ headings, children }: Parent & { headings: readonly (string | readonly [string, string])[] }) {
  return (
    <div class="scroller">
      <table>
        <thead>
          <tr>
            {headings.map((heading) => (
              <th key={String(heading)} scope="col" class={typeof heading === "string" ? "" : "number"}>
                {typeof heading === "string" ? heading : heading[0]}
                {typeof heading !== "string" && heading[1] && <small>{heading[1]}</small>}
              </th>
            ))}
          </tr>
        </thead>
        <tbody>{children}</tbody>
      </table>
    </div>
  );
}

/** The first of a list, and the button that shows more. */
export function useFirst<Item>(items: readonly Item[], first: number): [Item[], ComponentChildren] {
  const [extra, setExtra] = useState(0);
  const count = first + extra;
  const more = Math.min(items.length - count, Math.max(50, 3 * count));
  return [
    items.slice(0, count),
    more > 0 && (
      <button type="button" class="plain-button more" onClick={() => setExtra(extra + more)}>
        Show {figure(more)} more{count + more < items.length && ` of ${figure(items.length - count)}`}
      </button>
    ),
  ];
}

export function Choice(props: {
  label: string;
  value: string | number;
  options: readonly (readonly [value: string | number, text: string])[];
  onChoose: (value: string) => void;
}) {
  return (
    <label class="choice">
      <span>{props.label}</span>
      <select value={String(props.value)} onChange={(event) => props.onChoose(event.currentTarget.value)}>
        {props.options.map(([value, text]) => (
          <option key={value} value={value}>
            {text}
          </option>
        ))}
      </select>
    </label>
  );
}

/** A command, and a button that copies it. Where the clipboard is closed, the button selects it. */
export function CommandLine({ name, text }: { name: string; text: string }) {
  const code = useRef<HTMLElement>(null);
  const [said, say] = useState("");
  const copy = async (): Promise<void> => {
    try {
      await navigator.clipboard.writeText(text);
      say("Copied");
    } catch {
      getSelection()?.selectAllChildren(code.current as HTMLElement);
      say("Selected");
    }
    setTimeout(() => say(""), COPIED_MS);
  };
  return (
    <div class="command">
      <code ref={code}>
        {text.split(" ").map((word, index) => [index > 0 && " ", <span key={index}>{word}</span>])}
      </code>
      <button type="button" class="plain-button" onClick={copy} aria-live="polite">
        {said || "Copy"}
        <span class="unseen"> the command to {name}</span>
      </button>
    </div>
  );
}

export function Empty({ children }: Parent) {
  return <p class="empty">{children}</p>;
}
