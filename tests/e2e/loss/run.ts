// A user who does things at random in one browser, from a seed.
import type { BrowserContext, Locator } from "@playwright/test";
import { expect, fillStorage, fragment, freeStorage, Playground } from "../fixtures";
import { Ledger } from "./ledger";
import { everything, look, marksIn, type Sight } from "./sight";

const MOST_TABS = 3;
/** Longer than the page waits before it saves. Most actions come sooner. */
const PAUSE_MS = 300;

interface Tab {
  app: Playground;
  work: number;
  sight: Sight;
  /** What each of its history entries was last seen to hold. */
  entries: Map<string, { work: number; sight: Sight }>;
}

/**
 * What the tab should show after an action: the same work with all that it had; the same work, though
 * its text was replaced or undone; the work of its history entry; a given work; or any one work.
 */
type Next = "same" | "changed" | "entry" | number | "any";
type Action = [name: string, weight: number, applies: (sight: Sight) => boolean, act: () => Promise<Next>];

const always = () => true;
const unlocked = (sight: Sight) => !sight.isExercise;

export class Run {
  readonly log: string[] = [];
  private readonly ledger = new Ledger();
  private readonly homework: { work: number; link: string; isBegun: boolean }[] = [];
  private tabs: Tab[] = [];
  private tab!: Tab;
  private isFull = false;

  constructor(
    private readonly context: BrowserContext,
    private readonly site: string,
    private seed: number,
  ) {}

  async play(steps: number): Promise<void> {
    await this.settle(await this.newTab());
    for (let step = 0; step < steps; step++) {
      const possible = this.actions().filter(([, , applies]) => applies(this.tab.sight));
      const [name, , , act] = this.pick(possible.flatMap((action) => Array<Action>(action[1]).fill(action)));
      this.log.push(name);
      await this.settle(await act());
      this.log.push(`    tab ${String(this.tabs.indexOf(this.tab))} shows ${everything(this.tab.sight).join(" ")}`);
    }
  }

  /** Closes every tab, and returns what a new one cannot find under Drafts. */
  async lost(): Promise<string[]> {
    await freeStorage(this.tab.app.page);
    for (const { app } of this.tabs) {
      // The tab that made room hears no event of it, but a reload tries its drafts again.
      await app.page.reload();
      await look(app.page);
    }
    for (const tab of this.tabs) expect(await this.close(tab), "a tab closes without asking").toBe(true);
    await this.newTab();
    const { app } = this.tab;
    const missing = new Set(this.ledger.owed);
    for (let index = 0; missing.size > 0 && (await this.openDraft(index)); index++) {
      await look(app.page);
      // This may move the draft to the head of the list, which leaves those after it in their places.
      if (await this.hasCode(app)) await this.showCode(app);
      for (const mark of everything(await look(app.page))) missing.delete(mark);
    }
    return [...missing];
  }

  private actions(): Action[] {
    const { app, sight } = this.tab;
    const { page } = app;
    const entry = (go: () => Promise<unknown>) => () => go().then((): Next => "entry");
    const same = (act: () => Promise<unknown>) => () => act().then((): Next => "same");
    const changed = (act: () => Promise<unknown>) => () => act().then((): Next => "changed");
    return [
      ["type", 10, unlocked, same(() => this.type(app.editor))],
      ["undo", 5, unlocked, changed(() => this.undo(app.editor, "source"))],
      ["type, undo and redo", 2, unlocked, same(() => this.typeUndoRedo())],
      ["type a settings line", 1, unlocked, same(() => this.type(app.editor, "#! target=gfx9"))],
      ["paste another program", 4, unlocked, changed(() => app.paste(this.program(this.tab.work, true)))],
      ["type over everything", 1, unlocked, changed(() => this.typeOver())],
      ["type code", 4, unlocked, same(() => this.showCode(app).then(() => this.type(app.ownCode)))],
      ["undo in code", 3, ({ isEditingCode }) => isEditingCode, same(() => this.undo(app.ownCode, "code"))],
      ["clear code", 2, ({ isEditingCode }) => isEditingCode, same(() => app.button("Clear").click())],
      ["set code aside", 3, ({ isEditingCode }) => isEditingCode, same(() => app.button("Allocator's").click())],
      ["edit the target", 4, unlocked, same(() => this.editTarget())],
      ["choose a target", 3, unlocked, same(() => this.chooseTarget())],
      ["set the budget", 2, unlocked, same(() => app.budget.fill(String(4 + this.below(5))))],
      ["title or note", 3, unlocked, same(() => this.annotate())],
      ["tick", 20, ({ isExercise }) => isExercise, same(() => this.tick())],
      ["sign", 10, ({ isExercise }) => isExercise, same(() => this.append(page.getByLabel("Your name")))],
      ["look round", 2, unlocked, same(() => app.button(this.pick(["Graph", "Matrix", "By value", "By register"])).click())],
      ["open an example", 2, always, () => app.openExample(this.pick(["Greatest", "Copies"])).then(() => this.ledger.newId())],
      ["open a link", 2, always, () => this.openNew((source) => page.goto(this.site + "/" + fragment({ source })), false)],
      ["open a file", 2, always, () => this.openNew((source) => app.openFile("mine.ir", source), true)],
      ["open homework", 3, always, () => this.openHomework()],
      ["open a draft", 6, always, async () => ((await this.openDraft()) ? "any" : "same")],
      ["reload", 4, always, entry(() => page.reload())],
      ["back", 6, () => sight.canGoBack, entry(() => page.goBack())],
      ["forward", 6, () => sight.canGoForward, entry(() => page.goForward())],
      ["new tab", 2, () => this.tabs.length < MOST_TABS, () => this.newTab()],
      ["other tab", 6, () => this.tabs.length > 1, () => this.switchTab()],
      ["close the tab", 2, () => this.tabs.length > 1, async () => ((await this.close(this.tab)) ? this.switchTab() : "same")],
      ["fill storage", 2, () => !this.isFull, same(() => fillStorage(page).then(() => (this.isFull = true)))],
      ["free storage", 3, () => this.isFull, same(() => freeStorage(page).then(() => (this.isFull = false)))],
      ["pause", 5, always, same(() => page.waitForTimeout(PAUSE_MS))],
    ];
  }

  private async settle(next: Next): Promise<void> {
    const { tab, ledger } = this;
    const sight = await look(tab.app.page);
    if (next === "any" && ledger.workOf(sight) === undefined && (await this.hasCode(tab.app))) {
      // Only code that is out of sight can tell which work this is.
      await this.showCode(tab.app);
      const work = ledger.workOf(await look(tab.app.page)) ?? ledger.newId();
      tab.entries.set(sight.entry, { work, sight });
      return this.settle(work);
    }
    const before = tab.entries.get(sight.entry);
    if (next === "same" || next === "changed") {
      // Code may be out of sight, and the rest of it is held to account at the end.
      const kept = next === "same" ? everything({ ...tab.sight, code: [] }) : tab.sight.targets;
      expect(everything(sight), "what the work had").toEqual(expect.arrayContaining(kept));
    } else if (next === "any") tab.work = ledger.workOf(sight) ?? ledger.newId();
    else if (typeof next === "number") tab.work = next;
    else if (before) {
      tab.work = before.work;
      const texts = ({ source, about, targets, ticks, controls }: Sight) => ({ source, about, targets, ticks, controls });
      expect(texts(sight), "the entry's work, as it was left").toEqual(texts(before.sight));
    }
    ledger.expectOnly(tab.work, sight);
    tab.sight = sight;
    tab.entries.set(sight.entry, { work: tab.work, sight });
  }

  /** Park and Miller's generator. */
  private below(limit: number): number {
    this.seed = (this.seed * 48271) % 0x7fffffff;
    return this.seed % limit;
  }

  private pick<T>(choices: T[]): T {
    return choices[this.below(choices.length)] as T;
  }

  private mark(): string {
    const { work, sight } = this.tab;
    return this.ledger.mark({ work, program: this.ledger.programOf(sight, work) });
  }

  /** A program that has no line in common with another. */
  private program(work: number, isTyped: boolean): string {
    const name = this.ledger.mark({ work, program: this.ledger.newId() }, isTyped);
    return `in ${name}, b${name}\nc${name} = ${name} + b${name}\nd${name} = c${name} * ${name}\nret d${name}\n`;
  }

  private async type(editor: Locator, line = `# ${this.mark()}`): Promise<void> {
    await editor.press("ControlOrMeta+Home");
    await editor.page().keyboard.insertText(`${line}\n`);
  }

  private async typeOver(): Promise<void> {
    const { app, work } = this.tab;
    await app.editor.press("ControlOrMeta+a");
    await app.page.keyboard.press("#");
    await app.page.keyboard.insertText(`\n${this.program(work, true)}`);
  }

  private async typeUndoRedo(): Promise<void> {
    const { app } = this.tab;
    const mark = this.mark();
    await this.type(app.editor, `# ${mark}`);
    await app.editor.press("ControlOrMeta+z");
    await expect(app.editor).not.toContainText(mark);
    await app.editor.press("ControlOrMeta+Shift+Z");
    await expect(app.editor).toContainText(mark);
  }

  private async append(field: Locator): Promise<void> {
    const text = await field.inputValue();
    // A name is short.
    if (text.length < 80) await field.fill(`${text} ${this.mark()}`);
  }

  private async undo(editor: Locator, where: "source" | "code"): Promise<void> {
    const { app, work, sight } = this.tab;
    await editor.press("ControlOrMeta+z");
    const after = await look(app.page);
    // Undoing a paste takes nothing back: the pasted program is still owed.
    if (this.ledger.programOf(after, work) !== this.ledger.programOf(sight, work)) return;
    for (const mark of sight[where]) if (!after[where].includes(mark)) this.ledger.owed.delete(mark);
  }

  private hasCode(app: Playground): Promise<boolean> {
    return app.page.locator(".whose", { hasText: /Your code|Back to yours/ }).isVisible();
  }

  private async showCode(app: Playground): Promise<void> {
    if (await app.button("Back to yours").isVisible()) await app.button("Back to yours").click();
    if (!(await look(app.page)).isEditingCode) await app.button("Edit").click();
    await app.ownCode.waitFor();
  }

  private async editTarget(): Promise<void> {
    const { app } = this.tab;
    await app.button("Edit the target").click();
    const json = app.page.getByLabel("Target as JSON");
    await json.fill((await json.inputValue()).replace(/"name": "/, `$&${this.mark()}`));
    await app.page.keyboard.press("Escape");
  }

  private async chooseTarget(): Promise<void> {
    const list = this.tab.app.page.getByLabel("Target", { exact: true });
    const labels = await list.locator("option").allTextContents();
    await list.selectOption({ label: this.pick(labels.filter((label) => /textbook|gfx9|edit/.test(label))) });
  }

  private async annotate(): Promise<void> {
    const { app } = this.tab;
    await app.button("Share link").click();
    await this.append(app.page.getByRole("textbox", { name: this.pick(["Title", "Note"]) }));
    await app.page.keyboard.press("Escape");
    await app.page.locator(".banner").waitFor();
  }

  private async tick(): Promise<void> {
    const boxes = await this.tab.app.pane("Exercise").getByRole("checkbox", { checked: false }).all();
    if (boxes.length === 0) return;
    const box = this.pick(boxes);
    this.ledger.owed.add((await box.getAttribute("aria-label")) ?? "");
    await box.click();
    for (const homework of this.homework) homework.isBegun ||= homework.work === this.tab.work && !this.isFull;
  }

  private async openNew(open: (source: string) => Promise<unknown>, isTyped: boolean): Promise<Next> {
    const work = this.ledger.newId();
    const source = this.program(work, isTyped);
    await open(source);
    await expect(this.tab.app.editor).toContainText(source.split("\n")[0] ?? "");
    expect((await look(this.tab.app.page)).controls, "the default controls").toBe("textbook 8");
    return work;
  }

  /** A new one, or one that was opened before, whose answers must then be offered. */
  private async openHomework(): Promise<Next> {
    const { app } = this.tab;
    if (this.below(2) === 0 || this.homework.length === 0) {
      const work = this.ledger.newId();
      const link = fragment({ source: this.program(work, false), exercise: { parts: ["live-out"] } });
      this.homework.push({ work, link, isBegun: false });
    }
    const { work, link, isBegun } = this.pick(this.homework.slice(-2));
    if (app.page.url().endsWith(link)) return "same";
    for (const tab of this.tabs) if (tab !== this.tab && tab.work === work) await app.page.waitForTimeout(PAUSE_MS);
    await app.page.goto(this.site + "/" + link);
    await this.settle(work);
    if (isBegun) await app.button("Continue my work").waitFor();
    if (isBegun && this.below(3) > 0) await app.button("Continue my work").click();
    return work;
  }

  private async openDraft(index?: number): Promise<boolean> {
    const { app } = this.tab;
    await app.button("Drafts").click();
    await app.button(/^New program/).waitFor();
    const drafts = await app.page.locator(".draft .item").all();
    const draft = drafts[index ?? this.below(Math.max(drafts.length, 1))];
    if (draft === undefined) {
      await app.page.keyboard.press("Escape");
      return false;
    }
    const listed = marksIn(await draft.innerText());
    await draft.click();
    expect(everything(await look(app.page)), "the draft that was chosen").toEqual(expect.arrayContaining(listed));
    return true;
  }

  private async newTab(): Promise<Next> {
    const app = await new Playground(await this.context.newPage()).open(this.site);
    this.tab = { app, work: 0, sight: await look(app.page), entries: new Map() };
    this.tabs.push(this.tab);
    return "any";
  }

  private async switchTab(): Promise<Next> {
    this.tab = this.pick(this.tabs.filter((tab) => tab !== this.tab));
    await this.tab.app.page.bringToFront();
    return "entry";
  }

  /** Closes a tab, unless it asks whether to leave. */
  private async close(tab: Tab): Promise<boolean> {
    const isClosed = await tab.app.close();
    if (isClosed) this.tabs = this.tabs.filter((other) => other !== tab);
    return isClosed;
  }
}
