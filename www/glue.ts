/** What wasm-bindgen's generated module offers. Starting it runs `main` in src/main.rs. */
export interface Glue {
  default(options: { module_or_path: string | WebAssembly.Module }): Promise<unknown>;
}

/** Starts the wasm module, which is the page in a window and the compiler in a worker. */
export async function start(glueUrl: string, module: string | WebAssembly.Module): Promise<void> {
  const glue = (await import(glueUrl)) as Glue;
  await glue.default({ module_or_path: module });
}
