// Open file takes what the command line takes.
import { readFileSync } from "node:fs";
import { expect, fragment, type Playground, test } from "./fixtures";

const PROGRAM = "# Größe\r\nx = a + b\r\nret x\r\n";

async function open(app: Playground, name: string, buffer: Buffer): Promise<void> {
  await app.page.getByLabel("Open file").setInputFiles({ name, mimeType: "", buffer });
}

for (const [encoding, buffer] of [
  ["UTF-16", Buffer.from(`\uFEFF${PROGRAM}`, "utf16le")],
  ["big-endian UTF-16", Buffer.from(`\uFEFF${PROGRAM}`, "utf16le").swap16()],
  ["Latin-1", Buffer.from(PROGRAM, "latin1")],
] as const) {
  test(`a program in ${encoding} opens`, async ({ app }) => {
    await open(app, "sum.ir", buffer);
    await expect(app.editor).toContainText("x = a + b");
    await expect(app.pane("Allocated")).toContainText(/r\d \+ r\d/);
  });
}

test("a target's file becomes the target, and the program stays", async ({ app }) => {
  await app.paste(PROGRAM);
  const json = readFileSync(new URL("../../crates/ir/targets/textbook.json", import.meta.url), "utf8");
  await open(app, "mine.json", Buffer.from(json.replace(/"prefix": *"r"/, '"prefix": "q"').replaceAll(/"r(\d)/g, '"q$1')));
  await expect(app.pane("Allocated")).toContainText(/q\d \+ q\d/);
  await open(app, "other.json", Buffer.from('{"format": 1, "name": "x"}'));
  await expect(app.page.getByRole("alert")).toContainText("missing field `files`");
});

test("a file past the limit is refused", async ({ app }) => {
  await open(app, "large.ir", Buffer.alloc((4 << 20) + 1, "\n"));
  await expect(app.page.getByRole("alert")).toContainText("4 MiB");
});

test("a saved case opens as the case when mail has wrapped its lines", async ({ app }) => {
  const link = `https://example.org/regscope/${fragment({ source: "wrapped = a + b\nret wrapped", settings: { regs: "7" } })}`;
  await open(app, "case.regscope", Buffer.from(link.replace(/.{40}/g, "$&\r\n")));
  await expect(app.editor).toContainText("wrapped = a + b");
  await expect(app.budget).toHaveValue("7");
});
