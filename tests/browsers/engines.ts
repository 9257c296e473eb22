// Starts the installed Firefox or WebKitGTK with a fresh profile. Selenium only talks to the driver:
// left to start one, it would download what it does not find.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { type AddressInfo, createServer } from "node:net";
import { setTimeout } from "node:timers/promises";
import { expect } from "@playwright/test";
import { Builder, type WebDriver } from "selenium-webdriver";

const ENGINES = {
  firefox: { program: "geckodriver", browser: "firefox" },
  webkit: { program: "WebKitWebDriver", browser: "MiniBrowser" },
};
const PATIENCE_MS = 10_000;
export type Engine = keyof typeof ENGINES;

async function freePort(): Promise<string> {
  const probe = createServer().listen(0, "127.0.0.1");
  await once(probe, "listening");
  const { port } = probe.address() as AddressInfo;
  await once(probe.close(), "close");
  return String(port);
}

export async function withBrowser(engine: Engine, use: (driver: WebDriver) => Promise<void>): Promise<void> {
  const [{ program, browser }, port] = [ENGINES[engine], await freePort()];
  // In a process group of its own, so that a browser that hangs can be ended with it.
  const server = spawn(program, [`--port=${port}`], { detached: true, stdio: "ignore" });
  await once(server, "spawn");
  try {
    const url = `http://127.0.0.1:${port}`;
    await expect(() => fetch(`${url}/status`)).toPass({ timeout: 30_000 });
    const driver = await new Builder().disableEnvironmentOverrides().usingServer(url).forBrowser(browser).build();
    await driver.manage().window().setRect({ width: 1366, height: 850 });
    await use(driver);
    await orGiveUp(driver.quit());
  } finally {
    process.kill(-Number(server.pid), "SIGKILL");
  }
}

/** A browser that hangs answers nothing, and its test has failed already. */
export function orGiveUp<T>(answer: Promise<T>): Promise<T | undefined> {
  return Promise.race([answer, setTimeout(PATIENCE_MS, undefined, { ref: false })]);
}
