//! Where the graph's nodes go. Places are remembered by name, so a small edit moves little.

use std::collections::HashMap;
use std::f32::consts::TAU;

use fjadra::{Collide, Link, ManyBody, Node, PositionX, PositionY, SimulationBuilder};

pub type Point = [f32; 2];

pub const NODE_RADIUS: f32 = 22.0;
/// Interference graphs are dense. Up to this many nodes a ring reads best, since no edge
/// passes through a third node.
pub const RING_LIMIT: usize = 14;
const SPACING: f32 = 3.4 * NODE_RADIUS;
/// How far the arc of a copy stands off the line between its ends.
const SAG: f32 = 14.0;
const TICKS: usize = 100;

#[derive(Default)]
pub struct Layout {
    /// Whether the pane is wider than tall, so that the graph should be too.
    landscape: bool,
    /// Where each node was last time.
    settled: HashMap<String, Point>,
    dragged: HashMap<String, Point>,
}

impl Layout {
    pub fn new(landscape: bool) -> Self {
        Self { landscape, ..Self::default() }
    }

    /// A place for each name. `edges` hold indices into `names`.
    pub fn arrange(&mut self, names: &[&str], edges: &[[usize; 2]]) -> Vec<Point> {
        let known = |name: &&&str| self.settled.contains_key(**name);
        if 2 * names.iter().filter(known).count() < names.len() {
            // This is another graph, not an edit of the last one.
            *self = Self::new(self.landscape);
        }
        let points = if names.len() <= RING_LIMIT { ring(names.len()) } else { self.settle(names, edges) };
        let placed = names.iter().zip(points);
        let points: Vec<_> = placed.map(|(name, point)| *self.dragged.get(*name).unwrap_or(&point)).collect();
        self.settled = names.iter().map(|name| name.to_string()).zip(points.clone()).collect();
        points
    }

    /// Keeps a node where the user put it.
    pub fn pin(&mut self, name: &str, point: Point) {
        self.dragged.insert(name.to_owned(), point);
    }

    /// Runs the forces on the new nodes; those that had a place keep it.
    fn settle(&self, names: &[&str], edges: &[[usize; 2]]) -> Vec<Point> {
        let kept: Vec<_> = names.iter().map(|name| self.settled.get(*name).copied()).collect();
        if let Some(unchanged) = kept.iter().copied().collect() {
            return unchanged;
        }
        let nodes = kept.iter().map(|point| match point {
            Some([x, y]) => Node::default().fixed_position(f64::from(*x), f64::from(*y)),
            None => Node::default(),
        });
        let links = Link::new(edges.iter().map(|&[a, b]| (a, b))).distance(f64::from(1.5 * SPACING));
        let [across, down] = if self.landscape { [0.1, 0.35] } else { [0.4, 0.08] };
        let mut simulation = SimulationBuilder::new()
            .with_alpha_decay(0.05)
            .build(nodes)
            .add_force("1 links", links)
            .add_force("2 charge", ManyBody::new().strength(-300.0))
            .add_force("3 across", PositionX::new().strength(across))
            .add_force("4 down", PositionY::new().strength(down))
            .add_force("5 room", Collide::new().radius(|_| f64::from(1.35 * NODE_RADIUS)).iterations(3));
        simulation.tick(TICKS);
        simulation.positions().map(|[x, y]| [x as f32, y as f32]).collect()
    }
}

/// How much the nodes of a new layout can be enlarged before they come near each other.
pub fn most_growth(count: usize) -> f32 {
    if count > RING_LIMIT {
        return 1.1;
    }
    (0.4 * TAU * ring_radius(count) / count as f32 / NODE_RADIUS).min(1.8)
}

fn ring_radius(count: usize) -> f32 {
    (count as f32 * SPACING / TAU).max(120.0)
}

fn ring(count: usize) -> Vec<Point> {
    let radius = ring_radius(count);
    let place = |index: usize| {
        let angle = TAU * (index as f32 - 0.5) / count as f32;
        [radius * angle.sin(), -1.15 * radius * angle.cos()]
    };
    (0..count).map(place).collect()
}

pub fn distance(a: Point, b: Point) -> f32 {
    (a[0] - b[0]).hypot(a[1] - b[1])
}

/// The middle of a copy's arc. A straight line would hide the edge, where its ends interfere too.
pub fn apex(from: Point, to: Point) -> Point {
    let share = SAG / distance(from, to).max(f32::EPSILON);
    [(from[0] + to[0]) / 2.0 + share * (to[1] - from[1]), (from[1] + to[1]) / 2.0 - share * (to[0] - from[0])]
}

/// The copy whose arc passes within `reach` of `point`. Two chords stand in for the arc.
pub fn arc_near(points: &[Point], moves: &[[usize; 2]], point: Point, reach: f32) -> Option<usize> {
    let distance = |&[a, b]: &[usize; 2]| {
        let to = |end: usize| distance_to_segment(point, points[end], apex(points[a], points[b]));
        to(a).min(to(b))
    };
    nearest(moves.iter().map(distance), reach)
}

/// The edge nearest to `point`, if one passes within `reach`.
pub fn edge_near(points: &[Point], edges: &[[usize; 2]], point: Point, reach: f32) -> Option<usize> {
    nearest(edges.iter().map(|&[a, b]| distance_to_segment(point, points[a], points[b])), reach)
}

fn nearest(distances: impl Iterator<Item = f32>, reach: f32) -> Option<usize> {
    let (index, nearest) = distances.enumerate().min_by(|a, b| a.1.total_cmp(&b.1))?;
    (nearest <= reach).then_some(index)
}

fn distance_to_segment(point: Point, from: Point, to: Point) -> f32 {
    let [dx, dy] = [to[0] - from[0], to[1] - from[1]];
    let along = (point[0] - from[0]) * dx + (point[1] - from[1]) * dy;
    let share = (along / (dx * dx + dy * dy).max(f32::EPSILON)).clamp(0.0, 1.0);
    distance(point, [from[0] + share * dx, from[1] + share * dy])
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Values that each overlap the next three, as in straight-line code.
    fn arrange_chain(layout: &mut Layout, count: usize) -> Vec<Point> {
        let names: Vec<_> = (0..count).map(|index| format!("v{index}")).collect();
        let names: Vec<_> = names.iter().map(String::as_str).collect();
        let pairs = (0..count).flat_map(|a| (a + 1..count.min(a + 4)).map(move |b| [a, b]));
        layout.arrange(&names, &pairs.collect::<Vec<_>>())
    }

    #[test]
    fn nodes_do_not_overlap() {
        for count in [2, RING_LIMIT, 40, 150] {
            let points = arrange_chain(&mut Layout::default(), count);
            for (index, a) in points.iter().enumerate() {
                assert!(
                    points[..index]
                        .iter()
                        .all(|b| distance(*a, *b) >= 2.0 * NODE_RADIUS * most_growth(count))
                );
            }
        }
    }

    #[test]
    fn a_new_node_moves_the_others_little() {
        for (count, most) in [(8, 1.1 * SPACING), (RING_LIMIT, 0.0), (40, 0.0)] {
            let mut layout = Layout::default();
            let before = arrange_chain(&mut layout, count);
            let after = arrange_chain(&mut layout, count + 1);
            assert!(before.iter().zip(after).all(|(a, b)| distance(*a, b) <= most), "{count}");
        }
    }

    #[test]
    fn a_dragged_node_stays_through_an_edit() {
        let mut layout = Layout::default();
        arrange_chain(&mut layout, 6);
        layout.pin("v2", [5.0, 7.0]);
        assert_eq!(arrange_chain(&mut layout, 7)[2], [5.0, 7.0]);
    }

    #[test]
    fn finds_the_edge_under_the_pointer() {
        let points = [[0.0, 0.0], [100.0, 0.0], [0.0, 100.0]];
        let edges = [[0, 1], [0, 2]];
        assert_eq!(edge_near(&points, &edges, [3.0, 60.0], 5.0), Some(1));
        assert_eq!(edge_near(&points, &edges, [120.0, 0.0], 5.0), None);
    }
}
