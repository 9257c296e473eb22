// Bundles the scripts and the styles for Trunk, which runs this before each build.
import { build } from "esbuild";

await build({
  entryPoints: { page: "www/page.ts", worker: "www/worker.ts", style: "www/styles/index.css" },
  outdir: "target/www",
  bundle: true,
  minify: true,
  format: "esm",
  logLevel: "warning",
});
