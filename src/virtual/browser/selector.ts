interface Matchable {
  readonly localName: string;
  readonly id: string;
  readonly className: string;
  readonly parentElement: Matchable | null;
  readonly previousElementSibling: Matchable | null;
  getAttribute(name: string): string | null;
}

/** A CSS selector, and what its last step asks of an element. */
export interface Selector {
  readonly tag: string | undefined;
  readonly id: string | undefined;
  readonly classes: readonly string[];
  matches(element: Matchable): boolean;
}

const SIMPLE = /([#.]?)((?:\\.|[\w\u0080-\uffff-])+|\*)|\[([\w-]+)(?:=["']?([^\]"']*)["']?)?\]/gy;

/** Reads tags, ids, classes, attributes and combinators. A selector with more than that matches nothing, unless it ends in an id. */
export function parseSelector(text: string): Selector {
  const choices = (text.match(/(?:\\.|\[[^\]]*\]|[^,])+/g) ?? []).map(parseChoice);
  const { tag, id, classes = [] } = choices[0] ?? {};
  return { tag, id, classes, matches: (element) => choices.some((choice) => choice.matches(element)) };
}

function parseChoice(text: string): Selector {
  const steps = [...text.matchAll(/(?:\\.|\[[^\]]*\]|[^\s>+~])+/g)];
  const last = steps.at(-1)?.[0] ?? "";
  const follows = steps.length > 1 ? parseLeadIn(text.slice(0, steps.at(-1)?.index).trim()) : () => true;
  const parts = [...last.matchAll(SIMPLE)];
  const named = (sign: string): string[] =>
    parts.filter((part) => part[1] === sign).map((part) => (part[2] ?? "").replace(/\\(.)/g, "$1"));
  const [tag] = named("").flatMap((name) => (name === "*" ? [] : [name.toLowerCase()]));
  const [[id], classes] = [named("#"), named(".")];
  const isUnderstood = parts.map(([all]) => all).join("") === last;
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
        hasAttributes(element) &&
        follows(element)
      : id === String(element.id);
  return { tag, id, classes, matches };
}

/** Reads the steps before the last, up to and with their combinator. */
function parseLeadIn(text: string): (element: Matchable) => boolean {
  const sign = /[>+~]$/.exec(text)?.[0];
  const { matches } = parseChoice(sign === undefined ? text : text.slice(0, -1));
  const way = sign === "+" || sign === "~" ? "previousElementSibling" : "parentElement";
  const isDirect = sign === ">" || sign === "+";
  return (element) => {
    for (let other = element[way]; other; other = isDirect ? null : other[way]) if (matches(other)) return true;
    return false;
  };
}
