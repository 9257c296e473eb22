//! Which column of the timeline each bar stands in.

use regscope_core::report::{Place, Report, Subject};

use crate::panes::lanes::{lane_count, pack};

/// One stretch of one value, placed.
#[derive(Debug, PartialEq)]
pub struct Bar {
    pub column: usize,
    pub value: usize,
    pub place: Place,
    pub from: f32,
    pub to: f32,
}

pub struct Columns {
    /// What each column stands for, if for one thing.
    pub heads: Vec<Option<Subject>>,
    /// A value's bars are together.
    pub bars: Vec<Bar>,
}

impl Columns {
    /// With `shared`, values that never meet take the same column.
    pub fn by_value(report: &Report, shared: bool) -> Self {
        let count = report.values.len();
        if !shared {
            let heads = (0..count).map(|value| Some(Subject::Value(value))).collect();
            return Self::new(report, heads, |value, _| value);
        }
        let lanes = pack(&report.values.iter().map(|value| extent(value.hull)).collect::<Vec<_>>());
        Self::new(report, vec![None; lane_count(&lanes)], |value, _| lanes[value])
    }

    /// A column for each register, then as many as are in use at once for memory, or for what has no place yet.
    pub fn by_register(report: &Report) -> Self {
        let is_outside = |&value: &usize| {
            report.values[value].stretches.iter().any(|stretch| stretch.place.register().is_none())
        };
        let spilled: Vec<_> = (0..report.values.len()).filter(is_outside).collect();
        let lanes = pack(&spilled.iter().map(|&value| extent(report.values[value].hull)).collect::<Vec<_>>());
        let registers = report.registers.len();
        let mut heads: Vec<_> = (0..registers).map(|register| Some(Subject::Register(register))).collect();
        heads.resize(registers + lane_count(&lanes), None);
        Self::new(report, heads, |value, place| match place {
            Place::Register(register) => register,
            Place::Memory | Place::Open => {
                registers + lanes[spilled.partition_point(|&earlier| earlier < value)]
            }
        })
    }

    pub fn column_of(&self, subject: Subject) -> Option<usize> {
        match subject {
            Subject::Value(value) => self.bars.iter().find(|bar| bar.value == value).map(|bar| bar.column),
            _ => self.heads.iter().position(|head| *head == Some(subject)),
        }
    }

    fn new(report: &Report, heads: Vec<Option<Subject>>, column: impl Fn(usize, Place) -> usize) -> Self {
        let mut bars = Vec::new();
        for (value, described) in report.values.iter().enumerate() {
            bars.extend(described.stretches.iter().map(|stretch| Bar {
                column: column(value, stretch.place),
                value,
                place: stretch.place,
                from: stretch.from,
                to: stretch.to,
            }));
        }
        Self { heads, bars }
    }
}

/// In quarters of a row, which leaves a gap between two values in one column.
fn extent([from, to]: [f32; 2]) -> [usize; 2] {
    [from, to].map(|height| (4.0 * height) as usize)
}

#[cfg(test)]
mod tests {
    use regscope_core::Settings;

    use super::*;

    fn columns_of_bars(columns: &Columns) -> Vec<usize> {
        columns.bars.iter().map(|bar| bar.column).collect()
    }

    #[test]
    fn only_values_that_never_meet_share_a_column() {
        let report = Report::of("in a\nb = a + 1\nc = b * 2\nret a, c", &Settings::default()).unwrap();
        assert_eq!(columns_of_bars(&Columns::by_value(&report, false)), [0, 1, 2]);
        assert_eq!(columns_of_bars(&Columns::by_value(&report, true)), [0, 1, 1]);
    }

    #[test]
    fn memory_comes_after_the_registers() {
        let source = "#! regs=2 allocator=linear\nin a\nb = a + 1\nc = a + b\nd = b * c\nret d, a";
        let columns = Columns::by_register(&Report::of(source, &Settings::default()).unwrap());
        assert_eq!(columns.heads, [Some(Subject::Register(0)), Some(Subject::Register(1)), None]);
        assert!(columns.bars.iter().all(|bar| (bar.place == Place::Memory) == (bar.column == 2)));
    }
}
