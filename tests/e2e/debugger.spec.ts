// The debugger: stepping the final code, and finding the first difference.
import type { Locator } from "@playwright/test";
import { example, expect, fragment, type Playground, test } from "./fixtures";

const SUM = "in a, b\nc = a + b\nd = c * a\nret d";

function items(app: Playground, list: string): Locator {
  return app.page.getByRole("list", { name: list }).getByRole("listitem");
}

function story(app: Playground): Locator {
  return app.page.locator(".debug-story p");
}

test("steps by keyboard on the inputs that are set, and the link keeps the place", async ({ app, visitor }) => {
  await app.paste(SUM);
  await app.button("Debug").click();
  await items(app, "Inputs").getByLabel("a").fill("x");
  await expect(app.page.getByRole("alert")).toContainText("takes a 32-bit integer");
  await items(app, "Inputs").getByLabel("a").fill("3");
  await items(app, "Inputs").getByLabel("b").fill("4");
  await app.button("Step forward").click();
  await expect(app.page.locator(".machine .changed")).toHaveText(/c7$/);
  await app.page.keyboard.press("End");
  await expect(items(app, "Results")).toHaveText(["d21"]);
  await expect(story(app)).toContainText("no value differs");
  await app.page.keyboard.press("ArrowLeft");
  await app.button("Hex").click();
  await expect(app.page.locator(".machine .changed")).toHaveText(/d0x00000015$/);

  await visitor.open(await app.share());
  await expect(visitor.page.locator(".machine .changed")).toHaveText(/d0x00000015$/);
});

test("runs to a line, trip after trip", async ({ app }) => {
  await app.paste("n = 3\nL: n = n - 1\nif n > 0 goto L\nret n");
  await app.button("Debug").click();
  const code = app.page.getByRole("group", { name: /^The running code/ });
  for (const left of [2, 1]) {
    await code.getByText("goto").click();
    await expect(items(app, "Registers")).toHaveText([`r1n${String(left)}`]);
  }
  await code.press("ArrowDown");
  await code.press("Enter");
  await expect(code.locator("[aria-current]")).toContainText("ret");
  await expect(items(app, "Registers")).toHaveText(["r1n0"]);
});

test("the first difference is a stale read when a rule is off", async ({ app }) => {
  await app.paste(example("waits.ir").replace("regs=6", "regs=6 hazards=none"));
  await app.button("Debug").click();
  await app.button("First difference").click();
  await expect(story(app)).toContainText(/In lane \d, line \d+ (reads|writes)/);
  await expect(items(app, "Pending").first()).toContainText("has yet to");
});

test("the first difference in pasted code, on a phone", async ({ visitor, site }) => {
  await visitor.page.setViewportSize({ width: 360, height: 720 });
  const allocated = "registers r1, r2\nin r1, r2\nr1 = r1 + r2\nr2 = r1 * r1\nret r2";
  const view = { tab: "allocated", debug: { inputs: { a: "3", b: "4" } } };
  await visitor.open(site + fragment({ source: SUM, allocated, view }));
  await visitor.button("First difference").click();
  await expect(story(visitor)).toContainText("line 4 reads r1 expecting a = 3, and finds 7: line 3 put c there.");
  await expect(items(visitor, "Registers").first()).toBeInViewport();
});

test("shows nothing while answers are hidden", async ({ visitor, site }) => {
  await visitor.open(site + fragment({ source: SUM, view: { veiled: ["intervals"], debug: {} } }));
  await expect(visitor.pane("Allocated")).toContainText("This would give the answers away.");
  await expect(visitor.page.locator(".debugger")).toHaveCount(0);
});
