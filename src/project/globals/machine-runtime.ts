import type { Surroundings } from "./surroundings.js";

/** What a bundle's `typeof require` asks for in its place, since the bundler gives every module a `require`. */
export const REQUIRE_TEST = "__nodeReq";

const NODE_GLOBALS = ["process", "Buffer", "global", REQUIRE_TEST];
/** A browser has these, and a server may have either. */
const COMMON_GLOBALS = ["self", "navigator"];
const BROWSER_CLASSES = ["Window", "Document", "Element", "HTMLElement", "HTMLCanvasElement", "Image", "Audio"];

const ignore = (): void => {};
const eventTarget = () => ({ addEventListener: ignore, removeEventListener: ignore, dispatchEvent: () => true });
const storage = () => ({ length: 0, getItem: () => null, setItem: ignore, removeItem: ignore });

/** Enough of a page to pass a feature test. Code that wants more throws, and is then not judged as a browser. */
function pageGlobals(): Record<string, unknown> {
  return {
    ...Object.fromEntries(BROWSER_CLASSES.map((name) => [name, class {}])),
    ...eventTarget(),
    window: undefined,
    document: { ...eventTarget(), nodeType: 9, readyState: "complete", hidden: false, visibilityState: "visible" },
    location: new URL("http://localhost/"),
    localStorage: storage(),
    sessionStorage: storage(),
    screen: { width: 1920, height: 1080 },
    innerWidth: 1280,
    innerHeight: 720,
    devicePixelRatio: 2,
    matchMedia: () => ({ ...eventTarget(), matches: false }),
    requestAnimationFrame: () => 0,
    cancelAnimationFrame: ignore,
  };
}

/** The globals that tell a browser from Node. Each use of one is a question, so none may be bound in advance. */
export const RUNTIME_GLOBALS: ReadonlySet<string> = new Set([
  ...NODE_GLOBALS,
  ...COMMON_GLOBALS,
  ...Object.keys(pageGlobals()),
]);

/** Lies between a machine's global object and Node's, so that a bare name which the machine lacks is undefined. */
export const HIDDEN_GLOBALS: object = Object.fromEntries(
  [...RUNTIME_GLOBALS].filter((name) => Object.hasOwn(globalThis, name)).map((name) => [name, undefined]),
);

/** Makes a machine's global object, which has the globals of its runtime and inherits the rest from `real`. */
export function createScope(real: object, process: object, surroundings: Surroundings): Record<string, unknown> {
  let page: Record<string, unknown> | undefined;
  let navigator: object | undefined;
  const lookUp = (name: string): unknown => {
    const runtime = surroundings.read("runtime", name === REQUIRE_TEST ? "require" : name);
    const isBrowser = runtime === "browser";
    if (NODE_GLOBALS.includes(name)) {
      if (isBrowser) return undefined;
      return name === "Buffer" ? Buffer : name === "process" ? process : name === "global" ? scope : ignore;
    }
    if (COMMON_GLOBALS.includes(name)) {
      if (runtime === "bare node") return undefined;
      if (name === "self") return scope;
      navigator ??= createNavigator(surroundings);
      return isBrowser || name in real ? navigator : undefined;
    }
    if (!isBrowser) return undefined;
    page ??= { ...pageGlobals(), window: scope };
    return page[name];
  };
  const isAsked = (key: string | symbol): key is string => RUNTIME_GLOBALS.has(key as string);
  // A proxy may not deny a fixed property of its target, so the target only inherits them.
  const runtime = new Proxy(Object.create(real) as object, {
    has: (target, key) => (isAsked(key) ? lookUp(key) !== undefined : key in target),
    get: (target, key, receiver) => (isAsked(key) ? lookUp(key) : Reflect.get(target, key, receiver)),
  });
  const scope: Record<string, unknown> = Object.create(runtime);
  return scope;
}

const USUAL_DEVICE = { userAgent: "Node.js", platform: "", hardwareConcurrency: 4 };

function createNavigator(surroundings: Surroundings): object {
  const lookUp = (key: string | symbol): unknown => {
    if (typeof key === "symbol") return undefined;
    if (key !== "language" && key !== "languages")
      return Reflect.get({ ...USUAL_DEVICE, ...surroundings.read("device", `navigator.${key}`) }, key);
    const language = surroundings.read("language", `navigator.${key}`);
    return key === "language" ? language : [language];
  };
  return new Proxy(
    {},
    {
      has: (own, key) => key in own || lookUp(key) !== undefined,
      get: (own, key) => (key in own ? Reflect.get(own, key) : lookUp(key)),
    },
  );
}

const SYSTEM_KEYS = new Set(["platform", "arch", "version", "versions", "release", "title", "browser", "pid"]);

/** A `process` that asks the machine's surroundings for its environment and for what it says of the system. */
export function withSystem(process: NodeJS.Process, surroundings: Surroundings): NodeJS.Process {
  /** What the project has set itself is the same on every machine. */
  const written = new Set<string | symbol>();
  const variable = (real: NodeJS.ProcessEnv, key: string | symbol): unknown => {
    if (typeof key === "symbol" || written.has(key) || key in Object.prototype) return Reflect.get(real, key);
    return surroundings.read(key === "NODE_ENV" ? "nodeEnv" : "env", `process.env.${key}`)(key, real[key]);
  };
  const env = new Proxy(process.env, {
    get: variable,
    has: (real, key) => variable(real, key) !== undefined,
    set: (real, key, value) => written.add(key) && Reflect.set(real, key, value),
  });
  return new Proxy(process, {
    get(real, key) {
      if (key === "env") return env;
      const system = SYSTEM_KEYS.has(key as string) && surroundings.read("system", `process.${String(key)}`);
      return Reflect.get(system && key in system ? system : real, key);
    },
  });
}
