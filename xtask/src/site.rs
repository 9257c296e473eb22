//! Building and serving the page.

use anyhow::Result;
use xshell::{Shell, cmd};

/// Serves an optimised build: the compiler is too slow to follow keystrokes in a debug one.
pub fn serve(sh: &Shell, trunk_args: &[String]) -> Result<()> {
    cmd!(sh, "trunk serve --release {trunk_args...}").run()?;
    Ok(())
}

pub fn dist(sh: &Shell) -> Result<()> {
    cmd!(sh, "trunk build --release").run()?;
    eprintln!("The site is in dist/.");
    Ok(())
}
