// A Map, a Set and a Uint8Array are written through methods that refuse a Proxy as their receiver, so each has its own handler.
import { entryPath } from "../machine/places.js";

/** What a stand-in tells, and asks of, the log of writes. */
export interface Watcher {
  /** The stand-in for a value inside the collection. */
  standIn(value: unknown, path: string): unknown;
  /** The value that a stand-in is for. Any other value is returned as it is. */
  original(value: unknown): unknown;
  /** Told after each write. */
  wrote(path: string, value: unknown): void;
}

type Method = (...args: unknown[]) => unknown;

const BYTE_WRITERS: readonly PropertyKey[] = ["set", "fill", "copyWithin", "sort", "reverse"];

/** The handler of a Proxy that reports the writes to a collection. Undefined for any other object. */
export function collectionHandler(value: object, path: string, watcher: Watcher): ProxyHandler<object> | undefined {
  if (value instanceof Map) return handlerOf(mapMethods(value, path, watcher), watcher);
  if (value instanceof Set) return handlerOf(setMethods(value, path, watcher), watcher);
  return value instanceof Uint8Array ? bytesHandler(value, path, watcher) : undefined;
}

/** Runs each method on the collection itself, or else the one of that name in `own`. */
function handlerOf(own: Readonly<Record<PropertyKey, Method>>, { original }: Watcher): ProxyHandler<object> {
  return {
    get(holder, key, proxy) {
      const member: unknown = Object.hasOwn(own, key) ? own[key] : Reflect.get(holder, key);
      if (typeof member !== "function" || key === "constructor") return member;
      return (...args: unknown[]) => {
        const result = member.apply(holder, args.map(original));
        return result === holder ? proxy : result;
      };
    },
  };
}

function mapMethods(map: Map<unknown, unknown>, path: string, watcher: Watcher): Record<PropertyKey, Method> {
  const get = (key: unknown): unknown => watcher.standIn(map.get(key), entryPath(path, key));
  function* entries(): Generator<[unknown, unknown]> {
    for (const key of map.keys()) yield [key, get(key)];
  }
  return {
    ...removers(map, path, watcher),
    get,
    entries,
    [Symbol.iterator]: entries,
    *values() {
      for (const key of map.keys()) yield get(key);
    },
    forEach(visit, self) {
      for (const [key, value] of entries()) (visit as Method).call(self, value, key, watcher.standIn(map, path));
    },
    set(key, value) {
      map.set(key, value);
      watcher.wrote(entryPath(path, key), value);
      return map;
    },
  };
}

function setMethods(set: Set<unknown>, path: string, watcher: Watcher): Record<PropertyKey, Method> {
  return {
    ...removers(set, path, watcher),
    add(item) {
      if (set.has(item)) return set;
      set.add(item);
      watcher.wrote(entryPath(path, item), item);
      return set;
    },
  };
}

function removers(from: Map<unknown, unknown> | Set<unknown>, path: string, watcher: Watcher): Record<string, Method> {
  const remove = (key: unknown): boolean => {
    const had = from.delete(key);
    if (had) watcher.wrote(entryPath(path, key), undefined);
    return had;
  };
  return { delete: remove, clear: () => [...from.keys()].forEach(remove) };
}

/** Only a byte that changes is reported, since a rule may well write every tile of a map. */
function bytesHandler(bytes: Uint8Array, path: string, watcher: Watcher): ProxyHandler<object> {
  const wrote = (index: number): void => watcher.wrote(entryPath(path, bytes.byteOffset + index), bytes[index]);
  const writers = BYTE_WRITERS.map((name) => [
    name,
    (...args: unknown[]) => {
      const before = new Uint8Array(bytes);
      const result = (Reflect.get(bytes, name) as Method).apply(bytes, args);
      const first = bytes.findIndex((byte, index) => byte !== before[index]);
      if (first !== -1) wrote(first);
      return result;
    },
  ]);
  const subarray: Method = (...range) => watcher.standIn(bytes.subarray(...(range as number[])), path);
  return {
    ...handlerOf({ ...Object.fromEntries(writers), subarray }, watcher),
    set(_holder, key, value) {
      const before = Reflect.get(bytes, key);
      const done = Reflect.set(bytes, key, value);
      if (typeof before === "number" && Reflect.get(bytes, key) !== before) wrote(Number(key));
      return done;
    },
  };
}
