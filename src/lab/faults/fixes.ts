import type { FindingKind, StepNeed } from "../results/check-report.js";

/** How to fix each kind of fault, in one sentence. */
export const FIXES: Readonly<Record<FindingKind, string>> = {
  "hidden-state": "Keep the value in the state's schema, or compute it from the rule's arguments alone.",
  "ambient-random": "Use ctx.random() in a rule, or createRandom(seed) with a seed from the state.",
  "ambient-clock": "Count ticks in a field of the state, or use ctx.dt and step's ctx.tick.",
  "engine-math": 'Use the exact functions that "tickproof" exports.',
  "machine-dependent": "Compute it from the rule's arguments alone, or pass it in as a setting.",
  "deferred-write": "Count ticks in a field of the state, and make the change in a later call of the rule.",
  "lent-key": "Use the id or the seat as the key, and keep the value in the state.",
  "bad-restore":
    "Make save write all that the object's future depends on, and keep no part of it in a module's variable.",
  "illegal-write": "Let move write only its own player, and leave everything else to step.",
  "not-in-schema": "Add it to the schema, or keep it in a local variable.",
  "bad-value": "Keep the value within its schema where it is computed, or widen the schema.",
  "rounded-away": "Give the field a finer step, count in whole ticks, or set it to its target once it is close.",
  aliasing: "Store a copy, such as { ...value }, so that each place in the state has an object of its own.",
  "bad-comparator": "Return a number that is negative, zero or positive, such as a.x - b.x.",
  "chronic-correction": "Change the field in move, or declare it with t.unpredicted.",
  invariant: "Fix the rule that broke it, or the invariant if that asks too much.",
  threw: "Fix the line that threw, since in production a rule that throws ends its room.",
  hung: "Give the loop a bound that holds for every state.",
  slow: "Profile the rules and the bots at that tick, and make them do less work in one tick.",
  unexplained: "Make move depend on nothing but its arguments.",
  desync: "Make every rule depend on nothing but its arguments, and write only what it may.",
  unplayable: "Send less, or less often, so that it fits the link.",
  "input-reordered": "Number the inputs, and have the server step only one that is above the last that it stepped.",
  "input-dropped": "Keep the inputs of a burst, and work them off with a few more steps in each tick.",
  "stale-snapshot": "Number the snapshots, and ignore one that is not above the last that was applied.",
  "standing-delay": "Step more than one input in a tick while the queue is longer than usual.",
};

/** For a match of an existing game that stopped the thread which played it, so that no line is known. */
export const LOST_WORKER_FIX =
  "Look for work or memory that grows without a bound at that time, such as a regular expression, a chain of promises or a list.";

/** Why nothing might pass between the machines of an existing game. */
export const NO_TRAFFIC_CAUSES =
  "The likely causes: the client's entry never connects, or waits for a click or an asset first; " +
  "its network library is in existing.stub; or the match is too short, or the network too bad, for a connection.";

const UNCALLED = "Check that existing.step.module is the file that this side imports, and not its source or a copy.";

/** What to do where a diagnosis from `existing.step` lacks something. */
export const STEP_FIXES: Readonly<Record<StepNeed, string>> = {
  server: `The server never called the step. ${UNCALLED}`,
  client: `No client called the step. ${UNCALLED} If clients do not predict, remove existing.step.`,
  "server-input":
    "The stamps of probe.input did not reach the server's step. Send what probe.input returns as JSON, and give the step " +
    "the parsed object or a spread of it, not chosen fields. For a binary wire, set existing.step.identify.",
  "client-input":
    "No client gave the step a marked input. Pass each input through probe.input, as an object, and predict with what it " +
    "returns. If the input is not the step's second argument, set existing.step.input.",
};
