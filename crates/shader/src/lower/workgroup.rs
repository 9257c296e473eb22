//! What a compute shader's workgroup takes of the machine: its lanes and its shared memory.

use naga::{EntryPoint, ShaderStage};
use regscope_ir::Workgroup;

use super::Lowering;

impl Lowering<'_> {
    /// `None` for another stage, or a size that only the pipeline knows. The code must be lowered already.
    pub(super) fn workgroup(&mut self, entry: &EntryPoint) -> Option<Workgroup> {
        if entry.stage != ShaderStage::Compute {
            return None;
        }
        let mut lanes = 1_u32;
        for (size, overridden) in
            entry.workgroup_size.into_iter().zip(entry.workgroup_size_overrides.unwrap_or_default())
        {
            lanes = lanes.saturating_mul(match overridden {
                Some(expression) => self.constant(expression).ok()?.words[0].literal()?,
                None => size,
            });
        }
        (lanes > 0).then_some(Workgroup { lanes, shared_bytes: self.shared_words.saturating_mul(4) })
    }
}
