const SCREENS = ["login", "menu", "lobby", "match", "result"] as const;
const NOTICE_MS = 6000;

export const byId = <Element extends HTMLElement>(id: string): Element => document.getElementById(id) as Element;

/** Makes an element. A string among its children is added as text, so a name or a message cannot become markup. */
export function element<Tag extends keyof HTMLElementTagNameMap>(
  tag: Tag,
  properties: Partial<HTMLElementTagNameMap[Tag]>,
  ...children: (Node | string | false)[]
): HTMLElementTagNameMap[Tag] {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children.filter((child) => child !== false));
  return made;
}

export function show(screen: (typeof SCREENS)[number]): void {
  for (const id of SCREENS) byId(id).hidden = id !== screen;
}

/** Handles a form that has one field. */
export function onSubmit(id: string, handle: (field: HTMLInputElement) => void): void {
  const form = byId(id);
  form.onsubmit = (event) => {
    event.preventDefault();
    handle(form.querySelector("input") as HTMLInputElement);
  };
}

let noticeTimer: number | undefined;

/** Shows what went wrong, for a few seconds. */
export function notify({ message }: { readonly message: string }): void {
  byId("notice").textContent = message;
  clearTimeout(noticeTimer);
  noticeTimer = window.setTimeout(() => byId("notice").replaceChildren(), NOTICE_MS);
}
