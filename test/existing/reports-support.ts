import { writeProject } from "../support/project.js";

/** The lines of the game that tests stop at or change. */
export const SERVER_LINE = "total += step;";
export const CLIENT_LINE = "heard += 1;";
export const BUG = 'if (probe.settings.bug && total === 12) throw new Error("<b>twelve</b>");';

/** A game on raw TCP, in which each client sends a step ten times a second and the server answers with the total. */
export function counterFiles(): Record<string, string> {
  return {
    "tickproof.config.ts": `export default {
  existing: {
    name: "counter",
    seats: { min: 2, max: 16 },
    server: { entry: "server.ts" },
    client: { entry: "client.ts", platform: "node" },
  },
  settings: { bug: false, port: 9000, connects: true, marks: true },
  mustHappen: ["counted"],
};
`,
    "server.ts": `import { createServer } from "node:net";
import { probe } from "tickproof/probe";

let total: number = 0;
createServer((socket) => {
  socket.on("error", () => {});
  socket.on("data", (steps: Buffer) => {
    for (const step of steps) {
      ${SERVER_LINE}
      console.log("total", total);
      probe.emit("counted");
      ${BUG}
      socket.write(Buffer.of(total % 256));
    }
  });
}).listen(9000, () => console.log("\\u001b[32mlistening\\u001b[0m </pre><script>alert(1)</script> \\u001b[2J"));
`,
    "client.ts": `import { connect } from "node:net";
import { probe } from "tickproof/probe";

let heard: number = 0;
if (probe.settings.connects) {
  const socket = connect(probe.settings.port, "localhost");
  socket.on("error", () => {});
  socket.on("data", () => {
    ${CLIENT_LINE}
    console.log("heard", heard);
  });
  setInterval(() => socket.write(Buffer.of(probe.settings.marks ? probe.input(1) : 1)), 100);
} else setInterval(() => {}, 100);
`,
  };
}

export const counterProject = (): string => writeProject(counterFiles());

export const QUICK = { network: ["wifi"], matches: 2, seconds: 2, shrinkSec: 0, workers: 1 };
