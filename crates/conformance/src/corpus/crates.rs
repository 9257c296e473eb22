//! Has Cargo download a crate, which need not be built.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use xshell::{Shell, cmd};

/// The folder of its files. It leaves a manifest where the shell stands.
pub fn download(sh: &Shell, name: &str, version: &str) -> Result<PathBuf> {
    let manifest = format!(
        "[package]\nname = \"fetch\"\nedition = \"2021\"\n[lib]\npath = \"lib.rs\"\n[workspace]\n[dependencies]\n\
         {name} = {{ version = \"={version}\", default-features = false }}\n"
    );
    sh.write_file("Cargo.toml", manifest)?;
    let metadata: serde_json::Value =
        serde_json::from_str(&cmd!(sh, "cargo metadata --quiet --format-version 1").quiet().read()?)?;
    let mut packages = metadata["packages"].as_array().into_iter().flatten();
    let manifest = packages
        .find(|package| package["name"] == name)
        .and_then(|package| package["manifest_path"].as_str());
    Ok(Path::new(manifest.context("Cargo does not say where it put the crate")?).with_file_name(""))
}
