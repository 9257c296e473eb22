// Fetches the shader front end (crates/shader-wasm) when it is first needed, and only once.
import { type Glue, start, type Wasm } from "./glue";

interface Exports extends Glue {
  disassemble(file: Uint8Array): string | undefined;
}

/** What src/worker/front_end.rs binds on the page's side. */
export class FrontEnd {
  private module: Promise<Wasm> | undefined;

  /** `version` keeps a cache from pairing this compiler with an older front end. */
  constructor(private readonly version: string) {}

  /** Sends a new worker its modules, or reports to its listeners that one did not load. */
  startWorker(worker: Worker, compiler: Wasm, withFrontEnd: boolean): void {
    Promise.resolve(withFrontEnd ? this.load() : undefined).then(
      (frontEnd): void => {
        worker.postMessage([compiler, frontEnd]);
      },
      (): boolean => worker.dispatchEvent(new Event("error")),
    );
  }

  async disassemble(file: Uint8Array): Promise<string | undefined> {
    return ((await start(await this.load())) as Exports).disassemble(file);
  }

  private load(): Promise<Wasm> {
    this.module ??= this.fetch().catch((error: unknown): never => {
      // The next use tries again.
      this.module = undefined;
      throw error;
    });
    return this.module;
  }

  private async fetch(): Promise<Wasm> {
    const url = (file: string): string => new URL(`${file}?${this.version}`, document.baseURI).href;
    const response = await fetch(url("regscope-shaders_bg.wasm"));
    return [url("regscope-shaders.js"), await WebAssembly.compile(await response.arrayBuffer())];
  }
}
