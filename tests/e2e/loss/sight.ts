// What a tab shows of all that a random run has typed. Each piece of typing is a mark such as `zz12`.
import type { Page } from "@playwright/test";

export interface Sight {
  /** The browser's key of the history entry. */
  entry: string;
  canGoBack: boolean;
  canGoForward: boolean;
  isExercise: boolean;
  isEditingCode: boolean;
  /** The chosen target and the budget. During a refusal, a budget that was not set is the last result's, and is left out. */
  controls: string;
  source: string[];
  code: string[];
  /** In the title, the note and the student's name. */
  about: string[];
  targets: string[];
  /** The labels of an exercise's ticked cells. They name values, which are marks. */
  ticks: string[];
}

export async function look(page: Page): Promise<Sight> {
  // A busy page draws the last action a task later.
  await page.evaluate(() => new Promise((done) => setTimeout(done)));
  const sight = await page.waitForFunction((): Sight | false => {
    if (!document.querySelector(".status[aria-busy=false]") || document.querySelector(".downloading")) return false;
    const all = (selector: string) => [...document.querySelectorAll<HTMLInputElement>(selector)];
    const marks = (texts: (string | null | undefined)[]) => [...new Set(texts.join(" ").match(/zz\d+(?=z)/g))].sort();
    const editor = (selector: string) => marks(all(selector).map((host) => host.shadowRoot?.querySelector(".cm-content")?.textContent));
    const { navigation } = window as unknown as { navigation: Pick<Sight, "canGoBack" | "canGoForward"> & { currentEntry: { key: string } } };
    return {
      entry: navigation.currentEntry.key,
      canGoBack: navigation.canGoBack,
      canGoForward: navigation.canGoForward,
      isExercise: all(".exercise").length > 0,
      isEditingCode: all(".own-text").length > 0,
      controls: [...all("#target option:checked").map((option) => option.textContent), ...all("main:not(:has(.verdict.refused)) #regs").map((field) => field.value)].join(" "),
      source: editor(".source .editor"),
      code: editor(".own-text"),
      about: marks([...all(".banner").map((banner) => banner.textContent), ...all(".hand-in input").map((name) => name.value)]),
      targets: marks(all("#target option").map((option) => option.textContent)),
      ticks: all(".exercise [aria-checked=true]").map((box) => box.ariaLabel ?? "").sort(),
    };
  });
  return (await sight.jsonValue()) as Sight;
}

export function marksIn(text: string): string[] {
  return text.match(/zz\d+(?=z)/g) ?? [];
}

export function everything(sight: Sight): string[] {
  return [...sight.source, ...sight.code, ...sight.about, ...sight.targets, ...sight.ticks];
}
