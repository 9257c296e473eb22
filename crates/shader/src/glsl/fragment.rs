//! How a GLSL fragment shader lies on the screen, from its layout qualifiers.

use regscope_ir::Fragment;

use super::syntax::Item;

/// What only Vulkan's dialect has. A shader without any is taken for OpenGL's.
const OF_VULKAN: [&str; 3] = ["set", "push_constant", "input_attachment_index"];

pub fn fragment(items: &[Item]) -> Fragment {
    let has = |word: &str| {
        items.iter().any(|item| {
            let qualifiers = match item {
                Item::Declaration(declaration) => &declaration.qualifiers,
                Item::Block(block) => &block.qualifiers,
                _ => return false,
            };
            qualifiers.layout.iter().any(|(key, _)| key.text.eq_ignore_ascii_case(word))
        })
    };
    let is_vulkan = OF_VULKAN.into_iter().any(has);
    Fragment {
        y_runs_down: is_vulkan,
        is_upper_left: is_vulkan || has("origin_upper_left"),
        has_integer_centres: has("pixel_center_integer"),
        ..Fragment::default()
    }
}
