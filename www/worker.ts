// The worker's entry. The page sends its own compiled modules, so the two are always of one
// version and a replacement worker starts without a download of the compiler.
import { start, type Wasm } from "./glue";

async function serve(compiler: Wasm, frontEnd?: Wasm): Promise<void> {
  if (frontEnd !== undefined) Object.assign(globalThis, { regscopeShaders: await start(frontEnd) });
  await start(compiler);
}

addEventListener(
  "message",
  ({ data }: MessageEvent<[Wasm, Wasm?]>): void => {
    // Only a reported error reaches the page; a rejected promise would not.
    serve(...data).catch(reportError);
  },
  { once: true },
);
