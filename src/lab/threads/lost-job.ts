/** Takes the place of a result when a thread or a process stopped answering, was too slow, or died. */
export class LostJob {
  constructor(
    readonly kind: "hung" | "slow" | "threw",
    readonly message: string,
    /** The last tick that the job confirmed. */
    readonly tick: number,
    /** Whether the job was still confirming ticks, in which case another way to run it would find nothing more. */
    readonly wasTicking = false,
  ) {}

  /** A job that gave no sign of life for `silenceMs`, although its loops had guards. */
  static silent(silenceMs: number, tick: number): LostJob {
    const message = `Nothing returned for ${silenceMs / 1000} s, in something other than a loop of the project's.`;
    return new LostJob("hung", message, tick);
  }
}
