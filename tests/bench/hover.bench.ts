// From the pointer reaching something, in any pane, to its highlights painted.
import { expect, test } from "./bench";
import { counted, FRAME_MS, printPercentile } from "./figures";
import { native } from "./native";
import { lap } from "./stopwatch";

const TARGETS = [".cm-line .name", ".interval .bar", ".node", ".code .name", ".code .number"];
const OF_EACH = 10;

/** Runs in the page. The middles of the elements that nothing covers. */
function middles(elements: Element[]): [number, number][] {
  return elements.flatMap((element) => {
    const box = element.getBoundingClientRect();
    const [x, y] = [box.x + box.width / 2, box.y + box.height / 2];
    const top = (element.getRootNode() as Document | ShadowRoot).elementFromPoint(x, y);
    return top !== null && element.parentElement?.contains(top) ? [[x, y] as [number, number]] : [];
  });
}

for (const [shape, instructions] of [["mixed", 200], ["shader", 4000], ["mixed", 100_000]] as const) {
  const name = `Hover, ${shape}, ${counted(instructions)}`;
  test(name, async ({ app, page }) => {
    await app.openJob(native.job(shape, instructions));
    await page.waitForTimeout(1000);
    const times = [];
    for (const selector of TARGETS) {
      const points = await page.locator(selector).evaluateAll(middles);
      for (const [x, y] of points.filter((_, index) => index % Math.ceil(points.length / OF_EACH) === 0)) {
        const timed = await lap(page, "pointermove", () => page.mouse.move(x, y));
        // The browser holds a move back until a frame begins, so the frame's time starts there.
        if (timed.changed) times.push(timed.sinceHandled);
      }
    }
    expect(times.length).toBeGreaterThan(2 * OF_EACH);
    printPercentile(name, times, FRAME_MS);
  });
}
