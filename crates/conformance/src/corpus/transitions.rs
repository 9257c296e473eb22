//! The WebGL fragment shaders of the npm package `gl-transitions`, and what glslang makes of them.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow};
use regscope_core::Settings;
use xshell::{Shell, cmd};

use super::{Shader, cached, debian};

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

/// Every transition as glslang compiles it for Vulkan, or why it does not.
pub fn transitions_as_spirv() -> Result<Vec<(String, Result<Shader>)>> {
    let folder = cached(&format!("gl-transitions-{VERSION}-spirv"), |sh| {
        let glslang = glslang(sh)?;
        bodies()?.iter().try_for_each(|(name, body)| compile(sh, &glslang, name, body))
    })?;
    let read = |name: &str| {
        let log = || std::fs::read_to_string(folder.join(format!("{name}.log"))).unwrap_or_default();
        let binary =
            std::fs::read(folder.join(format!("{name}.spv"))).map_err(|_| anyhow!("glslang: {}", log()))?;
        let source = regscope_shader::spirv::disassemble(&binary)?;
        Ok(Shader { name: name.to_owned(), source, settings: Settings::default().with("language", "spirv") })
    };
    Ok(bodies()?.into_iter().map(|(name, _)| (name.clone(), read(&name))).collect())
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

/// The installed one, or else Debian's.
fn glslang(sh: &Shell) -> Result<PathBuf> {
    if cmd!(sh, "glslangValidator --version").quiet().output().is_ok() {
        return Ok("glslangValidator".into());
    }
    let folder = cached("glslang-tools", |sh| debian::unpack(sh, "glslang-tools", &["./usr/bin/*"]))?;
    Ok(folder.join("usr/bin/glslangValidator"))
}

/// `-R` gathers loose uniforms into a block, and the two maps assign bindings and locations.
fn compile(sh: &Shell, glslang: &Path, name: &str, body: &str) -> Result<()> {
    let head = "#version 450\n#define texture2D texture\nin vec2 _uv;\nout vec4 _color;\n";
    let source = format!("{head}{PRELUDE}{body}\nvoid main() {{ _color = transition(_uv); }}\n");
    let command =
        cmd!(sh, "{glslang} -V -R --auto-map-bindings --auto-map-locations -o {name}.spv --stdin -S frag");
    let log = command.stdin(source).ignore_status().read()?;
    Ok(sh.write_file(
        format!("{name}.log"),
        log.lines().find(|line| line.starts_with("ERROR")).unwrap_or(""),
    )?)
}
