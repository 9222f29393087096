// Takes each call of an existing game's step function in one match, and hands it to that seat's books.
import { UsageError } from "../../../node/usage-error.js";
import type { ExistingStep } from "../../../project/config/existing.js";
import type { Site } from "../../../project/sites.js";
import { errorWithStack } from "../../../virtual/core/blocked.js";
import type { Machine } from "../../../virtual/core/machine.js";
import type { World } from "../../../virtual/core/world.js";
import type { Traffic } from "../../../virtual/network/route.js";
import type { FaultDetails } from "../../faults/fault-log.js";
import { EXISTING_MODE, STEP_NEEDS, type StepNeed } from "../../results/check-report.js";
import type { MatchSpec } from "../../results/match-spec.js";
import { Patterns } from "../../results/patterns.js";
import type { Participant } from "../participant.js";
import type { Extras } from "../runnables.js";
import { ColyseusInputs } from "./colyseus-inputs.js";
import { Courier } from "./courier.js";
import { createHooks } from "./hooks.js";
import { Identities } from "./identities.js";
import type { Place } from "./instrument.js";
import { type Input, Ledger, putStamp, STAMP, Stamp, stampOf, type Turn } from "./ledger.js";
import { Answers, Replayer, type Slots, type StepFunction, stateAfter } from "./replayer.js";
import { type RewindContext, Rewinds } from "./rewinds.js";
import { type Call, ServerHistory } from "./server-history.js";
import { Copier, isObject } from "./state-copy.js";
import { WriteWatch } from "./write-watch.js";

const HIDDEN_STATE_FIX =
  "Keep the value in the state, and send it with the rest. Or pass it to the step as an argument.";

/** What a journal needs of its match. */
export interface JournalSetup {
  readonly step: ExistingStep;
  readonly spec: MatchSpec;
  readonly places: readonly Place[];
  readonly world: World;
  readonly traffic: Traffic;
  /** The server, and then the seats. */
  readonly participants: readonly Participant[];
  siteOf(stack: string): Site | null;
  timeOf(trueMs: number): number;
  fault(participant: Participant, details: FaultDetails): void;
  refuse(error: UsageError): void;
}

/** Watches a match for the inspector. Times are the world's. */
export interface StepListener {
  stepped(seat: number, call: Pick<Call, "atMs" | "input" | "after">, how: Turn | "predicted" | "replayed"): void;
  readonly settled: NonNullable<RewindContext["settled"]>;
  corrected(seat: number, atMs: number, cause: string, text: () => string): void;
}

interface Seat {
  readonly participant: Participant;
  readonly ledger: Ledger;
  readonly history: ServerHistory;
  readonly rewinds: Rewinds;
  /** The client's last call, the object that held the state after it, and that state when the next packet came. */
  last?: { readonly call: Call; readonly live: unknown; known: unknown; hasNews: boolean; isNew: boolean } | undefined;
  highest: number;
  /** When the server sent the newest packet that has reached the client. */
  heardMs: number;
  /** The last input that a binary wire has taken. */
  taken?: Input | undefined;
}

export class StepJournal {
  readonly patterns = new Patterns();
  listener: StepListener | undefined;
  readonly #setup: JournalSetup;
  readonly #slots: RewindContext["slots"];
  readonly #replayer: Replayer;
  readonly #copier: Copier;
  readonly #seats: readonly Seat[];
  readonly #courier: Courier;
  readonly #colyseus: ColyseusInputs;
  readonly #identities: Identities | undefined;
  readonly #seen = new Set<StepNeed>();
  /** The classes of the running machines and of the replaying one, which are matched by their lines. */
  readonly #classNames = new WeakMap<object, string>();
  readonly #ownClasses = new Map<string, object>();
  readonly #writes: WriteWatch<Seat>;
  #isInCall = false;
  #isOver = false;
  #hasHiddenState = false;
  #orderSite: Site | null | undefined;

  constructor(setup: JournalSetup) {
    const { step, participants, world, traffic, spec } = setup;
    this.#setup = setup;
    this.#writes = new WriteWatch(() => world.nowMs);
    this.#slots = { state: step.state === "this" ? 0 : 1 + (step.state ?? 0), input: 1 + inputIndexOf(step) };
    this.#replayer = new Replayer(this.#slots.state, setup.siteOf);
    this.#copier = new Copier((own) => this.#ownClasses.get(this.#classNames.get(own as object) ?? "") ?? own);
    const context: RewindContext = {
      replayer: this.#replayer,
      slots: this.#slots,
      clock: (atMs) => `${(setup.timeOf(atMs) / 1000).toFixed(3)} s`,
      fault: (seat, atMs, details) => {
        const isClients = details.kind === "unexplained" || details.kind === "stale-snapshot";
        setup.fault(participants[isClients ? seat + 1 : 0] as Participant, { ...details, tick: setup.timeOf(atMs) });
      },
      settled: (input, fate) => this.listener?.settled(input, fate),
      corrected: (seat, atMs, shape, text) => {
        this.listener?.corrected(seat, atMs, shape.cause, text);
        this.patterns.count(shape, () => {
          const { seed, network } = spec;
          return { seed, tick: setup.timeOf(atMs), seat, network, mode: EXISTING_MODE, explanation: text() };
        });
      },
    };
    this.#seats = participants.slice(1).map((participant, seat) => {
      const { health } = participant;
      const history = new ServerHistory();
      const rewinds = new Rewinds(seat, health, history, context);
      return {
        participant,
        ledger: new Ledger(seat, health, context),
        history,
        rewinds,
        highest: 0,
        heardMs: 0,
        last: undefined,
      };
    });
    const ledgers = this.#seats.map(({ ledger }) => ledger);
    this.#courier = new Courier(ledgers, () => world.nowMs);
    this.#colyseus = new ColyseusInputs(this.#courier, (seat) => this.#takeInput(seat, true) as Input);
    this.#identities =
      step.identify && new Identities(step.identify, ledgers.length, (seat, orNew) => this.#takeInput(seat, orNew));
    this.#follow(traffic);
  }

  /** What a machine's program runs with. */
  extrasFor({ seat }: Participant): Extras {
    // A page that is loaded again has none of its old prediction.
    const books = seat === null ? undefined : (this.#seats[seat] as Seat);
    books?.rewinds.close();
    if (books !== undefined) books.last = undefined;
    const call = (real: StepFunction, self: unknown, args: unknown[]): unknown => this.#call(books, real, self, args);
    const { step, places, refuse } = this.#setup;
    const hooks = createHooks(step, places, {
      refuse,
      wrap: (real) => new Proxy(real, { apply: call }),
      defined: (name, prototype) => this.#classNames.set(prototype, name),
      definedByColyseus: (prototype) => step.identify ?? this.#colyseus.patch(seat, prototype),
      writes: (place, target) => this.#isInCall || this.#writes.writes(place, target),
      stores: (place, target) => this.#isInCall || this.#writes.stores(place, target),
    });
    return { hooks, prepare: ({ global }) => global.define({ JSON: this.#courier.jsonFor(seat) }) };
  }

  /** What the instance that replays runs with. */
  extrasForReplays(machine: Machine): Extras {
    const { step, places, refuse } = this.#setup;
    const replayer = this.#replayer;
    const hooks = createHooks(step, places, {
      refuse,
      wrap: (real) => {
        replayer.step = real;
        return real;
      },
      defined: (name, prototype) => this.#ownClasses.set(name, prototype),
      writesOuter: ({ site }) => {
        if (replayer.isReplaying) replayer.outerWrite = site;
      },
    });
    return { hooks, prepare: ({ global }) => replayer.ambient.watch(global, machine) };
  }

  /** Books an input of a seat, and returns the value with its stamp. */
  mark<Value>(seat: number, value: Value): Value {
    const stamp = new Stamp(this.#newInput(seat));
    if (!isObject(value) || putStamp(value, stamp)) return value;
    return Object.freeze(
      Object.assign(Array.isArray(value) ? [] : Object.create(Object.getPrototypeOf(value)), value, { [STAMP]: stamp }),
    );
  }

  /** Notes an event of the server's. */
  emitted(name: string): void {
    this.#writes.emitted(name);
  }

  /** Closes the books. Returns what the match lacked for a diagnosis. */
  close(): StepNeed[] {
    const { world } = this.#setup;
    const needs = (Object.keys(STEP_NEEDS) as StepNeed[]).filter((need) => !this.#seen.has(need));
    for (const { participant, ledger, rewinds } of needs.length === 0 ? this.#seats : []) {
      rewinds.close();
      ledger.close(world.nowMs);
      participant.health.measured.add("ledger").add("corrections");
    }
    this.#isOver = true;
    return needs;
  }

  #follow(traffic: Traffic): void {
    const seatOf = (machine: Machine): Seat | undefined =>
      this.#seats.find(({ participant }) => participant.machine === machine);
    const isServer = (machine: Machine): boolean => machine === this.#setup.participants[0]?.machine;
    traffic.onSend.push((packet) => {
      const seat = isServer(packet.to) ? seatOf(packet.from)?.participant.seat : undefined;
      if (typeof seat === "number") this.#courier.sent(seat, packet);
      // A snapshot may hold a state that the server overwrites before its next call.
      const history = isServer(packet.from) ? seatOf(packet.to)?.history : undefined;
      if (history === undefined || history.touches.length === 0 || this.#isInCall) return;
      this.#guarded(() => history.look(history.live, this.#copier.state(history.live), this.#writes.storedAt));
    });
    traffic.onArrive = (from, to, packet) => {
      const seat = isServer(to) ? seatOf(from)?.participant.seat : undefined;
      if (typeof seat === "number") this.#courier.arrived(seat, packet);
      const client = isServer(from) ? seatOf(to) : undefined;
      if (client !== undefined) client.heardMs = Math.max(client.heardMs, packet?.sentAtMs ?? 0);
      const last = client?.last;
      if (last === undefined || last.hasNews) return;
      last.hasNews = true;
      last.known = this.#guarded(() => this.#copier.state(last.live));
    };
  }

  /** One call on a client, or on the server if `client` is undefined. */
  #call(client: Seat | undefined, real: StepFunction, self: unknown, args: unknown[]): unknown {
    if (this.#isInCall || this.#isOver) return Reflect.apply(real, self, args);
    this.#seen.add(client === undefined ? "server" : "client");
    const values = [this.#setup.step.export.includes(".") ? self : undefined, ...args];
    const state = values[this.#slots.state];
    const stamp = this.#guarded(() => this.#stampOf(client, values));
    const seat = stamp === undefined ? this.#writes.ownerOf(state) : this.#seats[stamp.input.seat];
    // A client's call with no stamp moves another player, and so does the server's for a state that no seat has.
    const isOurs = seat !== undefined && (client === undefined || (seat === client && stamp !== undefined));
    const given = [...args];
    const slots = isOurs ? this.#guarded(() => this.#copySlots(values, given)) : undefined;
    this.#isInCall = true;
    try {
      const result = Reflect.apply(real, self, given);
      if (slots !== undefined) {
        const live = stateAfter(state, result);
        this.#guarded(() => this.#book(seat as Seat, client === undefined, stamp, { slots, values, live }));
      }
      return result;
    } finally {
      this.#isInCall = false;
    }
  }

  #stampOf(client: Seat | undefined, values: Slots): Stamp | undefined {
    const [state, input] = [values[this.#slots.state], values[this.#slots.input]];
    if (this.#identities !== undefined)
      return this.#identities.of({ state, input, args: values.slice(1), seat: client?.participant.seat ?? null });
    if (!this.#courier.isAmbiguous) return stampOf(input);
    throw new UsageError(
      "Several seats sent the same text, and the server parsed it later, so the lab cannot tell whose input it is. Put the player's id into each message, or set existing.step.identify.",
    );
  }

  /** Copies the values of a call, and has the functions among `given` note their answers. */
  #copySlots(values: Slots, given: unknown[]): unknown[] {
    const copier = this.#copier;
    copier.hasUsedBulk = false;
    return values.map((value, index) => {
      if (index === this.#slots.state) return copier.state(value);
      if (typeof value !== "function" || index === 0) return copier.argument(value);
      const answers = new Answers();
      given[index - 1] = answers.recording(value as StepFunction, (result) => copier.argument(result));
      return answers;
    });
  }

  #book(
    seat: Seat,
    isServer: boolean,
    stamp: Stamp | undefined,
    { slots, values, live }: { slots: unknown[]; values: Slots; live: unknown },
  ): void {
    const { history, ledger, rewinds, last } = seat;
    const atMs = this.#setup.world.nowMs;
    const before = slots[this.#slots.state];
    const parts: object[] | undefined = isServer ? [] : undefined;
    const after = this.#copier.state(live, parts);
    if (parts !== undefined) this.#writes.own(seat, parts);
    const call = { atMs, input: stamp?.input, slots, before, after };
    if (stamp !== undefined) this.#seen.add(isServer ? "server-input" : "client-input");
    if (isServer) {
      this.#audit(this.#setup.participants[0] as Participant, slots, values, after);
      history.look(
        values[this.#slots.state],
        before,
        this.#writes.storedAt,
        (stamp?.packet ?? stamp?.input.packet)?.line,
      );
      const turn = ledger.stepped(stamp, atMs, () => (this.#orderSite ??= this.#caller()));
      history.addCall(call, turn, live);
      this.listener?.stepped(seat.participant.seat as number, call, turn);
      return;
    }
    const { input } = stamp as Stamp;
    const hasNews = last?.hasNews === true;
    const isNew = input.number > seat.highest || (last?.call.input === input && last.isNew && !hasNews);
    if (isNew) input.clientSteps++;
    this.listener?.stepped(input.seat, call, isNew ? "predicted" : "replayed");
    if (isNew || this.#copier.hasUsedBulk) this.#audit(seat.participant, slots, values, after);
    if (!isNew) rewinds.site ??= this.#caller();
    seat.highest = Math.max(seat.highest, input.number);
    seat.last = { call, live, known: undefined, hasNews: false, isNew };
    rewinds.add({ atMs, input, slots, before, after, hasNews, known: last?.known, heardMs: seat.heardMs });
  }

  /** Replays a call on the other instance, where only its arguments can give it the same result. */
  #audit(participant: Participant, slots: unknown[], values: Slots, after: unknown): void {
    const replayer = this.#replayer;
    const { step, timeOf, world, fault } = this.#setup;
    if (replayer.step === undefined)
      throw new UsageError(`The server does not load ${step.module} as it starts. Import it in the server's entry.`);
    let flaw = replayer.flawOf(slots, after);
    if (flaw !== undefined && this.#copier.hasUsedBulk) {
      this.#copier.refreshBulks(slots, values);
      flaw = replayer.flawOf(slots, after);
    }
    const tick = timeOf(world.nowMs);
    for (const details of replayer.ambient.take()) fault(participant, { ...details, tick });
    if (flaw === undefined || this.#hasHiddenState) return;
    this.#hasHiddenState = true;
    fault(participant, {
      kind: "hidden-state",
      tick,
      field: flaw.field,
      site: replayer.outerWrite ?? this.#caller(),
      message: `A step on ${participant.label} gives another result on a fresh instance of the game, with the same arguments (${flaw.text}).`,
      fix: HIDDEN_STATE_FIX,
    });
  }

  #newInput(seat: number): Input {
    const { ledger, participant } = this.#seats[seat] as Seat;
    const input = ledger.mark(this.#setup.world.nowMs);
    participant.health.inputs.sent++;
    if (this.#identities !== undefined) this.#courier.postBinary(input);
    return input;
  }

  /** The input that a seat has just marked and that no binary wire has taken, or else a new one if `orNew` is set. */
  #takeInput(number: number, orNew: boolean): Input | undefined {
    const seat = this.#seats[number] as Seat;
    const { newest } = seat.ledger;
    const isFree = newest !== seat.taken && newest?.markedAtMs === this.#setup.world.nowMs;
    if (!isFree && !orNew) return undefined;
    seat.taken = isFree ? newest : this.#newInput(number);
    return seat.taken;
  }

  #caller(): Site | null {
    return this.#setup.siteOf(String(errorWithStack("step").stack));
  }

  /** The game must never see an error of the journal's. One that a config can mend ends the match with no verdict. */
  #guarded<Result>(work: () => Result): Result | undefined {
    try {
      return work();
    } catch (error) {
      const cause = `The lab cannot follow the calls of ${this.#setup.step.export}. ${(error as Error).message}.`;
      const fix = "Name a function that takes less of the game, or remove existing.step.";
      this.#setup.refuse(error instanceof UsageError ? error : new UsageError(`${cause} ${fix}`));
      this.#isOver = true;
      return undefined;
    }
  }
}

function inputIndexOf({ state, input }: ExistingStep): number {
  return input ?? (state === "this" ? 0 : 1);
}
