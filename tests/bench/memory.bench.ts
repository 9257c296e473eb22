// Whether the memory of the page and its workers stays level through many edits.
import type { Page } from "@playwright/test";
import { test } from "./bench";
import { counted, print } from "./figures";
import { native } from "./native";

interface Measuring extends Performance {
  measureUserAgentSpecificMemory(): Promise<{ bytes: number }>;
}

/** Runs in the page or a worker. Starting a module's bindings again gives the instance that runs. */
async function wasmBytes(bindings: string): Promise<number> {
  const glue = (await import(bindings)) as { default(): Promise<{ memory: WebAssembly.Memory }> };
  return (await glue.default()).memory.buffer.byteLength;
}

async function megabytes(page: Page): Promise<number> {
  // At a pause the page saves the work, and may start a second worker.
  await page.waitForTimeout(2000);
  const bindings = (name: string) => new URL(`regscope-${name}.js`, page.workers()[0]?.url()).href;
  // The browser's measure has scripts and the DOM, but no wasm memory.
  const sizes = await Promise.all([
    page.evaluate(async () => (await (performance as Measuring).measureUserAgentSpecificMemory()).bytes),
    page.evaluate(wasmBytes, bindings("page")),
    ...page.workers().map((worker) => worker.evaluate(wasmBytes, bindings("compiler"))),
  ]);
  return sizes.reduce((sum, size) => sum + size) / 1e6;
}

test("500 edits", async ({ app, page }) => {
  const job = native.job("mixed", 200);
  await app.openJob(job);
  await app.placeCaret(job);
  const megabytesAfter = async (edits: number) => {
    for (let count = 0; count < edits; count++) await app.edit();
    return megabytes(page);
  };
  // The first edits make the heaps and the compiled code reach their working size.
  const sizes = [await megabytesAfter(100), await megabytesAfter(200), await megabytesAfter(200)] as const;
  const note = `${sizes.map(counted).join(", ")} MB at 100, 300, 500`;
  print("Memory's growth from edit 100 to edit 500", 100 * (sizes[2] / sizes[0] - 1), 5, "%", note);
});
