import type { Model } from "../../../game/model.js";
import type { State } from "../../../game/state.js";
import type { Move, Tick } from "../../../simulate/tick.js";

/** An event or a change of input that a match has had this often is no longer where a rare branch hides. */
const FAMILIAR_AFTER = 32;
/** The same for a field of the state, of which a game has many more. */
const FIELD_FAMILIAR_AFTER = 8;

type Fields = Readonly<Record<string, unknown>>;

/**
 * Picks the ticks in which rare branches run: those with a join, a leave, a command, an unfamiliar event or input, or a
 * change to a top-level scalar of the world or a player that has seldom changed.
 */
export class Novelty {
  readonly #model: Model;
  readonly #events = new Map<string, number>();
  /** By field of the input, how often it has changed. */
  readonly #changes = new Map<string, number>();
  readonly #worldChanges: Map<string, number>;
  readonly #playerChanges: Map<string, number>;
  /** By seat. */
  readonly #lastInputs: unknown[] = [];

  constructor(model: Model) {
    this.#model = model;
    this.#worldChanges = scalarsOf(model.world.create());
    this.#playerChanges = scalarsOf(model.player.create());
    for (const name of Object.keys(model.input.create() as Fields)) this.#changes.set(name, 0);
  }

  /** Call it for each tick, in turn. */
  isNovel(previous: State, tick: Tick): boolean {
    let isNovel = tick.commands.length > 0 || tick.rostered !== null;
    for (const { name } of tick.events) {
      const count = (this.#events.get(name) ?? 0) + 1;
      this.#events.set(name, count);
      isNovel ||= count <= FAMILIAR_AFTER;
    }
    for (let index = 0; index < tick.moveCount; index++)
      isNovel = this.#hasNovelInput(tick.moves[index] as Move) || isNovel;
    const { world, players } = tick.state;
    isNovel = hasNovelChange(this.#worldChanges, previous.world, world) || isNovel;
    for (let index = 0; tick.rostered === null && index < players.length; index++)
      isNovel = hasNovelChange(this.#playerChanges, previous.players[index], players[index]) || isNovel;
    return isNovel;
  }

  #hasNovelInput({ seat, input }: Move): boolean {
    const ops = this.#model.input;
    const last = this.#lastInputs[seat] ?? ops.create();
    let isNovel = false;
    if (!ops.equal(last, input)) {
      for (const [name, count] of this.#changes) {
        // A field that holds an object counts as changed with any other.
        if ((last as Fields)[name] === (input as Fields)[name]) continue;
        isNovel = true;
        if (count < FAMILIAR_AFTER) this.#changes.set(name, count + 1);
        else this.#changes.delete(name);
      }
    }
    this.#lastInputs[seat] = ops.copy(last, input);
    return isNovel;
  }
}

/** A count of zero for each field of a struct that holds no object. */
function scalarsOf(struct: unknown): Map<string, number> {
  const scalars = Object.entries(struct ?? {}).filter(([, value]) => typeof value !== "object" || value === null);
  return new Map(scalars.map(([name]) => [name, 0]));
}

/** Counts the changes of the fields in `changes`, and drops each field once it is familiar. */
function hasNovelChange(changes: Map<string, number>, before: unknown, after: unknown): boolean {
  let isNovel = false;
  for (const [name, count] of changes) {
    if ((before as Fields | undefined)?.[name] === (after as Fields)[name]) continue;
    isNovel = true;
    if (count + 1 < FIELD_FAMILIAR_AFTER) changes.set(name, count + 1);
    else changes.delete(name);
  }
  return isNovel;
}
