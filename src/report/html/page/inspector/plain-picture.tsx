import type { Player } from "../../../../game/state.js";
import type { TickLog } from "../../../../lab/results/inspection.js";
import { describeValue } from "../../../../schema/describe-changes.js";
import { receiverOf, type Viewing } from "./place.js";

const SIDE = 300;
const RADIUS = 10;
const MARGIN = 34;

type Role = "" | "predicted" | "authority";

/** For a game with no renderer: its players as a table, and on a map if they have x and y. */
export function PlainPicture({ log, place }: Viewing) {
  const players = log.state(place.tick, receiverOf(place))?.players ?? [];
  if (players.length === 0) return <p class="ins-empty">There is no player at this tick.</p>;
  const { predicted } = log.players(place.tick, place.seat);
  const shown = players.flatMap((player): [Player, Role][] => {
    if (player.seat !== predicted?.seat || place.show === "authority" || place.show === "sent") return [[player, ""]];
    const own: [Player, Role] = [predicted, "predicted"];
    return place.show === "both" ? [own, [player, "authority"]] : [own];
  });
  const fields = Object.keys(players[0] as Player).filter((field) => field !== "seat");
  return (
    <div class="ins-plain">
      {log.tickLog.map && <PlayerMap map={log.tickLog.map} shown={shown} seat={place.seat} />}
      <div class="ins-scroll">
        <table class="ins-fields">
          <thead>
            <tr>
              <th scope="col">Seat</th>
              {shown.map(([{ seat }, role]) => (
                <th key={`${seat} ${role}`} scope="col">
                  {seat} {role}
                </th>
              ))}
            </tr>
          </thead>
          <tbody>
            {fields.map((field) => (
              <tr key={field}>
                <th scope="row">{field}</th>
                {shown.map(([player, role]) => (
                  <td key={`${player.seat} ${role}`}>{describeValue(Reflect.get(player, field))}</td>
                ))}
              </tr>
            ))}
          </tbody>
        </table>
      </div>
    </div>
  );
}

function PlayerMap({
  map,
  shown,
  seat,
}: {
  map: NonNullable<TickLog["map"]>;
  shown: [Player, Role][];
  seat: number | null;
}) {
  const at = (player: Player, axis: "x" | "y"): number => {
    const [min, max] = map[axis];
    return MARGIN + ((Reflect.get(player, axis) - min) / (max - min)) * (SIDE - 2 * MARGIN);
  };
  return (
    <svg viewBox={`0 0 ${SIDE} ${SIDE}`} class="ins-map" role="img" aria-label="The players by x and y">
      <text x="6" y={SIDE - 6} class="ins-range">
        x {map.x.join(" to ")} across, y {map.y.join(" to ")} down
      </text>
      <rect x={MARGIN} y={MARGIN} width={SIDE - 2 * MARGIN} height={SIDE - 2 * MARGIN} />
      {shown
        .toSorted(([a], [b]) => Number(a.seat === seat) - Number(b.seat === seat))
        .map(([player, role]) => (
          <g key={`${player.seat} ${role}`} transform={`translate(${at(player, "x")} ${at(player, "y")})`}>
            {role === "authority" ? (
              <circle r={RADIUS + 3} class="ins-dashed" />
            ) : (
              <circle r={RADIUS} class={player.seat === seat ? "ins-self" : ""} />
            )}
            {role !== "authority" && <text dy="4">{player.seat}</text>}
          </g>
        ))}
    </svg>
  );
}
