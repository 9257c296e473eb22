//! Pan and zoom: the map between the graph's plane and pixels from the pane's centre.

use super::layout::{NODE_RADIUS, Point};

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Camera {
    pub centre: Point,
    pub scale: f32,
}

impl Camera {
    /// Shows all of `points` in a pane of `size` pixels.
    pub fn fit(points: &[Point], size: [f32; 2]) -> Self {
        let mut camera = Self { centre: [0.0; 2], scale: 1.4 };
        for axis in 0..2 {
            let along = || points.iter().map(|point| point[axis]);
            let low = along().reduce(f32::min).unwrap_or_default();
            let high = along().reduce(f32::max).unwrap_or_default();
            camera.centre[axis] = (low + high) / 2.0;
            camera.scale = camera.scale.min(size[axis].max(1.0) / (high - low + 4.0 * NODE_RADIUS));
        }
        camera
    }

    /// The point of the graph that is drawn at `pixel`.
    pub fn point_at(self, pixel: Point) -> Point {
        [0, 1].map(|axis| self.centre[axis] + pixel[axis] / self.scale)
    }

    /// Pans so that `point` is drawn at `pixel`.
    pub fn holding(self, point: Point, pixel: Point) -> Self {
        Self { centre: [0, 1].map(|axis| point[axis] - pixel[axis] / self.scale), ..self }
    }

    /// Zooms while what is drawn at `pixel` stays there.
    pub fn zoomed(self, factor: f32, pixel: Point) -> Self {
        let scale = (self.scale * factor).clamp(0.05, 4.0);
        Self { scale, ..self }.holding(self.point_at(pixel), pixel)
    }

    pub fn view_box(self, size: [f32; 2]) -> String {
        let [left, top] = self.point_at(size.map(|extent| -extent / 2.0));
        format!("{left} {top} {} {}", size[0] / self.scale, size[1] / self.scale)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn fits_every_node_in_the_pane() {
        let camera = Camera::fit(&[[-500.0, 0.0], [900.0, 80.0]], [300.0, 400.0]);
        assert!(camera.point_at([-150.0, 0.0])[0] < -500.0 - NODE_RADIUS);
        assert!(camera.point_at([150.0, 0.0])[0] > 900.0 + NODE_RADIUS);
    }

    #[test]
    fn zooms_about_the_pointer() {
        let camera = Camera { centre: [10.0, 20.0], scale: 1.0 };
        let pixel = [64.0, -32.0];
        assert_eq!(camera.zoomed(2.0, pixel).point_at(pixel), camera.point_at(pixel));
    }
}
