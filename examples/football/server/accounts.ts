import { randomUUID } from "node:crypto";
import { MAX_NAME_LENGTH } from "../schemas.js";
import { HttpError } from "./http.js";

const MAX_ACCOUNTS = 10_000;
/** A name is free again once its token has not been used for this long. */
const IDLE_MS = 60 * 60 * 1000;

export interface Account {
  readonly id: string;
  readonly name: string;
}

/** Stands in for a studio's own accounts: a name belongs to whoever asks for it first. */
export class Accounts {
  readonly #byToken = new Map<string, { readonly account: Account; usedAtMs: number }>();

  /** Returns the token that proves the name from here on. */
  logIn(asked: string): { name: string; token: string } {
    const name = asked.normalize("NFKC").trim().replace(/\s+/g, " ");
    if (name === "" || name.length > MAX_NAME_LENGTH || /[\p{C}\p{Default_Ignorable_Code_Point}]/u.test(name))
      throw new HttpError(400, `A name has 1 to ${MAX_NAME_LENGTH} visible characters.`);
    for (const [token, { account, usedAtMs }] of this.#byToken) {
      if (Date.now() - usedAtMs > IDLE_MS) this.#byToken.delete(token);
      else if (account.name.toLowerCase() === name.toLowerCase())
        throw new HttpError(409, `The name ${name} is taken. Choose another.`);
    }
    if (this.#byToken.size >= MAX_ACCOUNTS) throw new HttpError(503, "The server is full. Try again later.");
    const token = randomUUID();
    this.#byToken.set(token, { account: { id: randomUUID(), name }, usedAtMs: Date.now() });
    return { name, token };
  }

  /** A client can send any JSON as its token. */
  find(token: unknown): Account | undefined {
    const found = typeof token === "string" ? this.#byToken.get(token) : undefined;
    if (found !== undefined) found.usedAtMs = Date.now();
    return found?.account;
  }
}
