import geckos, { type ServerChannel } from "@geckos.io/server";
import { probe } from "tickproof/probe";
import { GATES, type Input, Kart, type Snapshot, TICK_MS } from "./rules.js";

const TICKS_PER_SNAPSHOT = 3;
const IDLE_MS = 10_000;

interface Driver {
  readonly kart: Kart;
  ack: number;
  steps: number;
  heardAtMs: number;
}

const drivers = new Map<ServerChannel, Driver>();
const io = geckos();
let tick = 0;

io.onConnection((channel) => {
  const driver: Driver = { kart: new Kart(), ack: 0, steps: 0, heardAtMs: Date.now() };
  drivers.set(channel, driver);
  channel.on("inputs", (inputs) => receive(driver, inputs as Input[]));
  channel.onDisconnect(() => drivers.delete(channel));
});

/** Packets get lost, so each repeats the inputs before it. */
function receive(driver: Driver, inputs: readonly Input[]): void {
  driver.heardAtMs = Date.now();
  const isNew = ({ seq }: Input): boolean => seq > driver.ack;
  const due = probe.settings.variant === "arrival-order" ? inputs.slice(-1) : inputs.filter(isNew);
  for (const input of due) drive(driver, input);
  const last = inputs.at(-1)?.seq ?? 0;
  // The bug: a packet that was overtaken sets the count back, so the next one's inputs are stepped again.
  driver.ack = probe.settings.bug ? last : Math.max(driver.ack, last);
}

function drive(driver: Driver, input: Input): void {
  const { kart } = driver;
  const { gatesPassed } = kart;
  kart.step(input);
  driver.steps++;
  probe.invariant("a kart takes no more steps than its driver has sent", driver.steps <= input.seq);
  if (kart.gatesPassed > gatesPassed) probe.emit(kart.gatesPassed % GATES.length === 0 ? "lap" : "gate");
}

setInterval(() => {
  if (++tick % TICKS_PER_SNAPSHOT !== 0) return;
  const snapshot: Snapshot = { tick, drivers: {} };
  for (const [channel, { kart, ack, heardAtMs }] of drivers) {
    snapshot.drivers[String(channel.id)] = { kart, ack };
    if (Date.now() - heardAtMs < IDLE_MS) continue;
    drivers.delete(channel);
    channel.close();
  }
  io.emit("state", snapshot);
}, TICK_MS);

io.listen(Number(process.env.PORT ?? 9208));
