//! Building and serving the page.

use std::path::PathBuf;

use anyhow::{Context, Result};
use xshell::{Shell, cmd};

use crate::{notices, release};

const ARCHIVE: &str = "target/regscope-site.zip";

/// In the dev profile, where the compiler is optimised a little and the page not at all.
pub fn serve(sh: &Shell, trunk_args: &[String]) -> Result<()> {
    cmd!(sh, "trunk serve {trunk_args...}").run()?;
    Ok(())
}

pub fn dist(sh: &Shell) -> Result<()> {
    cmd!(sh, "trunk build --release").run()?;
    release::archive(&sh.current_dir().join("dist"), &sh.current_dir().join(ARCHIVE))?;
    eprintln!("The site is in dist/, and in {ARCHIVE}.");
    Ok(())
}

/// Adds the first example's report and the notices to what Trunk has staged, and seals it.
pub fn finish(sh: &Shell) -> Result<()> {
    let site = PathBuf::from(sh.var("TRUNK_STAGING_DIR").context("this is a hook of Trunk's")?);
    cmd!(sh, "node www/first.mjs {site}").run()?;
    notices::write(sh, &site)?;
    release::seal(sh, &site)
}
