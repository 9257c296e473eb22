//! How many waves of a compute shader fit, whatever its registers. The rules are those of LLVM's
//! AMDGPU back end and of Mesa's ir3.

use serde::{Deserialize, Serialize};

use super::one;
use crate::program::Workgroup;

/// What the workgroups on one compute unit share.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ComputeUnit {
    /// The lanes of a wave.
    pub wave_size: u32,
    /// A workgroup takes a multiple of this many waves.
    #[serde(default = "one")]
    pub wave_granule: u32,
    /// Occupancy counts the waves on one of these.
    #[serde(default = "one")]
    pub simds: u32,
    pub shared_bytes: u32,
    /// A workgroup takes a multiple of this many bytes.
    #[serde(default = "one")]
    pub shared_granule: u32,
    /// Each workgroup of several waves takes one. Without them, its size alone sets no limit.
    #[serde(default)]
    pub barriers: Option<u32>,
}

impl ComputeUnit {
    /// The waves on a SIMD that shared memory allows, or `None` if the shader uses none.
    pub fn waves_by_shared_memory(&self, group: Workgroup) -> Option<u32> {
        let granules = group.shared_bytes.div_ceil(self.shared_granule);
        let groups = (self.shared_bytes / self.shared_granule).checked_div(granules)?;
        Some(self.on_fullest_simd(groups, group))
    }

    /// The waves that whole workgroups bring to a SIMD with room for `most`.
    pub fn waves_by_size(&self, group: Workgroup, most: u32) -> Option<u32> {
        let (barriers, waves) = (self.barriers?, self.waves_of(group));
        if waves <= 1 {
            return None;
        }
        let groups = most.saturating_mul(self.simds) / waves;
        Some(self.on_fullest_simd(groups.min(barriers), group))
    }

    fn waves_of(&self, group: Workgroup) -> u32 {
        group.lanes.div_ceil(self.wave_size).div_ceil(self.wave_granule).saturating_mul(self.wave_granule)
    }

    fn on_fullest_simd(&self, groups: u32, group: Workgroup) -> u32 {
        groups.saturating_mul(self.waves_of(group)).div_ceil(self.simds)
    }
}
