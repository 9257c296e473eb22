// What a first visit downloads before it shows a result.
import { gzipSync } from "node:zlib";
import { expect, test } from "./bench";
import { print } from "./figures";

test("first load", async ({ app }) => {
  await app.open(app.address);
  await expect(app.verdict).toHaveClass(/right/);
  for (const drawn of [".cm-line", ".interval", ".node", ".code .line"]) await app.page.locator(drawn).first().waitFor();
  const files = app.sent.map(({ name, bytes }) => ({ name, size: gzipSync(bytes).length / 1000 }));
  print("First load, gzipped", files.reduce((sum, { size }) => sum + size, 0), 700, "KB");
  for (const { name, size } of files) console.log(`  ${name.padEnd(50)}${size.toFixed(0).padStart(7)} KB`);
});
