// Starts a wasm module of this release, in the page or in a worker.

/** What wasm-bindgen's generated script offers. Starting it runs the module's `main`. */
export interface Glue {
  default(options: { module_or_path: string | WebAssembly.Module }): Promise<unknown>;
}

export const COMPILER = "regscope-page";
export const FRONT_END = "regscope-shaders";

/** The address of a file in this release's folder. */
export function address(file: string): string {
  return new URL(file, import.meta.url).href;
}

export async function start(name: string, module?: WebAssembly.Module): Promise<Glue> {
  const glue = (await import(address(`${name}.js`))) as Glue;
  await glue.default({ module_or_path: module ?? address(`${name}_bg.wasm`) });
  return glue;
}

// The generated loaders stream, which a browser refuses unless the server knows wasm's media type.
const WASM = "application/wasm";
const instantiate = WebAssembly.instantiateStreaming;
WebAssembly.instantiateStreaming = async (source, imports): ReturnType<typeof instantiate> => {
  const response = await source;
  if (response.headers.get("content-type") === WASM) return instantiate(response, imports);
  return instantiate(new Response(response.body, { status: response.status, headers: { "content-type": WASM } }), imports);
};
