/** Thrown by a write to a Map or a Set of the settings. */
export class ReadOnlyError extends TypeError {
  override name = "ReadOnlyError";
}

/** Freezes every Map and Set inside a value, with all that they hold. `Object.freeze` alone leaves their methods working. */
export function lockCollections(value: unknown, isHeld = false): void {
  if (typeof value !== "object" || value === null || value instanceof Uint8Array) return;
  const isCollection = value instanceof Map || value instanceof Set;
  for (const name of isCollection ? [value instanceof Map ? "set" : "add", "delete", "clear"] : []) {
    const refuse = (): never => {
      throw new ReadOnlyError(`Cannot call ${name} on this ${value.constructor.name}`);
    };
    Object.defineProperty(value, name, { value: refuse });
  }
  for (const part of isCollection ? value.values() : Object.values(value))
    lockCollections(part, isHeld || isCollection);
  if (isHeld) Object.freeze(value);
}
