//! Takes a large report apart and puts it together again, so that the page can receive it, and free it,
//! a little at a time.

use serde::{Deserialize, Serialize};

use super::{CodeLine, Edge, Operand, Report, Row, Value, Wait};

/// The entries in a parcel: a few milliseconds' work.
const SIZE: usize = 8192;
/// Edges hold no lists or text, so they are far less work.
const EDGES: usize = 16 * SIZE;

/// A run of entries from one of a report's long lists.
#[derive(Serialize, Deserialize)]
pub enum Parcel {
    Values(Vec<Value>),
    Rows(Vec<Row>),
    SourceOperands(Vec<Vec<Operand>>),
    Edges(Vec<Edge>),
    Code(Vec<CodeLine>),
    Waits(Vec<Wait>),
}

impl Report {
    pub fn needs_parcels(&self) -> bool {
        self.values.len().max(self.rows.len()).max(self.code.len()) > SIZE
    }

    /// Takes the end of a long list, or `None` once they are all short. Until the report has its parcels
    /// back, its indices lead nowhere.
    pub fn take_parcel(&mut self) -> Option<Parcel> {
        (end_of(&mut self.values, SIZE).map(Parcel::Values))
            .or_else(|| end_of(&mut self.rows, SIZE).map(Parcel::Rows))
            .or_else(|| end_of(&mut self.source_operands, SIZE).map(Parcel::SourceOperands))
            .or_else(|| end_of(self.edges.as_mut()?, EDGES).map(Parcel::Edges))
            .or_else(|| end_of(&mut self.code, SIZE).map(Parcel::Code))
            .or_else(|| end_of(&mut self.waits, SIZE).map(Parcel::Waits))
    }

    /// The parcel that was taken last goes back first.
    pub fn put_back(&mut self, parcel: Parcel) {
        match parcel {
            Parcel::Values(mut end) => self.values.append(&mut end),
            Parcel::Rows(mut end) => self.rows.append(&mut end),
            Parcel::SourceOperands(mut end) => self.source_operands.append(&mut end),
            Parcel::Edges(mut end) => self.edges.get_or_insert_default().append(&mut end),
            Parcel::Code(mut end) => self.code.append(&mut end),
            Parcel::Waits(mut end) => self.waits.append(&mut end),
        }
    }
}

fn end_of<T>(list: &mut Vec<T>, size: usize) -> Option<Vec<T>> {
    (list.len() > size).then(|| list.split_off(list.len() - size))
}
