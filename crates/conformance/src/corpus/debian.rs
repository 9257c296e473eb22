//! Unpacks Debian packages without installing them.

use std::process::{Command, Stdio};

use anyhow::{Context, Result, ensure};
use xshell::{Shell, cmd};

/// Downloads a package, and unpacks the paths that match `patterns` where the shell stands.
pub fn unpack(sh: &Shell, package: &str, patterns: &[&str]) -> Result<()> {
    if cmd!(sh, "apt-get -qq download {package}").quiet().ignore_stderr().run().is_err() {
        // The system's package lists are missing or stale. Private ones need no rights.
        let lists = sh.create_dir("lists")?;
        sh.create_dir("lists/partial")?;
        let options = [
            "-qq".to_owned(),
            format!("-oDir::State::Lists={}", lists.display()),
            "-oDir::Cache=".to_owned(),
        ];
        let options = &options;
        cmd!(sh, "apt-get {options...} update").quiet().run()?;
        cmd!(sh, "apt-get {options...} download {package}").quiet().run()?;
        sh.remove_path(lists)?;
    }
    let is_archive = |path: &std::path::PathBuf| path.extension().is_some_and(|extension| extension == "deb");
    let archive = sh.read_dir(".")?.into_iter().find(is_archive).context("apt-get left no package")?;
    // piglit is 2 GB unpacked, so it is filtered as a stream.
    let mut contents =
        Command::from(cmd!(sh, "dpkg-deb --fsys-tarfile {archive}")).stdout(Stdio::piped()).spawn()?;
    let stream = contents.stdout.take().context("dpkg-deb has no output")?;
    let unpacked =
        Command::from(cmd!(sh, "tar --extract --wildcards {patterns...}")).stdin(stream).status()?;
    ensure!(contents.wait()?.success() && unpacked.success(), "cannot unpack {package}");
    Ok(sh.remove_path(archive)?)
}
