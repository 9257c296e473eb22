//! A report that does not give the allocation away, for a class that has yet to work it out.

use super::{File, Place, Report, Stretch, Value};
use crate::order::SortedSet;

impl Report {
    /// The intervals and the graph, as they are before allocation. It copies only what is listed
    /// here, so whatever a report gains is withheld too.
    pub fn without_places(&self) -> Report {
        let precolored = self.values.iter().filter(|value| value.precolored);
        let named: SortedSet<usize> = precolored.filter_map(Value::home).collect();
        let named = named.into_vec();
        let unplaced = |value: &Value| {
            let home =
                value.home().filter(|_| value.precolored).and_then(|home| named.binary_search(&home).ok());
            let place = home.map_or(Place::Open, Place::Register);
            // A node of a graph alone has a place, and no life.
            let stretches = match value.live.is_empty() {
                true => value.stretches.iter().map(|&stretch| Stretch { place, ..stretch }).collect(),
                false => value.live.iter().map(|&[from, to]| Stretch { place, from, to }).collect(),
            };
            Value { stretches, spill: None, ..value.clone() }
        };
        let mut report = Report {
            warnings: self.warnings.clone(),
            files: self.files.iter().map(|file| File { used: 0, ..file.clone() }).collect(),
            registers: named.iter().map(|&register| self.registers[register].clone()).collect(),
            values: self.values.iter().map(unplaced).collect(),
            source_operands: self.source_operands.clone(),
            rows: self.rows.clone(),
            loops: self.loops.clone(),
            edges: self.edges.clone(),
            moves: self.moves.clone(),
            language: self.language,
            as_typed: self.as_typed,
            first_line: self.first_line,
            edges_are_overlaps: self.edges_are_overlaps,
            ..Report::default()
        };
        let lines = report.rows.iter_mut().map(|row| &mut row.operands).chain(&mut report.source_operands);
        lines.flatten().for_each(|operand| operand.register = None);
        report.make_index();
        report
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Settings;
    use crate::report::Subject;

    #[test]
    fn allocations_that_differ_look_the_same() {
        let source = "registers r1..r3\nin a, r2\nb = a + r2\nc = a + b\nd = b * c\ne = d + c\nret e, a, b";
        let of = |settings| Report::of(source, &Settings::parse(settings).unwrap()).unwrap();
        let [one, other] = ["regs=3 force-spill=a", "regs=3 force-spill=b"].map(of);
        assert_ne!(one.output, other.output);
        let [one, other] = [one, other].map(|report| report.without_places());
        assert_eq!(format!("{one:?}"), format!("{other:?}"));
        let places: Vec<_> = (0..one.values.len()).map(|value| one.place_name(value)).collect();
        assert_eq!(places.concat(), "r2");
    }

    #[test]
    fn whatever_is_left_can_be_pointed_at() {
        for source in [
            "registers r1..r3\nin a, r2\nb = a + r2\nret b, a",
            "a -- b\nb -- c",
            "in r1\nr2 = r1 + 1\nret r2",
        ] {
            let report = Report::of(source, &Settings::default()).unwrap().without_places();
            let kinds =
                [Subject::Value, Subject::Row, Subject::SourceLine, Subject::Register, Subject::CodeLine];
            let subjects = kinds.into_iter().flat_map(|kind| (0..4).map(kind)).chain([Subject::Edge(0, 1)]);
            for subject in subjects.filter(|&subject| report.has(subject)) {
                assert_eq!(report.related(subject).code_lines, [0; 0], "{subject:?}");
            }
        }
    }
}
