/** What wasm-bindgen's generated module offers. Starting it runs the module's `main`. */
export interface Glue {
  default(options: { module_or_path: string | WebAssembly.Module }): Promise<unknown>;
}

/** A wasm module, or its address, after the address of its bindings. */
export type Wasm = [glueUrl: string, module: string | WebAssembly.Module];

export async function start([glueUrl, module]: Wasm): Promise<Glue> {
  const glue = (await import(glueUrl)) as Glue;
  await glue.default({ module_or_path: module });
  return glue;
}
