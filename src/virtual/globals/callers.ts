// Tells a program's calls from those of the lab, of Node and of a host program, by the stack.

/** A program's script has a bare file name. Every module that Node loads has a path, a URL or a `node:` name. */
const PROGRAM_FILE = /^[\w.-]+\.js$/;
const PROGRAM_EVAL = /\([\w.-]+\.js:\d+:\d+\)/;
/** Enough to get past built-in callers such as `Array.map`, which have no file. */
const DIRECT_FRAMES = 3;
const NODE_FRAMES = 24;

const { captureStackTrace } = Error;
const framesOnly = (_error: Error, frames: NodeJS.CallSite[]): NodeJS.CallSite[] => frames;

/** Whether a program's line called `callee`, which is running. With `throughNode`, Node's own code may lie between. */
export function isCalledByProgram(callee: (...values: never[]) => unknown, throughNode: boolean): boolean {
  for (const frame of framesAbove(callee, throughNode ? NODE_FRAMES : DIRECT_FRAMES)) {
    if (frame.isEval()) return PROGRAM_EVAL.test(frame.getEvalOrigin() ?? "");
    const file = frame.getFileName();
    if (file && !(throughNode && file.startsWith("node:"))) return !frame.isAsync() && PROGRAM_FILE.test(file);
  }
  return false;
}

function framesAbove(callee: (...values: never[]) => unknown, limit: number): NodeJS.CallSite[] {
  const { prepareStackTrace, stackTraceLimit } = Error;
  const hadOwn = Object.hasOwn(Error, "prepareStackTrace");
  const holder = { stack: [] };
  Error.prepareStackTrace = framesOnly;
  Error.stackTraceLimit = limit;
  try {
    captureStackTrace(holder, callee);
    // While the engine formats another stack, it gives text in place of frames.
    return Array.isArray(holder.stack) ? holder.stack : [];
  } finally {
    Error.stackTraceLimit = stackTraceLimit;
    if (hadOwn) Error.prepareStackTrace = prepareStackTrace;
    else Reflect.deleteProperty(Error, "prepareStackTrace");
  }
}
