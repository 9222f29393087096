import { setTimeout as sleep } from "node:timers/promises";
import type { CDPSession, Page } from "playwright-core";
import type { Model } from "../../game/model.js";
import { errorAt, type Site } from "../../project/sites.js";
import type { Call } from "../../simulate/call.js";
import type { Incident } from "../plan/conditions.js";
import type { PageControl } from "./page/main.js";
import { CONTROL, Packer, type PageReport, REPORT, type ReportBatch, type Thrown } from "./page/reports.js";
import type { PageSites } from "./page-sites.js";
import type { Invitation, LiveSeat, SeatBooks, SeatOwner, SeatPlan } from "./seat/seat.js";

/** A page that says nothing for this long has hung. It is less than the wait for agreement, so that this is said first. */
const SILENCE_MS = 8000;
const WATCH_MS = 250;
/** How long a hung page has to say where it is. */
const PAUSE_MS = 3000;

/** A seat that is played in a page: it passes commands on, hands over the page's reports, and notices if it hangs. */
export class PageSeat implements LiveSeat {
  readonly #page: Page;
  readonly #debugger: CDPSession;
  readonly #sites: PageSites;
  readonly #owner: SeatOwner;
  readonly #packer: Packer;
  readonly #over: Promise<void>;
  #beOver: (failure?: unknown) => void = () => {};
  #isOver = false;
  #watchdog: NodeJS.Timeout | undefined;
  #silentMs = 0;
  #tick = 0;
  #books: SeatBooks = { lines: [], droppedTicks: 0 };

  /** `session` is the page's own. */
  constructor(page: Page, session: CDPSession, sites: PageSites, model: Model, owner: SeatOwner) {
    this.#page = page;
    this.#debugger = session;
    this.#sites = sites;
    this.#owner = owner;
    this.#packer = new Packer(model);
    this.#over = new Promise((resolve, reject) => {
      this.#beOver = (failure) => {
        this.#isOver = true;
        clearInterval(this.#watchdog);
        if (failure === undefined) resolve();
        else reject(failure);
      };
    });
    // A failure is thrown by `finish`.
    this.#over.catch(() => undefined);
  }

  /** Loads the page, and the project in it. */
  async open(plan: SeatPlan): Promise<void> {
    // A page that hangs can be paused only by a debugger that was there before. A `debugger;` must not stop it.
    await this.#debugger.send("Debugger.enable");
    await this.#debugger.send("Debugger.setBreakpointsActive", { active: false });
    await this.#page.exposeFunction(REPORT, (text: string) => this.#receive(text));
    await this.#page.goto(new URL("/", plan.url).href);
    // Counted in the watchdog's own turns, so that a stall of this process is not blamed on the page.
    this.#watchdog = setInterval(() => {
      this.#silentMs += WATCH_MS;
      if (this.#silentMs === SILENCE_MS) void this.#hung(plan.seat);
    }, WATCH_MS);
    const thrown = (await Promise.race([this.#ask("open", plan), this.#over])) as Thrown | null | undefined;
    if (!thrown) return;
    const site = this.#sites.ofStack(thrown.stack) ?? { site: "The project", source: "" };
    throw errorAt(site, `In a browser, loading it threw ${thrown.name}: ${thrown.message}`);
  }

  join(invitation: Invitation): void {
    if (this.#isOver) this.#owner.departed({ why: "left" });
    else void this.#ask("join", invitation);
  }

  befall(incident: Incident): void {
    void this.#ask("befall", incident);
  }

  heal(): void {
    void this.#ask("heal");
  }

  async finish(): Promise<SeatBooks> {
    void this.#ask("finish");
    await this.#over;
    return this.#books;
  }

  /** A page that cannot answer is the watchdog's to report. */
  #ask(name: keyof PageControl, argument?: unknown): Promise<unknown> {
    const request = { control: CONTROL, name, argument };
    return this.#page
      .evaluate((asked) => Reflect.get(globalThis, asked.control)[asked.name](asked.argument), request)
      .catch(() => undefined);
  }

  #receive(text: string): void {
    if (this.#isOver) return;
    try {
      const { reports, books, isLast }: ReportBatch = JSON.parse(text);
      this.#silentMs = 0;
      this.#books = books;
      for (const report of reports) this.#handOver(report);
      if (isLast) this.#beOver();
    } catch (error) {
      // Left alone, it would be thrown in the page, where nobody looks.
      this.#beOver(error);
    }
  }

  #handOver(report: PageReport): void {
    const owner = this.#owner;
    const { listener } = owner;
    const packer = this.#packer;
    switch (report[0]) {
      case "snapshot":
        this.#tick = report[1];
        listener.snapshot({ tick: report[1], state: packer.unpackState(report[2]), atMs: 0, isWhole: report[3] });
        break;
      case "event":
        listener.event(packer.unpackEvent(report[2], report[1]), 0);
        break;
      case "corrected":
        listener.corrected(packer.unpackCorrection(report[1]));
        break;
      case "rewound":
        listener.rewound(packer.unpackState(report[1]), packer.unpackState(report[2]), report[3]);
        break;
      case "told":
        Reflect.apply(listener[report[1]], listener, report[2]);
        break;
      case "ruleFault":
        owner.observer.fault(report[1] as Call, report[2]);
        break;
      case "fault":
        owner.faults.add(report[1]);
        break;
      case "departed":
        owner.departed(report[1]);
        break;
      case "threw":
        owner.threw(this.#sites.revive(report[1]), report[2]);
        break;
      case "transport":
        owner.transportMeasured(report[1]);
    }
  }

  async #hung(seat: number): Promise<void> {
    const paused = new Promise<Site | null>((resolve) => {
      this.#debugger.once("Debugger.paused", ({ callFrames }) =>
        resolve(this.#sites.ofFrames(callFrames.map((frame) => frame.location))),
      );
    });
    this.#debugger.send("Debugger.pause").catch(() => undefined);
    const site = await Promise.race([paused, sleep(PAUSE_MS, null)]);
    const where = site === null ? "It may have crashed, or been starved of time." : "This line was running.";
    const message = `The page of seat ${seat} did not answer for ${SILENCE_MS / 1000} s. ${where}`;
    this.#owner.faults.add({ kind: "hung", about: "page", tick: this.#tick, site, message });
    this.#owner.departed({ why: "left" });
    this.#beOver();
  }
}
