//! `cargo xtask bench`. `docs/performance.md` gives the methods.

use std::path::PathBuf;

use anyhow::{Context, Result};
use clap::Subcommand;
use xshell::{Shell, cmd};

use crate::browser::Browser;
use crate::{site, tools, workspace_shell};

#[derive(Subcommand)]
pub enum Benchmark {
    /// Drive the page in Chromium, and print each figure beside its target
    Page {
        /// Measure the site in this folder, instead of building dist/. Several are measured in turn
        #[arg(long)]
        site: Vec<PathBuf>,
        /// Of load, typing, hover, large, views, wasm and memory, run only these
        parts: Vec<String>,
    },
    /// Compile programs of many shapes, at a size and at ten times that size
    Pipeline(Passed),
    /// Run every allocator beside regalloc2's Ion and fastalloc
    Allocators(Passed),
    /// Schedule real shaders in each way, and compare their figures
    Schedule(Passed),
    /// Run `ssa` beside LLVM's greedy allocator, which needs clang-19 and llc-19
    Greedy(Passed),
    /// Hold the spill cost of `ssa` against the least possible, which needs the solver `cbc`
    Optimum,
}

#[derive(clap::Args)]
#[command(disable_help_flag = true)]
pub struct Passed {
    #[arg(allow_hyphen_values = true)]
    args: Vec<String>,
}

pub fn run(benchmark: Benchmark) -> Result<()> {
    match benchmark {
        Benchmark::Page { site, parts } => page(site, &parts),
        Benchmark::Pipeline(Passed { args }) => native("pipeline", &args),
        Benchmark::Allocators(Passed { args }) => native("allocators", &args),
        Benchmark::Schedule(Passed { args }) => native("schedule", &args),
        Benchmark::Greedy(Passed { args }) => native("greedy", &args),
        Benchmark::Optimum => native("optimum", &[]),
    }
}

/// It stays in the user's folder, where their files' paths start.
fn native(name: &str, args: &[String]) -> Result<()> {
    let (sh, manifest) = (Shell::new()?, workspace_shell()?.current_dir().join("Cargo.toml"));
    Ok(cmd!(sh, "cargo run --release --manifest-path {manifest} -p regscope-bench -- {name} {args...}")
        .run()?)
}

fn page(mut sites: Vec<PathBuf>, parts: &[String]) -> Result<()> {
    let (browser, sh) = (Browser::find()?, tools::page_shell()?);
    if sites.is_empty() {
        site::dist(&sh)?;
        sites.push(sh.current_dir().join("dist"));
    }
    for site in &mut sites {
        *site = site.canonicalize().with_context(|| format!("cannot open {}", site.display()))?;
    }
    let parts = parts.iter().map(|part| format!("{part}.bench"));
    Ok(cmd!(sh, "npm run --silent bench -- {parts...}")
        .env("CHROMIUM", browser.path)
        .env("SITES", std::env::join_paths(sites)?)
        .env("NATIVE", build_native_side()?)
        .run()?)
}

fn build_native_side() -> Result<String> {
    let sh = workspace_shell()?;
    let format = "--message-format=json-render-diagnostics";
    let messages = cmd!(sh, "cargo build --release -p regscope-bench --bin native {format}").read()?;
    let executable =
        |line| Some(serde_json::from_str::<serde_json::Value>(line).ok()?["executable"].as_str()?.to_owned());
    messages.lines().rev().find_map(executable).context("cargo built no program")
}
