//! The example shaders pass both judges, and give the colours that Mesa rendered for them.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use crate::common::right;

fn examples(folder: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../../examples").join(folder)
}

#[test]
fn glsl_gives_mesas_colours() {
    type Case = BTreeMap<String, [f32; 4]>;
    let text = fs::read_to_string(examples("mesa/expected.json")).unwrap();
    let expected: BTreeMap<String, Vec<Case>> = serde_json::from_str(&text).unwrap();
    assert_eq!(expected.len(), 8);
    for (name, cases) in expected {
        let source = fs::read_to_string(examples(&format!("mesa/{name}.frag"))).unwrap();
        for (case, target) in cases.iter().flat_map(|case| [(case, "adreno"), (case, "gfx9")]) {
            let inputs: String =
                "xyzw".chars().zip(case["p"]).map(|(axis, value)| format!("p.{axis}={value} ")).collect();
            let outputs = right(&source, &format!("target={target}"), &inputs).outputs();
            assert_eq!(outputs.len(), 4);
            for (((result, bits), wanted), axis) in outputs.into_iter().zip(case["color"]).zip("xyzw".chars())
            {
                let actual = f32::from_bits(bits);
                assert_eq!(result, format!("color.{axis}"));
                assert!(
                    (actual - wanted).abs() <= 1e-3 * wanted.abs().max(1.0),
                    "{name}, {inputs}: {result} is {actual}, not {wanted}"
                );
            }
        }
    }
}

#[test]
fn every_example_shader_passes_both_judges() {
    let files = ["mesa", "shaders"].into_iter().flat_map(|folder| fs::read_dir(examples(folder)).unwrap());
    let is_shader =
        |path: &PathBuf| path.extension().is_some_and(|end| end == "frag" || end == "vert" || end == "wgsl");
    let shaders: Vec<PathBuf> = files.map(|file| file.unwrap().path()).filter(is_shader).collect();
    assert!(shaders.len() >= 19);
    for path in shaders {
        for settings in ["target=adreno", "target=gfx9", "target=adreno regs=12"] {
            right(&fs::read_to_string(&path).unwrap(), settings, "");
        }
    }
}
