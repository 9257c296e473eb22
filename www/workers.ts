// Starts workers, and fetches the shader front end (crates/shader-wasm) when it is first needed.
import { address, FRONT_END, get, type Glue, start } from "./glue";
import { MISSING } from "./signals";

interface FrontEnd extends Glue {
  disassemble(file: Uint8Array): string | undefined;
}

let frontEnd: Promise<WebAssembly.Module> | undefined;

function loadFrontEnd(): Promise<WebAssembly.Module> {
  frontEnd ??= get(`${FRONT_END}_bg.wasm`)
    .then(async (response) => WebAssembly.compile(await response.arrayBuffer()))
    .catch((error: unknown): never => {
      // The next use tries again.
      frontEnd = undefined;
      throw error;
    });
  return frontEnd;
}

/** Sends a new worker its modules, or reports to its listeners that one did not load. */
export function startWorker(compiler: WebAssembly.Module, withFrontEnd: boolean): Worker {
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
  Promise.resolve(withFrontEnd ? loadFrontEnd() : undefined).then(
    (frontEnd): void => {
      worker.postMessage([compiler, frontEnd]);
    },
    notLoaded,
  );
  return worker;
}

export async function disassemble(file: Uint8Array): Promise<string | undefined> {
  return ((await start(FRONT_END, await loadFrontEnd())) as FrontEnd).disassemble(file);
}
