// The archive on the plainest of servers: offline, through a new release, and with downloads that fail.
import { readFileSync } from "node:fs";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import path from "node:path";
import { test as base, expect, type Page } from "@playwright/test";
import { unzipSync } from "fflate";
import { Playground } from "./fixtures";

const ARCHIVE = unzipSync(readFileSync(path.join(import.meta.dirname, "../../target/regscope-site.zip")));
const FOLDER = "/~lecturer/week 6/";
const TYPES: Record<string, string> = { ".html": "text/html", ".js": "text/javascript", ".css": "text/css" };
const RELEASE = /release-[0-9a-f]+/g;

/** The archive's files, as if their hash were `name`. */
function release(name: string): Map<string, Buffer> {
  const renamed = (text: string) => text.replace(RELEASE, `release-${name}`);
  return new Map(
    Object.entries(ARCHIVE).map(([file, bytes]) => [
      FOLDER + renamed(file),
      file.includes("/release-") ? Buffer.from(bytes) : Buffer.from(renamed(Buffer.from(bytes).toString())),
    ]),
  );
}

class Host {
  files = release("a1");
  /** Files whose connection is cut, as it is without a network. */
  unreachable = /^$/;
  url = "";
  readonly server = createServer((request, response) => {
    const file = decodeURI(request.url ?? "").replace(/\/$/, "/index.html");
    if (this.unreachable.test(file)) return void request.socket.destroy();
    const type = TYPES[path.extname(file)] ?? "application/octet-stream";
    response.writeHead(this.files.has(file) ? 200 : 404, { "content-type": type, "cache-control": "no-store" });
    response.end(this.files.get(file));
  });
}

const test = base.extend<{ host: Host; app: Playground }>({
  // Playwright reads a fixture's needs from this pattern, so it cannot be left out.
  // eslint-disable-next-line no-empty-pattern
  host: async ({}, use) => {
    const host = new Host();
    await new Promise<void>((listening) => host.server.listen(0, "127.0.0.1", listening));
    host.url = `http://127.0.0.1:${String((host.server.address() as AddressInfo).port)}${FOLDER}regscope/`;
    await use(host);
    host.server.close();
  },
  app: async ({ page, host }, use) => {
    await use(await new Playground(page).open(host.url));
  },
});

/** Waits until the newest service worker is in charge, and has stored just these releases. */
async function expectStored(page: Page, ...names: string[]): Promise<void> {
  const stored = async () => {
    const { installing, waiting, active } = await navigator.serviceWorker.ready;
    const isSettled = installing === null && waiting === null && active?.state === "activated";
    return isSettled && (await caches.keys()).map((name) => name.split("release-")[1]);
  };
  await expect.poll(() => page.evaluate(stored)).toEqual(names);
}

/** The releases of the page's files and of its workers. */
async function releasesInUse(page: Page): Promise<string[]> {
  const loaded = () => performance.getEntriesByType("resource").map((entry) => entry.name);
  const workers = page.workers();
  expect(workers).not.toEqual([]);
  const files = [
    await page.evaluate(loaded),
    await Promise.all(workers.map(async (worker) => [worker.url(), await worker.evaluate(loaded)])),
  ];
  return [...new Set(files.join().match(RELEASE))];
}

/** Uses what a first visit does not download: menus, the shader front end, the picture and a lesson. */
async function useEveryPart(app: Playground): Promise<void> {
  await app.openExample("Julia set");
  await expect(app.verdict).toContainText("same results");
  await expect(app.pane("Allocated").locator("canvas").first()).toBeVisible();
  await app.button("Lessons").click();
  await app.page.getByRole("dialog", { name: "Lessons" }).getByRole("button", { name: "Liveness" }).first().click();
  await expect(app.editor).toContainText("c = a + b");
  await app.settled();
}

test.describe("with a service worker", () => {
  test.use({ serviceWorkers: "allow" });

  test("after one visit everything works offline, links too", async ({ app, host, context }) => {
    await app.paste("ret offline");
    const link = await app.share();
    await expectStored(app.page, "a1");
    await app.page.close();
    host.unreachable = /./;
    const again = await new Playground(await context.newPage()).open(link);
    await expect(again.editor).toHaveText("ret offline");
    await useEveryPart(again);
  });

  test("a new release replaces the old one whole, and an open tab keeps its own", async ({ app, host, context }) => {
    await app.paste("ret draft");
    await app.drafted("ret draft");
    await expectStored(app.page, "a1");
    host.files = release("b2");
    const newer = await new Playground(await context.newPage()).open(host.url);
    await expectStored(newer.page, "a1", "b2");
    await expect(newer.editor).toHaveText("ret draft");
    await useEveryPart(newer);
    expect(await releasesInUse(newer.page)).toEqual(["release-b2"]);
    await useEveryPart(app);
    expect(await releasesInUse(app.page)).toEqual(["release-a1"]);

    host.files = release("c3");
    await app.open(host.url);
    await expectStored(app.page, "b2", "c3");
    host.unreachable = /./;
    await newer.open(host.url);
    expect(await releasesInUse(newer.page)).toEqual(["release-c3"]);
  });

  test("a release that arrives only in part leaves the last one in charge", async ({ app, host }) => {
    await expectStored(app.page, "a1");
    host.files = release("b2");
    host.unreachable = /shaders_bg/;
    await app.page.evaluate(async () => {
      await (await navigator.serviceWorker.ready).update();
    });
    await expectStored(app.page, "a1");
    host.unreachable = /./;
    await app.open(host.url);
    await useEveryPart(app);
    expect(await releasesInUse(app.page)).toEqual(["release-a1"]);
  });
});

test("a part that fails to download says so, keeps the text, and can be tried again", async ({ app, host }) => {
  await app.paste("ret mine");
  host.unreachable = /./;
  await app.button("Practise").click();
  const menu = app.page.getByRole("dialog", { name: "Practise" });
  await expect(menu.getByRole("alert")).toContainText("could not be downloaded");
  host.unreachable = /^$/;
  await app.button("Try again").click();
  await expect(menu.getByRole("combobox").first()).toBeVisible();
  await expect(app.editor).toHaveText("ret mine");
});
