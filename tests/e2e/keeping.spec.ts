// Drafts, files and links: the user's text is never lost.
import { example, expect, fragment, Playground, test } from "./fixtures";

test("the draft and its settings survive a reload and a new tab", async ({ app, context, site }) => {
  await app.paste("in mine\nret mine + 1");
  await app.setBudget(7);
  await app.page.reload();
  await expect(app.editor).toContainText("ret mine + 1");
  await expect(app.budget).toHaveValue("7");
  const later = await new Playground(await context.newPage()).open(site);
  await expect(later.editor).toContainText("ret mine + 1");
});

test("a link leaves the draft alone, and work on it survives a reload", async ({ app, context, site }) => {
  await app.paste("ret mine");
  await app.page.reload();
  const linked = await new Playground(await context.newPage()).open(
    site + fragment({ source: "ret theirs" }),
  );
  await expect(linked.editor).toHaveText("ret theirs");
  await linked.paste("ret theirs + 2");
  await linked.page.reload();
  await expect(linked.editor).toHaveText("ret theirs + 2");
  await expect(linked.page).toHaveURL(site);
  const fresh = await new Playground(await context.newPage()).open(site);
  await expect(fresh.editor).toHaveText("ret mine");
});

test("a link that is opened again shows the link, however soon its edit was left", async ({ app, page, site }) => {
  const link = site + fragment({ source: "ret theirs" });
  await app.open(link);
  await app.editor.press("End");
  await app.editor.press("2");
  await page.goto("about:blank");
  await expect((await app.open(link)).editor).toHaveText("ret theirs");
});

test("after an example, Back and the Drafts menu both return the text", async ({ app }) => {
  await app.paste("ret mine");
  await app.openExample("Greatest");
  await expect(app.editor).toContainText("Euclid");
  await app.page.goBack();
  await expect(app.editor).toHaveText("ret mine");
  await app.openExample("Copies");
  await app.button("Drafts").click();
  await app.button(/1 line$/).click();
  await expect(app.editor).toHaveText("ret mine");
});

test("with storage blocked the page says so and a reload keeps the text", async ({ app }) => {
  await app.page.addInitScript(() => {
    for (const name of ["localStorage", "sessionStorage"]) {
      Object.defineProperty(window, name, {
        get() {
          throw new DOMException("blocked", "SecurityError");
        },
      });
    }
  });
  await app.page.reload();
  await app.paste("ret unsaved");
  await expect(app.page.getByRole("alert")).toContainText("Storage is blocked");
  await app.page.reload();
  await expect(app.editor).toHaveText("ret unsaved");
  await expect(app.verdict).toHaveText(/^Checked/);
});

test("a file opens when picked or dropped, and one that is not text is refused", async ({ app }) => {
  await app.openFile("a.tgsi", example("mesa/phong.tgsi"));
  await expect(app.editor).toContainText("DCL");

  const dataTransfer = await app.page.evaluateHandle(() => {
    const data = new DataTransfer();
    data.items.add(new File(["\uFEFFx ← 1\r\nreturn x\r\n"], "b.ir"));
    return data;
  });
  await app.editor.dispatchEvent("drop", { dataTransfer });
  await expect(app.editor).not.toContainText("DCL");
  await expect(app.pane("Allocated")).toContainText("ret r1");

  await app.openFile("c.bin", Buffer.from([0x89, 0x50, 0]));
  await expect(app.page.getByRole("alert")).toContainText("c.bin did not open: it is not UTF-8 text");
  await expect(app.editor).toContainText("return x");
});

test("a link that is cut off, newer or out of date says which", async ({ app, site }) => {
  const whole = fragment({ source: example("tour.ir"), fingerprint: "00000000" });
  for (const [link, message] of [
    [whole.slice(0, 60), "cut off"],
    ["#v2.abcd", "newer version"],
    [whole, "other output than the link's author saw"],
  ] as const) {
    await app.open(site + link);
    await expect(app.page.getByRole("alert")).toContainText(message);
  }
});

test("markup and nonsense in a link stay harmless", async ({ app, site }) => {
  const markup = "<img src=x onerror=alert(1)>";
  const view = { selection: { wait: 1e9 }, widths: [-1, 0, 1e30, 1] };
  await app.open(site + fragment({ source: `# ${markup}\nret 1`, settings: { [markup]: "on" }, view }));
  await expect(app.verdict).toContainText(markup);
  await expect(app.page.locator("img[src=x]")).toHaveCount(0);
  await app.button("Reset all settings").click();
  await expect(app.verdict).toHaveText(/^Checked/);
});

test("two tabs that edit one draft keep both texts", async ({ app, context, site }) => {
  await app.paste("ret shared");
  await app.page.reload();
  const other = await new Playground(await context.newPage()).open(site);
  await other.paste("ret shared + 1");
  await other.drafted("shared + 1");
  await app.paste("x = shared\nret x");
  await app.page.reload();
  await other.page.close();
  await app.button("Drafts").click();
  await expect(app.page.locator(".draft")).toContainText(["2 lines", "1 line"]);
  await app.button(/1 line$/).click();
  await expect(app.editor).toHaveText("ret shared + 1");
});

test("on a busy page, Back returns to what was last seen", async ({ app, page, site }) => {
  const allocated = "# mine\nregisters r1\nin r1\nret r1\n";
  await app.open(site + fragment({ source: "ret a", allocated, view: { editing: true, steps: { walk: "liveness" } } }));
  await expect(app.pane("Steps")).toHaveAttribute("aria-busy", "false");
  // Yew puts its effects off to a timer once it has worked for 16 ms. Here it always has, and timers are late.
  await page.evaluate(() => {
    let now = Date.now();
    Date.now = () => (now += 20);
    const inTime = setTimeout;
    Object.assign(window, { setTimeout: (act: () => void, delay = 0) => inTime(act, Math.max(delay, 600)) });
  });
  await app.button("Steps").press("Enter");
  await app.button("Clear").press("Enter");
  await expect(page.locator(".finding")).toContainText("Paste allocated code");
  await page.goBack();
  await expect(page.getByRole("textbox", { name: "Your allocated code" })).toContainText("# mine");
});
