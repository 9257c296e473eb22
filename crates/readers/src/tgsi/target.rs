//! The kinds of texture and image, and where their instructions find the coordinates.

use regscope_ir::error::suggest;
use regscope_ir::{Error, Result};

use super::cursor::Cursor;
use super::syntax::Channel;

#[derive(Clone, Copy)]
pub struct Target {
    /// The first channels are a position. Gradients and offsets have as many.
    pub dimensions: Channel,
    /// The position, then any array layer and depth reference.
    pub channels: &'static [Channel],
    pub has_levels: bool,
    pub has_samples: bool,
    /// Whether the depth reference comes in a second source, for lack of room.
    pub is_overfull: bool,
}

const fn target(dimensions: Channel, channels: &'static [Channel]) -> Target {
    Target { dimensions, channels, has_levels: true, has_samples: false, is_overfull: false }
}

const fn flat(dimensions: Channel, channels: &'static [Channel]) -> Target {
    Target { has_levels: false, ..target(dimensions, channels) }
}

const TARGETS: &[(&str, Target)] = &[
    ("BUFFER", flat(1, &[0])),
    ("1D", target(1, &[0])),
    ("2D", target(2, &[0, 1])),
    ("3D", target(3, &[0, 1, 2])),
    ("CUBE", target(3, &[0, 1, 2])),
    ("RECT", flat(2, &[0, 1])),
    ("SHADOW1D", target(1, &[0, 2])),
    ("SHADOW2D", target(2, &[0, 1, 2])),
    ("SHADOWRECT", flat(2, &[0, 1, 2])),
    ("SHADOWCUBE", target(3, &[0, 1, 2, 3])),
    ("1D_ARRAY", target(1, &[0, 1])),
    ("2D_ARRAY", target(2, &[0, 1, 2])),
    ("CUBEARRAY", target(3, &[0, 1, 2, 3])),
    ("SHADOW1D_ARRAY", target(1, &[0, 1, 2])),
    ("SHADOW2D_ARRAY", target(2, &[0, 1, 2, 3])),
    ("SHADOWCUBEARRAY", Target { is_overfull: true, ..target(3, &[0, 1, 2, 3]) }),
    ("2D_MSAA", Target { has_samples: true, ..flat(2, &[0, 1]) }),
    ("2D_ARRAY_MSAA", Target { has_samples: true, ..flat(2, &[0, 1, 2]) }),
];

impl Target {
    pub fn named(word: &str) -> Option<Target> {
        TARGETS.iter().find(|(name, _)| *name == word).map(|&(_, target)| target)
    }

    /// Reads a comma and a target's name.
    pub fn read(line: &mut Cursor) -> Result<Target> {
        if !line.eat(",") {
            return Err(line.expected("a comma and a texture target, such as 2D"));
        }
        let start = line.position();
        let word = line.word();
        Target::named(&word).ok_or_else(|| {
            let hint = suggest(&word, TARGETS.iter().map(|(name, _)| *name));
            Error::at(line.span_from(start), format!("there is no texture target `{word}`{hint}"))
        })
    }
}
