import { existsSync } from "node:fs";
import path from "node:path";
import { defineConfig } from "@playwright/test";

const onPath = (process.env["PATH"] ?? "")
  .split(path.delimiter)
  .map((folder) => path.join(folder, "chromium"));

export default defineConfig({
  outputDir: "../../test-results",
  workers: 2,
  reporter: "list",
  forbidOnly: true,
  timeout: 60_000,
  expect: { timeout: 15_000 },
  use: {
    viewport: { width: 1440, height: 900 },
    // It would download the whole site in each test, and hide requests from them.
    serviceWorkers: "block",
    launchOptions: { executablePath: process.env["CHROMIUM"] ?? onPath.find(existsSync) },
  },
});
