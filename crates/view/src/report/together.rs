//! Which values are live together. It needs no edges, so it serves programs of any size.

use std::cmp::Reverse;

use regscope_ir::order::Order;

use super::{Place, Report, Value};

/// Those of the values that are live in a row which are kept in one kind of place.
#[derive(Debug, PartialEq)]
pub struct Crowd {
    pub file: usize,
    pub kept: Kept,
    /// The largest first. Each member comes with its register there.
    pub families: Vec<Vec<(usize, Option<usize>)>>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Kept {
    InRegisters,
    InMemory,
    /// Made again where it is used, or not placed yet.
    Nowhere,
}

impl Value {
    /// The variable that it is a component or a version of: `colour` for `colour.x'2`.
    pub fn family(&self) -> &str {
        let stem = self.name.split(['.', '\'']).next().unwrap_or_default();
        if stem.strip_prefix('$').is_some_and(|number| number.parse::<u32>().is_ok()) { "$…" } else { stem }
    }

    pub fn is_live_in(&self, [from, to]: [f32; 2]) -> bool {
        self.live.get(self.live.partition_point(|range| range[1] < from)).is_some_and(|range| range[0] <= to)
    }

    /// Whether the two need registers of one file at one time.
    pub fn is_live_with(&self, other: &Value) -> bool {
        (self.function, self.file) == (other.function, other.file)
            && other.live.iter().any(|&range| self.is_live_in(range))
    }

    fn kept_at(&self, height: f32) -> Kept {
        let holding = self.stretches.iter().filter(|stretch| (stretch.from..=stretch.to).contains(&height));
        match holding.map(|stretch| stretch.place).min() {
            Some(Place::Register(_)) => Kept::InRegisters,
            Some(Place::Memory) => Kept::InMemory,
            _ => Kept::Nowhere,
        }
    }
}

impl Report {
    /// A value's neighbours; or, if the report has no edges, the values that are live with it.
    pub fn rivals(&self, value: usize) -> Vec<usize> {
        if self.edges.is_some() {
            return self.neighbours(value);
        }
        let own = &self.values[value];
        let extent = own.extent();
        let near =
            (0..self.values.len()).filter(|&other| other != value && self.index.may_be_live(other, extent));
        near.filter(|&other| own.is_live_with(&self.values[other])).collect()
    }

    /// What joins a value to each of its rivals.
    pub fn edge_noun(&self) -> &'static str {
        if self.edges_are_overlaps || self.edges.is_none() { "overlap" } else { "edge" }
    }

    /// The values that it is copied to or from.
    pub fn copied_with(&self, value: usize) -> Vec<usize> {
        let copies = self.moves.iter().map(|edge| edge.values).filter(|ends| ends.contains(&value));
        copies.map(|[a, b]| if a == value { b } else { a }).collect()
    }

    /// The first row of a value's life in which its file is fullest.
    pub fn fullest_in_life(&self, value: usize) -> Option<usize> {
        let value = &self.values[value];
        let rows = value.live.iter().flat_map(|&[from, to]| self.row_at(from)..=self.row_at(to));
        rows.rev().max_by_key(|&row| self.rows[row].pressure(value.file))
    }

    /// What is live at the fullest point of a row, by where it is kept there and by family.
    pub fn crowds(&self, row: usize) -> Vec<Crowd> {
        let (live, mut crowds) = (self.live_at(row), Vec::new());
        for (file, pressure) in self.rows[row].pressures.iter().enumerate() {
            let mut values: Vec<_> = live.iter().map(|&index| (index, &self.values[index])).collect();
            values.retain(|(_, value)| value.file == file);
            values.order_by(|(_, value)| value.family());
            let [read, written] = pressure.heights;
            let all_last = values.iter().all(|(_, value)| value.is_live_in([written; 2]));
            let height = if all_last { written } else { read };
            for kept in [Kept::InRegisters, Kept::InMemory, Kept::Nowhere] {
                let here: Vec<_> = values.iter().filter(|(_, value)| value.kept_at(height) == kept).collect();
                let mut families: Vec<Vec<_>> = here
                    .chunk_by(|a, b| a.1.family() == b.1.family())
                    .map(|run| run.iter().map(|(index, value)| (*index, value.register_at(height))).collect())
                    .collect();
                families.order_by(|family| (Reverse(family.len()), family[0].0));
                crowds.extend((!here.is_empty()).then_some(Crowd { file, kept, families }));
            }
        }
        crowds
    }
}
