//! The fuzz targets: for each reader, inputs to start from and what must hold for any input.
//! `docs/fuzzing.md` says how to run them.

mod checks;
mod mutate;
mod seeds;

pub use mutate::mutate;

pub struct FuzzTarget {
    pub name: &'static str,
    pub seeds: fn() -> Vec<String>,
    /// Panics if Regscope mishandles the text, and says whether it was accepted.
    pub check: fn(&str) -> bool,
}

pub const TARGETS: &[FuzzTarget] = &[
    FuzzTarget { name: "ir", seeds: seeds::programs, check: |text| checks::source(text, "ir") },
    FuzzTarget { name: "allocated", seeds: seeds::allocated, check: checks::allocated },
    FuzzTarget { name: "tgsi", seeds: seeds::tgsi, check: |text| checks::source(text, "tgsi") },
    FuzzTarget { name: "graph", seeds: seeds::graphs, check: |text| checks::source(text, "graph") },
    FuzzTarget { name: "glsl", seeds: seeds::glsl, check: |text| checks::source(text, "glsl") },
    FuzzTarget { name: "amdgpu", seeds: seeds::amdgpu, check: |text| checks::listing(text, "amdgpu") },
    FuzzTarget { name: "x86", seeds: || seeds::course("x86"), check: |text| checks::source(text, "x86") },
    FuzzTarget {
        name: "riscv",
        seeds: || seeds::course("riscv"),
        check: |text| checks::source(text, "riscv"),
    },
    FuzzTarget { name: "mips", seeds: || seeds::course("mips"), check: |text| checks::source(text, "mips") },
    FuzzTarget { name: "iloc", seeds: || seeds::course("iloc"), check: |text| checks::source(text, "iloc") },
    FuzzTarget { name: "bril", seeds: || seeds::course("bril"), check: |text| checks::source(text, "bril") },
    FuzzTarget { name: "llvm", seeds: || seeds::course("ll"), check: |text| checks::source(text, "llvm") },
    FuzzTarget { name: "c", seeds: || seeds::course("c"), check: |text| checks::source(text, "c") },
    FuzzTarget {
        name: "intervals",
        seeds: || seeds::course("intervals"),
        check: |text| checks::source(text, "intervals"),
    },
    FuzzTarget { name: "aco", seeds: seeds::aco, check: |text| checks::listing(text, "aco") },
    FuzzTarget { name: "ir3", seeds: seeds::ir3, check: |text| checks::listing(text, "ir3") },
    FuzzTarget { name: "mir", seeds: seeds::mir, check: checks::mir },
    FuzzTarget { name: "target", seeds: seeds::targets, check: checks::target },
    FuzzTarget { name: "link", seeds: seeds::links, check: checks::link },
    FuzzTarget { name: "lesson", seeds: seeds::lessons, check: checks::lesson },
];

impl FuzzTarget {
    pub fn named(name: &str) -> Result<&'static FuzzTarget, String> {
        let known = || regscope_ir::error::suggest(name, TARGETS.iter().map(|target| target.name));
        let found = TARGETS.iter().find(|target| target.name == name);
        found.ok_or_else(|| format!("there is no fuzz target `{name}`{}", known()))
    }
}
