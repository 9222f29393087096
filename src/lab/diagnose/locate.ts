import type { Node } from "acorn";
import { modelOf } from "../../game/model.js";
import type { Site } from "../../project/sites.js";
import { DISAGREEMENTS } from "../faults/origins.js";
import type { Program } from "../machine/program.js";
import { siteOfNode } from "../machine/rewrite.js";
import type { Play } from "../machine/tracer.js";
import type { FindingKind } from "../results/check-report.js";
import { type Fault, isNaNFault } from "../results/fault.js";
import { SERVER } from "../results/whereabouts.js";
import { BuildTrace } from "./build-trace.js";
import { withCaller } from "./caller.js";
import { isSameRead, isStatefulRegExp, type Reads, ReadTrace } from "./read-trace.js";
import { WriteLog } from "./write-log.js";

/** The most expressions that are tried as the cause. Each costs up to two more runs of the match. */
const MAX_SUSPECTS = 12;
const MAX_EXPRESSION_LENGTH = 60;
const RETURNS_VALUE = /\breturn [^;]/;
const RETURNING_RULES = ["setup", "spawn", "idle"];

/**
 * Returns the fault with the line that is to blame, where one is. `play` must play the match that showed it. The
 * result's key is the same for two faults that turn out to be one bug.
 */
export async function locate(fault: Fault, play: Play, program: Program): Promise<Fault> {
  return withCaller(await locateLine(fault, play, program), play, program);
}

async function locateLine(fault: Fault, play: Play, program: Program): Promise<Fault> {
  const mayBeRestore = fault.kind === "hidden-state" && modelOf(program.config.game).opaqueFields.length > 0;
  if (DISAGREEMENTS.includes(fault.kind) || mayBeRestore) {
    const behind = await faultBehind(play, program, mayBeRestore ? ["bad-restore"] : ["bad-restore", "hidden-state"]);
    if (behind !== undefined) return behind;
  }
  if (fault.site !== null || fault.where === undefined || fault.kind === "threw" || fault.kind === "hung") return fault;
  if (fault.kind === "hidden-state") return locateRead(fault, play, program);
  if (fault.code === "lost-result") return { ...fault, site: lineInRule(fault, program, RETURNS_VALUE) };
  const log = new WriteLog(fault, modelOf(program.config.game));
  await play({ ...program, tracer: log });
  const write = log.culprit();
  const exact = (write && program.sites.ofStack(write.stack)) ?? (await locateReturned(fault, play, program));
  const site = exact ?? lineInRule(fault, program, namingOf(fault.field));
  if (site === null) return fault;
  const key = exact === null ? fault.key : `${fault.kind} ${site.site}`;
  // Blame the first field that the NaN went to, because the reported field may only have been computed from it.
  const nanPath = isNaNFault(fault) ? write?.nanPath : undefined;
  if (nanPath !== undefined && fault.field !== null) {
    return { ...fault, key, site, field: nanPath, message: fault.message.replace(fault.field, () => nanPath) };
  }
  // Of two places that share an object, the one that was assigned is at fault.
  return { ...fault, key, site, field: write?.from === fault.field ? write.path : fault.field };
}

/**
 * Plays the match with the whole audit. A client can meet hidden state in a tick that the samples passed over, and only
 * the whole audit tells a bad restore from hidden state.
 */
async function faultBehind(play: Play, program: Program, kinds: readonly FindingKind[]): Promise<Fault | undefined> {
  const thorough = { ...program, auditsEveryTick: true };
  const found = (await play(thorough)).find(({ kind, origin }) => kinds.includes(kind) && origin === undefined);
  if (found?.kind === "bad-restore") return { ...found, site: found.site ?? lineOfSave(found, program) };
  return found && locateRead(found, play, thorough);
}

/** For a value in what a rule returns: the literal or the assignment that put it there. */
async function locateReturned(fault: Fault, play: Play, program: Program): Promise<Site | null> {
  if (!RETURNING_RULES.includes(fault.where?.rule ?? "")) return null;
  const trace = new BuildTrace(program, fault);
  await play(trace.program);
  return trace.culprit === undefined ? null : siteOfNode(program, trace.culprit);
}

/** For a value that a move creates in the world, and so never assigns: how its rule would name the field. */
function namingOf(field: string | null): RegExp | undefined {
  const name = /[\w$]+$/.exec(field ?? "")?.[0].replaceAll("$", "\\$");
  return name === undefined ? undefined : new RegExp(`(?<![\\w$.])${name}\\s*[:,}]`);
}

/** The first line of the fault's rule that has this pattern, or else the rule's first. */
function lineInRule({ where }: Fault, program: Program, pattern: RegExp | undefined): Site | null {
  return lineIn(Reflect.get(program.config.game, where?.rule ?? ""), program, pattern);
}

function lineOfSave({ field }: Fault, program: Program): Site | null {
  const fields = modelOf(program.config.game).opaqueFields;
  return lineIn((fields.find(({ path }) => path === field) ?? fields[0])?.methods.save, program);
}

function lineIn(rule: unknown, { bundle, sites }: Program, pattern?: RegExp): Site | null {
  if (typeof rule !== "function") return null;
  const text = Function.prototype.toString.call(rule);
  const start = bundle.code.indexOf(text);
  if (start === -1) return null;
  const offset = pattern === undefined ? -1 : text.search(pattern);
  const before = bundle.code.slice(0, start + Math.max(0, offset));
  return sites.ofPosition(before.split("\n").length, before.length - before.lastIndexOf("\n") - 1);
}

/**
 * Finds the read of hidden state. Two runs of the tick read different values at some expressions, and so does a pure
 * memo that one has filled. The one to blame is the first at which giving one run the other's values makes them agree.
 */
async function locateRead(fault: Fault, play: Play, program: Program): Promise<Fault> {
  const twin = fault.where?.machine ?? "";
  const trace = new ReadTrace(program, fault.tick);
  await play(trace.program);
  const [onHost, onTwin] = [trace.reads.get(SERVER.name), trace.reads.get(twin)];
  if (onHost === undefined || onTwin === undefined) return fault;

  const suspects = differing(onHost, onTwin).slice(0, MAX_SUSPECTS);
  const settles = async (machine: string, expression: number, other: Reads): Promise<boolean> => {
    trace.reset({ machine, expression, values: other.get(expression)?.values ?? [] });
    await play(trace.program);
    return trace.agreeing.has(twin);
  };
  let culprit = suspects[0];
  for (const suspect of suspects) {
    if ((await settles(twin, suspect, onHost)) || (await settles(SERVER.name, suspect, onTwin))) {
      culprit = suspect;
      break;
    }
  }
  if (culprit === undefined) return fault;
  const node = trace.expressions[culprit] as Node;
  const text = program.bundle.code.slice(node.start, node.end).replace(/\s+/g, " ");
  const shown = text.length > MAX_EXPRESSION_LENGTH ? `${text.slice(0, MAX_EXPRESSION_LENGTH - 1)}…` : text;
  const site = siteOfNode(program, node);
  const isRegExp = isStatefulRegExp(onTwin.get(culprit)?.values[0]);
  const message = `\`${shown}${isRegExp ? ".lastIndex" : ""}\` comes from outside the state. ${fault.message}`;
  return {
    ...fault,
    site,
    message,
    ...(isRegExp && { fix: "Drop the expression's g or y flag, or set its lastIndex to 0 before each use." }),
    key: `${fault.kind} ${site?.site.replace(/:\d+$/, "")} ${/[\w$]+/.exec(text)?.[0]}`,
  };
}

/** The expressions at which the two read different values, by when that first happened on the twin. */
function differing(onHost: Reads, onTwin: Reads): number[] {
  const found: { expression: number; time: number }[] = [];
  for (const [expression, { values, times }] of onTwin) {
    const others = onHost.get(expression)?.values ?? [];
    const turn = values.findIndex((value, at) => at < others.length && !isSameRead(value, others[at]));
    if (turn !== -1) found.push({ expression, time: times[turn] as number });
  }
  return found.sort((a, b) => a.time - b.time).map(({ expression }) => expression);
}
