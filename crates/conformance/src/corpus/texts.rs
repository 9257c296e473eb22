//! Text that is nothing for Regscope to read: prose, tables, JSON, source code and assembly.

use anyhow::{Context, Result, ensure};
use xshell::{Shell, cmd};

use super::{cached, debian};

pub struct Text {
    pub kind: &'static str,
    pub name: String,
    pub content: String,
}

/// The kind of text, the Debian package, and its files.
const PACKAGES: [(&str, &str, &[&str]); 6] = [
    ("prose", "fortunes-min", &["*/fortunes/fortunes", "*/fortunes/literature", "*/fortunes/riddles"]),
    ("prose", "base-files", &["*/common-licenses/*"]),
    ("CSV", "python3-vega-datasets", &["*.csv"]),
    ("JSON", "iso-codes", &["*.json"]),
    ("source code", "zlib1g-dev", &["*.c", "*.h"]),
    ("source code", "libpython3.11-minimal", &["*.py"]),
];

/// What `llc` is told for each processor.
const PROCESSORS: [&str; 10] = [
    "-mtriple=x86_64",
    "-mtriple=x86_64 -x86-asm-syntax=intel",
    "-mtriple=aarch64",
    "-mtriple=armv7",
    "-mtriple=riscv64",
    "-mtriple=mips",
    "-mtriple=powerpc64",
    "-mtriple=sparc",
    "-mtriple=nvptx64",
    "-mtriple=amdgcn -mcpu=gfx900",
];

pub fn texts() -> Result<Vec<Text>> {
    let mut texts = Vec::new();
    let mut add = |kind, folder: std::path::PathBuf| -> Result<()> {
        for entry in walkdir::WalkDir::new(folder).sort_by_file_name() {
            let entry = entry?;
            if entry.file_type().is_file() {
                let content = String::from_utf8_lossy(&std::fs::read(entry.path())?).into_owned();
                texts.push(Text { kind, name: entry.file_name().to_string_lossy().into_owned(), content });
            }
        }
        Ok(())
    };
    for (kind, package, patterns) in PACKAGES {
        add(kind, cached(&format!("texts-{package}"), |sh| debian::unpack(sh, package, patterns))?)?;
    }
    add("assembly", cached("texts-assembly", assembly)?)?;
    Ok(texts)
}

/// LLVM's random functions, and their code for each processor.
fn assembly(sh: &Shell) -> Result<()> {
    for seed in (1..=6).map(|seed: u32| seed.to_string()) {
        let function = cmd!(sh, "llvm-stress-19 -seed={seed} -size=150").quiet().read();
        let function = function.context("cannot run llvm-stress-19; install Debian's llvm-19")?;
        // A GPU's stack is in another address space, so each local gets a fixed address.
        let without_stack = |line: &str| match line.split_once("= alloca") {
            Some((name, _)) => format!("{name}= inttoptr i64 4096 to ptr\n"),
            None => format!("{line}\n"),
        };
        sh.write_file(format!("{seed}.ll"), function.lines().map(without_stack).collect::<String>())?;
    }
    for (number, processor) in PROCESSORS.iter().enumerate() {
        // Some back ends cannot compile some of these functions.
        let compiles = |seed: &u32| {
            let (flags, input, output) =
                (processor.split(' '), format!("{seed}.ll"), format!("{number}-{seed}.s"));
            cmd!(sh, "llc-19 -O0 {flags...} {input} -o {output}").quiet().ignore_stderr().run().is_ok()
        };
        ensure!((1..=6).filter(compiles).count() > 0, "llc-19 {processor} compiles nothing");
    }
    Ok(())
}
