//! The WGSL compute shaders of the Vello renderer, from the crate `vello_shaders`.

use std::fs;
use std::path::Path;

use anyhow::Result;
use regscope_ir::settings::Settings;
use xshell::Shell;

use super::{Shader, cached, crates};

const VERSION: &str = "0.12.1";

/// Every shader in each of its permutations, preprocessed, in order of name.
pub fn vello() -> Result<Vec<Shader>> {
    let folder = cached(&format!("vello_shaders-{VERSION}"), fetch)?;
    let permutations = fs::read_to_string(folder.join("permutations"))?;
    let mut shaders = Vec::new();
    for path in Shell::new()?.read_dir(&folder)? {
        let Some(stem) = path.file_name().and_then(|name| name.to_str()?.strip_suffix(".wgsl")) else {
            continue;
        };
        for (name, defines) in variants(&permutations, stem) {
            let source = preprocess(&folder, &fs::read_to_string(&path)?, defines)?;
            let settings = Settings::default().with("language", "wgsl");
            shaders.push(Shader { name: name.to_owned(), source, settings });
        }
    }
    Ok(shaders)
}

fn fetch(sh: &Shell) -> Result<()> {
    let shaders = crates::download(sh, "vello_shaders", VERSION)?.join("shader");
    for folder in [".", "shared"] {
        let copy = sh.create_dir(folder)?;
        for file in sh.read_dir(shaders.join(folder))?.iter().filter(|path| path.is_file()) {
            sh.copy_file(file, &copy)?;
        }
    }
    Ok(())
}

/// A file's line in the list is followed by `+ name: defines` for each variant.
fn variants<'a>(permutations: &'a str, stem: &'a str) -> Vec<(&'a str, &'a str)> {
    let lines = permutations.lines().skip_while(|line| line.trim() != stem).skip(1);
    let listed = lines
        .map_while(|line| line.strip_prefix("+ "))
        .map(|line| line.split_once(':').unwrap_or((line, "")));
    Some(listed.collect::<Vec<_>>()).filter(|listed| !listed.is_empty()).unwrap_or(vec![(stem, "")])
}

fn preprocess(folder: &Path, text: &str, defines: &str) -> Result<String> {
    let is_defined = |name: &str| defines.split_whitespace().any(|defined| defined == name);
    let (mut output, mut conditions) = (String::new(), Vec::new());
    for line in text.lines() {
        let mut words = line.split_whitespace();
        match (words.next().unwrap_or_default(), words.next().unwrap_or_default()) {
            ("#ifdef", name) => conditions.push(is_defined(name)),
            ("#ifndef", name) => conditions.push(!is_defined(name)),
            ("#else", _) => conditions.last_mut().into_iter().for_each(|holds| *holds = !*holds),
            ("#endif", _) => _ = conditions.pop(),
            _ if conditions.contains(&false) => {}
            ("#import", name) => {
                let imported = fs::read_to_string(folder.join("shared").join(format!("{name}.wgsl")))?;
                output += &preprocess(folder, &imported, defines)?;
            }
            _ => output.extend([line, "\n"]),
        }
    }
    Ok(output)
}
