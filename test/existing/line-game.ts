import { check } from "tickproof/lab";
import { writeProject } from "../support/project.js";

interface Parts {
  /** Source for the top level of each side, and for each line that it receives. */
  server?: string;
  client?: string;
  onSocket?: string;
  onServerLine?: string;
  onClientLine?: string;
  /** More keys of `existing`, and of the config. */
  existing?: string;
  config?: string;
  dial?: string;
}

/** A game on bare TCP, with nothing installed. Each client sends a count 20 times a second, and the server sends it back. */
export function lineGame({
  dial = '9000, "localhost"',
  onSocket = 'socket.on("error", () => {});',
  ...parts
}: Parts = {}): Record<string, string> {
  const { server = "", client = "", onServerLine = "", onClientLine = "", existing = "", config = "" } = parts;
  const lines = (socket: string, handler: string) => `let rest = "";
  ${socket}.on("data", (data) => {
    const all = (rest + data).split("\\n");
    rest = all.pop();
    for (const line of all) {
      const count = Number(line);
      ${handler}
    }
  });`;
  return {
    "tickproof.config.ts": `export default {
  existing: { name: "lines", seats: { min: 2, max: 4 }, server: { entry: "server.mjs" }, client: { entry: "bot.mjs", platform: "node" }, ${existing} },
  ${config}
};`,
    "server.mjs": `import net from "node:net";
import { probe } from "tickproof/probe";
${server}
net.createServer((socket) => {
  ${onSocket}
  ${lines("socket", `socket.write(line + "\\n");\n      ${onServerLine}`)}
}).listen(9000);`,
    "bot.mjs": `import net from "node:net";
import { probe } from "tickproof/probe";
${client}
let socket, sent = 0;
function dial() {
  socket = net.connect(${dial}).on("error", () => {}).on("close", () => setTimeout(dial, 500));
  ${lines("socket", onClientLine)}
}
dial();
setInterval(() => socket.writable && socket.write(probe.input(++sent) + "\\n"), 50);`,
  };
}

/** A short check of these files. */
export function checkGame(files: Record<string, string>, options: object = {}) {
  const defaults = { network: "wifi", matches: 1, seconds: 2, workers: 1, shrinkSec: 0 };
  return check({ project: writeProject(files), ...defaults, ...options });
}
