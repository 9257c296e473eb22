// The page's entry: offers the editor and the site's files to Rust, then starts the wasm module.
import * as crash from "./crash";
import { Editor } from "./editor/editor";
import * as exporter from "./export/save";
import { address, COMPILER, get, PAGE, start } from "./glue";
import { keepFocus } from "./keyboard";
import { allLoaded, load } from "./modules";
import { disassemble, startWorker } from "./workers";

async function download(file: string): Promise<string> {
  return (await get(file)).text();
}

/** Plain HTTP and blocked storage allow no service worker, and the page works without one. */
async function keepForOffline(): Promise<void> {
  // It downloads the whole site, which must not hold up the first picture.
  await load(COMPILER);
  await allLoaded();
  await navigator.serviceWorker.register(address("../offline.js"));
}

Object.assign(globalThis, {
  RegscopeEditor: Editor,
  regscopeSite: { address, disassemble, download, startWorker },
  regscopeExport: exporter,
  regscopeCrash: crash,
});
keepFocus();

const loading = document.getElementById("loading");
try {
  // Otherwise www/guard.ts says what the frame lacks.
  if (origin !== "null") {
    // A link will need the compiler, so the line is kept busy.
    if (location.hash !== "") load(COMPILER).catch((): undefined => undefined);
    const first = get("first.bin").then(async (file): Promise<void> => {
      Object.assign(globalThis, { regscopeFirst: new Uint8Array(await file.arrayBuffer()) });
    });
    await start(PAGE, Promise.all([load(PAGE), first]).then(([module]): WebAssembly.Module => module));
    loading?.remove();
    // A frame in someone else's page keeps nothing.
    if (self === top) keepForOffline().catch((): undefined => undefined);
  }
} catch (error) {
  loading?.replaceChildren(`Regscope could not start: ${String(error)}`);
}
