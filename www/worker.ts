// The worker's entry. The page sends compiled modules, so a replacement starts at once.
import { COMPILER, FRONT_END, start } from "./glue";
import { MISSING } from "./signals";

/** What crates/worker calls. */
const regscopeWorker = {
  listen(onJob: (job: Uint8Array) => void): void {
    addEventListener("message", ({ data }: MessageEvent<Uint8Array>): void => {
      onJob(data);
    });
  },
  post(reply: Uint8Array<ArrayBuffer>): void {
    postMessage(reply, { transfer: [reply.buffer] });
  },
};

const modules = new Promise<[compiler: WebAssembly.Module, frontEnd?: WebAssembly.Module]>((resolve): void => {
  addEventListener("message", ({ data }: MessageEvent<[WebAssembly.Module]>): void => { resolve(data); }, { once: true });
});

/** The compiler's module, once all that it calls is there. */
async function compiler(): Promise<WebAssembly.Module> {
  const [module, frontEnd] = await modules;
  Object.assign(globalThis, { regscopeWorker, regscopeShaders: frontEnd && (await start(FRONT_END, frontEnd)) });
  return module;
}

addEventListener(MISSING, (): void => {
  postMessage(MISSING);
});
// Only a reported error reaches the page; a rejected promise would not.
start(COMPILER, compiler()).catch(reportError);
