//! A compute shader's workgroup, from its `PROPERTY` lines. TGSI does not say how much shared memory it has.

use super::cursor::lines;
use crate::ir::Workgroup;

const AXES: [&str; 3] = ["CS_FIXED_BLOCK_WIDTH", "CS_FIXED_BLOCK_HEIGHT", "CS_FIXED_BLOCK_DEPTH"];

/// `None` unless the text fixes the size.
pub fn workgroup(source: &str) -> Option<Workgroup> {
    let sizes = lines(source).filter_map(|mut line| {
        let is_size = line.word() == "PROPERTY" && AXES.contains(&line.word().as_str());
        if is_size { line.number().ok() } else { None }
    });
    let lanes = sizes.reduce(u32::saturating_mul)?;
    (lanes > 0).then_some(Workgroup { lanes, shared_bytes: 0 })
}
