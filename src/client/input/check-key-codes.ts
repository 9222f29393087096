/**
 * Every `KeyboardEvent.code` has this shape, or is empty. No list of codes is complete, so only the shape is checked.
 */
const CODE = /^(?:[A-Z][A-Za-z\d]+)?$/;

const sides = (key: string): string[] => [`${key}Left`, `${key}Right`];
const series = (prefix: string, ends: Iterable<string | number>): string[] => [...ends].map((end) => prefix + end);

let meanings: ReadonlyMap<string, readonly string[]> | undefined;

/** The codes that a name stands for, by the name in lower case. Made on first use, so that a bundler can drop it. */
function listMeanings(): Map<string, readonly string[]> {
  const [letters, digits] = ["ABCDEFGHIJKLMNOPQRSTUVWXYZ", "0123456789"];
  const nicknames: Record<string, readonly string[]> = {
    Space: [" ", "spacebar"],
    Enter: ["return"],
    Escape: ["esc"],
    Delete: ["del"],
    Minus: ["-"],
    Equal: ["=", "+"],
    BracketLeft: ["["],
    BracketRight: ["]"],
    Backslash: ["\\"],
    Semicolon: [";"],
    Quote: ["'"],
    Backquote: ["`"],
    Comma: [","],
    Period: ["."],
    Slash: ["/"],
    Mouse0: ["click", "leftclick", "mouseleft", "leftmouse"],
    Mouse1: ["middleclick", "mousemiddle", "middlemouse"],
    Mouse2: ["rightclick", "mouseright", "rightmouse"],
  };
  for (const letter of letters) nicknames[`Key${letter}`] = [letter];
  for (const digit of digits) nicknames[`Digit${digit}`] = [digit, `key${digit}`];
  for (const way of ["Up", "Down", "Left", "Right"]) nicknames[`Arrow${way}`] = [way, `${way}arrow`, `key${way}`];
  const modifiers = { Shift: [], Control: ["ctrl"], Alt: ["option"], Meta: ["cmd", "command"] };
  const plain = [
    ...["Tab", "Backspace", "CapsLock", "Insert", "Home", "End", "PageUp", "PageDown"],
    ...Object.keys(modifiers).flatMap(sides),
    ...series("Numpad", digits),
    ...series("F", [..."123456789", 10, 11, 12]),
  ];

  const found = new Map<string, readonly string[]>();
  const note = (names: readonly string[], codes: readonly string[]): void => {
    for (const name of names) found.set(name.toLowerCase(), codes);
  };
  for (const code of plain) note([code], [code]);
  for (const [code, names] of Object.entries(nicknames)) note([code, ...names], [code]);
  for (const [key, names] of Object.entries(modifiers)) {
    note([key, ...names], sides(key));
    for (const side of ["Left", "Right"]) {
      for (const name of [key, ...names]) note([side + name, name + side], [key + side]);
    }
  }
  return found;
}

/** Throws one TypeError for all the names that no key can have, each with the code that was likely meant. */
export function checkKeyCodes(names: Iterable<string>): void {
  meanings ??= listMeanings();
  const wrongs: string[] = [];
  for (const name of names) {
    // A binding that a player has cleared may be undefined.
    if (typeof name !== "string") continue;
    const meant = meanings.get(name.toLowerCase());
    if (meant === undefined ? CODE.test(name) : meant.includes(name)) continue;
    const fix = meant === undefined ? "" : ` (use "${meant.join('" or "')}")`;
    wrongs.push(JSON.stringify(name) + fix);
  }
  if (wrongs.length === 0) return;
  throw new TypeError(
    `controls asks for ${wrongs.length > 1 ? "keys that do" : "a key that does"} not exist: ${wrongs.join(", ")}. ` +
      "Keys go by KeyboardEvent.code, and mouse buttons are Mouse0 and on.",
  );
}
