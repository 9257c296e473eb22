//! As much of OpenGL as the tests use: upright rectangles, whose pixels are shaded when they are probed.

use super::script::{Command, Rectangle, WINDOW, components};
use super::stage::{Assignments, Results, Stage};
use crate::suite::Outcome;

/// piglit's own, for each channel.
const TOLERANCE: f32 = 0.01;

struct Drawing {
    uniforms: Assignments,
    /// What the vertex shader gave at the lower left, lower right, upper left and upper right.
    corners: Vec<Results>,
}

pub struct Canvas<'a> {
    vertex: &'a Stage,
    fragment: &'a Stage,
    uniforms: Assignments,
    clear_colour: Vec<f32>,
    background: Vec<f32>,
    drawings: Vec<Drawing>,
}

fn assign(assignments: &mut Assignments, ty: &str, name: &str, values: &[f32]) {
    let names = components(ty, name).unwrap_or_default();
    assignments.extend(names.into_iter().zip(values.iter().map(|value| format!("{:#x}", value.to_bits()))));
}

impl<'a> Canvas<'a> {
    pub fn new(vertex: &'a Stage, fragment: &'a Stage) -> Self {
        let (uniforms, black) = (Assignments::new(), vec![0.0; 4]);
        let mut canvas = Canvas {
            vertex,
            fragment,
            uniforms,
            clear_colour: black.clone(),
            background: black,
            drawings: Vec::new(),
        };
        canvas.project(1.0, 0.0);
        canvas
    }

    fn project(&mut self, scale: f32, shift: f32) {
        let columns =
            [[scale, 0.0, 0.0, 0.0], [0.0, scale, 0.0, 0.0], [0.0, 0.0, 1.0, 0.0], [shift, shift, 0.0, 1.0]];
        assign(&mut self.uniforms, "mat4", "gl_ModelViewProjectionMatrix", columns.as_flattened());
    }

    pub fn obey(&mut self, command: &Command) -> Outcome {
        match command {
            Command::ClearColour(colour) => self.clear_colour.clone_from(colour),
            Command::Clear => (self.background, self.drawings) = (self.clear_colour.clone(), Vec::new()),
            Command::Ortho => self.project(2.0 / WINDOW, -1.0),
            Command::Uniform(values) => self.uniforms.extend(values.iter().cloned()),
            Command::Draw(rectangle) => self.draw(*rectangle)?,
            Command::Probe(pixels, colour) => self.probe(*pixels, colour)?,
        }
        Ok(())
    }

    fn draw(&mut self, [left, bottom, width, height]: Rectangle) -> Outcome {
        let mut corners = Vec::new();
        for (x, y) in [(0.0, 0.0), (width, 0.0), (0.0, height), (width, height)] {
            let mut inputs = self.uniforms.clone();
            for name in ["gl_Vertex", "piglit_vertex"] {
                assign(&mut inputs, "vec4", name, &[left + x, bottom + y, 0.0, 1.0]);
            }
            assign(&mut inputs, "vec4", "gl_Color", &[1.0; 4]);
            corners.push(self.vertex.run(&inputs)?.unwrap_or_default());
        }
        self.drawings.push(Drawing { uniforms: self.uniforms.clone(), corners });
        Ok(())
    }

    /// Looks at a rectangle's corners and centre.
    fn probe(&self, [left, bottom, width, height]: Rectangle, expected: &[f32]) -> Outcome {
        let mut pixels: Vec<[f32; 2]> = [(0.0, 0.0), (1.0, 0.0), (0.0, 1.0), (1.0, 1.0), (0.5, 0.5)]
            .map(|(x, y): (f32, f32)| {
                [left + (x * (width - 1.0)).floor(), bottom + (y * (height - 1.0)).floor()]
            })
            .to_vec();
        pixels.dedup();
        for [x, y] in pixels {
            let colour = self.colour_at([x + 0.5, y + 0.5])?;
            if !colour.iter().zip(expected).all(|(actual, expected)| (actual - expected).abs() <= TOLERANCE) {
                return Err(format!("pixel ({x}, {y}) is {colour:?}, and should be {expected:?}"));
            }
        }
        Ok(())
    }

    fn colour_at(&self, centre: [f32; 2]) -> Result<Vec<f32>, String> {
        for drawing in self.drawings.iter().rev() {
            let Some(inputs) = drawing.inputs_at(centre) else { continue };
            if let Some(results) = self.fragment.run(&inputs)? {
                let is_colour =
                    |name: &&String| name.starts_with("gl_FragColor.") || name.starts_with("gl_FragData.0.");
                let stem = results
                    .keys()
                    .find(is_colour)
                    .or(results.keys().next())
                    .and_then(|name| name.rsplit_once('.'));
                let names = stem
                    .and_then(|(stem, _)| components("vec4", stem))
                    .ok_or("the shader gives no colour")?;
                return Ok(names
                    .iter()
                    .map(|name| results.get(name).map_or(f32::NAN, |value| value.clamp(0.0, 1.0)))
                    .collect());
            }
        }
        Ok(self.background.clone())
    }
}

impl Drawing {
    /// The fragment shader's inputs, if the rectangle covers the point.
    fn inputs_at(&self, point: [f32; 2]) -> Option<Assignments> {
        let share = |axis: &str, far_corner: usize, at: f32| {
            let in_window = |corner: &Results| {
                Some(
                    (corner.get(&format!("gl_Position.{axis}"))? / corner.get("gl_Position.w")? + 1.0)
                        * WINDOW
                        / 2.0,
                )
            };
            let (near, far) = (in_window(&self.corners[0])?, in_window(&self.corners[far_corner])?);
            Some((at - near) / (far - near)).filter(|share| (0.0..1.0).contains(share))
        };
        let (across, up) = (share("x", 1, point[0])?, share("y", 2, point[1])?);
        let mut inputs = self.uniforms.clone();
        for name in self.corners[0].keys() {
            let is_colour = name.starts_with("gl_FrontColor.");
            let [a, b, c, d] = [0, 1, 2, 3]
                .map(|corner| self.corners[corner][name])
                .map(|value| if is_colour { value.clamp(0.0, 1.0) } else { value });
            // The rectangle is two triangles.
            let value = match across + up <= 1.0 {
                true => a + (b - a) * across + (c - a) * up,
                false => d + (c - d) * (1.0 - across) + (b - d) * (1.0 - up),
            };
            assign(&mut inputs, "float", &name.replace("gl_FrontColor", "gl_Color"), &[value]);
        }
        assign(&mut inputs, "vec4", "gl_FragCoord", &[point[0], point[1], 0.5, 1.0]);
        Some(inputs)
    }
}
