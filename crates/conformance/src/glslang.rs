//! Makes SPIR-V with glslang and `spirv-opt`.

use anyhow::{Context, Result, ensure};
use regscope_shader::spirv::disassemble;
use xshell::{Shell, cmd};

/// A fragment shader as SPIR-V text, before and after `spirv-opt -O`. The flags are glslang's.
pub fn spirv(glsl: &str, flags: &[&str]) -> Result<[String; 2]> {
    let sh = Shell::new()?;
    let folder = sh.create_temp_dir()?;
    sh.change_dir(folder.path());
    let compile = cmd!(sh, "glslangValidator {flags...} -o plain.spv --stdin -S frag").stdin(glsl);
    // The validator rejects the `bool` uniforms that glslang writes for OpenGL.
    let optimise = cmd!(sh, "spirv-opt -O --skip-validation plain.spv -o optimised.spv");
    for (tool, package, command) in
        [("glslang", "glslang-tools", compile), ("spirv-opt", "spirv-tools", optimise)]
    {
        let output = command.ignore_status().output();
        let output = output.with_context(|| format!("cannot run {tool}; install Debian's {package}"))?;
        let log = String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).replace('\n', " ");
        ensure!(output.status.success(), "{tool} fails: {log}");
    }
    let text = |file: &str| anyhow::Ok(disassemble(&sh.read_binary_file(file)?)?);
    Ok([text("plain.spv")?, text("optimised.spv")?])
}
