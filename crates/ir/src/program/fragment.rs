//! How a fragment shader lies on the screen.

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Fragment {
    /// The input that holds the position in pixels, without its components.
    pub position: Option<String>,
    /// The way of derivatives and of the inputs that vary: down in WebGPU and Vulkan, up in OpenGL.
    pub y_runs_down: bool,
    /// Where the position counts from. GLSL can turn that round, and nothing else with it.
    pub is_upper_left: bool,
    /// Whether the first pixel's position is 0, and not 0.5.
    pub has_integer_centres: bool,
    /// The result that goes to the first render target, without its components, and its numbers.
    pub colour: Option<String>,
    pub format: ColourFormat,
    /// The input that says whether a lane only helps its neighbours, which none does until it is set.
    pub helper: Option<String>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum ColourFormat {
    #[default]
    Float,
    Signed,
    Unsigned,
}

impl Fragment {
    /// As WebGPU and Vulkan have it.
    pub fn from_the_top() -> Fragment {
        Fragment { y_runs_down: true, is_upper_left: true, ..Fragment::default() }
    }

    /// If an input is the position's x or y: which, and what it gains from one pixel of a quad to the next.
    pub fn position_axis(&self, input: &str) -> Option<(usize, f32)> {
        match input.strip_prefix(self.position.as_deref()?)? {
            ".x" => Some((0, 1.0)),
            ".y" => Some((1, if self.is_upper_left == self.y_runs_down { 1.0 } else { -1.0 })),
            _ => None,
        }
    }

    pub fn first_centre(&self) -> f32 {
        if self.has_integer_centres { 0.0 } else { 0.5 }
    }
}
