// Hidden answers stay hidden, even for one frame.
import { example, expect, fragment, type Playground, test } from "./fixtures";

/** It spills `a`, and uses both registers. */
const CROWDED = "#! regs=2\nin a\nb = a + 1\nc = a + b\nd = b * c\nret d, a";
const ALL = ["intervals", "interference", "allocated"];
const PLACE = /r\d|mem/;

test.use({ viewport: { width: 1280, height: 720 } });

async function open(app: Playground, site: string, view: object, source = CROWDED): Promise<void> {
  await app.open(site + fragment({ source, view: { presenting: true, ...view } }));
  await expect(app.button("Stop presenting")).toBeVisible();
}

/** Reads a pane's drawing at every change of the document, and returns the way to ask for all that it read. */
async function watch(app: Playground, pane: string): Promise<() => Promise<string>> {
  const seen = await app.pane(pane).evaluateHandle((pane) => {
    const texts = new Set<string>();
    const read = (): void => {
      for (const text of pane.querySelectorAll("svg text")) texts.add(text.textContent);
    };
    new MutationObserver(read).observe(document, { subtree: true, childList: true, attributes: true, characterData: true });
    read();
    return texts;
  });
  return async () => {
    await app.settled();
    return seen.evaluate((texts) => [...texts].join(" "));
  };
}

test("A hides the answers from any control that takes no letters", async ({ app, page, site }) => {
  await open(app, site, { steps: { walk: "allocation" } });
  await page.keyboard.press("c");
  for (const control of [page.getByRole("slider", { name: "Step" }), page.getByRole("slider", { name: "Registers slider" }), app.budget]) {
    await control.press("a");
    await expect(page.locator(".cover")).toHaveCount(3);
    await control.press("a");
    await expect(page.locator(".cover")).toHaveCount(0);
  }
  await app.budget.selectText();
  await app.budget.press("3");
  await expect(app.budget).toHaveValue("3");
});

test("by register, values that have no place yet are not said to be in memory", async ({ app, site }) => {
  await open(app, site, { veiled: ["allocated"], by_register: true });
  await expect(app.pane("Live intervals").locator(".bar").first()).toBeVisible();
  await expect(app.pane("Live intervals")).not.toContainText(PLACE);
  await app.button("Reveal Allocated").click();
  await expect(app.pane("Live intervals").locator(".heading")).toContainText(["r1", "r2"]);
});

test("a step's sentence waits for its pane, and the last one for them all", async ({ app, page, site }) => {
  const sentence = page.locator(".step-sentence");
  await open(app, site, { veiled: ALL, steps: { walk: "allocation" } });
  await expect(sentence).toContainText("would give the answers away");
  await app.button("Reveal Interference").click();
  await expect(sentence).toContainText("4 nodes and 4 edges");
  await app.button("Last step").click();
  await expect(app.pane("Steps")).toContainText("Result");
  await expect(sentence).toContainText("would give the answers away");
  await page.keyboard.press("a");
  await expect(sentence).toContainText("The result uses 2 registers");
});

test("a pane that was out of sight is still covered when its digit shows it", async ({ app, page, site }) => {
  await open(app, site, { hidden: ["intervals", "allocated"] });
  await page.keyboard.press("a");
  await expect(app.button("Reveal Interference")).toBeVisible();
  const seen = await watch(app, "Interference");
  await page.keyboard.press("PageDown");
  await expect(page.locator(".node")).toHaveCount(4);
  await page.keyboard.press("4");
  await expect(app.button("Reveal Allocated")).toBeVisible();
  expect(await seen()).not.toMatch(PLACE);

  await page.keyboard.press("PageDown");
  await expect(app.verdict).toHaveClass(/right/);
  expect(await seen()).toMatch(PLACE);
  await page.keyboard.press("2");
  await expect(app.button("Reveal Live intervals")).toBeVisible();
});

test("a pane that joins covered ones comes covered", async ({ app, page, site }) => {
  await open(app, site, { hidden: ["intervals"] });
  for (const key of ["PageUp", "PageUp", "2"]) await page.keyboard.press(key);
  await expect(app.button("Reveal Live intervals")).toBeVisible();
});

test("opening and closing the steps shows no register", async ({ app, site }) => {
  await open(app, site, { veiled: ["allocated"] });
  const seen = await watch(app, "Interference");
  await app.button("Steps").click();
  await expect(app.pane("Steps")).toContainText("Round 1 has");
  await app.button("Close the steps").click();
  await expect(app.verdict).toBeVisible();
  expect(await seen()).not.toMatch(PLACE);
});

test("the hazards' walk gives out no registers", async ({ app, page, site }) => {
  await open(app, site, { veiled: ["allocated"] }, example("waits.ir"));
  const seen = await watch(app, "Interference");
  await app.button("Steps").click();
  await app.pane("Steps").getByRole("button", { name: "Hazards" }).click();
  for (const key of [".", ".", "End"]) {
    await page.keyboard.press(key);
    await expect(app.pane("Steps")).toHaveAttribute("aria-busy", "false");
  }
  await expect(page.locator(".node").first()).toBeVisible();
  expect(await seen()).not.toMatch(PLACE);
});

test("the last good result is covered too, while the program has an error", async ({ app, page, site }) => {
  await open(app, site, {});
  await app.paste("ret (");
  await expect(app.verdict).toHaveClass(/refused/);
  await page.keyboard.press("PageUp");
  await expect(app.button("Reveal Allocated")).toBeVisible();
  await expect(page.locator(".node")).toHaveCount(4);
  await expect(app.pane("Interference")).not.toContainText(PLACE);
});

test("a view that is withheld does not take its pane away", async ({ app, site }) => {
  await open(app, site, { veiled: ["interference"] });
  await app.pane("Allocated").hover();
  await app.button("Debug").click();
  await expect(app.pane("Allocated").getByText("give the answers away")).toBeVisible();
});
