// The archive on the plainest of servers, whose release, caching and connection a test can change.
import { readFileSync } from "node:fs";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import path from "node:path";
import { test as base } from "@playwright/test";
import { unzipSync } from "fflate";
import { Playground } from "./fixtures";

const ARCHIVE = unzipSync(readFileSync(path.join(import.meta.dirname, "../../target/regscope-site.zip")));
const FOLDER = "/~lecturer/week 6/";
const TYPES: Record<string, string> = { ".html": "text/html", ".js": "text/javascript", ".css": "text/css", ".txt": "text/plain" };
export const RELEASE = /release-[0-9a-f]+/g;

/** The archive's files, as if their hash were `name`. */
export function release(name: string): Map<string, Buffer> {
  const renamed = (text: string) => text.replace(RELEASE, `release-${name}`);
  return new Map(
    Object.entries(ARCHIVE).map(([file, bytes]) => [
      FOLDER + renamed(file),
      file.includes("/release-") ? Buffer.from(bytes) : Buffer.from(renamed(Buffer.from(bytes).toString())),
    ]),
  );
}

export class Host {
  files = release("a1");
  /** Files whose connection is cut, as it is without a network. */
  unreachable = /^$/;
  /** Files that a browser may keep for ten minutes, as it may all that GitHub Pages serves. */
  cached = /^$/;
  /** A page of someone else's, which `courseUrl` gives from another site. */
  course = "";
  headers: Record<string, string> = {};
  url = "";
  courseUrl = "";
  readonly server = createServer((request, response) => {
    const file = decodeURI(request.url ?? "").replace(/\?.*/, "").replace(/\/$/, "/index.html");
    if (file === "/course") return void response.writeHead(200, { "content-type": "text/html" }).end(this.course);
    if (this.unreachable.test(file)) return void request.socket.destroy();
    const type = TYPES[path.extname(file)] ?? "application/octet-stream";
    const caching = this.cached.test(file) ? "max-age=600" : "no-store";
    response.writeHead(this.files.has(file) ? 200 : 404, { ...this.headers, "content-type": type, "cache-control": caching });
    response.end(this.files.get(file));
  });
}

export const test = base.extend<{ host: Host; app: Playground }>({
  // Playwright reads a fixture's needs from this pattern, so it cannot be left out.
  // eslint-disable-next-line no-empty-pattern
  host: async ({}, use) => {
    const host = new Host();
    await new Promise<void>((listening) => host.server.listen(0, "127.0.0.1", listening));
    const port = String((host.server.address() as AddressInfo).port);
    [host.url, host.courseUrl] = [`http://127.0.0.1:${port}${FOLDER}regscope/`, `http://localhost:${port}/course`];
    await use(host);
    host.server.close();
  },
  app: async ({ page, host }, use) => {
    await use(await new Playground(page).open(host.url));
  },
});
