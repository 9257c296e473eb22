// Bundles the scripts and the styles for Trunk.
import { build } from "esbuild";
import licences from "esbuild-plugin-license";

const sources = {
  page: "www/page.ts",
  guard: "www/guard.ts",
  worker: "www/worker.ts",
  offline: "www/offline/service-worker.ts",
  style: "www/styles/index.css",
};

/** Lists the packages that go into the bundles, for xtask/src/notices.rs. */
const listPackages = licences({
  banner: "/*! Licences: notices.txt */",
  thirdParty: {
    output: {
      file: "packages.json",
      template: (packages) =>
        JSON.stringify(packages.map(({ packageJson: { name, version, license }, licenseText: text }) => ({ name, version, license, text }))),
    },
  },
});

await build({
  entryPoints: sources,
  plugins: [listPackages],
  outdir: "target/www",
  bundle: true,
  minify: true,
  format: "esm",
  // The least versions, as docs/hosting.md gives them. Styles get the prefixes that these need.
  target: ["chrome123", "firefox126", "safari17.5"],
  logLevel: "warning",
});
