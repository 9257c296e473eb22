// The page's entry: offers the editor and the front end to Rust, then starts the wasm module.
import { Editor } from "./editor/editor";
import * as exporter from "./export/save";
import { FrontEnd } from "./front-end";
import { start } from "./glue";

const loading = document.getElementById("loading");
const compiler = document.querySelector<HTMLMetaElement>("meta[name=compiler]");
const absolute = (path = ""): string => new URL(path, document.baseURI).href;

// The compiler's name holds its hash.
const frontEnd = new FrontEnd(encodeURIComponent(compiler?.content ?? ""));
Object.assign(globalThis, { RegscopeEditor: Editor, regscopeFrontEnd: frontEnd, regscopeExport: exporter });

try {
  await start([absolute(compiler?.dataset["glue"]), absolute(compiler?.content)]);
  loading?.remove();
} catch (error) {
  loading?.replaceChildren(`Regscope could not start: ${String(error)}`);
}
