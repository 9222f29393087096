// Holds the clients' books against the servers'. Each function adds to `problems`, and most return figures.
import { GAMES } from "./games.js";
import { MUST_HAPPEN } from "./visit.js";

/** What the compiler's work on code that had not yet been hot may add. One room that stayed would hold more. */
const MAX_HEAP_GROWTH_MB = 4;
/** Series that a run of honest clients must leave at 0. */
const FORBIDDEN =
  /^(limit_hits|desyncs|skipped_corrections.*failed|dropped_packets.*(malformed|oversized|flood))|unexplained/;

export function judgeRefusals({ refusals }, served, problems) {
  const over = new Set(served.over);
  for (const { room, reason } of refusals)
    if (!over.has(room)) problems.push(`A client was refused as "${reason}" by ${room}, which was not over.`);
  return { "joins refused by a room that was over": refusals.filter(({ wasJoin }) => wasJoin).length };
}

export function judgeHooks({ counts }, problems) {
  const { "onJoin calls": joins, "onLeave calls": leaves } = counts;
  if (joins !== leaves) problems.push(`With everyone gone, onJoin was called ${joins} times and onLeave ${leaves}.`);
}

export function judgeStates({ fingerprints }, served, problems) {
  for (const [key, hash] of fingerprints)
    if (served.fingerprints[key] !== hash) problems.push(`A client's state is not the server's, at ${key}.`);
  return { "states compared": fingerprints.length };
}

export function judgeLedgers({ visits }, served, problems) {
  const totals = { sent: 0, applied: 0, lost: 0, late: 0, evicted: 0, pending: 0 };
  const known = new Map();
  let ranInputs = 0;
  for (const { name, visit, applied, lost, late, evicted, queued } of served.ledgers) {
    if (GAMES[name].mode === "server") ranInputs += applied;
    if (visit === null) continue;
    known.set(visit, (known.get(visit) ?? 0) + applied + lost + late + evicted + queued);
    for (const [fate, count] of Object.entries({ applied, lost, late, evicted })) totals[fate] += count;
  }
  if (ranInputs !== served.ranInputs)
    problems.push(`The ledgers have ${ranInputs} inputs as applied, and the ticks ran ${served.ranInputs}.`);
  let exact = 0;
  const ended = new Set(served.ended);
  for (const { id, sent, isExact, room, match } of visits) {
    const accounted = known.get(id) ?? 0;
    totals.sent += sent;
    // A match may end while the last inputs are on their way.
    if (accounted > sent || (isExact && accounted < sent && !ended.has(`${room} ${match}`)))
      problems.push(`Visit ${id} sent ${sent} inputs, and the ledgers account for ${accounted}.`);
    if (isExact && accounted === sent) exact++;
  }
  totals.pending = totals.sent - totals.applied - totals.lost - totals.late - totals.evicted;
  const figures = Object.entries(totals).map(([fate, count]) => [`inputs: ${fate}`, count]);
  return { ...Object.fromEntries(figures), "visits whose every input is accounted for": exact };
}

export function judgeMetrics(before, after, problems) {
  const figures = {};
  for (const [series, value] of Object.entries(after)) {
    if (FORBIDDEN.test(series) && value > 0) problems.push(`The servers count ${value} of ${series}.`);
    if (/^(closed_rooms|corrections|skipped|dropped|tick_seconds_count|player_ticks|missed_ticks)/.test(series))
      figures[series] = value - (before[series] ?? 0);
  }
  return figures;
}

/** A run in which one of these never happened says nothing of it. */
export function judgeCoverage(figures, problems) {
  const rooms = ["empty", "ended", "host"].map((reason) => `closed_rooms_total{reason="${reason}"}`);
  const checks = [
    "states compared",
    "server commands run",
    "matches that began in a lobby",
    ...new Set(Object.values(GAMES).map(({ mode }) => `rematches: ${mode}`)),
    "visits whose every input is accounted for",
    'corrections_total{cause="authority"}',
  ];
  for (const name of [...MUST_HAPPEN, ...rooms, ...checks])
    if (!(figures[name] > 0)) problems.push(`The run had none of "${name}". Give it more clients or seconds.`);
}

export function judgeFootprint(who, before, after, problems) {
  const figures = {};
  for (const [key, value] of Object.entries(after)) {
    figures[`${who}: ${key}`] = `${Number(before[key].toFixed(1))} → ${Number(value.toFixed(1))}`;
    const most = { objects: 0, heapMb: before.heapMb + MAX_HEAP_GROWTH_MB, residentMb: value }[key] ?? before[key];
    if (value > most) problems.push(`With everyone gone, the ${who} have more ${key}: ${figures[`${who}: ${key}`]}.`);
  }
  return figures;
}
