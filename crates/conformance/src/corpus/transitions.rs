//! The WebGL fragment shaders of the npm package `gl-transitions`.

use std::path::PathBuf;

use anyhow::{Context, Result};
use regscope_ir::settings::Settings;
use xshell::{Shell, cmd};

use super::{Shader, cached};

const VERSION: &str = "1.71.0";

/// A transition is a function `transition(uv)`, which may use these.
const PRELUDE: &str = "uniform sampler2D from, to;
uniform float progress, ratio;
vec4 getFromColor(vec2 uv) { return texture2D(from, uv); }
vec4 getToColor(vec2 uv) { return texture2D(to, uv); }
";

/// Every transition as a WebGL 1 shader, in order of name.
pub fn transitions() -> Result<Vec<Shader>> {
    let settings = Settings::default().with("language", "glsl").with("stage", "fragment");
    let wrap = |(name, body): (String, String)| {
        let main = "void main() { gl_FragColor = transition(_uv); }";
        let source = format!("precision highp float;\nvarying vec2 _uv;\n{PRELUDE}{body}\n{main}\n");
        Shader { name, source, settings: settings.clone() }
    };
    Ok(bodies()?.into_iter().map(wrap).collect())
}

/// Every transition's name, and its text as glslang takes it.
pub fn transitions_for_glslang() -> Result<Vec<(String, String)>> {
    let head = "#version 450\n#define texture2D texture\nin vec2 _uv;\nout vec4 _color;\n";
    let main = "void main() { _color = transition(_uv); }";
    Ok(bodies()?.into_iter().map(|(name, body)| (name, format!("{head}{PRELUDE}{body}\n{main}\n"))).collect())
}

fn bodies() -> Result<Vec<(String, String)>> {
    let package = format!("gl-transitions@{VERSION}");
    let folder = cached(&format!("gl-transitions-{VERSION}"), |sh| {
        let archive = cmd!(sh, "npm pack --silent {package}").read()?;
        Ok(cmd!(sh, "tar --extract --file {archive} package/transitions").quiet().run()?)
    })?;
    let sh = Shell::new()?;
    let named = |path: PathBuf| {
        let name = path.file_stem().context("a transition has no name")?.to_string_lossy().into_owned();
        Ok((name, sh.read_file(&path)?))
    };
    sh.read_dir(folder.join("package/transitions"))?.into_iter().map(named).collect()
}
