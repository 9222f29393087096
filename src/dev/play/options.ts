/** The flags of `tickproof play`. */
export interface PlayOptions {
  readonly project: string;
  readonly port: number;
  readonly host: string;
  /** A person and the bots beside them. With `watch`, all are bots. */
  readonly players?: number;
  readonly settings?: Readonly<Record<string, unknown>>;
  readonly watch?: boolean;
  /** Default: the game's own. */
  readonly mode?: string;
}

/** What a running `play` has to tell. */
export interface PlayListener {
  /** A save does not load, or the game's code threw, in a room or in a page. */
  problem(message: string): void;
  /** A save loaded. Without `restarted`, it only undid a broken one. */
  rebuilt(restarted: boolean): void;
}
