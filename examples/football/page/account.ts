import { notify, onSubmit, show } from "./dom.js";

const KEEP_ALIVE_MS = 10 * 60 * 1000;

/** Each tab has a login of its own, so one browser can play against itself. */
export const token = (): string => sessionStorage.getItem("token") ?? "";

/** Calls one of the server's actions. Rejects with the server's message. */
export async function call<Answer>(action: string, query: Record<string, string> = {}): Promise<Answer> {
  const headers = { authorization: `Bearer ${token()}` };
  const response = await fetch(`api/${action}?${new URLSearchParams(query)}`, { method: "POST", headers });
  const answer = await response.json();
  if (!response.ok) throw new Error(answer.message);
  return answer;
}

/** Resolves to the player's name. It asks for one, unless this tab is logged in already. */
export async function logIn(): Promise<string> {
  // The server frees a name whose token is not used.
  setInterval(() => token() && call("account").catch(notify), KEEP_ALIVE_MS);
  const known = token() && (await call<{ name: string }>("account").catch(() => undefined));
  if (known) return known.name;
  show("login");
  return new Promise((resolve) => {
    onSubmit("login-form", ({ value }) => {
      call<{ name: string; token: string }>("login", { name: value }).then((account) => {
        sessionStorage.setItem("token", account.token);
        resolve(account.name);
      }, notify);
    });
  });
}
