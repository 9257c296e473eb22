// What the page of each release stored opens whole. The files here are its own output: never edit one.
import { readFileSync } from "node:fs";
import path from "node:path";
import { expect, Playground, test } from "../fixtures";

const stored = JSON.parse(readFileSync(path.join(import.meta.dirname, "0.1.0.json"), "utf8")) as {
  storage: Record<string, string>;
  entry: string;
  homework: string;
  answer: string;
};

async function restoreDrafts(app: Playground): Promise<void> {
  await app.page.evaluate((storage) => void Object.assign(localStorage, storage), stored.storage);
}

async function expectWhole(app: Playground): Promise<void> {
  await expect(app.editor).toContainText("d = c + b");
  await expect(app.ownCode).toContainText("# mine");
  await expect(app.verdict).toContainText("Wrong");
  await expect(app.budget).toHaveValue("2");
  await expect(app.pane("Title and note")).toHaveText("Week 3Find the fault.");
  await expect(app.page.getByLabel("Target", { exact: true })).toContainText("blackboard (edited)");
}

async function expectAnswers(app: Playground): Promise<void> {
  await expect(app.page.getByRole("checkbox", { name: "a live after line 2" })).toBeChecked();
  await expect(app.page.getByLabel("Your name")).toHaveValue("A student");
}

test("a draft opens in a new tab, and an edit carries it on", async ({ app, context, site }) => {
  await restoreDrafts(app);
  const tab = await new Playground(await context.newPage()).open(site);
  await expectWhole(tab);
  await tab.editor.press("End");
  await tab.editor.pressSequentially(" numbers");
  await tab.drafted("two numbers");
  expect(await tab.drafts()).toHaveLength(Object.keys(stored.storage).length);
});

test("a tab that is reloaded into this release keeps its work", async ({ app, page }) => {
  await app.drafts();
  await page.evaluate((entry) => {
    history.replaceState(entry, "");
  }, stored.entry);
  await page.reload();
  await expectWhole(app);
});

test("homework offers the answers in its draft", async ({ app, site }) => {
  await restoreDrafts(app);
  await app.open(site + stored.homework);
  await expect(app.pane("Exercise")).toContainText("Goal: no spilled values");
  await app.button("Continue my work").click();
  await expectAnswers(app);
});

test("an answer's link opens", async ({ app, site }) => {
  await expectAnswers(await app.open(site + stored.answer));
});
