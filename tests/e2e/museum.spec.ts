// The bug museum: each exhibit opens at its fault, and its switch mends it.
import { readFileSync } from "node:fs";
import path from "node:path";
import { expect, type Playground, test } from "./fixtures";

const EXHIBITS = readFileSync(path.join(import.meta.dirname, "../../lessons/museum.lesson"), "utf8")
  .split(/^## /m)
  .slice(1);

async function enter(app: Playground): Promise<void> {
  await app.button("Lessons").click();
  await app.button(/^Bug museum/).click();
  await expect(app.verdict).toHaveClass(/wrong/);
}

test("every exhibit opens at its fault, and is mended by its switch", async ({ app }) => {
  test.slow();
  await enter(app);
  for (const exhibit of EXHIBITS) {
    await expect(app.page.getByRole("heading", { level: 3, name: exhibit.split("\n")[0] ?? "" })).toBeVisible();
    await app.settled();
    const line = /\[(?:allocated )?lines? (\d+)[^\]]*\]\(fault /i.exec(exhibit)?.[1];
    await expect(app.verdict).toHaveClass(line ? /wrong/ : /right/);
    if (line) await expect(app.why).toContainText(new RegExp(`Line ${line} (reads|writes|runs)`));
    expect((await app.share()).length).toBeLessThan(8000);
    await app.button(/^Try /).click();
    await app.settled();
    await expect(app.verdict).toHaveClass(/right/);
    await expect(app.button(/Restore it$/)).toHaveCount(0);
    await app.page.keyboard.press("PageDown");
  }
});

test("the museum is fetched on demand, and any exhibit can be reached and shared", async ({ app, visitor }) => {
  const fetched = app.page.waitForRequest(/lessons\/museum\.lesson$/);
  await enter(app);
  await fetched;
  await app.page.getByLabel("Go to").selectOption({ label: "14. A wait deleted too soon" });
  await expect(app.why).toContainText("lgkmcnt");
  await app.expectAccessible();
  await visitor.open(await app.share());
  await expect(visitor.why).toContainText("Line 5 reads v0");
  await expect(visitor.button(/Restore it$/)).toHaveCount(0);
  await visitor.button(/^Try /).click();
  await expect(visitor.pane("Allocated")).toContainText("s_waitcnt");
  await visitor.button(/^Undo Decide/).click();
  await expect(visitor.verdict).toHaveClass(/wrong/);
  await visitor.button("All exhibits").click();
  await expect(visitor.page.getByLabel("Go to").getByRole("option")).toHaveCount(EXHIBITS.length);
});
