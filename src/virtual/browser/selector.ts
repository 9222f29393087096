interface Matchable {
  readonly localName: string;
  readonly id: string;
  readonly className: string;
  getAttribute(name: string): string | null;
}

/** The last step of a CSS selector. The steps before it lead through HTML that was never read. */
export interface Selector {
  readonly tag: string | undefined;
  readonly id: string | undefined;
  readonly classes: readonly string[];
  matches(element: Matchable): boolean;
}

const SIMPLE = /([#.]?)((?:\\.|[\w\u0080-\uffff-])+|\*)|\[([\w-]+)(?:=["']?([^\]"']*)["']?)?\]/gy;

/** Reads tags, ids, classes and attributes. A selector with more than that matches nothing, unless it ends in an id. */
export function parseSelector(text: string): Selector {
  const choices = (text.match(/(?:\\.|\[[^\]]*\]|[^,])+/g) ?? []).map(parseChoice);
  const { tag, id, classes = [] } = choices[0] ?? {};
  return { tag, id, classes, matches: (element) => choices.some((choice) => choice.matches(element)) };
}

function parseChoice(text: string): Selector {
  const steps = text.match(/(?:\\.|\[[^\]]*\]|[^\s>+~])+/g) ?? [];
  const last = steps.at(-1) ?? "";
  const parts = [...last.matchAll(SIMPLE)];
  const named = (sign: string): string[] =>
    parts.filter((part) => part[1] === sign).map((part) => (part[2] ?? "").replace(/\\(.)/g, "$1"));
  const [tag] = named("").flatMap((name) => (name === "*" ? [] : [name.toLowerCase()]));
  const [[id], classes] = [named("#"), named(".")];
  const isUnderstood = steps.length === 1 && parts.map(([all]) => all).join("") === last;
  const hasAttributes = (element: Matchable): boolean =>
    parts.every(([, , , name, value]) => {
      const own = name === undefined ? "" : element.getAttribute(name);
      return value === undefined ? own !== null : own === value;
    });
  const matches = (element: Matchable): boolean =>
    id === undefined
      ? isUnderstood &&
        (tag === undefined || tag === element.localName) &&
        classes.every((name) => String(element.className).split(/\s+/).includes(name)) &&
        hasAttributes(element)
      : id === String(element.id);
  return { tag, id, classes, matches };
}
