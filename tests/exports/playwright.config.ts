// `cargo xtask conformance exports` runs this to get the page's files, and then judges them.
import { defineConfig } from "@playwright/test";

export default defineConfig({
  testMatch: "save.ts",
  outputDir: "../../test-results",
  workers: 1,
  reporter: "dot",
  timeout: 120_000,
  expect: { timeout: 30_000 },
  use: {
    viewport: { width: 1440, height: 900 },
    serviceWorkers: "block",
    launchOptions: { executablePath: process.env["CHROMIUM"] },
  },
});
