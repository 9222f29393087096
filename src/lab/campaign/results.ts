import {
  appendFileSync,
  closeSync,
  existsSync,
  mkdirSync,
  openSync,
  readdirSync,
  readFileSync,
  readSync,
  statSync,
  truncateSync,
} from "node:fs";
import { open } from "node:fs/promises";
import { join } from "node:path";
import { UsageError } from "../../node/usage-error.js";
import type { MatchResult } from "../results/match-result.js";
import { decodeRecord, encodeRecord, findRecords, type RecordSpan } from "./records.js";

/** A file holds this many matches of one series, so that finding one never needs an index of them all. */
const PAGE_MATCHES = 1024;
const PAGE_NAME = /^(\w+)\.(\d{1,6})\.bin$/;
/** The size limit of a results file, which is twice what a file of the largest matches takes. */
const MAX_PAGE_BYTES = 2 ** 29;

interface Page {
  readonly number: number;
  readonly path: string;
  readonly extents: Map<number, RecordSpan>;
  /** Where the file's last whole record ends. */
  end: number;
  isTorn: boolean;
}

/** A campaign's `results` folder. A series is the matches of one cell, by their numbers. */
export class Results {
  readonly #folder: string;
  /** By series: the number after the last that any page could hold. */
  readonly #ends = new Map<string, number>();
  /** By series, the newest first. Matches finish out of turn, so two are in use at a page's edge. */
  readonly #pages = new Map<string, Page[]>();
  readonly #unsynced = new Set<string>();

  constructor(campaign: string) {
    this.#folder = join(campaign, "results");
    for (const name of existsSync(this.#folder) ? readdirSync(this.#folder) : []) {
      const [, series, page] = PAGE_NAME.exec(name) ?? [];
      if (series !== undefined) this.#extend(series, Number(page));
    }
  }

  /** No match of a series from this number on is saved. */
  endOf(series: string): number {
    return this.#ends.get(series) ?? 0;
  }

  /** Whether any series whose name begins so has a file. */
  hasSeries(prefix: string): boolean {
    return [...this.#ends.keys()].some((series) => series.startsWith(prefix));
  }

  /** The result of a match, unless it is missing or damaged, or was played with another seed. */
  read(series: string, index: number, seedOf: () => number): MatchResult | undefined {
    const record = this.#recordAt(series, index);
    const held = record && decodeRecord(record);
    return held !== undefined && held.seed === seedOf() ? held.result : undefined;
  }

  /** Once this returns, the result outlives the process. After `sync` it outlives the machine. */
  write(series: string, index: number, seed: number, result: MatchResult): void {
    this.#append(series, index, encodeRecord(index, seed, result));
  }

  /** Takes each result of another campaign that this one lacks. It yields now and then, for timers to run. */
  *absorb(other: Results): Generator<void> {
    for (const [series, end] of other.#ends) {
      for (let index = 0; index < end; index++) {
        const [record, own] = [other.#recordAt(series, index), this.#recordAt(series, index)];
        if (record && !(own && decodeRecord(own)) && decodeRecord(record)) this.#append(series, index, record);
        if (index % PAGE_MATCHES === 0) yield;
      }
    }
  }

  async sync(): Promise<void> {
    for (const path of [...this.#unsynced]) {
      this.#unsynced.delete(path);
      const file = await open(path, "r+");
      await file.datasync().finally(() => file.close());
    }
  }

  #extend(series: string, page: number): void {
    this.#ends.set(series, Math.max(this.endOf(series), (page + 1) * PAGE_MATCHES));
  }

  #recordAt(series: string, index: number): Buffer | undefined {
    if (index >= this.endOf(series)) return undefined;
    const { path, extents } = this.#pageOf(series, index);
    const extent = extents.get(index);
    if (extent === undefined) return undefined;
    const record = Buffer.alloc(extent.end - extent.start);
    const file = openSync(path, "r");
    try {
      readSync(file, record, 0, record.length, extent.start);
    } finally {
      closeSync(file);
    }
    return record;
  }

  #append(series: string, index: number, record: Buffer): void {
    const page = this.#pageOf(series, index);
    if (!existsSync(this.#folder)) mkdirSync(this.#folder);
    if (page.isTorn && existsSync(page.path)) truncateSync(page.path, page.end);
    // It stays so if the write fails half way.
    page.isTorn = true;
    appendFileSync(page.path, record);
    page.isTorn = false;
    page.extents.set(index, { start: page.end, end: page.end + record.length });
    page.end += record.length;
    this.#extend(series, page.number);
    this.#unsynced.add(page.path);
  }

  #pageOf(series: string, index: number): Page {
    const number = Math.floor(index / PAGE_MATCHES);
    const pages = this.#pages.get(series) ?? [];
    const known = pages.find((page) => page.number === number);
    if (known !== undefined) return known;
    const path = join(this.#folder, `${series}.${number}.bin`);
    const size = statSync(path, { throwIfNoEntry: false })?.size ?? 0;
    if (size > MAX_PAGE_BYTES) throw new UsageError(`${path} is too large to be a campaign's. Remove it.`);
    const file = size === 0 ? Buffer.alloc(0) : readFileSync(path);
    const { extents, end } = findRecords(file);
    const page = { number, path, extents, end, isTorn: end < file.length };
    this.#pages.set(series, [page, ...pages.slice(0, 1)]);
    return page;
  }
}
