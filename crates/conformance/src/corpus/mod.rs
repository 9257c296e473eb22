//! A module per package. Each fetches its package once, into the user's cache folder.

mod c_libraries;
mod crates;
mod debian;
mod llvm;
mod mesa;
mod piglit;
mod texts;
mod transitions;
mod vello;

use std::path::PathBuf;

use anyhow::{Context, Result};
use regscope_ir::settings::Settings;
use xshell::Shell;

pub use self::c_libraries::{LIBRARIES, Library, MirPair, PROCESSORS, Processor, functions, llc, sides};
pub use self::llvm::{LlcRun, assembler_tests, llc_runs};
pub use self::mesa::{Ir3Tests, ir3_tests, radv};
pub use self::piglit::{PiglitTest, piglit};
pub use self::texts::{Text, texts};
pub use self::transitions::{transitions, transitions_for_glslang};
pub use self::vello::vello;

/// A whole shader, ready for `regscope_core::compile_program`.
#[derive(Clone, Debug)]
pub struct Shader {
    pub name: String,
    pub source: String,
    /// Its language, and whatever else its text does not say.
    pub settings: Settings,
}

/// The folder in the cache that has this name. If there is none yet, `fill` makes its contents,
/// with a shell that stands in it.
pub fn cached(name: &str, fill: impl FnOnce(&Shell) -> Result<()>) -> Result<PathBuf> {
    let cache = dirs::cache_dir().context("cannot find a cache folder to keep packages in")?;
    let folder = cache.join("regscope").join("corpus").join(name);
    if !folder.exists() {
        eprintln!("Fetching {name} into {}.", folder.display());
        // A download that is cut off, or that runs beside another, must not leave half a folder.
        let partial = folder.with_file_name(format!("{name}.partial-{}", std::process::id()));
        let sh = Shell::new()?;
        sh.change_dir(sh.create_dir(&partial)?);
        let outcome = fill(&sh).and_then(|()| Ok(std::fs::rename(&partial, &folder)?));
        sh.remove_path(&partial)?;
        if !folder.exists() {
            outcome.with_context(|| format!("cannot fetch {name}"))?;
        }
    }
    Ok(folder)
}
