//! A function with its spill code and constraint copies, as a round's allocator gets it.

use std::borrow::Cow;

use cranelift_entity::EntityRef;
use regscope_ir::{Function, Operand, Var};
use smallvec::SmallVec;

use crate::alloc::slots::Memory;

#[derive(Clone, Copy, Debug)]
pub struct Temporary {
    /// The variable that it stands in for.
    pub holds: Option<Var>,
    /// The instruction that it serves. `None` for the unused part of a vector.
    pub inst: Option<u32>,
}

pub struct Rewritten<'a> {
    /// Its first variables are those of the original, and the rest are `temporaries`. Spilled variables
    /// appear nowhere, and pinned temporaries are named registers. Only the original has the names.
    pub function: Cow<'a, Function>,
    pub temporaries: Vec<Temporary>,
    /// Variables that need registers in a row. None is in two tuples.
    pub tuples: Vec<SmallVec<[Var; 4]>>,
    /// How many of the first tuples are whole TGSI vectors.
    pub vectors: usize,
    pub memory: Memory,
}

impl<'a> Rewritten<'a> {
    pub fn unchanged(original: &'a Function) -> Self {
        let (temporaries, tuples, vectors, memory) = Default::default();
        Rewritten { function: Cow::Borrowed(original), temporaries, tuples, vectors, memory }
    }

    pub fn temporary(&self, var: Var) -> Option<Temporary> {
        let originals = self.function.vars.len() - self.temporaries.len();
        var.index().checked_sub(originals).map(|index| self.temporaries[index])
    }

    /// The function, in which each instruction says which of the original's variables its operands hold.
    pub fn annotated(self, original: &Function) -> Function {
        let mut function = self.function.into_owned();
        // The inserted copies say so already.
        for inst in function.body.iter_mut().filter(|inst| inst.values.is_empty()) {
            inst.values = original.body[inst.origin.inst as usize].operands().map(Operand::var).collect();
        }
        function
    }
}
