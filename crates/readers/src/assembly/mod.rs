//! Reads what real compilers print into opaque instructions. `docs/assembly.md` is the manual.
//!
//! `paste` finds the lines of code in whatever was pasted. A dialect reads each through its `table`, and
//! `builder` makes functions of the results. Nothing is skipped in silence that could be an instruction.

mod aco;
mod amdgpu;
mod builder;
pub mod cpu;
mod evidence;
mod expression;
mod gas;
mod ir3;
mod mend;
pub(crate) mod paste;
pub(crate) mod table;

use regscope_ir::listing::Listing;
use regscope_ir::settings::{AUTO, Language};
use regscope_ir::targets::{Chip, Target, adreno_generation};
use regscope_ir::{Error, Function, Result};

pub use self::evidence::{chips, language_of};

/// With an `entry`, only the function of that name is read.
pub fn read(source: &str, language: Language, target: &Target, entry: Option<&str>) -> Result<Listing> {
    let mut listing = match language {
        Language::Aco => chip_of(target, language).and_then(|_| aco::read(source, target, entry)),
        Language::Ir3 => {
            let generation = target.isa.as_deref().and_then(adreno_generation);
            ir3::read(source, target, generation.ok_or_else(|| unfit(target, language))?, entry)
        }
        _ => amdgpu::read(source, target, chip_of(target, language)?, entry),
    }?;
    listing.program.listing = Some(source.into());
    if let Some(allocated) = &mut listing.allocated {
        allocated.listing = listing.program.listing.clone();
    }
    Ok(listing)
}

/// The text with the waits and nops that were inserted into its functions. All else stays as it is.
pub fn mend(source: &str, language: Language, target: &Target, mended: &[Function]) -> String {
    mend::mend(source, target, mended, if language == Language::Ir3 { &ir3::Ir3 } else { &amdgpu::Amdgpu })
}

fn chip_of(target: &Target, language: Language) -> Result<Chip> {
    target.isa.as_deref().and_then(Chip::named).ok_or_else(|| unfit(target, language))
}

fn unfit(target: &Target, language: Language) -> Error {
    let message = format!("this is {}, which is not for the target `{}`", language.title(), target.name);
    Error::new(message).remedied_by("target", AUTO)
}
