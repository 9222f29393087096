/** A sign on the timeline. Each has a shape of its own, so that none is told by colour alone. */
export interface Mark {
  readonly name: string;
  /** The shape is centred on the origin, and is about ten pixels across. */
  readonly path: string;
  /** A CSS variable. */
  readonly colour: string;
  readonly isFilled?: boolean;
}

export const MARKS = {
  down: { name: "Packet to a seat", path: "M-5-5L5 5", colour: "--series-1" },
  up: { name: "Packet from a seat", path: "M-5 5L5-5", colour: "--series-3" },
  dropped: { name: "Packet lost", path: "M-3.5-3.5l7 7m0-7l-7 7", colour: "--bad" },
  overflowed: { name: "Dropped at a full queue", path: "M-4-3h8M-4 0h8M-4 3h8", colour: "--warn" },
  applied: { name: "Input applied", path: "M0-3v6", colour: "--series-6" },
  filled: { name: "Filled", path: "M-3-3h6v6h-6z", colour: "--warn" },
  late: { name: "Late", path: "M-3-4l6 4l-6 4", colour: "--series-5" },
  lost: { name: "Lost", path: "M-4 0a4 4 0 1 0 8 0a4 4 0 1 0-8 0M-3 3l6-6", colour: "--bad" },
  evicted: { name: "Evicted", path: "M-3.5-3.5h7v7h-7z", colour: "--bad", isFilled: true },
  event: { name: "Event", path: "M0-5l5 5l-5 5l-5-5z", colour: "--series-4", isFilled: true },
  happening: { name: "Join, leave, command", path: "M-4 0h8M0-4v8", colour: "--text" },
  correction: { name: "Correction", path: "M0-6l6 11h-12z", colour: "--series-2", isFilled: true },
  cause: {
    name: "Its cause",
    path: "M0-7l2 4.6l5 .4l-3.8 3.3l1.2 5l-4.4-2.7l-4.4 2.7l1.2-5l-3.8-3.3l5-.4z",
    colour: "--accent",
    isFilled: true,
  },
  fault: { name: "Finding", path: "M-1-7h11l-3 4l3 4h-9v6h-2z", colour: "--bad", isFilled: true },
} as const satisfies Record<string, Mark>;

export function Sign({ mark }: { mark: Mark }) {
  const colour = `var(${mark.colour})`;
  return (
    <svg viewBox="-8 -8 18 16" class="ins-sign" aria-hidden="true">
      <path
        d={mark.path}
        style={mark.isFilled ? { fill: colour } : { fill: "none", stroke: colour, strokeWidth: "1.6px" }}
      />
    </svg>
  );
}

export function Legend({ without }: { without: readonly Mark[] }) {
  return (
    <ul class="ins-legend" aria-label="Legend">
      {Object.values(MARKS)
        .filter((mark) => !without.includes(mark))
        .map((mark) => (
          <li key={mark.name}>
            <Sign mark={mark} /> {mark.name}
          </li>
        ))}
    </ul>
  );
}
