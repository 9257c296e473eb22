//! The GLSL execution tests of piglit, Mesa's test suite, from Debian's package.

use std::path::{Path, PathBuf};

use anyhow::Result;
use xshell::Shell;

use super::{cached, debian};

/// A `.shader_test` file: shaders, what to draw with them, and the colours to expect.
pub struct PiglitTest {
    /// Such as `generated_tests/spec/glsl-1.10/execution/built-in-functions/fs-abs-float`.
    pub path: String,
    pub text: String,
}

/// The versions of GLSL, and the extensions that add only to the language.
const FOLDERS: [&str; 15] = [
    "glsl-1.[1-5]0",
    "glsl-3.30",
    "glsl-4.[345]0",
    "glsl-es-*",
    "arb_arrays_of_arrays",
    "arb_enhanced_layouts",
    "arb_explicit_uniform_location",
    "arb_gpu_shader5",
    "arb_shader_bit_encoding",
    "arb_shader_precision",
    "arb_shading_language_420pack",
    "arb_shading_language_packing",
    "arb_uniform_buffer_object",
    "ext_shader_integer_mix",
    "mesa_shader_integer_functions",
];

/// The tests in those folders, in order of path.
pub fn piglit() -> Result<Vec<PiglitTest>> {
    let wanted = FOLDERS.map(|folder| format!("*tests/spec/{folder}/*.shader_test"));
    let folder =
        cached("piglit-spec", |sh| debian::unpack(sh, "piglit", &wanted.each_ref().map(String::as_str)))?;
    let sh = Shell::new()?;
    let read = |file: PathBuf| {
        let whole = file.with_extension("").to_string_lossy().into_owned();
        let path = whole.rsplit_once("/piglit/").map_or(&*whole, |(_, path)| path).to_owned();
        Ok(PiglitTest { path, text: String::from_utf8_lossy(&sh.read_binary_file(file)?).into_owned() })
    };
    files_under(&sh, &folder)?.into_iter().map(read).collect()
}

fn files_under(sh: &Shell, path: &Path) -> Result<Vec<PathBuf>> {
    if !path.is_dir() {
        return Ok(vec![path.to_owned()]);
    }
    let inner = sh.read_dir(path)?.into_iter().map(|entry| files_under(sh, &entry));
    Ok(inner.collect::<Result<Vec<_>>>()?.concat())
}
