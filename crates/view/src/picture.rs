//! A fragment shader's picture: what the user chose, and what was drawn.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

/// The widths that a picture can have. It is square.
pub const SIZES: [u32; 4] = [48, 96, 192, 384];

/// Simulator steps for each quad.
pub const STEPS: u64 = 200_000;

/// What the user chose.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Setup {
    pub size: u32,
    /// By name, as typed. A name that the shader does not read is passed over.
    pub values: BTreeMap<String, String>,
}

impl Default for Setup {
    fn default() -> Self {
        Setup { size: SIZES[1], values: BTreeMap::new() }
    }
}

impl Setup {
    /// One of [`SIZES`], whatever a link says.
    pub fn size(&self) -> u32 {
        if SIZES.contains(&self.size) { self.size } else { Setup::default().size }
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Pixel {
    /// RGBA, as read and from the final code. It is clear if discarded or unfinished, else opaque.
    pub colours: [[u8; 4]; 2],
    /// Whether any result differs in any bit.
    pub differs: bool,
    pub unfinished: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Input {
    pub name: String,
    pub is_uniform: bool,
    /// As the user would type it.
    pub default: String,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct PixelRun {
    pub inputs: Vec<(String, String)>,
    pub results: Vec<PixelResult>,
    pub differs: bool,
    /// Each for the program as it was read, and for the final code.
    pub discarded: [bool; 2],
    pub finished: [bool; 2],
    /// Of the final code, for the pixel's whole quad.
    pub instructions: u64,
    pub cycles: u64,
    /// The source lines that the quad ran, from 0, and how often.
    pub lines: Vec<(usize, u32)>,
    /// The numbers of the allocated lines that met a hazard, and what happened there.
    pub stale: Vec<(usize, String)>,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct PixelResult {
    pub name: String,
    /// As read, and from the final code.
    pub values: [String; 2],
    pub differs: bool,
}
