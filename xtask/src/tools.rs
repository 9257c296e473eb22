//! Finds or fetches the tools that build the page.
//!
//! Each tool is the installed one if there is one, else comes the usual way (`rustup`,
//! `cargo install`), else from conda-forge. What is fetched stays in the user's cache folder, so
//! that every clone shares it.

use std::env;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use xshell::{Shell, cmd};

use crate::workspace_shell;

pub const WASM_TARGET: &str = "wasm32-unknown-unknown";
const TRUNK_VERSION: &str = "0.21.14";
const CARGO_ABOUT_VERSION: &str = "0.9.3";
const GECKODRIVER_VERSION: &str = "0.37.1";
const CONDA_RUST_VERSION: &str = "1.96.0";
const CONDA_BINARYEN: &str = "binaryen=121";

/// A shell in which `cargo` can build for wasm, and `trunk`, `wasm-bindgen`, `cargo-about`, `npm`
/// and the npm packages are at hand.
pub fn page_shell() -> Result<Shell> {
    Ok(page_tools()?.sh)
}

/// Likewise, with the drivers of Firefox and WebKitGTK. The browsers are the user's own.
pub fn browsers_shell() -> Result<Shell> {
    let tools = page_tools()?;
    ensure!(
        (tools.has("firefox") || tools.has("firefox-esr"))
            && tools.has("WebKitWebDriver")
            && tools.has("xvfb-run"),
        "these tests need Firefox, WebKitGTK's driver and Xvfb \
         (on Debian: apt-get install firefox-esr webkit2gtk-driver xvfb xauth)"
    );
    tools.prefer_conda(&[("geckodriver", &format!("geckodriver={GECKODRIVER_VERSION}"))]);
    if !tools.has("geckodriver") {
        tools.cargo_install("geckodriver", GECKODRIVER_VERSION, &[])?;
    }
    Ok(tools.sh)
}

fn page_tools() -> Result<Tools> {
    let cache = dirs::cache_dir().context("cannot find a cache folder to keep tools in")?;
    let tools = Tools {
        sh: workspace_shell()?,
        cargo_root: cache.join("regscope").join("cargo"),
        conda_prefix: cache.join("regscope").join("conda"),
    };
    tools.extend_path(&[tools.cargo_root.join("bin")], &[tools.conda_bin()])?;
    tools.rust_for_wasm()?;
    tools.trunk_and_wasm_opt()?;
    tools.wasm_bindgen()?;
    tools.cargo_about()?;
    tools.npm_packages()?;
    Ok(tools)
}

struct Tools {
    sh: Shell,
    cargo_root: PathBuf,
    conda_prefix: PathBuf,
}

impl Tools {
    fn rust_for_wasm(&self) -> Result<()> {
        if self.targets_wasm(Path::new("rustc")) {
            return Ok(());
        }
        if !self.targets_wasm(&self.conda_bin().join("rustc")) {
            if self.has("rustup") && cmd!(self.sh, "rustup target add {WASM_TARGET}").run().is_ok() {
                return Ok(());
            }
            self.conda_install(&[
                &format!("rust={CONDA_RUST_VERSION}"),
                &format!("rust-std-{WASM_TARGET}={CONDA_RUST_VERSION}"),
            ])
            .context("Rust's wasm32 target is missing and rustup could not add it")?;
        }
        // `cargo xtask` names the cargo that started it here, and Trunk would use that one.
        self.sh.set_var("CARGO", self.conda_bin().join("cargo"));
        self.extend_path(&[self.conda_bin()], &[])
    }

    /// Here conda-forge comes first, if the user has it: Trunk takes ten minutes to compile, and
    /// downloads wasm-opt from a host that a closed network does not reach.
    fn trunk_and_wasm_opt(&self) -> Result<()> {
        self.sh.set_var("TRUNK_SKIP_VERSION_CHECK", "true");
        self.prefer_conda(&[("trunk", &format!("trunk={TRUNK_VERSION}")), ("wasm-opt", CONDA_BINARYEN)]);
        if self.has("trunk") { Ok(()) } else { self.cargo_install("trunk", TRUNK_VERSION, &[]) }
    }

    /// Installs the package of each program that is missing, if conda-forge is at hand.
    fn prefer_conda(&self, programs: &[(&str, &str)]) {
        let missing: Vec<&str> =
            programs.iter().filter(|(program, _)| !self.has(program)).map(|&(_, package)| package).collect();
        if !missing.is_empty()
            && self.conda().is_some()
            && let Err(error) = self.conda_install(&missing)
        {
            eprintln!("Going on without conda-forge: {error:#}");
        }
    }

    fn cargo_about(&self) -> Result<()> {
        let installed = cmd!(self.sh, "cargo-about --version").read();
        if installed.is_ok_and(|line| line.ends_with(CARGO_ABOUT_VERSION)) {
            return Ok(());
        }
        // Only its matching of licence texts is worth the time that optimising takes.
        let options = [
            "--features=cli",
            "--config=profile.release.lto=false",
            "--config=profile.release.opt-level=0",
            "--config=profile.release.package.spdx.opt-level=2",
            "--config=profile.release.package.regex-automata.opt-level=2",
        ];
        self.cargo_install("cargo-about", CARGO_ABOUT_VERSION, &options)
    }

    /// The command must have exactly the version of the library that the page links.
    fn wasm_bindgen(&self) -> Result<()> {
        let package = cmd!(self.sh, "cargo pkgid wasm-bindgen").read()?;
        let (_, version) = package.rsplit_once('@').with_context(|| format!("no version in `{package}`"))?;
        let installed = cmd!(self.sh, "wasm-bindgen --version").read();
        if installed.is_ok_and(|line| line.split_whitespace().nth(1) == Some(version)) {
            return Ok(());
        }
        self.cargo_install("wasm-bindgen-cli", version, &[])
    }

    fn npm_packages(&self) -> Result<()> {
        if !self.has("npm") {
            self.conda_install(&["nodejs"]).context("Node.js and npm are missing")?;
        }
        // `npm ci` starts from nothing, so run it only when the lock file has changed.
        let lock = self.sh.read_file("package-lock.json")?;
        let stamp = "node_modules/.installed-lock.json";
        if self.sh.read_file(stamp).ok().as_ref() != Some(&lock) {
            cmd!(self.sh, "npm ci --no-audit --no-fund").run()?;
            self.sh.write_file(stamp, lock)?;
        }
        Ok(())
    }

    fn cargo_install(&self, package: &str, version: &str, options: &[&str]) -> Result<()> {
        let root = &self.cargo_root;
        eprintln!("Installing {package} {version} in {}. This takes a few minutes, once.", root.display());
        cmd!(
            self.sh,
            "cargo install {package} --version {version} --locked --force --root {root} {options...}"
        )
        .run()
        .with_context(|| format!("could not install {package} {version}"))
    }

    fn conda_install(&self, packages: &[&str]) -> Result<()> {
        let list = packages.join(", ");
        let conda =
            self.conda().with_context(|| format!("install {list}, or micromamba to fetch them for you"))?;
        let prefix = &self.conda_prefix;
        eprintln!("Installing {list} from conda-forge in {}.", prefix.display());
        let exists = prefix.join("conda-meta").exists();
        let verb = if exists { "install" } else { "create" };
        cmd!(self.sh, "{conda} {verb} --yes --quiet --prefix {prefix} --channel conda-forge {packages...}")
            .run()?;
        ensure!(self.conda_bin().exists(), "{conda} left no programs in {}", self.conda_bin().display());
        Ok(())
    }

    fn targets_wasm(&self, rustc: &Path) -> bool {
        cmd!(self.sh, "{rustc} --print target-libdir --target {WASM_TARGET}")
            .ignore_stderr()
            .read()
            .is_ok_and(|libraries| Path::new(&libraries).exists())
    }

    fn has(&self, program: &str) -> bool {
        which::which_in(program, self.sh.var_os("PATH"), self.sh.current_dir()).is_ok()
    }

    fn conda(&self) -> Option<&'static str> {
        ["micromamba", "mamba", "conda"].into_iter().find(|name| self.has(name))
    }

    fn conda_bin(&self) -> PathBuf {
        self.conda_prefix.join("bin")
    }

    fn extend_path(&self, before: &[PathBuf], after: &[PathBuf]) -> Result<()> {
        let path = self.sh.var_os("PATH").unwrap_or_default();
        let folders = (before.iter().cloned()).chain(env::split_paths(&path)).chain(after.iter().cloned());
        self.sh.set_var("PATH", env::join_paths(folders)?);
        Ok(())
    }
}
