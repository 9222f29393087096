// Everything that the rules ask of Rapier. No body or collider is kept between calls: after a rollback the world is
// another object, and only the handles in the state still hold.
import { ColliderDesc, RigidBodyDesc, World } from "@dimforge/rapier2d-deterministic-compat";
import { cos, sin } from "tickproof";
import { BALL, CAR, clamp, distance, GOAL, PITCH, type Point } from "./pitch.js";
import { type Body, type Car, MAX_SPEED } from "./schemas.js";

/** Half the thickness of a wall. Nothing moves fast enough to pass through one, or can be squeezed through. */
const WALL = 4;
const AT_REST: Point = { x: 0, y: 0 };
/** The moment of inertia of a solid box. */
const CAR_INERTIA = (CAR.mass * (CAR.halfLength * CAR.halfLength + CAR.halfWidth * CAR.halfWidth)) / 3;

export interface Pose extends Point {
  readonly angle: number;
}

/** An empty pitch, seen from above and so without gravity. */
export function createPhysics(dt: number): World {
  const physics = new World({ x: 0, y: 0 });
  physics.timestep = dt;
  const { halfLength, halfWidth, corner } = PITCH;
  const addWall = (halfX: number, halfY: number, x: number, y: number, angle = 0): void => {
    const shape = ColliderDesc.cuboid(halfX, halfY).setTranslation(x, y).setRotation(angle);
    physics.createCollider(shape.setFriction(0).setRestitution(0.8));
  };
  for (const side of [-1, 1]) {
    addWall(halfLength, WALL, 0, side * (halfWidth + WALL));
    addWall(WALL, halfWidth, side * (halfLength + GOAL.depth + WALL), 0);
    for (const end of [-1, 1]) {
      addWall(WALL, halfWidth / 2, end * (halfLength + WALL), side * (GOAL.halfWidth + halfWidth / 2));
      // A square that stands on its point, with its centre in the corner.
      const half = corner * Math.SQRT1_2;
      addWall(half, half, end * halfLength, side * halfWidth, Math.PI / 4);
    }
  }
  return physics;
}

export function addBall(physics: World): Body {
  const motion = RigidBodyDesc.dynamic().setLinearDamping(BALL.drag).setAngularDamping(1);
  const shape = ColliderDesc.ball(BALL.radius).setMass(BALL.mass).setRestitution(BALL.bounce);
  return addBody(physics, motion, shape, { x: 0, y: 0, angle: 0 });
}

export function addCar(physics: World, pose: Pose): Body {
  const motion = RigidBodyDesc.dynamic().setLinearDamping(CAR.drag).setAngularDamping(CAR.spinDrag);
  const shape = ColliderDesc.cuboid(CAR.halfLength, CAR.halfWidth).setMass(CAR.mass).setRestitution(0.3);
  return addBody(physics, motion, shape, pose);
}

function addBody(physics: World, motion: RigidBodyDesc, shape: ColliderDesc, { x, y, angle }: Pose): Body {
  const body = physics.createRigidBody(motion.setTranslation(x, y).setRotation(angle).setCanSleep(false));
  physics.createCollider(shape.setFriction(0.2), body);
  return { handle: body.handle, x, y, angle, vx: 0, vy: 0 };
}

export function removeBody(physics: World, { handle }: Body): void {
  physics.removeRigidBody(physics.getRigidBody(handle));
}

/** Puts a body somewhere, at rest. */
export function place(physics: World, copy: Body, pose: Pose): void {
  const body = physics.getRigidBody(copy.handle);
  body.setTranslation(pose, true);
  body.setRotation(pose.angle, true);
  body.setLinvel(AT_REST, true);
  body.setAngvel(0, true);
  copyMotion(physics, copy);
}

/** Applies one tick of a car's engine, tyres and steering. */
export function drive(physics: World, car: Car, dt: number): void {
  const body = physics.getRigidBody(car.handle);
  const aheadX = cos(car.angle);
  const aheadY = sin(car.angle);
  const speed = car.vx * aheadX + car.vy * aheadY;
  const slide = car.vy * aheadX - car.vx * aheadY;
  const push = (car.boosting ? CAR.acceleration + CAR.boostAcceleration : car.throttle * CAR.acceleration) * dt;
  const grip = -slide * CAR.grip * dt;
  body.applyImpulse(
    { x: CAR.mass * (push * aheadX - grip * aheadY), y: CAR.mass * (push * aheadY + grip * aheadX) },
    true,
  );
  if (car.steer === 0) return;
  const turnRate = CAR.turnRate * clamp(0.5 + Math.abs(speed) / (2 * CAR.fullTurnSpeed), 0, 1);
  body.applyTorqueImpulse(car.steer * turnRate * CAR.spinDrag * CAR_INERTIA * dt, true);
}

/** Sends the ball away from a car. */
export function kick(physics: World, ball: Body, car: Point): void {
  const impulse = (BALL.mass * BALL.kick) / Math.max(BALL.radius, distance(ball, car));
  physics
    .getRigidBody(ball.handle)
    .applyImpulse({ x: (ball.x - car.x) * impulse, y: (ball.y - car.y) * impulse }, true);
}

/** Slows a ball that was squeezed out from between two things. */
export function limitSpeed(physics: World, { handle, vx, vy }: Body): void {
  const excess = Math.sqrt(vx * vx + vy * vy) / BALL.maxSpeed;
  if (excess > 1) physics.getRigidBody(handle).setLinvel({ x: vx / excess, y: vy / excess }, true);
}

/** Copies a body's motion into its plain fields. The copy is rounded, and Rapier goes on from its own exact values. */
export function copyMotion(physics: World, copy: Body): void {
  const body = physics.getRigidBody(copy.handle);
  const { x, y } = body.translation();
  const velocity = body.linvel();
  copy.x = x;
  copy.y = y;
  copy.angle = body.rotation();
  copy.vx = clamp(velocity.x, -MAX_SPEED, MAX_SPEED);
  copy.vy = clamp(velocity.y, -MAX_SPEED, MAX_SPEED);
}
