//! The notices of other people's code in the site. cargo-about finds the crates' licences,
//! www/bundle.mjs lists the npm packages', and Rust's toolchain brings its library's.

use std::collections::{BTreeMap, BTreeSet};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::Path;

use anyhow::{Result, ensure};
use serde::Deserialize;
use xshell::{Shell, cmd};

use crate::release::BUNDLES;
use crate::tools::WASM_TARGET;

/// The packages that become the site's wasm modules.
const MODULES: [&str; 3] = ["Cargo.toml", "crates/worker/Cargo.toml", "crates/shader-wasm/Cargo.toml"];
const CONFIG: &str = "xtask/about.toml";
const TOOLCHAIN_NOTICES: &str = "share/doc/rust/COPYRIGHT-library.html";
const WITHOUT_TOOLCHAIN_NOTICES: &str = "<!doctype html><title>Notices</title><p>This site includes Rust's standard \
    library, by the Rust Project Developers. The toolchain that built it came without that library's notices.";
/// Without its byte order mark, a browser would have to guess the encoding.
const PREFACE: &str = "\u{feff}Regscope includes the crates and npm packages below. Each group is followed by its \
                       licence.\nThe notices of Rust's standard library are in notices-rust.html.\n";

/// Each licence's text, and a line for each package that it covers.
type Notices = BTreeMap<String, BTreeSet<String>>;

pub fn write(sh: &Shell, site: &Path) -> Result<()> {
    let mut notices = Notices::new();
    for module in MODULES {
        add_crates(sh, module, &mut notices)?;
    }
    add_npm_packages(sh, &mut notices)?;
    let mut groups: Vec<String> = notices
        .into_iter()
        .map(|(text, packages)| {
            format!("\n{}\n{}\n\n{}\n", "=".repeat(80), Vec::from_iter(packages).join("\n"), text.trim_end())
        })
        .collect();
    groups.sort();
    sh.write_file(site.join("notices.txt"), format!("{PREFACE}{}", groups.concat()))?;

    write_rust_notices(sh, Path::new(&cmd!(sh, "rustc --print sysroot").read()?), site)
}

/// The toolchain's own notices fit its version exactly, but some packagers, such as Debian, leave them out.
fn write_rust_notices(sh: &Shell, sysroot: &Path, site: &Path) -> Result<()> {
    let (own, notices) = (sysroot.join(TOOLCHAIN_NOTICES), site.join("notices-rust.html"));
    if own.exists() {
        sh.copy_file(own, notices)?;
    } else {
        eprintln!(
            "warning: this Rust has no {TOOLCHAIN_NOTICES}. To publish the site, build it with rustup's."
        );
        sh.write_file(notices, WITHOUT_TOOLCHAIN_NOTICES)?;
    }
    Ok(())
}

#[derive(Deserialize)]
struct About {
    licenses: Vec<Licence>,
}

#[derive(Deserialize)]
struct Licence {
    id: String,
    text: String,
    used_by: Vec<User>,
}

#[derive(Deserialize)]
struct User {
    #[serde(rename = "crate")]
    package: Crate,
}

#[derive(Deserialize)]
struct Crate {
    name: String,
    version: String,
    authors: Vec<String>,
    source: Option<String>,
}

fn add_crates(sh: &Shell, manifest: &str, notices: &mut Notices) -> Result<()> {
    // cargo-about also counts macros and what they use, of which nothing is shipped.
    let module = ["--manifest-path", manifest, "--target", WASM_TARGET, "--all-features"];
    let tree = cmd!(sh, "cargo tree {module...} --edges normal,no-proc-macro --prefix none").read()?;
    let about: About = serde_json::from_str(&about(sh, &module, &tree)?)?;
    for Licence { id, text, used_by } in about.licenses {
        for User { package: Crate { name, version, authors, source } } in used_by {
            let is_linked =
                tree.lines().any(|line| line.split(' ').take(2).eq([&name, &format!("v{version}")]));
            // Regscope's own crates have no source.
            if is_linked && source.is_some() {
                // Some crates come without a licence file, and then only this names the holders.
                let by =
                    if authors.is_empty() { String::new() } else { format!(", by {}", authors.join(", ")) };
                notices.entry(text.clone()).or_default().insert(format!("{name} {version} ({id}){by}"));
            }
        }
    }
    Ok(())
}

/// cargo-about's findings. They take a while, so they are kept until the crates change.
fn about(sh: &Shell, module: &[&str], tree: &str) -> Result<String> {
    let mut hasher = DefaultHasher::new();
    (tree, sh.read_file(CONFIG)?).hash(&mut hasher);
    let kept = sh.create_dir("target/notices")?.join(format!("{:016x}.json", hasher.finish()));
    if !kept.exists() {
        // Offline it reads only the crates' own files, so every machine makes the same notices.
        cmd!(sh, "cargo fetch --quiet --locked").quiet().run()?;
        let options = ["--config", CONFIG, "--frozen", "--fail", "--format", "json"];
        cmd!(sh, "cargo-about generate {module...} {options...} --output-file {kept}").quiet().run()?;
    }
    Ok(sh.read_file(kept)?)
}

#[derive(Deserialize)]
struct NpmPackage {
    name: String,
    version: String,
    license: String,
    text: String,
}

fn add_npm_packages(sh: &Shell, notices: &mut Notices) -> Result<()> {
    let list = sh.read_file(Path::new(BUNDLES).join("packages.json"))?;
    for NpmPackage { name, version, license, text } in serde_json::from_str::<Vec<_>>(&list)? {
        ensure!(!text.is_empty(), "the npm package {name} has no licence file");
        notices.entry(text).or_default().insert(format!("{name} {version} ({license})"));
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_toolchain_without_notices_still_builds_the_site() -> Result<()> {
        let sh = Shell::new()?;
        let (sysroot, site) = (sh.create_temp_dir()?, sh.create_temp_dir()?);
        let written = || -> Result<String> {
            write_rust_notices(&sh, sysroot.path(), site.path())?;
            Ok(sh.read_file(site.path().join("notices-rust.html"))?)
        };
        assert!(written()?.contains("came without"));
        sh.write_file(sysroot.path().join(TOOLCHAIN_NOTICES), "its own")?;
        assert_eq!(written()?, "its own");
        Ok(())
    }
}
