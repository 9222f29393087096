/** The stretch of time that is on show. */
export interface Span {
  readonly fromMs: number;
  readonly lengthMs: number;
}

/** What the controls do to the span. */
export interface Zoom {
  readonly span: Span;
  /** A factor below 1 zooms in. The time `aboutMs`, by default the cursor's, keeps its place. */
  readonly by: (factor: number, aboutMs?: number) => void;
  /** Moves by a share of the span. */
  readonly pan: (share: number) => void;
}

/** A hundredth of a millisecond is less than a pixel at the closest zoom, and keeps a link short. */
const rounded = (ms: number): number => Math.round(ms * 100) / 100;

/** The spans that a timeline can show. A link names one by `from` and `span`, in ms. */
export class TimeRange {
  constructor(
    private readonly startMs: number,
    private readonly endMs: number,
    private readonly minLengthMs: number,
  ) {}

  /** The span that a query names. What it leaves out or gets wrong is taken from the cursor and the usual length. */
  spanIn(query: URLSearchParams, atMs: number, usualMs: number): Span {
    const [fromMs, lengthMs = usualMs] = ["from", "span"].map((name) =>
      /^-?\d{1,15}(\.\d+)?$/.test(query.get(name) ?? "") ? Number(query.get(name)) : undefined,
    );
    return this.#fit(fromMs ?? atMs - this.#lengthOf(lengthMs) / 2, lengthMs);
  }

  /** The same span, or one round the cursor if that has left it. */
  following(span: Span, atMs: number): Span {
    const { fromMs, lengthMs } = span;
    return atMs >= fromMs && atMs <= fromMs + lengthMs ? span : this.#fit(atMs - lengthMs / 2, lengthMs);
  }

  /** `now` is asked afresh for each change, because several can come between two renders. */
  zoom(now: () => { span: Span; atMs: number }, setSpan: (span: Span) => void): Zoom {
    return {
      span: now().span,
      by: (factor, aboutMs = now().atMs) => {
        const { fromMs, lengthMs } = now().span;
        const nextMs = this.#lengthOf(lengthMs * factor);
        setSpan(this.#fit(aboutMs - ((aboutMs - fromMs) / lengthMs) * nextMs, nextMs));
      },
      pan: (share) => {
        const { fromMs, lengthMs } = now().span;
        setSpan(this.#fit(fromMs + share * lengthMs, lengthMs));
      },
    };
  }

  #lengthOf(wantedMs: number): number {
    return Math.min(this.endMs - this.startMs, Math.max(this.minLengthMs, wantedMs));
  }

  #fit(fromMs: number, wantedMs: number): Span {
    const lengthMs = this.#lengthOf(wantedMs);
    return {
      fromMs: rounded(Math.max(this.startMs, Math.min(this.endMs - lengthMs, fromMs))),
      lengthMs: rounded(lengthMs),
    };
  }
}

/** A span as the values of a query. */
export function spanValues({ fromMs, lengthMs }: Span): Record<string, string> {
  return { from: String(fromMs), span: String(lengthMs) };
}
