// The page's benchmark. `cargo xtask bench page` runs it, and docs/performance.md gives the methods.
import path from "node:path";
import { defineConfig } from "@playwright/test";

export default defineConfig<{ site: string }>({
  projects: (process.env["SITES"] ?? "").split(path.delimiter).map((site) => ({ name: site, use: { site } })),
  testMatch: "*.bench.ts",
  outputDir: "../../test-results",
  workers: 1,
  reporter: "./reporter.ts",
  timeout: 300_000,
  expect: { timeout: 60_000 },
  use: {
    viewport: { width: 1440, height: 900 },
    serviceWorkers: "block",
    permissions: ["clipboard-read", "clipboard-write"],
    launchOptions: {
      executablePath: process.env["CHROMIUM"],
      // Or a measure of memory would wait for the next garbage collection.
      args: ["--enable-blink-features=ForceEagerMeasureMemory"],
    },
  },
});
