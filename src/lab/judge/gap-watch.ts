import type { Tick } from "../../simulate/tick.js";
import { type Coverage, type Marks, RULES } from "../machine/coverage.js";
import type { Machine } from "../machine/machine.js";
import type { MatchGaps } from "../results/not-reached.js";

/**
 * Notes what a match leaves out. Only the authority counts, because only its ticks are audited: a line that a bot, a
 * wrong prediction or one of the audit's own experiments ran has not been checked.
 */
export class GapWatch {
  readonly #canEnd: boolean;
  readonly #marks: Marks;
  readonly #commands = new Set<string>();
  #hasEnded = false;

  /** `marks` are those of the authority's machine. */
  constructor(coverage: Coverage, marks: Marks) {
    this.#canEnd = coverage.canEnd;
    this.#marks = marks;
  }

  /** Call it for each confirmed tick. */
  watch(tick: Tick): void {
    for (const { name } of tick.commands) this.#commands.add(name);
    this.#hasEnded ||= tick.ended;
  }

  close({ config: { game }, ranRules }: Machine, isTimeUp: boolean): MatchGaps {
    return {
      rules: RULES.filter((rule) => game[rule] !== undefined && !ranRules.has(rule)),
      commands: Object.keys({ ...game.commands, ...game.serverCommands }).filter((name) => !this.#commands.has(name)),
      isCutOff: isTimeUp && this.#canEnd && !this.#hasEnded,
      blocks: this.#marks.unreached(),
    };
  }
}
