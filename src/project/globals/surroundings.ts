/** What a program can learn about the machine that runs it, beside chance and the time. */
export interface Facts {
  readonly locale: string;
  /** An IANA name. */
  readonly timeZone: string;
  /** Which globals there are. Some versions of Node have `navigator`, and some servers have `self`. */
  readonly runtime: "node" | "bare node" | "browser";
  /** What `navigator.language` says. */
  readonly language: string;
  /** What the rest of `navigator` says. */
  readonly device: Readonly<Record<string, unknown>>;
  /** What `process` says in place of the real one's `platform`, `versions` and so on. */
  readonly system: Readonly<Record<string, unknown>>;
  /** The value of an environment variable, given its real one. */
  readonly env: (name: string, real: string | undefined) => string | undefined;
  /** As `env`, for `NODE_ENV`. */
  readonly nodeEnv: Facts["env"];
}

export type Fact = keyof Facts;

/** What all simulated machines answer, so that a match does not depend on the real computer's locale or time zone. */
export const USUAL: Facts = {
  locale: "en-US",
  timeZone: "UTC",
  runtime: "node",
  language: "en-US",
  device: {},
  system: {},
  env: (_name, real) => real,
  nodeEnv: (_name, real) => real,
};

let running: Surroundings | undefined;
let loading: Surroundings | undefined;

/** Answers one machine's questions about where it runs, and notes which were asked by its rules or as it loaded. */
export class Surroundings {
  readonly asked = new Set<Fact>();
  readonly #other: Partial<Facts>;
  readonly #isVaried: (name: string) => boolean;

  /** Those of the machine whose rule is running or whose modules are loading. */
  static get current(): Surroundings | undefined {
    return running ?? loading;
  }

  /** A read gets its answer from `other` if that has one and `isVaried` agrees, which is called at the read. */
  constructor(other: Partial<Facts> = {}, isVaried: (name: string) => boolean = () => true) {
    this.#other = other;
    this.#isVaried = isVaried;
  }

  /** `name` is what the code used, such as "localeCompare". */
  read<Key extends Fact>(fact: Key, name: string): Facts[Key] {
    if (Surroundings.current === this) this.asked.add(fact);
    const other = this.#other[fact];
    return other !== undefined && this.#isVaried(name) ? other : USUAL[fact];
  }

  /** Call these two around each rule. */
  enter(): void {
    running = this;
  }

  exit(): void {
    running = undefined;
  }

  async whileLoading<Result>(load: () => Promise<Result>): Promise<Result> {
    loading = this;
    try {
      return await load();
    } finally {
      this.stopLoading();
    }
  }

  /** For a load that is given up on. */
  stopLoading(): void {
    if (loading === this) loading = undefined;
  }
}
