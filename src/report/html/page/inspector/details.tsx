import { useMemo, useState } from "preact/hooks";
import { isSameValue, membersOf } from "../../../../game/members.js";
import { describeValue } from "../../../../schema/describe-changes.js";
import { DIFF_HEADS, FieldTable } from "./correction-card.js";
import { MARKS, Sign } from "./marks.js";
import { atCorrection, neighbour, receiverOf, type Viewing } from "./place.js";
import { changedValues, fateText, isBranch, packetText } from "./words.js";

const LISTED_CORRECTIONS = 12;
const MAX_PACKETS = 12;
const MAX_MEMBERS = 300;

/** The corrections round the tick. */
export function CorrectionList({ log, place, go }: Viewing) {
  const { corrections } = log.tickLog;
  const near = neighbour(log, { ...place, correction: null }, 1) || corrections.length;
  const from = Math.max(0, Math.min(corrections.length - LISTED_CORRECTIONS, near - LISTED_CORRECTIONS / 2));
  return (
    <section class="ins-card">
      <h2>Corrections near this tick</h2>
      {corrections.length === 0 && <p class="ins-empty">None.</p>}
      <ol class="ins-list">
        {corrections.slice(from, from + LISTED_CORRECTIONS).map(({ tick, seat, cause, changes }, index) => (
          <li key={from + index}>
            <button
              type="button"
              aria-current={from + index + 1 === place.correction}
              onClick={() => go(atCorrection(log, from + index + 1))}
            >
              <b>Tick {tick}</b> <span>seat {seat}</span> <span>{cause ?? "unknown"}</span>{" "}
              <code>{changes.map(([path]) => path).join(", ")}</code>
            </button>
          </li>
        ))}
      </ol>
    </section>
  );
}

/** What the timeline has at the tick, in words. */
export function TickCard({ log, place: { tick, seat } }: Viewing) {
  const { fates = [], happenings = [] } = log.frame(tick);
  const [events, outcome] = [log.events(tick), log.outcome(tick)];
  const { actual, predicted } = log.players(tick, seat);
  const [fromMs, toMs] = [log.timeOf(tick), log.timeOf(tick + 1)];
  const packets = useMemo(
    () => log.tickLog.packets?.filter(([of, , sentMs]) => of === seat && sentMs >= fromMs && sentMs < toMs) ?? [],
    [log, tick, seat],
  );
  const input = seat === null ? undefined : log.input(tick, seat);
  const lines = [
    ...events.map(({ name, data }) => [MARKS.event, `${name} ${inline(data)}`] as const),
    ...happenings.map(
      ([of, text]) => [MARKS.happening, `${of === null ? "The server" : `Seat ${of}`} ${text}`] as const,
    ),
    ...fates.map(([of, fate, number]) => [MARKS[fate], `Seat ${of}: ${fateText(fate, number)}`] as const),
    ...packets
      .slice(0, MAX_PACKETS)
      .map(
        (packet) =>
          [
            MARKS[packet[5] ? "overflowed" : packet[3] === null ? "dropped" : packet[1] ? "up" : "down"],
            packetText(packet),
          ] as const,
      ),
  ];
  return (
    <section class="ins-card" aria-label="This tick">
      <h2>At tick {tick}</h2>
      <div class="ins-scroll">
        {predicted && (
          <FieldTable heads={[`Seat ${seat}`, ...DIFF_HEADS.slice(1)]} rows={changedValues(predicted, actual)} />
        )}
        <ul class="ins-lines">
          {lines.map(([mark, text], index) => (
            <li key={index}>
              <Sign mark={mark} />
              <span>{text}</span>
            </li>
          ))}
        </ul>
        {input !== undefined && (
          <p class="ins-caption">
            Seat {seat}'s last input: <code>{inline(input)}</code>
          </p>
        )}
        {outcome !== undefined && (
          <p class="ins-caption">
            The match ended: <code>{inline(outcome)}</code>
          </p>
        )}
      </div>
    </section>
  );
}

function inline(value: unknown): string {
  if (!isBranch(value) || countOf(value) !== undefined) return describeValue(value);
  return Object.entries(value)
    .map(([key, inner]) => `${key}: ${describeValue(inner)}`)
    .join(", ");
}

/** The authority's state or what a seat was sent of it, with what the tick changed. */
export function StateCard({ log, place }: Viewing) {
  const { tick } = place;
  const receiver = receiverOf(place);
  const state = log.state(tick, receiver);
  const before = log.state(tick - 1, receiver) ?? state;
  return (
    <section class="ins-card" aria-label="State">
      <h2>{receiver === undefined ? `State after tick ${tick}` : `State for seat ${receiver} at tick ${tick}`}</h2>
      {receiver !== undefined && <p class="ins-caption">{log.sent?.captionAt(tick, receiver)}</p>}
      <div class="ins-scroll ins-tree">
        {state === undefined ? (
          receiver === undefined && <p class="ins-empty">There is none: setup did not finish.</p>
        ) : (
          <Members value={state} before={before} depth={0} />
        )}
      </div>
    </section>
  );
}

interface NodeProps {
  readonly value: unknown;
  readonly before: unknown;
  readonly depth: number;
}

/** An item of a keyed list goes by its key, so that it is compared with itself when the list shifts. */
function namedMembers(value: unknown): [string, unknown][] {
  const members = Array.from(membersOf(value), ([name, member]): [string, unknown] => [String(name), member]);
  const key = ["id", "seat"].find(
    (name) =>
      Array.isArray(value) &&
      value.every((item) => isBranch(item) && name in item) &&
      new Set(value.map((item) => item[name])).size === value.length,
  );
  return key === undefined ? members : members.map(([, item]) => [`${key} ${Reflect.get(item as object, key)}`, item]);
}

/** The members of a value as a tree, with what differs from `before` marked. */
export function Members({ value, before, depth }: NodeProps) {
  const members = namedMembers(value);
  const earlier = new Map(namedMembers(before));
  // Of a long array, such as a tile map, what changed is shown wherever it lies.
  const changed = members
    .slice(MAX_MEMBERS)
    .filter(([name, inner]) => earlier.size > 0 && !isSameValue(inner, earlier.get(name)));
  const shown = [...changed.slice(0, MAX_MEMBERS), ...members.slice(0, MAX_MEMBERS)];
  return (
    <ul>
      {shown.map(([name, inner]) => (
        <li key={name}>
          <Member name={name} value={inner} before={earlier.get(name)} depth={depth} />
        </li>
      ))}
      {members.length > shown.length && <li>and {members.length - shown.length} more</li>}
    </ul>
  );
}

/** The size of a list or a collection. */
function countOf(value: unknown): number | undefined {
  if (value instanceof Map || value instanceof Set) return value.size;
  return Array.isArray(value) || value instanceof Uint8Array ? value.length : undefined;
}

function Member({ name, value, before, depth }: NodeProps & { name: string }) {
  const [isOpen, setOpen] = useState(depth === 0 || name === "seat 0");
  const isChanged = !isSameValue(value, before);
  const count = countOf(value);
  if (!isBranch(value) || (count ?? Object.keys(value).length) === 0) {
    const was = isChanged && before !== undefined && describeValue(before) !== describeValue(value);
    return (
      <span class="ins-leaf">
        {name}: <b>{typeof value === "string" ? value || '""' : describeValue(value)}</b>{" "}
        {was && <i>was {describeValue(before)}</i>}
      </span>
    );
  }
  return (
    <details open={isOpen} onToggle={(event) => setOpen(event.currentTarget.open)}>
      <summary>
        {name}
        {count !== undefined && ` (${count})`} {isChanged && !isOpen && <i>changed</i>}
      </summary>
      {isOpen && <Members value={value} before={before} depth={depth + 1} />}
    </details>
  );
}
