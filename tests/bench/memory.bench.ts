// Whether the memory of the page and its worker stays level through many edits.
import { test } from "./bench";
import { counted, print } from "./figures";
import { native } from "./native";

interface Measuring extends Performance {
  measureUserAgentSpecificMemory(): Promise<{ bytes: number }>;
}

test("500 edits", async ({ app, page }) => {
  const job = native.job("mixed", 200);
  await app.openJob(job);
  await app.placeCaret(job);
  const megabytesAfter = async (edits: number) => {
    for (let count = 0; count < edits; count++) await app.edit();
    return (await page.evaluate(() => (performance as Measuring).measureUserAgentSpecificMemory())).bytes / 1e6;
  };
  // The first edits make the heaps and the compiled code reach their working size.
  const sizes = [await megabytesAfter(100), await megabytesAfter(200), await megabytesAfter(200)] as const;
  const note = `${sizes.map(counted).join(", ")} MB at 100, 300, 500`;
  print("Memory's growth from edit 100 to edit 500", 100 * (sizes[2] / sizes[0] - 1), 5, "%", note);
});
