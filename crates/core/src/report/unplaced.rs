//! A report that does not give the allocation away, for a class that has yet to work it out.

use super::{Place, Report, Stretch};

impl Report {
    /// Takes registers and spills out of the intervals and the graph. The final code stays.
    pub fn withhold_places(&mut self) {
        for value in self.values.iter_mut().filter(|value| !value.precolored) {
            // A node of a graph alone has a place, and no life.
            if !value.live.is_empty() {
                value.stretches =
                    value.live.iter().map(|&[from, to]| Stretch { place: Place::Open, from, to }).collect();
            }
            value.stretches.iter_mut().for_each(|stretch| stretch.place = Place::Open);
            value.spill = None;
        }
        let lines = self.rows.iter_mut().map(|row| &mut row.operands).chain(&mut self.source_operands);
        lines.flatten().for_each(|operand| operand.register = None);
    }
}
