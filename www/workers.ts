// Starts workers, and fetches their modules (crates/worker, crates/shader-wasm) when they are first needed.
import { address, COMPILER, FRONT_END, type Glue, start } from "./glue";
import { load } from "./modules";
import { MISSING } from "./signals";

interface FrontEnd extends Glue {
  disassemble(file: Uint8Array): string | undefined;
}

/** Sends a new worker its modules, or reports to its listeners that one did not load. */
export function startWorker(withFrontEnd: boolean): Worker {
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
  Promise.all([load(COMPILER), withFrontEnd ? load(FRONT_END) : undefined]).then(
    (modules): void => {
      worker.postMessage(modules);
    },
    notLoaded,
  );
  return worker;
}

export async function disassemble(file: Uint8Array): Promise<string | undefined> {
  return ((await start(FRONT_END, load(FRONT_END))) as FrontEnd).disassemble(file);
}
