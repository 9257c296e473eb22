//! How many vertices the two-index registers `IN[v][n]` and `OUT[v][n]` have.
//!
//! A computed vertex makes an array of them all. A tessellation shader does not say how many come
//! in, so that is the most that a patch can have, unless every index is the invocation's number.

use std::collections::BTreeSet;

use super::properties::{MOST_VERTICES, Properties};
use super::syntax::{Channel, File, Indirect, Operand, Register};

#[derive(Default)]
pub struct Vertices {
    /// The system value `INVOCATIONID`.
    pub invocation: Option<Register>,
    /// One more than the highest vertex that is named by its number.
    named: u32,
    /// What the computed vertices of inputs are computed from.
    indices: Vec<Indirect>,
    /// The components that are given anything but the invocation's number.
    hold_others: BTreeSet<(Register, Channel)>,
}

impl Vertices {
    pub fn note_use(&mut self, operand: &Operand) {
        match (operand.outer_indirect, operand.register.outer) {
            (Some(index), _) if operand.register.file == File::Input => self.indices.push(index),
            (None, Some(vertex)) => self.named = self.named.max(vertex + 1),
            _ => {}
        }
    }

    /// `copied` is the source, if the instruction is a plain copy.
    pub fn note_write(&mut self, destination: &Operand, copied: Option<&Operand>) {
        if destination.register.file != File::Address {
            return;
        }
        for channel in destination.letters.mask().channels() {
            let is_invocation = |source: &Operand| {
                Some(source.register) == self.invocation
                    && source.letters.select(channel) == 0
                    && !source.negated
            };
            if !copied.is_some_and(is_invocation) {
                self.hold_others.insert((destination.register, channel));
            }
        }
    }

    /// Of the inputs, and of the outputs.
    pub fn counts(&self, properties: &Properties) -> [u32; 2] {
        let is_invocation = |index: &Indirect| {
            let is_copy = index.address.file == File::Address
                && !self.hold_others.contains(&(index.address, index.channel));
            index.offset == 0 && (is_copy || Some(index.address) == self.invocation)
        };
        let by_invocation = !self.indices.is_empty() && self.indices.iter().all(is_invocation);
        let inputs = if by_invocation {
            properties.vertices_in.or(properties.vertices_out)
        } else {
            properties.vertices_in
        };
        let outputs = properties.vertices_out.unwrap_or(MOST_VERTICES);
        [inputs.unwrap_or(MOST_VERTICES).max(self.named), outputs]
    }
}
