import type { Model } from "../../../game/model.js";
import type { Move, Tick } from "../../../simulate/tick.js";

/** An event or a change of input that a match has had this often is no longer where a rare branch hides. */
const FAMILIAR_AFTER = 32;

type Fields = Readonly<Record<string, unknown>>;

/** Picks the ticks in which rare branches run: those with a join, a leave, a command, or an unfamiliar event or input. */
export class Novelty {
  readonly #model: Model;
  readonly #events = new Map<string, number>();
  /** By field of the input, how often it has changed. */
  readonly #changes = new Map<string, number>();
  /** By seat. */
  readonly #lastInputs: unknown[] = [];

  constructor(model: Model) {
    this.#model = model;
    for (const name of Object.keys(model.input.create() as Fields)) this.#changes.set(name, 0);
  }

  /** Call it for each tick, in turn. */
  isNovel(tick: Tick): boolean {
    let isNovel = tick.commands.length > 0 || tick.rostered !== null;
    for (const { name } of tick.events) {
      const count = (this.#events.get(name) ?? 0) + 1;
      this.#events.set(name, count);
      isNovel ||= count <= FAMILIAR_AFTER;
    }
    for (let index = 0; index < tick.moveCount; index++)
      isNovel = this.#hasNovelInput(tick.moves[index] as Move) || isNovel;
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
