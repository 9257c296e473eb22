// Pasting LLVM's MIR from before and after allocation.
import { example, expect, test } from "./fixtures";

const STALE = example("mir/stale_slot.mir");

test("a pair in one text has its fault, in MIR's names", async ({ app }) => {
  await app.paste(STALE);
  await expect(app.verdict).toHaveText("Wrong: wrong value on line 34");
  await expect(app.language).toHaveValue("mir");
  await expect(app.why).toContainText("reads $x12 expecting %2");
  await expect(app.page.getByRole("slider")).toHaveCount(0);
  await app.expectAccessible();
  await app.button("Reduce").click();
  await expect(app.editor).not.toContainText("PseudoRET");
  await expect(app.why).toContainText("reads $x12 expecting %2");
});

test("the code after allocation can be pasted apart", async ({ app }) => {
  const middle = STALE.lastIndexOf("---");
  await app.paste(STALE.slice(0, middle));
  await expect(app.verdict).toHaveText(/^Partial/);
  await app.button("Paste the code after allocation").click();
  await app.paste(STALE.slice(middle), app.ownCode);
  await expect(app.verdict).toHaveText("Wrong: wrong value on line 14");
  await expect(app.editor.locator(".wrong")).toHaveCount(0);
});

test("LLVM's result stands beside the allocators', and can be compared with one", async ({ app }) => {
  await app.paste(example("mir/blend.mir"));
  await expect(app.verdict).toHaveText("Checked: each register holds its value");
  await app.button("All allocators").click();
  const table = app.pane("All allocators");
  await expect(table.getByRole("row", { name: /^LLVM/ })).toContainText("checked");
  await table.getByRole("button", { name: /^SSA/ }).click();
  await expect(app.pane("Allocated")).toContainText("%spill.");
  await table.getByRole("button", { name: "Compare with LLVM" }).click();
  await expect(app.pane("Compare").getByRole("heading", { level: 3 })).toHaveText(["A LLVM", "B allocator=ssa"]);
});
