//! The programs in the Examples menu. The first is what a newcomer sees.

use crate::state::Work;

pub struct Example {
    pub title: &'static str,
    pub about: &'static str,
    source: &'static str,
}

macro_rules! examples {
    ($($file:literal, $title:literal, $about:literal;)*) => {
        &[$(Example { title: $title, about: $about, source: include_str!(concat!("../examples/", $file)) }),*]
    };
}

pub const EXAMPLES: &[Example] = examples! {
    "texels.ir", "A row of texels", "A loop that is one register short, with its waits.";
    "gcd.ir", "Greatest common divisor", "Labels and gotos, as on a slide.";
    "copies.ir", "Copies", "Coalescing removes the copies whose ends do not interfere.";
    "holes.ir", "A hole in an interval", "Linear scan spills where colouring need not.";
    "waits.ir", "Waits across a branch", "Slow results, and what happens when nothing waits.";
    "calls.ir", "Calls", "Argument registers, and values that outlive a call.";
    "tour.ir", "The language", "Most of the IR in one program.";
    "mesa/phong.tgsi", "Phong shading", "A small shader as Mesa prints it, in TGSI.";
    "mesa/sphere_trace.tgsi", "Sphere tracing", "A ray marcher in TGSI. Lower the budget to make it spill.";
};

impl Example {
    pub fn work(&self) -> Work {
        Work::new(self.title, self.source)
    }
}

#[cfg(test)]
mod tests {
    use regscope_core::Settings;
    use regscope_core::report::Report;

    use super::*;

    #[test]
    fn every_example_compiles_without_fault_or_warning() {
        for Example { title, source, .. } in EXAMPLES {
            let report =
                Report::of(source, &Settings::default()).unwrap_or_else(|error| panic!("{title}: {error}"));
            assert!(report.faults.is_empty() && report.warnings.is_empty(), "{title}");
        }
    }
}
