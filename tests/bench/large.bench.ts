// 100,000 instructions: pasted, scrolled through and edited.
import { readFileSync } from "node:fs";
import type { Browser } from "@playwright/test";
import { expect, test } from "./bench";
import { FRAME_MS, print, printPercentile } from "./figures";
import { native } from "./native";
import { frameTimes, lap, longestTask } from "./stopwatch";

/** The most that the process of the page and its workers has had resident, as Linux tells it. */
async function peakMegabytes(browser: Browser): Promise<number> {
  const { processInfo } = await (await browser.newBrowserCDPSession()).send("SystemInfo.getProcessInfo");
  const peak = (id: number) => Number(/VmHWM:\s*(\d+)/.exec(readFileSync(`/proc/${String(id)}/status`, "utf8"))?.[1]);
  return (Math.max(...processInfo.filter(({ type }) => type === "renderer").map(({ id }) => peak(id))) * 1024) / 1e6;
}

for (const shape of ["straight", "mixed", "shader"]) {
  test(`100,000 of ${shape}`, async ({ app, page, browser }) => {
    const [job, name] = [native.job(shape, 100_000), `100,000, ${shape}:`];
    const printTask = (what: string, longest: number) => {
      print(`${name} longest task, ${what}`, Math.max(longest, 50), 100, "ms", longest === 0 ? "or less" : "");
    };
    await app.open(app.address);
    await app.editor.press("ControlOrMeta+a");
    await page.evaluate((text) => navigator.clipboard.writeText(text), job.source);
    const paste = async () => {
      const timed = await lap(page, "keydown", () => page.keyboard.press("ControlOrMeta+v"));
      print(`${name} paste to result`, timed.sinceInput / 1000, 5, "s");
    };
    printTask("pasting", await longestTask(page, paste));
    await expect(app.verdict).toHaveClass(/right/);

    const scroll = async () => {
      for (const pane of ["Input", "Live intervals", "Allocated"]) {
        await app.pane(pane).hover();
        for (let turn = 0; turn < 40; turn++) await page.mouse.wheel(0, pane === "Allocated" ? 120 : -120);
      }
    };
    printPercentile(`${name} frame while scrolling`, await frameTimes(page, scroll), FRAME_MS);

    await app.placeCaret(job);
    const editTwice = async () => {
      await app.edit();
      await app.edit();
    };
    printTask("editing", await longestTask(page, editTwice));
    if (process.platform === "linux") print(`${name} peak memory`, await peakMegabytes(browser), 1000, "MB");
  });
}
