import { disc, INK, line, type Pen, polygon } from "./paint.js";
import type { Pose } from "./pose.js";

const LENGTH = { leg: 25, back: 18, neck: 8, arm: 19, reach: 14, blade: 34 };
const HEAD_RADIUS = 6.5;

/** How a figure is coloured. `wind` is how hard its scarf streams, from 0 to 1. */
export interface Dress {
  readonly robe: string;
  readonly blade: string;
  readonly wind: number;
  readonly timeMs: number;
}

type Point = readonly [number, number];

const toward = ([x, y]: Point, angle: number, length: number): Point => [
  x + Math.cos(angle) * length,
  y + Math.sin(angle) * length,
];

/** The three points of a limb of this length. `bend` is the side on which the knee or the elbow sticks out. */
function limb(from: Point, to: Point, length: number, bend: 1 | -1): number[] {
  const [dx, dy] = [to[0] - from[0], to[1] - from[1]];
  const out = Math.sqrt(Math.max(0, length * length - dx * dx - dy * dy)) / 2;
  return [
    ...from,
    ...toward([from[0] + dx / 2, from[1] + dy / 2], Math.atan2(dy, dx) + (bend * Math.PI) / 2, out),
    ...to,
  ];
}

function jointsOf(pose: Pose) {
  const up = pose.lean - Math.PI / 2;
  const hip: Point = [0, pose.crouch - LENGTH.leg];
  const shoulder = toward(hip, up, LENGTH.back - 2);
  const hand = toward(shoulder, pose.arm, LENGTH.reach);
  return {
    hip,
    shoulder,
    hand,
    head: toward(hip, up, LENGTH.back + LENGTH.neck),
    tip: toward(hand, pose.blade, LENGTH.blade),
    arm: limb(shoulder, hand, LENGTH.arm, 1),
    front: limb(hip, [pose.frontX, -pose.frontLift - 2], LENGTH.leg, -1),
    back: limb(hip, [pose.backX, -pose.backLift - 2], LENGTH.leg, -1),
  };
}

/** A sword fighter who faces right, with its feet at the origin. */
export function drawFigure(pen: Pen, pose: Pose, { robe, blade, wind, timeMs }: Dress): void {
  const { hip, shoulder, hand, head, tip, arm, front, back } = jointsOf(pose);
  const [x, y] = head;
  const scarf: number[] = [];
  for (let knot = 0; knot < 6; knot++) {
    const wave = Math.sin(timeMs / 110 - knot) * knot * (0.35 + 0.3 * wind);
    scarf.push(x - 5 - knot * (2.6 + 2.2 * wind), y - 2 + knot * 2 * (1 - wind) + wave);
  }
  line(pen, robe, 2.2, ...scarf);

  // A dark rim keeps fighters apart where they overlap.
  for (const leg of [back, front]) line(pen, INK.dark, 9.5, ...leg);
  line(pen, INK.dark, 15, ...hip, ...shoulder);
  disc(pen, INK.dark, x, y, HEAD_RADIUS + 1.5);
  line(pen, robe, 6.5, ...back);
  line(pen, `${INK.dark}66`, 6.5, ...back);
  line(pen, robe, 6.5, ...front);
  line(pen, robe, 12, ...hip, ...shoulder);
  line(pen, INK.dark, 3, ...toward(hip, pose.lean, -5), ...toward(hip, pose.lean, 5));

  disc(pen, "#ffe2c4", x, y, HEAD_RADIUS);
  disc(pen, INK.dark, x + 3.4, y + 0.8, 1.1);
  polygon(pen, INK.dark, x - 14, y - 0.5, x, y - 11, x + 14, y - 0.5);
  polygon(pen, robe, x - 11, y - 1.8, x, y - 9.5, x + 11, y - 1.8);

  line(pen, INK.dark, 4.6, ...toward(hand, pose.blade, -5), ...tip);
  line(pen, blade, 2.4, ...hand, ...tip);
  const hilt = toward(hand, pose.blade, 4);
  line(
    pen,
    INK.gold,
    2,
    ...toward(hilt, pose.blade + Math.PI / 2, 3.5),
    ...toward(hilt, pose.blade + Math.PI / 2, -3.5),
  );
  line(pen, INK.dark, 6.5, ...arm);
  line(pen, robe, 4.2, ...arm);
  disc(pen, "#ffe2c4", ...hand, 2.5);
}

/** The same figure in thin lines, through which the other can be seen. */
export function outlineFigure(pen: Pen, pose: Pose, colour: string): void {
  const { hip, shoulder, hand, head, tip, arm, front, back } = jointsOf(pose);
  for (const bone of [front, back, arm, [...hip, ...shoulder], [...hand, ...tip]]) line(pen, colour, 1.2, ...bone);
  pen.beginPath();
  pen.arc(...head, HEAD_RADIUS, 0, 2 * Math.PI);
  pen.stroke();
}
