// The worker's entry. The page sends its own compiled module, so the two are always of one
// version and a replacement worker starts without a download of the compiler.
import { start } from "./glue";

addEventListener(
  "message",
  ({ data: [glueUrl, module] }: MessageEvent<[string, WebAssembly.Module]>): void => {
    // Only a reported error reaches the page; a rejected promise would not.
    start(glueUrl, module).catch(reportError);
  },
  { once: true },
);
