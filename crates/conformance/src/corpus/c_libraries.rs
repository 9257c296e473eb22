//! C libraries from the crates that bundle them, and the MIR that clang and llc make of them at -O2.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use xshell::{Shell, cmd};

use super::{cached, crates, debian};

pub struct Processor {
    /// As in a triple.
    pub name: &'static str,
    /// Debian's name for it, if its headers must be fetched.
    cross: Option<&'static str>,
    /// The passes that allocate its integer registers. Some processors run them twice.
    pub allocator: &'static str,
    pub rewriter: &'static str,
}

pub const PROCESSORS: [Processor; 3] = [
    Processor {
        name: "riscv64",
        cross: Some("riscv64"),
        allocator: "greedy,1",
        rewriter: "virtregrewriter,1",
    },
    Processor { name: "aarch64", cross: Some("arm64"), allocator: "greedy", rewriter: "virtregrewriter" },
    Processor { name: "x86_64", cross: None, allocator: "greedy,1", rewriter: "virtregrewriter" },
];

pub struct Library {
    pub name: &'static str,
    package: &'static str,
    version: &'static str,
    /// Where its C files are in the crate.
    folders: &'static [&'static str],
    flags: &'static [&'static str],
}

pub const LIBRARIES: [Library; 4] = [
    Library {
        name: "zlib",
        package: "libz-sys",
        version: "1.1.22",
        folders: &["src/zlib"],
        flags: &["-DHAVE_UNISTD_H"],
    },
    Library {
        name: "SQLite",
        package: "libsqlite3-sys",
        version: "0.30.1",
        folders: &["sqlite3"],
        flags: &[],
    },
    Library { name: "Lua", package: "lua-src", version: "547.0.0", folders: &["lua-5.4.7"], flags: &[] },
    Library {
        name: "libwebp",
        package: "libwebp-sys",
        version: "0.9.6",
        folders: &["vendor/src/dsp", "vendor/src/enc"],
        flags: &["-I../.."],
    },
];

/// One function as YAML, with its triple.
pub struct MirPair {
    pub name: String,
    pub before: String,
    pub after: String,
}

impl Processor {
    /// What clang needs to compile for it.
    pub fn flags(&self) -> Result<Vec<String>> {
        let mut flags = vec![format!("--target={}-linux-gnu", self.name), "-O2".to_owned(), "-w".to_owned()];
        if let Some(cross) = self.cross {
            let unpack = |sh: &Shell| {
                let packages =
                    ["libc6-dev", "linux-libc-dev"].map(|package| format!("{package}-{cross}-cross"));
                packages.iter().try_for_each(|package| debian::unpack(sh, package, &["*/include/*"]))
            };
            let folder = cached(&format!("headers-{cross}"), unpack)?;
            flags.push(format!("-isystem{}/usr/{}-linux-gnu/include", folder.display(), self.name));
        }
        Ok(flags)
    }
}

impl Library {
    /// A file of LLVM IR for each C file, in order of name.
    pub fn modules(&self, processor: &Processor) -> Result<Vec<PathBuf>> {
        let folder = cached(&format!("{}-{}-{}", self.package, self.version, processor.name), |sh| {
            let (home, flags) = (sh.current_dir(), processor.flags()?);
            let (package, flags, own) =
                (crates::download(sh, self.package, self.version)?, &flags, self.flags);
            for folder in self.folders {
                let _inside = sh.push_dir(package.join(folder));
                for file in
                    sh.read_dir(".")?.iter().filter(|file| file.extension().is_some_and(|own| own == "c"))
                {
                    let output =
                        home.join(file.with_extension("ll").file_name().context("a file has a name")?);
                    // SQLite's bindings for WASI are no part of it.
                    if !file.to_string_lossy().contains("wasm32") {
                        cmd!(sh, "clang-19 {flags...} {own...} -S -emit-llvm {file} -o {output}")
                            .quiet()
                            .run()?;
                    }
                }
            }
            Ok(())
        })?;
        let mut files = Shell::new()?.read_dir(folder)?;
        files.retain(|file| file.extension().is_some_and(|own| own == "ll"));
        Ok(files)
    }

    pub fn pairs(&self, processor: &Processor) -> Result<Vec<MirPair>> {
        let mut pairs = Vec::new();
        for module in self.modules(processor)? {
            let [before, after] = sides(&module, processor, &[])?.map(|side| functions(&side));
            pairs.extend(before.into_iter().zip(after).map(|((name, before), (_, after))| MirPair {
                name,
                before,
                after,
            }));
        }
        Ok(pairs)
    }
}

/// What llc prints of a module with these options, on either stream. It is kept beside the module.
pub fn llc(module: &Path, options: &[&str]) -> Result<String> {
    let kept = module.with_extension(format!("{}.out", options.concat()));
    if !kept.exists() {
        let (sh, stops) = (Shell::new()?, options.iter().any(|option| option.starts_with("-stop")));
        let command = cmd!(sh, "llc-19 -relocation-model=pic {options...} {module} -o -").quiet();
        let output = command.output().context("llc-19 failed; it is in Debian's llvm-19")?;
        fs::write(&kept, if stops { output.stdout } else { output.stderr })?;
    }
    Ok(fs::read_to_string(kept)?)
}

/// A module's MIR before and after allocation.
pub fn sides(module: &Path, processor: &Processor, options: &[&str]) -> Result<[String; 2]> {
    let side = |stop: String| llc(module, &[&[&*stop], options].concat());
    Ok([
        side(format!("-stop-before={}", processor.allocator))?,
        side(format!("-stop-after={}", processor.rewriter))?,
    ])
}

/// Each function of a YAML file with its name, since a whole module may pass the limit on a text's size.
pub fn functions(yaml: &str) -> Vec<(String, String)> {
    let triple = yaml.lines().find(|line| line.contains("target triple")).unwrap_or_default();
    let function = |document: &str| {
        let name = document.lines().next().unwrap_or_default().trim().to_owned();
        (name, format!("--- |\n{triple}\n...\n---\nname:{document}\n"))
    };
    yaml.split("\n---\nname:").skip(1).map(function).collect()
}
