// Nothing that a pane draws lies under something else, or is cut off for good.
import type { Locator } from "@playwright/test";
import { example, expect, fragment, test } from "./fixtures";
import { times } from "./programs";

/** The pairs of one of `these` and one of `those` whose boxes meet. */
async function overlaps(these: Locator, those: Locator): Promise<number> {
  const boxes = (all: Locator) => all.evaluateAll((found) => found.map((one) => one.getBoundingClientRect().toJSON() as DOMRect));
  const [first, second] = [await boxes(these), await boxes(those)];
  expect(Math.min(first.length, second.length)).toBeGreaterThan(0);
  const meet = (a: DOMRect, b: DOMRect) => a.left < b.right && b.left < a.right && a.top < b.bottom && b.top < a.bottom;
  return first.flatMap((a) => second.filter((b) => meet(a, b))).length;
}

const isWhole = (text: Locator) => text.evaluate((one) => one.scrollHeight <= one.clientHeight + 1 && one.scrollWidth <= one.clientWidth + 1);

test.use({ viewport: { width: 1366, height: 768 } });

test("a copy does not hide the edge between its ends, and both can be picked", async ({ app }) => {
  await app.paste("#! move-exception=off\nin a\nb = a\nret a, b");
  const middle = (kind: string) =>
    app.page.locator(`.canvas path[class="${kind}"]`).evaluate((path: SVGPathElement) => {
      const { x, y } = path.getPointAtLength(path.getTotalLength() / 2).matrixTransform(path.getScreenCTM() ?? undefined);
      return { x, y };
    });
  const [edge, copy] = [await middle("edge"), await middle("edge move")];
  expect(Math.hypot(edge.x - copy.x, edge.y - copy.y)).toBeGreaterThan(8);
  for (const { x, y } of [edge, copy]) {
    await app.page.mouse.click(x, y);
    await app.button("Clear the selection").click();
  }
});

test("a fault's tag leaves its operand in view", async ({ app }) => {
  await app.paste("#! target=adreno hazards=all,-sy\nin u: f32, v: f32\nc = tex t0, (u, v)\nd = fma(u, v, c)\nret d");
  await app.page.setViewportSize({ width: 1100, height: 768 });
  const line = app.pane("Allocated").locator(".line.wrong");
  await expect(line.locator(".flag")).toHaveText("stale read");
  expect(await overlaps(line.locator(".flag"), line.locator("code"))).toBe(0);
});

test("the zoom buttons cover no node", async ({ app, site }) => {
  const ring = (count: number) => `in ${times(count, (index) => `quite_long_name${index}`).join(", ")}\nret ${times(count, (index) => `quite_long_name${index}`).join(", ")}`;
  for (const count of [4, 5, 8, 30]) {
    await app.open(site + fragment({ source: ring(count), settings: { regs: "30" }, view: { compare: {} } }));
    for (const width of [900, 1366, 1900]) {
      await app.page.setViewportSize({ width, height: 700 });
      await expect.poll(() => overlaps(app.page.locator(".zoom"), app.page.locator(".node"))).toBe(0);
    }
  }
});

test("a long problem unfolds under the pointer and under the keyboard's focus", async ({ app }) => {
  const name = "a_rather_long_name_for_a_value";
  await app.paste(`#! regs=1\nin ${name}, b\n${name}_too = ${name} + b\nret ${name}_too`);
  const problem = app.pane("Input").locator(".problem");
  const text = problem.locator("> span");
  expect(await isWhole(text)).toBe(false);
  await problem.hover();
  expect(await isWhole(text)).toBe(true);
  await expect(text).toBeInViewport({ ratio: 1 });
  await app.verdict.hover();
  await app.language.press("Tab");
  await expect(problem).toBeFocused();
  expect(await isWhole(text)).toBe(true);

  await app.button("All allocators").click();
  expect(await isWhole(app.page.locator("td.refusal").first())).toBe(true);
});

for (const pane of ["Input", "Allocated"]) {
  test(`after a change of target, Allocated follows a line that was selected in ${pane}`, async ({ app, site }) => {
    const source = ["in p", ...times(40, (index) => `x = mem[p + ${index}]\nout x`), "y = p * 777", "ret y"].join("\n");
    const selection = pane === "Input" ? { source_line: 81 } : { code_line: 82 };
    await app.open(site + fragment({ source, view: { selection } }));
    const lit = app.pane("Allocated").locator(".lit-line").filter({ hasText: "777" });
    for (const target of ["textbook", "gfx9", "adreno", "textbook"]) {
      await app.choose("Target", target);
      await expect(lit).toBeInViewport();
    }
  });
}

test("the chart has a reading at the budget, also where it plots none", async ({ app, site }) => {
  await app.open(site + fragment({ source: example("gcd.ir"), view: { compare: { chart: true } } }));
  const heading = app.page.locator(".chart h3").filter({ hasText: "Cycles" });
  await app.setBudget(20);
  await expect(heading).toHaveText(`Cycles at 20: ${String(await app.figure("cycle"))}`);
  await app.page.getByText("As a table").click();
  await expect(app.pane("Compare").getByRole("rowheader").last()).toHaveText("20");
  await app.setBudget(1);
  await expect(heading).toHaveText("Cycles at 1: refused");
});
