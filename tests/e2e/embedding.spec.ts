// An embed in a course page on another site: in a sandbox, and through a new release.
import { expect, type FrameLocator, type Page } from "@playwright/test";
import { fragment } from "./fixtures";
import { type Host, release, test } from "./host";

async function visit(page: Page, host: Host, attributes = ""): Promise<FrameLocator> {
  host.course = `<iframe src="${host.url}?embed${fragment({ source: "ret theirs" })}" width="1200" height="560" ${attributes}></iframe>`;
  await page.goto("about:blank");
  await page.goto(host.courseUrl);
  return page.frameLocator("iframe");
}

const editor = (frame: FrameLocator) => frame.getByRole("textbox", { name: "Program" });

async function addOne(frame: FrameLocator): Promise<void> {
  await editor(frame).press("End");
  await editor(frame).pressSequentially(" + 1");
  await expect(frame.getByRole("region", { name: "Allocated" })).toContainText("+ 1");
}

for (const [server, headers] of Object.entries({ "a plain server": {}, "one that allows any origin": { "access-control-allow-origin": "*" } })) {
  test(`a sandboxed frame from ${server} says what it needs, and works with that`, async ({ page, host, context }) => {
    host.headers = headers;
    const message = (await visit(page, host, 'sandbox="allow-scripts"')).locator("body");
    await expect(message).toContainText("allow-same-origin");
    const needs = /".*"/.exec(await message.innerText())?.[0] ?? "";

    const frame = await visit(page, host, `sandbox=${needs}`);
    await addOne(frame);
    const [full] = await Promise.all([context.waitForEvent("page"), frame.getByRole("link", { name: "Open in full" }).click()]);
    await expect(full.getByRole("textbox", { name: "Program" })).toHaveText("ret theirs + 1");
  });
}

test("a frame that may run no script says so", async ({ page, host }) => {
  // Playwright's own search for text skips <noscript>.
  const body = (await visit(page, host, "sandbox")).locator("body");
  await expect(body).toContainText("allow-scripts", { useInnerText: true });
});

// Which files a cache holds is the browser's choice, so the server stands in for it, but for the page.
for (const gone of ["release-a1/", "regscope-page.js", "regscope-page_bg.wasm", "worker.js", "split_compiler.wasm"]) {
  test(`a cached page whose ${gone} is gone gives way to the new release`, async ({ page, host }) => {
    host.cached = /index\.html/;
    await expect((await visit(page, host)).locator(".verdict")).toHaveClass(/right/);
    host.files = new Map([...[...host.files].filter(([file]) => !file.includes(gone)), ...release("b2")]);
    const frame = await visit(page, host);
    await expect(frame.locator("script[src]")).toHaveAttribute("src", /release-b2/);
    await expect(frame.locator(".verdict")).toHaveClass(/right/);
    await expect(editor(frame)).toHaveText("ret theirs");
  });
}

test("a reader's edits outlast the move to a new release", async ({ page, host }) => {
  host.cached = /./;
  const frame = await visit(page, host);
  await addOne(frame);
  host.files = release("b2");
  await frame.getByRole("button", { name: "Steps", exact: true }).click();
  await expect(frame.getByRole("region", { name: "Steps" })).toContainText(" 1/");
  await expect(editor(frame)).toHaveText("ret theirs + 1");
  await expect(frame.locator("script[src]")).toHaveAttribute("src", /release-b2/);
});
