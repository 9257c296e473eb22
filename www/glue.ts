// Starts a wasm module of this release, in the page or in a worker.
import { MISSING } from "./signals";

/** What wasm-bindgen's generated script offers. Starting it runs the module's `main`. */
export interface Glue {
  default(options: { module_or_path: WebAssembly.Module }): Promise<unknown>;
}

export const PAGE = "regscope-page";
export const COMPILER = "regscope-compiler";
export const FRONT_END = "regscope-shaders";

/** The address of a file in this release's folder. */
export function address(file: string): string {
  return new URL(file, import.meta.url).href;
}

/** The server may have a newer release in place of this one, which www/guard.ts finds out. */
function missing(error: unknown): never {
  dispatchEvent(new Event(MISSING));
  throw error;
}

function found(response: Response): Response {
  return response.ok ? response : missing(new Error(`${response.url} gave status ${String(response.status)}`));
}

export async function get(file: string): Promise<Response> {
  return found(await fetch(address(file)));
}

export async function start(name: string, module: WebAssembly.Module | Promise<WebAssembly.Module>): Promise<Glue> {
  const [glue, compiled] = await Promise.all([import(address(`${name}.js`)).catch(missing) as Promise<Glue>, module]);
  await glue.default({ module_or_path: compiled });
  return glue;
}

// The generated loaders of a module's parts stream, which a browser refuses unless the server knows wasm's media type.
WebAssembly.instantiateStreaming = async (source, imports): ReturnType<typeof WebAssembly.instantiateStreaming> =>
  WebAssembly.instantiate(await found(await source).arrayBuffer(), imports);
