// `cargo xtask conformance exports` runs this to get the page's files, and then judges them.
import { defineConfig } from "@playwright/test";
import e2e from "../e2e/playwright.config";

export default defineConfig(e2e, {
  testMatch: "save.ts",
  reporter: "dot",
  timeout: 120_000,
  expect: { timeout: 30_000 },
});
