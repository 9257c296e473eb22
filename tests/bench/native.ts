// Asks crates/bench/src/bin/native.rs for programs, and for what the native compiler makes of them.
import { execFileSync } from "node:child_process";

export interface Job {
  source: string;
  allocated: string | null;
  settings: Record<string, string>;
}

function ask(args: string[], job?: Job): unknown {
  const options = { input: JSON.stringify(job), encoding: "utf8", maxBuffer: Infinity } as const;
  return JSON.parse(execFileSync(process.env["NATIVE"] ?? "", args, options));
}

export const native = {
  job: (shape: string, instructions: number) => ask(["job", shape, String(instructions)]) as Job,
  /** The source of Vello's largest shader. */
  vello: () => ask(["vello"]) as string,
  choices: () => ask(["choices"]) as { targets: string[]; allocators: string[] },
  /** The final code, unless the job is refused. */
  output: (job: Job) => ask(["output"], job) as string | null,
  milliseconds: (job: Job) => ask(["time"], job) as number,
};
