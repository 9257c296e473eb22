// Keeps a whole release, so that the page works offline. A release's files never change, so they
// come from the cache. The page comes from the server if that answers, so a new release shows at once.

/** xtask/src/release.rs puts it before this script. */
declare const RELEASE: { folder: string; files: string[]; page: string };
declare const self: ServiceWorkerGlobalScope;

const PATIENCE_MS = 3000;
/** This one, and the one before it for the tabs that are still open. */
const RELEASES_KEPT = 2;

// Several copies of the site can share an origin, and so its caches.
const { scope } = self.registration;
const prefix = `${scope}release-`;

/** All of the files, or the last release stays in charge. */
async function install(): Promise<void> {
  const folder = scope + RELEASE.folder;
  const isKept = await caches.has(folder);
  try {
    await (await caches.open(folder)).addAll(RELEASE.files.map((file) => `${folder}/${file}`));
  } catch (error) {
    if (!isKept) await caches.delete(folder);
    throw error;
  }
  await self.skipWaiting();
}

async function activate(): Promise<void> {
  const others = (await caches.keys()).filter((name) => name.startsWith(prefix) && name !== scope + RELEASE.folder);
  await Promise.all(others.slice(0, 1 - RELEASES_KEPT).map((name) => caches.delete(name)));
  await self.clients.claim();
}

async function page(request: Request): Promise<Response> {
  const late = new Promise<undefined>((resolve) => setTimeout(resolve, PATIENCE_MS));
  // The browser's own cache may hold the page of a release that is gone.
  const fresh = fetch(request, { cache: "no-cache" }).catch((): undefined => undefined);
  const response = await Promise.race([fresh, late]);
  if (response !== undefined && response.status < 500) return response;
  return new Response(RELEASE.page, { headers: { "content-type": "text/html; charset=utf-8" } });
}

async function file(request: Request): Promise<Response> {
  return (await caches.match(request, { ignoreVary: true })) ?? fetch(request);
}

self.addEventListener("install", (event): void => {
  event.waitUntil(install());
});
self.addEventListener("activate", (event): void => {
  event.waitUntil(activate());
});
self.addEventListener("fetch", (event): void => {
  const { origin, pathname } = new URL(event.request.url);
  const path = origin + pathname;
  if (path === scope || path === `${scope}index.html`) event.respondWith(page(event.request));
  else if (path.startsWith(prefix)) event.respondWith(file(event.request));
});

export {};
