/** The built-in sort of an object, such as "Map" or "Object", whichever realm made it. */
export function sortOf(value: object): string {
  return Object.prototype.toString.call(value).slice(8, -1);
}

/** The name of an object's class, or undefined for a plain object. */
export function classNameOf(value: object): string | undefined {
  const prototype = Object.getPrototypeOf(value);
  return prototype && Object.getPrototypeOf(prototype) ? prototype.constructor?.name : undefined;
}
