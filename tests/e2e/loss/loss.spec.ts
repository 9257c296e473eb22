// Long random runs of actions lose nothing, and show nothing of one work in another.
// RUNS=200 makes that many, and SEED says which is the first.
import { writeFileSync } from "node:fs";
import { expect, test } from "../fixtures";
import { Run } from "./run";

const ACTIONS = 100;
const [first, runs] = [Number(process.env["SEED"] ?? 1), Number(process.env["RUNS"] ?? 3)];

test.describe.configure({ mode: "parallel" });

for (let seed = first; seed < first + runs; seed++) {
  test(`random run ${String(seed)} loses nothing`, async ({ context, site }, info) => {
    test.setTimeout(300_000);
    context.setDefaultTimeout(15_000);
    const errors: string[] = [];
    context.on("weberror", (error) => errors.push(error.error().message));
    // Neighbouring seeds would begin alike.
    const run = new Run(context, site, (seed * 2654435761) % 0x7fffffff);
    try {
      await run.play(ACTIONS);
      expect(await run.lost()).toEqual([]);
    } finally {
      writeFileSync(info.outputPath("actions.txt"), run.log.join("\n"));
    }
    expect(errors).toEqual([]);
  });
}
