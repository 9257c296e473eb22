// Starts workers, and fetches their modules (crates/worker, crates/shader-wasm) when they are first needed.
import { address, compile, COMPILER, FRONT_END, type Glue, start, TOOLS } from "./glue";
import { MISSING } from "./signals";

interface FrontEnd extends Glue {
  disassemble(file: Uint8Array): string | undefined;
}

const modules = new Map<string, Promise<WebAssembly.Module>>();

export function load(name: string): Promise<WebAssembly.Module> {
  const module = modules.get(name) ?? compile(name);
  modules.set(name, module);
  // The next use tries again.
  module.catch((): boolean => modules.delete(name));
  return module;
}

/** Sends a new worker its modules, or reports to its listeners that one did not load. */
export function startWorker(withTools: boolean, withFrontEnd: boolean): Worker {
  const worker = new Worker(address("worker.js"), { type: "module" });
  const notLoaded = (): boolean => worker.dispatchEvent(new Event("error"));
  worker.addEventListener("message", (event): void => {
    if (event.data !== MISSING) return;
    event.stopImmediatePropagation();
    notLoaded();
  });
  worker.addEventListener("error", (event): void => {
    // An ErrorEvent is a crash.
    if (!(event instanceof ErrorEvent)) dispatchEvent(new Event(MISSING));
  });
  const name = withTools ? TOOLS : COMPILER;
  Promise.all([load(name), withFrontEnd ? load(FRONT_END) : undefined]).then(
    (modules): void => {
      worker.postMessage([name, ...modules]);
    },
    notLoaded,
  );
  return worker;
}

export async function disassemble(file: Uint8Array): Promise<string | undefined> {
  return ((await start(FRONT_END, load(FRONT_END))) as FrontEnd).disassemble(file);
}
