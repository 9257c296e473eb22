// The worker's entry. The page sends its own compiled modules, so a replacement starts at once.
import { COMPILER, FRONT_END, start } from "./glue";
import { MISSING } from "./signals";

async function serve(compiler: WebAssembly.Module, frontEnd?: WebAssembly.Module): Promise<void> {
  if (frontEnd !== undefined) Object.assign(globalThis, { regscopeShaders: await start(FRONT_END, frontEnd) });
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
