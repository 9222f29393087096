// Nothing here parses markup, so whatever a game or a server says stays text, under any content security policy.

type Attributes = Readonly<Record<string, string | number>>;
type Child = Node | string;

/** A piece of the panel. */
export interface PanelPart {
  readonly element: Element;
  draw(nowMs: number): void;
}

function fill<E extends Element>(element: E, attributes: Attributes | string, children: Child[]): E {
  const all = typeof attributes === "string" ? { class: attributes } : attributes;
  for (const [name, value] of Object.entries(all)) if (value !== "") element.setAttribute(name, String(value));
  element.append(...children);
  return element;
}

/** Makes an element. A string in place of the attributes is its class. */
export function html<Tag extends keyof HTMLElementTagNameMap>(
  tag: Tag,
  attributes: Attributes | string = "",
  ...children: Child[]
): HTMLElementTagNameMap[Tag] {
  return fill(document.createElement(tag), attributes, children);
}

/** Makes an SVG element in the same way. */
export function svg(tag: "svg" | "path", attributes: Attributes | string, ...children: Child[]): SVGElement {
  return fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

/** A sentence, with what stands between backquotes set as code. */
export function prose(text: string): Child[] {
  return text.split("`").map((piece, index) => (index % 2 === 0 ? piece : html("code", "", piece)));
}

/** A button that does one thing. */
export function button(label: string, act: () => void, attributes: Attributes = {}): HTMLButtonElement {
  const element = html("button", { type: "button", ...attributes }, label);
  element.addEventListener("click", act);
  return element;
}

/** A titled section that folds away. `aside` stands at the right of the title. */
export function section(title: string, aside: Child, ...children: Child[]): HTMLDetailsElement {
  const summary = html("summary", "", html("h2", "", title), html("span", "aside", aside));
  return html("details", { open: "open" }, summary, ...children);
}

/** Sets an element's text only if it differs, which spares a layout and keeps a selection. */
export function write(element: Element, text: string): void {
  if (element.textContent !== text) element.textContent = text;
}

/** Shows or hides an element. */
export function setShown(element: Element, isShown: boolean): void {
  element.toggleAttribute("hidden", !isShown);
}

/** Returns a function that keeps one child of `parent` for each item. `make` gives a child and what fills it in. */
export function repeat<T>(parent: Element, make: () => [Element, (item: T) => void]): (items: readonly T[]) => void {
  const made: ReturnType<typeof make>[] = [];
  return (items) => {
    for (const [child] of made.splice(items.length)) child.remove();
    for (const [index, item] of items.entries()) {
      const [child, update] = made[index] ?? make();
      made[index] = [child, update];
      update(item);
      if (child.parentNode === null) parent.append(child);
    }
  };
}
