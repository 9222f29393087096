import { isDeepStrictEqual } from "node:util";
import type { Model } from "../../../game/model.js";
import type { State } from "../../../game/state.js";
import type { Site } from "../../../project/sites.js";
import { type Call, RuleError } from "../../../simulate/call.js";
import type { Tick } from "../../../simulate/tick.js";
import type { FaultLog } from "../../faults/fault-log.js";
import {
  type Collection,
  emptyLike,
  type Redirect,
  redirectCollections,
  rekey,
  withWatchedCollections,
} from "../../machine/collection-watch.js";
import { childPath, entriesOf, leftBy, targetPath } from "../../machine/places.js";
import { SERVER, whereOn } from "../../results/whereabouts.js";
import type { Instance } from "./twin.js";

/** Until a lent key is seen, the first ticks are run, and then only chosen ones. */
const FIRST_TICKS = 30;

/** Stands for one player, entity or nested object through all its copies. */
interface Identity {
  path: string;
}

/** Where a rule first found an entry that an earlier call had stored. */
interface Lookup {
  readonly site: Site | null;
  readonly rule: string;
  readonly path: string;
}

/**
 * Finds a collection that carries something from call to call under a lent key. On this instance such keys work as their
 * author expects: an entry follows its player or entity from copy to copy. A tick that finds such an entry is run again
 * with the collection empty at each call. A memo or a scratch collection gives the same result both ways.
 */
export class KeyProbe {
  readonly #instance: Instance;
  readonly #model: Model;
  readonly #faults: FaultLog;
  /** Whether every tick is run, with or without a lent key. */
  readonly #runsAlways: boolean;
  #hasSeenLentKey = false;
  #byPath = new Map<string, Identity>();
  /** What the running call was lent. */
  #lent = new Map<object, Identity>();
  /** The object keys that the running call has stored. */
  #stored: (readonly [Collection, object])[] = [];
  /** For each collection, the copies that earlier calls left in it as keys. */
  readonly #keys = new WeakMap<Collection, Map<Identity, object>>();
  readonly #lookups = new WeakMap<Collection, Lookup>();
  #hasReported = false;
  /** The collections in which this tick has found an earlier call's entry. */
  readonly #found = new Set<Collection>();
  /** During a second run, the collections that start each call empty, with what stands in for each. */
  #emptied: Map<Collection, Collection> | undefined;
  /** For each of those that was filled again, whether it got just the values that it had, as a memo does. */
  readonly #refills = new Map<Collection, boolean>();

  /** `code` is the project's bundle. */
  constructor(instance: Instance, faults: FaultLog, code: string) {
    this.#instance = instance;
    this.#model = instance.machine.model;
    this.#faults = faults;
    this.#runsAlways = /\bWeak(Map|Set)\b/.test(code);
    instance.machine.watcher = { enter: (call) => this.#enter(call), exit: (call) => this.#exit(call) };
  }

  /** From then on it needs every tick, to follow each key from copy to copy. */
  get hasSeenLentKey(): boolean {
    return this.#hasSeenLentKey;
  }

  /** Checks a tick that the host has just run. `isChosen` marks one that is unlike those before it, or a sample. */
  watch(previous: State, tick: Tick, isChosen: boolean): void {
    if (this.#hasReported) return;
    if (!(this.#hasSeenLentKey || this.#runsAlways || isChosen || tick.number < FIRST_TICKS)) return;
    const rerun = (emptied?: readonly Collection[]) => {
      this.#emptied = emptied && new Map(emptied.map((collection) => [collection, collection]));
      return withWatchedCollections(this.#hasSeenLentKey, () => this.#instance.twin.rerun(previous, tick));
    };
    this.#found.clear();
    const kept = rerun();
    const found = [...this.#found];
    if (found.length === 0) return;
    this.#refills.clear();
    const lost = rerun(found);
    // The host agrees with the first run where a copy is reused, and with the second where it is made anew.
    if ((kept === undefined) === (lost === undefined)) return;
    // Hidden state of another kind would not give the same answer twice.
    if ((rerun(found) === undefined) !== (lost === undefined)) return;
    const outcome = kept ?? lost;
    const culprit = (found.find((collection) => !this.#refills.get(collection)) ?? found[0]) as Collection;
    const { site, rule, path } = this.#lookups.get(culprit) as Lookup;
    this.#hasReported = true;
    this.#faults.add({
      kind: "lent-key",
      site,
      field: outcome instanceof RuleError ? null : outcome?.field,
      tick: tick.number,
      where: whereOn(SERVER, rule),
      message:
        `${rule} uses a ${emptyLike(culprit).constructor.name} that outlives the call, with ${path || "the state"} as a key. ` +
        "Each call gets a temporary copy of the state, so what an earlier call stored is lost, or found only by accident.",
    });
  }

  #enter(call: Call): void {
    this.#lent = new Map();
    if (this.#hasSeenLentKey) {
      const lend = (object: object, path: string): void => {
        const identity = this.#byPath.get(path) ?? { path };
        this.#byPath.set(path, identity);
        this.#lent.set(object, identity);
      };
      visit(this.#model, call.view, "", lend);
      visit(this.#model, call.target, targetPath(call), lend);
    }
    for (const collection of this.#emptied?.keys() ?? []) this.#emptied?.set(collection, emptyLike(collection));
    redirectCollections(this.#emptied === undefined ? this.#follow : this.#forget);
  }

  #exit(call: Call): void {
    redirectCollections();
    for (const [collection, standIn] of this.#emptied ?? []) this.#noteRefill(collection, standIn);
    if (this.#emptied !== undefined || !(this.#hasSeenLentKey || this.#stored.length > 0)) return;
    const lent = this.#lent;
    // An object that the rule has moved keeps its identity, and one that it has made gets a new one.
    const keep = (object: object, path: string): void => {
      const identity = lent.get(object) ?? { path };
      identity.path = path;
      lent.set(object, identity);
      this.#byPath.set(path, identity);
    };
    if (call.rule === "step") this.#byPath = new Map();
    if (!this.#hasSeenLentKey) visit(this.#model, call.view, "", keep);
    for (const [root, path] of leftBy(call)) visit(this.#model, root, path, keep);
    for (const [collection, key] of this.#stored) {
      const identity = lent.get(key);
      if (identity === undefined) continue;
      this.#hasSeenLentKey = true;
      this.#keys.set(collection, (this.#keys.get(collection) ?? new Map()).set(identity, key));
    }
    this.#stored = [];
  }

  #noteRefill(collection: Collection, standIn: Collection): void {
    for (const [copy, identity] of this.#lent) {
      const earlier = this.#keys.get(collection)?.get(identity);
      if (earlier === undefined || !standIn.has(copy)) continue;
      const value = standIn.get?.(copy) ?? true;
      const isSame = value !== true && isDeepStrictEqual(value, collection.get?.(earlier));
      this.#refills.set(collection, isSame && this.#refills.get(collection) !== false);
    }
  }

  /** Moves the entries that an access is about to need from earlier copies to the ones that this call was lent. */
  readonly #follow: Redirect = (collection, access, key) => {
    if (access === "store") this.#stored.push([collection, key as object]);
    const keys = this.#keys.get(collection);
    if (keys === undefined) return collection;
    for (const [copy, identity] of key === undefined ? this.#lent : [[key, this.#lent.get(key)] as const]) {
      const earlier = identity && keys.get(identity);
      if (identity === undefined || earlier === undefined) continue;
      keys.delete(identity);
      if (!collection.has(earlier)) continue;
      rekey(collection, earlier, copy);
      this.#stored.push([collection, copy]);
      if (access === "store") continue;
      this.#found.add(collection);
      if (this.#lookups.has(collection)) continue;
      const rule = this.#instance.machine.lastCall?.rule ?? "";
      this.#lookups.set(collection, { site: this.#faults.siteOf(new Error()), rule, path: identity.path });
    }
    return collection;
  };

  readonly #forget: Redirect = (collection, _access, key) =>
    key === undefined || this.#lent.has(key) ? (this.#emptied?.get(collection) ?? collection) : collection;
}

/** Calls `each` once for every object in a value, with its path. */
function visit(model: Model, root: unknown, rootPath: string, each: (object: object, path: string) => void): void {
  if (typeof root !== "object" || root === null) return;
  const paths = new Map<object, string>([[root, rootPath]]);
  for (const [object, path] of paths) {
    each(object, path);
    for (const [key, child] of entriesOf(object)) {
      if (typeof child === "object" && child !== null && !paths.has(child))
        paths.set(child, childPath(model, path, object, key, child));
    }
  }
}
