// Drives the page through WebDriver, with real clicks and keys.
import { writeFileSync } from "node:fs";
import { By, Key, type WebDriver } from "selenium-webdriver";
import { test as base, expect } from "../e2e/fixtures";
import { type Engine, orGiveUp, withBrowser } from "./engines";

export class Tab {
  constructor(readonly driver: WebDriver) {}

  /** Loads the page anew, even if only the fragment differs. */
  async open(url: string): Promise<void> {
    await this.driver.get("about:blank");
    await this.driver.get(url);
    await this.settled();
  }

  async settled(): Promise<void> {
    await this.shows('.status[aria-busy="false"]', /./);
  }

  /** Waits until the elements that `selector` finds have this text among them. */
  async shows(selector: string, text: string | RegExp): Promise<void> {
    const read = (selector: string) => Array.from(document.querySelectorAll<HTMLElement>(selector), (found) => found.innerText).join("\n");
    await expect.poll(() => this.driver.executeScript(read, selector), selector).toMatch(text);
  }

  program(): Promise<string> {
    return this.driver.executeScript(() => {
      const lines = document.querySelector(".editor")?.shadowRoot?.querySelectorAll(".cm-line") ?? [];
      return Array.from(lines, (line) => line.textContent).join("\n");
    });
  }

  async holds(program: string): Promise<void> {
    await expect.poll(() => this.program()).toBe(program);
  }

  /** Clicks the control with this label or text, once it can be clicked. */
  async click(name: string): Promise<void> {
    const control = By.xpath(`//*[self::button or self::input][@aria-label="${name}" or .//text()[normalize-space()="${name}"]]`);
    const reach = (found: HTMLElement) => {
      // WebKit's driver does not scroll a menu.
      found.scrollIntoView({ block: "nearest" });
      return found.checkVisibility({ visibilityProperty: true }) && !found.matches(':disabled, [aria-disabled="true"]');
    };
    const clickShown = async () => {
      for (const found of await this.driver.findElements(control)) {
        if (await this.driver.executeScript(reach, found)) return found.click();
      }
      throw new Error(`no control is called ${name}`);
    };
    await expect(clickShown).toPass({ timeout: 30_000 });
  }

  async press(...keys: string[]): Promise<void> {
    await this.driver.actions().sendKeys(...keys).perform();
  }

  async control(key: string): Promise<void> {
    await this.driver.actions().keyDown(Key.CONTROL).sendKeys(key).keyUp(Key.CONTROL).perform();
  }

  async selectProgram(): Promise<void> {
    await this.driver.actions().click(this.driver.findElement(By.css(".editor"))).perform();
    await this.control("a");
  }

  /** Types over the program, and waits for nothing. */
  async type(program: string): Promise<void> {
    await this.selectProgram();
    await this.press(program.replaceAll("\n", Key.RETURN));
  }
}

export const test = base.extend<{ engine: Engine; tab: Tab }>({
  engine: ["firefox", { option: true }],
  tab: async ({ engine, site }, use, info) => {
    await withBrowser(engine, async (driver) => {
      const tab = new Tab(driver);
      await tab.open(site);
      await use(tab);
      const screenshot = await orGiveUp(driver.takeScreenshot());
      if (screenshot !== undefined) writeFileSync(info.outputPath("end.png"), screenshot, "base64");
    });
  },
});

export { expect };
