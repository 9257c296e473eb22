// The page's entry: offers the editor to Rust, then starts the wasm module.
import { Editor } from "./editor/editor";
import { start } from "./glue";

Object.assign(globalThis, { RegscopeEditor: Editor });

const loading = document.getElementById("loading");
const compiler = document.querySelector<HTMLMetaElement>("meta[name=compiler]");
const absolute = (path = ""): string => new URL(path, document.baseURI).href;
try {
  await start(absolute(compiler?.dataset["glue"]), absolute(compiler?.content));
  loading?.remove();
} catch (error) {
  loading?.replaceChildren(`Regscope could not start: ${String(error)}`);
}
