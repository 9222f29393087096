import { once } from "node:events";
import { createServer } from "node:http";
import { parseArgs } from "node:util";
import { type Account, Accounts } from "./accounts.js";
import { HttpError, serve } from "./http.js";
import { kick, serveRooms } from "./rooms.js";

function parseSettings(json: string): object {
  try {
    return JSON.parse(json);
  } catch {
    throw new Error(`--settings takes JSON, such as '{ "matchSec": 60 }'.`);
  }
}

async function main(): Promise<void> {
  const { values } = parseArgs({
    options: {
      port: { type: "string", default: "8080" },
      host: { type: "string", default: "127.0.0.1" },
      settings: { type: "string", default: "{}" },
    },
  });
  const accounts = new Accounts();

  function accountOf(token: string | undefined): Account {
    const account = accounts.find(token);
    if (account === undefined) throw new HttpError(401, "Log in again.");
    return account;
  }

  const http = createServer(
    serve(new URL("page/", import.meta.url), {
      login: (query) => accounts.logIn(query.get("name") ?? ""),
      account: (_, token) => ({ name: accountOf(token).name }),
      kick(query, token) {
        kick(server.room(query.get("room") ?? ""), accountOf(token), Number(query.get("id") ?? Number.NaN));
        return {};
      },
    }),
  );
  await once(http.listen(Number(values.port), values.host), "listening");
  const server = await serveRooms(http, accounts, parseSettings(values.settings));
  console.log(`Open ${new URL("/", server.url)}`);

  process.once("SIGTERM", async () => {
    await server.drain();
    http.close().closeAllConnections();
  });
}

main().catch((error: Error) => {
  console.error(`The server cannot start. ${error.message}`);
  process.exit(1);
});
