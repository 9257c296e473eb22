//! Which column of the timeline each bar stands in.

use regscope_core::report::{Place, Report, Subject};

use crate::panes::lanes::{lane_count, pack};

/// With more values than this, values that never meet share a column.
const MOST_OWN_COLUMNS: usize = 32;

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
    pub fn by_value(report: &Report) -> Self {
        let count = report.values.len();
        if count <= MOST_OWN_COLUMNS {
            let heads = (0..count).map(|value| Some(Subject::Value(value))).collect();
            return Self::new(report, heads, |value, _| value);
        }
        let lanes = pack(&report.values.iter().map(|value| extent(value.hull)).collect::<Vec<_>>());
        Self::new(report, vec![None; lane_count(&lanes)], |value, _| lanes[value])
    }

    /// A column for each register, then as many for memory as are in use at once.
    pub fn by_register(report: &Report) -> Self {
        let spilled: Vec<_> =
            (0..report.values.len()).filter(|&value| report.values[value].spilled()).collect();
        let lanes = pack(&spilled.iter().map(|&value| extent(report.values[value].hull)).collect::<Vec<_>>());
        let registers = report.registers.len();
        let mut heads: Vec<_> = (0..registers).map(|register| Some(Subject::Register(register))).collect();
        heads.resize(registers + lane_count(&lanes), None);
        Self::new(report, heads, |value, place| match place {
            Place::Register(register) => register,
            Place::Memory => registers + lanes[spilled.partition_point(|&earlier| earlier < value)],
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
