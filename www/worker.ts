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

async function serve(compiler: WebAssembly.Module, frontEnd?: WebAssembly.Module): Promise<void> {
  Object.assign(globalThis, { regscopeWorker, regscopeShaders: frontEnd && (await start(FRONT_END, frontEnd)) });
  await start(COMPILER, compiler);
}

addEventListener(MISSING, (): void => {
  postMessage(MISSING);
});
addEventListener(
  "message",
  ({ data }: MessageEvent<Parameters<typeof serve>>): void => {
    // Only a reported error reaches the page; a rejected promise would not.
    serve(...data).catch(reportError);
  },
  { once: true },
);
