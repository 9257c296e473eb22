// Stands inline in the page, so that it runs when nothing of the release can be had. It moves a page
// whose release has left the server on to the new one, and says where Regscope cannot run.
import { MISSING, UPDATING } from "./signals";

/** An address in the release's folder. The page's first link is the build's, and holds no user's text. */
function releaseOf(page: Document): string | undefined {
  return page.querySelector('link[href^="./release-"]')?.getAttribute("href") ?? undefined;
}

/** Says so only on a page that has not started. */
function explain(text: string): void {
  const show = (): void => {
    document.getElementById("loading")?.replaceChildren(text);
  };
  if (document.readyState === "loading") addEventListener("DOMContentLoaded", show);
  else show();
}

// A reload may bring the same old page, as from a stale proxy. So a second one waits for the user to act.
let mayReload = (performance.getEntriesByType("navigation") as PerformanceNavigationTiming[])[0]?.type !== "reload";
let isUpdating = false;

async function update(): Promise<void> {
  const response = await fetch(location.href, { cache: "reload" });
  const current = releaseOf(new DOMParser().parseFromString(await response.text(), "text/html"));
  if (!mayReload || isUpdating || !response.ok || current === undefined || current === releaseOf(document)) return;
  isUpdating = true;
  dispatchEvent(new Event(UPDATING));
  location.reload();
}

if (location.protocol === "file:") {
  explain("Regscope needs a web server, and does not run from a file.");
} else if (origin === "null") {
  // Without an origin of its own, a page may start no worker.
  explain('Regscope cannot run in this frame. Its sandbox attribute needs "allow-scripts allow-same-origin allow-popups allow-downloads".');
} else {
  const allowReload = (): void => {
    mayReload = true;
  };
  for (const act of ["pointerdown", "keydown", "input", "drop"]) addEventListener(act, allowReload, { capture: true });
  addEventListener(MISSING, (): void => {
    // Without a connection, whatever asked for the file says so.
    update().catch((): undefined => undefined);
  });
  const onError = ({ target }: Event): void => {
    if (target instanceof HTMLScriptElement) explain("Regscope could not be downloaded. Check the connection, and reload the page.");
    if (target instanceof HTMLScriptElement || target instanceof HTMLLinkElement) dispatchEvent(new Event(MISSING));
  };
  addEventListener("error", onError, { capture: true });
}
