//! Finds what the pointer is over in the drawn graph.

use std::rc::Rc;

use regscope_view::report::Subject;
use web_sys::Element;
use yew::prelude::*;

use super::camera::Camera;
use super::layout::{Point, arc_near, distance, edge_near};
use super::subgraph::Subgraph;
use crate::shared::Shared;

/// In pixels: how near an edge counts as on it, and how far a press moves before it is a drag.
pub const REACH: f32 = 5.0;

/// The graph as it is on screen.
#[derive(Clone)]
pub struct Scene {
    pub element: NodeRef,
    pub shown: Shared<Subgraph>,
    pub points: Rc<Vec<Point>>,
    pub camera: Camera,
    pub radius: f32,
}

impl Scene {
    /// The pointer's offset from the centre of the pane.
    pub fn pixel(&self, event: &MouseEvent) -> Point {
        let element = self.element.cast::<Element>().expect("it sent the event");
        let bounds = element.get_bounding_client_rect();
        // Presenting enlarges the page, and a pointer's place is in the screen's pixels.
        let zoom = bounds.width() / f64::from(element.client_width().max(1));
        let x = f64::from(event.client_x()) - bounds.left() - bounds.width() / 2.0;
        let y = f64::from(event.client_y()) - bounds.top() - bounds.height() / 2.0;
        [(x / zoom) as f32, (y / zoom) as f32]
    }

    pub fn node_at(&self, point: Point) -> Option<usize> {
        (0..self.points.len()).rfind(|&node| {
            self.shown.hosts[node] == node && distance(self.points[node], point) <= self.radius
        })
    }

    pub fn subject_at(&self, point: Point) -> Option<Subject> {
        let (Subgraph { edges, moves, .. }, reach) = (&*self.shown, REACH / self.camera.scale);
        let arc = || arc_near(&self.points, moves, point, reach).map(|near| moves[near]);
        let edge = || edge_near(&self.points, edges, point, reach).map(|near| edges[near]);
        let node = self.node_at(point).map(|node| Subject::Value(self.shown.values[node]));
        node.or_else(|| arc().or_else(edge).map(|ends| self.shown.subject(ends)))
    }
}
