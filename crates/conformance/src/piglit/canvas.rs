//! As much of OpenGL as the tests use: triangles, whose pixels are shaded when they are probed.

use std::collections::BTreeMap;

use super::script::{Command, Rectangle};
use super::stage::{Assignments, Stage, assign};
use crate::suite::Outcome;

/// piglit's own, for each channel.
const TOLERANCE: f32 = 0.01;

/// The state that starts at 1 in OpenGL, as far as the tests read it.
const ONES: &str = "gl_DepthRange.far gl_DepthRange.diff gl_NormalMatrix.0.x gl_NormalMatrix.1.y gl_NormalMatrix.2.z \
    gl_LightSource.0.constantAttenuation gl_LightSource.0.ambient.w";

/// What the vertex shader gave.
type Vertex = BTreeMap<String, u32>;

struct Drawing {
    uniforms: Assignments,
    vertices: Vec<Vertex>,
    triangles: Vec<[usize; 3]>,
}

pub struct Canvas<'a> {
    vertex: &'a Stage,
    fragment: &'a Stage,
    window: [f32; 2],
    uniforms: Assignments,
    tolerance: Vec<f32>,
    clear_colour: Vec<f32>,
    background: Vec<f32>,
    drawings: Vec<Drawing>,
}

impl<'a> Canvas<'a> {
    pub fn new(vertex: &'a Stage, fragment: &'a Stage, window: [f32; 2]) -> Self {
        let mut canvas = Canvas {
            vertex,
            fragment,
            window,
            uniforms: vertex.defaults().chain(fragment.defaults()).collect(),
            tolerance: vec![TOLERANCE; 4],
            clear_colour: vec![0.0; 4],
            background: vec![0.0; 4],
            drawings: Vec::new(),
        };
        canvas.set_matrix("gl_ModelViewMatrix", [1.0; 3], 0.0);
        canvas.project([1.0; 3], 0.0);
        assign(&mut canvas.uniforms, "vec4", "gl_Color", &[1.0; 4]);
        for name in ONES.split(' ') {
            assign(&mut canvas.uniforms, "float", name, &[1.0]);
        }
        canvas
    }

    fn set_matrix(&mut self, name: &str, [x, y, z]: [f32; 3], shift: f32) {
        let columns = [[x, 0.0, 0.0, 0.0], [0.0, y, 0.0, 0.0], [0.0, 0.0, z, 0.0], [shift, shift, 0.0, 1.0]];
        assign(&mut self.uniforms, "mat4", name, columns.as_flattened());
    }

    fn project(&mut self, scale: [f32; 3], shift: f32) {
        self.set_matrix("gl_ProjectionMatrix", scale, shift);
        self.set_matrix("gl_ModelViewProjectionMatrix", scale, shift);
    }

    pub fn obey(&mut self, command: &Command) -> Outcome {
        match command {
            Command::ClearColour(colour) => self.clear_colour.clone_from(colour),
            Command::Clear => (self.background, self.drawings) = (self.clear_colour.clone(), Vec::new()),
            Command::Ortho => self.project([2.0 / self.window[0], 2.0 / self.window[1], -1.0], -1.0),
            Command::Set(values) => self.uniforms.extend(values.clone()),
            Command::Tolerance(tolerance) => self.tolerance.clone_from(tolerance),
            Command::Draw(vertices, triangles) => self.draw(vertices, triangles)?,
            Command::Probe(pixels, colour) => self.probe(*pixels, colour)?,
        }
        Ok(())
    }

    fn draw(&mut self, attributes: &[Assignments], triangles: &[[usize; 3]]) -> Outcome {
        let mut vertices = Vec::new();
        for attributes in attributes {
            let mut inputs = self.uniforms.clone();
            inputs.extend(attributes.clone());
            vertices.push(self.vertex.run(&inputs)?.into_iter().flatten().collect());
        }
        self.drawings.push(Drawing {
            uniforms: self.uniforms.clone(),
            vertices,
            triangles: triangles.to_vec(),
        });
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
            let is_near = |channel: usize| {
                colour
                    .get(channel)
                    .is_some_and(|actual| (actual - expected[channel]).abs() <= self.tolerance[channel])
            };
            if !(0..expected.len()).all(is_near) {
                return Err(format!("pixel ({x}, {y}) is {colour:?}, and should be {expected:?}"));
            }
        }
        Ok(())
    }

    fn colour_at(&self, centre: [f32; 2]) -> Result<Vec<f32>, String> {
        for drawing in self.drawings.iter().rev() {
            for (id, triangle) in drawing.triangles.iter().enumerate().rev() {
                let corners = triangle.map(|vertex| &drawing.vertices[vertex]);
                let Some(varyings) = self.interpolate(corners, centre) else { continue };
                let mut inputs = drawing.uniforms.clone();
                inputs.extend(varyings);
                inputs.insert("gl_PrimitiveID".to_owned(), id.to_string());
                if let Some(results) = self.fragment.run(&inputs)? {
                    return Ok(results
                        .iter()
                        .take(4)
                        .map(|result| f32::from_bits(result.1).clamp(0.0, 1.0))
                        .collect());
                }
            }
        }
        Ok(self.background.clone())
    }

    /// The fragment shader's inputs, if the triangle covers the point.
    fn interpolate(&self, corners: [&Vertex; 3], point: [f32; 2]) -> Option<Assignments> {
        let of_corners = |name: &str| {
            corners.map(|corner| f64::from(corner.get(name).map_or(0.0, |&bits| f32::from_bits(bits))))
        };
        let w = of_corners("gl_Position.w");
        let in_window = |axis: &str, size: f32| {
            let clip = of_corners(&format!("gl_Position.{axis}"));
            [0, 1, 2].map(|corner| (clip[corner] / w[corner] + 1.0) * f64::from(size) / 2.0)
        };
        let x = in_window("x", self.window[0]).map(|x| x - f64::from(point[0]));
        let y = in_window("y", self.window[1]).map(|y| y - f64::from(point[1]));
        // A corner's weight is the share of the area that lies between the point and the other two.
        let areas = [(1, 2), (2, 0), (0, 1)].map(|(a, b)| x[a] * y[b] - x[b] * y[a]);
        let area: f64 = areas.iter().sum();
        let weights = areas.map(|part| part / area);
        if !weights.iter().all(|&weight| weight >= 0.0) {
            return None;
        }
        let blend = |values: [f64; 3]| (0..3).map(|corner| weights[corner] * values[corner]).sum::<f64>();
        let inverse_w = blend(w.map(f64::recip));

        let mut inputs = Assignments::from([("gl_FrontFacing".to_owned(), (area > 0.0).to_string())]);
        for (name, last) in corners[2] {
            let input =
                name.replace("gl_FrontColor", "gl_Color").replace("gl_FrontSecondary", "gl_Secondary");
            if self.fragment.is_flat(&input) {
                inputs.insert(input, format!("{last:#x}"));
                continue;
            }
            let values =
                of_corners(name).map(|value| if input == *name { value } else { value.clamp(0.0, 1.0) });
            let value = blend([0, 1, 2].map(|corner| values[corner] / w[corner])) / inverse_w;
            assign(&mut inputs, "float", &input, &[value as f32]);
        }
        let depth = blend(in_window("z", 1.0));
        assign(&mut inputs, "vec4", "gl_FragCoord", &[point[0], point[1], depth as f32, inverse_w as f32]);
        Some(inputs)
    }
}
