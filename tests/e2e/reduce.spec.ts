import { example, expect, fragment, test, type Playground } from "./fixtures";

const SHADER = example("mesa/sphere_trace.tgsi");
const SLOW = { timeout: 60_000 };

async function openCase(app: Playground, site: string, link: object): Promise<void> {
  await app.page.goto("about:blank");
  await app.open(`${site}/${fragment(link)}`);
}

test("a wrong shader reduces to a few lines with the same fault, and Back returns to it", async ({ app, site }) => {
  await openCase(app, site, { source: SHADER, settings: { hazards: "all,-ss" } });
  await app.button("Reduce").click();
  await expect(app.page.getByRole("alert")).toContainText("while the hazard of rule ss is open", SLOW);
  await app.settled();
  await expect(app.editor).toContainText("#! target=adreno hazards=all,-ss");
  expect(await app.editor.locator(".cm-line").count()).toBeLessThanOrEqual(10);
  await expect(app.verdict).toHaveClass(/wrong/);

  await app.page.goBack();
  await expect(app.editor).toContainText("FRAG");
});

test("the menu has the other properties, and says why one does not hold", async ({ app }) => {
  await app.paste("#! regs=3\na = mem[0]\nb = mem[1]\nc = mem[2]\nd = a * b\nout d\nout b\nout c\nout a\n");
  await expect(app.button("Reduce")).toHaveCount(0);
  await app.button("Reduce while").click();
  await app.button("Reduce while it is wrong").click();
  await expect(app.page.getByRole("alert")).toContainText("the verdict is ok");

  await app.button("Reduce while").click();
  await app.button("Reduce while it spills").press("Enter");
  await expect(app.page.getByRole("alert")).toContainText("while it spills", SLOW);
  await app.settled();
  await expect(app.pane("Allocated")).toContainText("spill");
  await expect(app.editor).not.toContainText("mem[2]");
});

test("a long reduction shows progress, and can be cancelled or stopped with the best so far", async ({ app, site }) => {
  // Two hundred values must stay, and each is tried in every pass.
  const names = Array.from({ length: 240 }, (_, number) => `v${String(number)}`);
  const source = `${names.map((name) => `${name} = mem[1]\n`).join("")}${names.map((name) => `out ${name}\n`).join("")}`;
  await openCase(app, site, { source, settings: { target: "gfx9", regs: "256", allocator: "linear" } });
  const bar = app.page.getByRole("group", { name: "Reducing" });
  // A new worker gets its modules and one slice of the work, so that no machine finishes it too soon.
  await app.page.evaluate(() => {
    const older = window.Worker;
    window.Worker = class extends older {
      messages = 0;
      override postMessage(message: unknown): void {
        if (this.messages++ < 2) super.postMessage(message);
      }
    };
  });
  const start = async () => {
    await app.button("Reduce while").click();
    await app.page.getByLabel("it uses more than").fill("200");
    await app.button("Reduce while it uses more registers").click();
    await expect(bar).toContainText("of 481 lines left", SLOW);
  };
  await start();
  await app.expectAccessible();
  await expect(app.button("Cancel")).toBeFocused();
  await app.page.keyboard.press("Enter");
  await expect(bar).toHaveCount(0);
  await expect(app.editor).not.toContainText("#!");

  await start();
  await app.button("Stop and open").click();
  await expect(app.editor).toContainText("#! target=gfx9");
});

test("pasted code shrinks together with its source", async ({ app, site }) => {
  const source = "in a, b, c\nd = a + b\ne = d * c\nf = e - a\nret f\n";
  const allocated = "registers r1..r3\nin r1, r2, r3\nr1 = r1 + r2\nr2 = r1 * r3\nr1 = r2 - r1\nret r1\n";
  await openCase(app, site, { source, allocated });
  await app.button("Reduce").click();
  await expect(app.page.getByRole("alert")).toContainText("Reduced from", SLOW);
  await app.settled();
  await expect(app.editor).not.toContainText("*");
  await expect(app.verdict).toHaveClass(/wrong/);
});

test("a reduced pair opens from its file, with the code in its own editor", async ({ app }) => {
  const text = "in a, b\nret b\n# ---- allocated ----\nregisters r1, r2\nin r1, r2\nret r1\n";
  await app.openFile("reduced.ir", text);
  await expect(app.verdict).toHaveClass(/wrong/);
  await expect(app.editor).toHaveText("in a, bret b");
  await expect(app.page.locator(".whose")).toContainText("Your code");
  await expect(app.pane("Allocated")).toContainText("ret r1");
});
