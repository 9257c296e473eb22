// Starts workers, and fetches the shader front end (crates/shader-wasm) when it is first needed.
import { address, FRONT_END, type Glue, start } from "./glue";

interface FrontEnd extends Glue {
  disassemble(file: Uint8Array): string | undefined;
}

let frontEnd: Promise<WebAssembly.Module> | undefined;

function loadFrontEnd(): Promise<WebAssembly.Module> {
  frontEnd ??= fetch(address(`${FRONT_END}_bg.wasm`))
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
  Promise.resolve(withFrontEnd ? loadFrontEnd() : undefined).then(
    (frontEnd): void => {
      worker.postMessage([compiler, frontEnd]);
    },
    (): boolean => worker.dispatchEvent(new Event("error")),
  );
  return worker;
}

export async function disassemble(file: Uint8Array): Promise<string | undefined> {
  return ((await start(FRONT_END, await loadFrontEnd())) as FrontEnd).disassemble(file);
}
