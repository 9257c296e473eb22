//! Building and serving the page.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use xshell::{Shell, cmd};

use crate::tools::WASM_TARGET;
use crate::{notices, release, split};

const ARCHIVE: &str = "target/regscope-site.zip";

/// Serves an optimised build: the compiler is too slow to follow keystrokes in a debug one.
pub fn serve(sh: &Shell, trunk_args: &[String]) -> Result<()> {
    cmd!(sh, "trunk serve --release {trunk_args...}").run()?;
    Ok(())
}

pub fn dist(sh: &Shell) -> Result<()> {
    cmd!(sh, "trunk build --release").run()?;
    release::archive(&sh.current_dir().join("dist"), &sh.current_dir().join(ARCHIVE))?;
    eprintln!("The site is in dist/, and in {ARCHIVE}.");
    Ok(())
}

/// Splits what Trunk has staged, adds the notices, and seals it.
pub fn finish(sh: &Shell) -> Result<()> {
    let site = PathBuf::from(sh.var("TRUNK_STAGING_DIR").context("this is a hook of Trunk's")?);
    let is_release = sh.var("TRUNK_PROFILE")? == "release";
    let metadata = cmd!(sh, "cargo metadata --no-deps --format-version 1").read()?;
    let metadata: serde_json::Value = serde_json::from_str(&metadata)?;
    let target = Path::new(metadata["target_directory"].as_str().context("cargo named no target folder")?);
    let built = target.join(WASM_TARGET).join(if is_release { "web" } else { "debug" });
    let pieces = split::split(sh, &built.join("regscope-page.wasm"), &site)?;
    if is_release {
        split::shrink(sh, &pieces)?;
    }
    notices::write(sh, &site)?;
    release::seal(sh, &site)
}
