// The compiler in the page's worker against the native one: its time, and its bytes.
import { readFileSync } from "node:fs";
import path from "node:path";
import { inflateRawSync } from "node:zlib";
import { type Bench, expect, test } from "./bench";
import { counted, print } from "./figures";
import { type Job, native } from "./native";

const ROUNDS = 3;

/** Runs in a worker. From now on, it notes when a job arrives and when the last of its answer leaves. */
function timeJobs(): { start: number; end: number } {
  const job = { start: 0, end: 0 };
  const post = postMessage.bind(globalThis) as (...args: unknown[]) => void;
  // The compiler's own listener runs first, so the clock would be read too late.
  addEventListener("message", (event) => (job.start = event.timeStamp));
  globalThis.postMessage = (...args: unknown[]) => {
    post(...args);
    job.end = performance.now();
  };
  return job;
}

for (const shape of ["straight", "mixed", "functions", "tgsi", "shader", "pasted"]) {
  test(`time of ${shape}`, async ({ app, page }) => {
    const job = native.job(shape, 10_000);
    await app.openJob(job);
    const timers = await Promise.all(page.workers().map((worker) => worker.evaluateHandle(timeJobs)));
    await app.editor.press("ControlOrMeta+End");
    let [inWasm, natively] = [Infinity, Infinity];
    for (let round = 0; round < ROUNDS; round++) {
      natively = Math.min(natively, native.milliseconds(job));
      // A space at the end makes the same work again.
      for (const key of ["Space", "Backspace"]) {
        expect((await app.press(key)).compiled).toBe(true);
        // The worker that looks for a budget without spills comes and goes.
        const read = timers.map((timer) => timer.evaluate(({ start, end }) => end - start).catch(() => 0));
        const times = await Promise.all(read);
        inWasm = Math.min(inWasm, Math.max(...times));
      }
    }
    expect(inWasm).toBeGreaterThan(0);
    const note = `${counted(Math.round(inWasm))} ms against ${counted(Math.round(natively))}`;
    print(`Wasm against native, ${shape}, 10,000`, inWasm / natively, 1.6, "×", note);
  });
}

/** The page's final code, as a pinned link holds it. */
async function output(app: Bench, job: Job): Promise<string | null> {
  await app.openJob(job);
  if ((await app.verdict.getAttribute("class"))?.includes("refused")) return null;
  await app.button("Share link").click();
  const field = app.page.getByRole("textbox", { name: "Link" });
  const unpinned = await field.inputValue();
  await app.page.getByRole("checkbox", { name: /^Pin the allocated code/ }).check();
  await expect(field).not.toHaveValue(unpinned);
  const deflated = Buffer.from((await field.inputValue()).split("#v1.")[1] ?? "", "base64url");
  return (JSON.parse(inflateRawSync(deflated).toString()) as Job).allocated;
}

test("same bytes", async ({ app }) => {
  const { targets, allocators } = native.choices();
  const examples = ["shaders/marble.frag", "shaders/julia.wgsl", "mesa/sphere_trace.tgsi"].map((name) =>
    readFileSync(path.join(import.meta.dirname, "../../examples", name), "utf8"),
  );
  const sources = [...examples, ...["mixed", "functions"].map((shape) => native.job(shape, 300).source)];
  // The three lists have different lengths, so walking them together mixes them.
  const cycle = (list: string[], index: number) => list[index % list.length] ?? "";
  let [compared, different] = [0, 0];
  for (let index = 0; index < 3 * targets.length; index++) {
    const settings = { target: cycle(targets, index), allocator: cycle(allocators, index), regs: "16" };
    const job = { source: cycle(sources, index), allocated: null, settings };
    const expected = native.output(job);
    compared += Number(expected !== null);
    if ((await output(app, job)) === expected) continue;
    different++;
    console.log(`  differs: program ${String(index % sources.length)}, ${JSON.stringify(settings)}`);
  }
  print("Wasm against native, outputs that differ", different, 0, "", `of ${String(compared)}, and the refusals`);
});
