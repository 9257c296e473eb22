// Bundles the scripts and the styles for Trunk; or, given a script and a folder, just that.
import { argv } from "node:process";
import { build } from "esbuild";

const [script, outdir = "target/www"] = argv.slice(2);
const sources = {
  page: "www/page.ts",
  worker: "www/worker.ts",
  offline: "www/offline/service-worker.ts",
  style: "www/styles/index.css",
};

await build({
  entryPoints: script === undefined ? sources : [script],
  outdir,
  bundle: true,
  minify: true,
  format: "esm",
  logLevel: "warning",
  // wasm-bindgen names an imported script once for each function that it takes from it.
  logOverride: { "duplicate-object-key": "silent" },
});
