// Playwright only runs these tests. It cannot drive a stock Firefox or WebKit, so Selenium does.
import { defineConfig } from "@playwright/test";
import type { Engine } from "./engines";

export default defineConfig<{ engine: Engine }>({
  outputDir: "../../test-results/browsers",
  workers: 1,
  reporter: "list",
  forbidOnly: true,
  timeout: 180_000,
  expect: { timeout: 60_000 },
  projects: (["firefox", "webkit"] as const).map((engine) => ({ name: engine, use: { engine } })),
});
