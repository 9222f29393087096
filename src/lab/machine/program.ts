import { modelOf, withMode } from "../../game/model.js";
import type { Mode } from "../../game/types.js";
import type { ProjectCode } from "../../project/bundle.js";
import type { LoadedConfig } from "../../project/config/config.js";
import { compileBundle, type Factory } from "../../project/factory.js";
import { Sites } from "../../project/sites.js";
import type { Coverage } from "./coverage.js";
import { type Defers, defersIn } from "./deferrals.js";
import { type LoadCalls, traceLoad } from "./load-calls.js";
import type { Tracer } from "./tracer.js";

/** A project, ready to be run in this thread. */
export interface Program {
  readonly bundle: ProjectCode;
  readonly factory: Factory;
  readonly sites: Sites;
  /** The config of an instance that plays no match. */
  readonly config: LoadedConfig;
  readonly loadCalls: LoadCalls;
  /** Whether its code may sort. */
  readonly sorts: boolean;
  /** Whether the code may make an instance of a class, a map or a set. */
  readonly hasClasses: boolean;
  /** How its code may leave work for later. Without this, its machines have real timers, and nothing watches them. */
  readonly defers?: Defers;
  /** Told of each confirmed tick, for whoever watches for a rule that never returns. */
  readonly heartbeat?: (tick: number) => void;
  /** Told each time that a rule returns, which shows that a tick that takes long is not stuck. */
  readonly onReturn?: () => void;
  /** Set for a run whose purpose is to find the line of a known fault. */
  readonly tracer?: Tracer;
  /** Set for a run in which the veteran and the restorer take every tick, to find why two machines disagreed. */
  readonly auditsEveryTick?: boolean;
  /** The tick of a fault that is being looked into. It gets every check, as it may have had for running new code. */
  readonly suspectTick?: number | undefined;
  /** Set if its code marks the blocks of the rules that run. */
  readonly coverage?: Coverage;
}

/** Compiles a bundle, and runs it once to see what it does as it loads. */
export async function programOf(bundle: ProjectCode, factory = compileBundle(bundle)): Promise<Program> {
  const sites = new Sites(bundle);
  sites.deepenStacks();
  const { config, loadCalls } = await traceLoad(factory, sites);
  return {
    bundle,
    factory,
    sites,
    config,
    loadCalls,
    defers: defersIn(bundle.code),
    hasClasses: /\b(class|prototype|Map|Set)\b/.test(bundle.code),
    sorts: /\b(sort|toSorted)\b/.test(bundle.code),
  };
}

/** The same program, with its game under a mode that need not be its own. */
export function inMode(program: Program, mode: Mode): Program {
  if (modelOf(program.config.game).netcode.mode === mode) return program;
  return withFactory({ ...program, config: configIn(program.config, mode) }, program.factory);
}

/** The same program, from other code. Its instances keep the program's mode. */
export function withFactory(program: Program, factory: Factory): Program {
  const { mode } = modelOf(program.config.game).netcode;
  return {
    ...program,
    factory: { instantiate: async (globals) => configIn(await factory.instantiate(globals), mode) },
  };
}

function configIn(config: LoadedConfig, mode: Mode): LoadedConfig {
  return { ...config, game: withMode(config.game, mode) };
}
