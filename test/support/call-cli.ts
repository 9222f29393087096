import { vi } from "vitest";
import { createProgram } from "../../src/cli/program.js";

/**
 * Runs a command in this process, whose code and threads are warm, and so in a fraction of the time that `runCli` takes.
 * Call it for one command at a time. It rejects where the command would end with status 2. Use `runCli` for those, and
 * to test the process itself: its environment, its signals, its streams or what code it loads.
 */
export async function callCli(
  args: readonly string[],
  { cwd = process.cwd() }: { cwd?: string } = {},
): Promise<{ status: number; stdout: string; stderr: string }> {
  const output = { stdout: "", stderr: "" };
  const home = process.cwd();
  process.chdir(cwd);
  vi.stubEnv("NO_COLOR", "1");
  const writeError = vi.spyOn(process.stderr, "write").mockImplementation((text) => {
    output.stderr += text;
    return true;
  });
  try {
    await createProgram((text) => {
      output.stdout += text;
    }).parseAsync(args, { from: "user" });
    return { status: Number(process.exitCode ?? 0), ...output };
  } finally {
    process.exitCode = undefined;
    writeError.mockRestore();
    vi.unstubAllEnvs();
    process.chdir(home);
  }
}
