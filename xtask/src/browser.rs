//! The Chromium that the page's tests run in. It is the user's own: none is downloaded.

use std::path::PathBuf;

use anyhow::{Context, Result};
use serde_json::{Value, json};

pub struct Browser {
    pub path: PathBuf,
}

impl Browser {
    pub fn find() -> Result<Self> {
        let path = locate("CHROMIUM", &["chromium", "chromium-browser", "google-chrome"])
            .context("the page's tests need Chromium (on Debian: apt-get install chromium)")?;
        Ok(Self { path })
    }

    pub fn driver() -> Result<PathBuf> {
        locate("CHROMEDRIVER", &["chromedriver"])
            .context("wasm-bindgen-test needs ChromeDriver (on Debian: apt-get install chromium-driver)")
    }

    /// The WebDriver capabilities that start this browser.
    pub fn capabilities(&self) -> Value {
        let mut args = vec!["--disable-background-networking", "--disable-gpu"];
        if is_root() {
            // Chromium refuses to start as root with its sandbox on.
            args.push("--no-sandbox");
        }
        json!({ "goog:chromeOptions": { "binary": self.path, "args": args } })
    }
}

fn locate(variable: &str, names: &[&str]) -> Result<PathBuf> {
    std::env::var_os(variable)
        .map(PathBuf::from)
        .or_else(|| names.iter().find_map(|name| which::which(name).ok()))
        .with_context(|| format!("`{}` is not on PATH and {variable} is not set", names[0]))
}

#[cfg(unix)]
fn is_root() -> bool {
    rustix::process::geteuid().is_root()
}

#[cfg(not(unix))]
fn is_root() -> bool {
    false
}
