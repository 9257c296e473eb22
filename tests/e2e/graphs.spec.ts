// A graph alone, in the page.
import { expect, test } from "./fixtures";

test("a graph is coloured, explained and shared, and a program brings the timeline back", async ({ app, visitor }) => {
  await app.choose("Allocator", "linear");
  await app.paste("#! regs=2\na-b, b-c, c-a\ncosts: a=5 b=5");
  await expect(app.verdict).toContainText("needs code");
  await app.button("Set allocator to color").click();
  await expect(app.pane("Allocated")).toContainText("c = spill");
  await app.pane("Allocated").getByText("spill").click();
  await expect(app.why).toContainText("c is spilled");

  await visitor.open(await app.share());
  await expect(visitor.pane("Allocated")).toContainText("c = spill");
  await expect(visitor.pane("Live intervals")).toHaveCount(0);
  await visitor.paste("c = a + b\nret c");
  await expect(visitor.pane("Live intervals")).toBeVisible();
});

test("a large graph shows its busiest node's neighbourhood", async ({ app }) => {
  const ring = Array.from({ length: 200 }, (_, node) => `n${String(node)}-n${String((node + 1) % 200)}`);
  await app.paste(`${ring.join("\n")}\nn7: n50 n90`);
  await expect(app.pane("Interference")).toContainText("n7 and its neighbours: 5 of 200");
});

test("a graph can be practised", async ({ app }) => {
  await app.openExample("An exam");
  await app.button("Practise").click();
  await app.button(/^Practise this/).click();
  const panel = app.pane("Exercise");
  await expect(app.button("Hint")).toBeVisible();
  await expect(app.page.locator(".node")).toHaveCount(9);
  while (await app.button("Hint").isVisible()) {
    await app.button("Hint").click();
    const name = /choice: (.*)\./.exec(await panel.getByRole("status").innerText())?.[1] ?? "";
    await panel.getByRole("button", { name, exact: true }).click();
    await app.settled();
  }
  await expect(panel).toContainText("Your result: 1 spill");
});
