//! The `PROPERTY` lines that change what a shader means. The others only steer a driver.

use regscope_ir::Result;

use super::cursor::Cursor;

/// Of a patch, in Mesa.
pub const MOST_VERTICES: u32 = 32;

#[derive(Default)]
pub struct Properties {
    /// Whether a float product with zero is zero, even of infinity or NaN.
    pub zero_wins: bool,
    pub origin_is_lower_left: bool,
    pub has_integer_centres: bool,
    /// Of a geometry shader's primitive.
    pub vertices_in: Option<u32>,
    /// Of a tessellation control shader's patch. It runs once for each.
    pub vertices_out: Option<u32>,
    /// The product of the sizes that a compute shader fixes.
    pub workgroup_lanes: Option<u32>,
}

impl Properties {
    /// Reads what follows `PROPERTY`.
    pub fn set(&mut self, mut line: Cursor) -> Result<()> {
        match line.word().as_str() {
            "LEGACY_MATH_RULES" | "MUL_ZERO_WINS" => self.zero_wins = line.number()? != 0,
            "FS_COORD_ORIGIN" => {
                self.origin_is_lower_left = one_of(line, &[("UPPER_LEFT", false), ("LOWER_LEFT", true)])?;
            }
            "FS_COORD_PIXEL_CENTER" => {
                self.has_integer_centres = one_of(line, &[("HALF_INTEGER", false), ("INTEGER", true)])?;
            }
            "GS_INPUT_PRIMITIVE" => {
                let primitives = [
                    ("POINTS", 1),
                    ("LINES", 2),
                    ("TRIANGLES", 3),
                    ("LINES_ADJACENCY", 4),
                    ("TRIANGLES_ADJACENCY", 6),
                ];
                self.vertices_in = one_of(line, &primitives).ok();
            }
            "TCS_VERTICES_OUT" => self.vertices_out = Some(line.number()?.clamp(1, MOST_VERTICES)),
            "CS_FIXED_BLOCK_WIDTH" | "CS_FIXED_BLOCK_HEIGHT" | "CS_FIXED_BLOCK_DEPTH" => {
                self.workgroup_lanes = Some(self.workgroup_lanes.unwrap_or(1).saturating_mul(line.number()?));
            }
            _ => {}
        }
        Ok(())
    }
}

fn one_of<T: Copy>(line: Cursor, choices: &[(&str, T)]) -> Result<T> {
    let word = line.peek_word();
    let chosen = choices.iter().find(|choice| choice.0 == word).map(|choice| choice.1);
    chosen
        .ok_or_else(|| line.expected(&choices.iter().map(|choice| choice.0).collect::<Vec<_>>().join(" or ")))
}
