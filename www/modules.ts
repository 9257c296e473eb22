// Downloads, unpacks and compiles each of the site's wasm modules once.
import { XzReadableStream } from "xz-decompress";
import { get } from "./glue";

/** Whether xtask/src/release.rs has packed the modules. www/bundle.mjs defines it. */
declare const IS_PACKED: boolean;

const modules = new Map<string, Promise<WebAssembly.Module>>();

async function compile(name: string): Promise<WebAssembly.Module> {
  // All of it first: the decoder takes one stream at a time, so a slow download would hold up the others.
  const file = await (await get(`${name}_bg.wasm${IS_PACKED ? ".xz" : ""}`)).arrayBuffer();
  return WebAssembly.compile(IS_PACKED ? await new Response(new XzReadableStream(new Blob([file]).stream())).arrayBuffer() : file);
}

export function load(name: string): Promise<WebAssembly.Module> {
  const module = modules.get(name) ?? compile(name);
  modules.set(name, module);
  // The next use tries again.
  module.catch((): boolean => modules.delete(name));
  return module;
}

/** Waits for those that have been asked for so far. */
export async function allLoaded(): Promise<void> {
  await Promise.allSettled(modules.values());
}
