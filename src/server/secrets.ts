import { randomBytes, randomInt } from "node:crypto";

/** A seed that no client can foresee. */
export function randomSeed(): number {
  return randomInt(2 ** 32);
}

/** The secret of a seat: 128 bits. */
export function randomToken(): string {
  return randomBytes(16).toString("base64url");
}

/** A client's id, which stands for it until it has its token. */
export function randomClientId(): number {
  return randomInt(2 ** 48 - 1);
}
