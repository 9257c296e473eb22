//! Carries values out of the blocks that define them.
//!
//! In SPIR-V a value can be used wherever its definition dominates, such as after its loop. In naga it can
//! be used only within its block. One that is wanted outside is stored in a variable where it is defined.

use naga::{Block, Expression, Handle, LocalVariable, Statement};
use regscope_ir::Result;
use regscope_ir::limits::{NESTING, too_deep};
use rustc_hash::FxHashMap;

use super::types::Type;
use super::{Builder, Value};

#[derive(Default)]
pub struct Scopes {
    /// The blocks being built, outermost first. Blocks are numbered as they are opened, so it is sorted.
    open: Vec<u32>,
    count: u32,
    /// For each expression, its block. It has none if it can be used anywhere in the function.
    homes: Vec<Option<u32>>,
    /// The values that are used outside their blocks, with the pointers to their variables.
    carried: FxHashMap<Handle<Expression>, Handle<Expression>>,
}

impl Scopes {
    /// Notes the home of the expression that has just been appended.
    pub fn note(&mut self, is_anywhere: bool) {
        self.homes.push(if is_anywhere { None } else { self.open.last().copied() });
    }

    pub fn sees(&self, handle: Handle<Expression>) -> bool {
        self.homes[handle.index()].is_none_or(|home| self.open.binary_search(&home).is_ok())
    }

    /// Adds the store of each carried value after its definition.
    pub fn store_carried(&self, block: &mut Block) {
        for (mut statement, span) in std::mem::take(block).span_into_iter() {
            let (defined, inner) = match &mut statement {
                Statement::Emit(range) => (range.clone().next(), Vec::new()),
                Statement::Call { result, .. } | Statement::Atomic { result, .. } => (*result, Vec::new()),
                Statement::Block(inner) => (None, vec![inner]),
                Statement::If { accept, reject, .. } => (None, vec![accept, reject]),
                Statement::Loop { body, continuing, .. } => (None, vec![body, continuing]),
                Statement::Switch { cases, .. } => {
                    (None, cases.iter_mut().map(|case| &mut case.body).collect())
                }
                _ => (None, Vec::new()),
            };
            inner.into_iter().for_each(|inner| self.store_carried(inner));
            block.push(statement, span);
            if let Some(value) = defined
                && let Some(&pointer) = self.carried.get(&value)
            {
                block.push(Statement::Store { pointer, value }, span);
            }
        }
    }
}

impl Builder<'_> {
    /// Collects the statements that `build` adds.
    pub(super) fn block<T>(&mut self, build: impl FnOnce(&mut Self) -> Result<T>) -> Result<(Block, T)> {
        let scopes = &mut self.frame.scopes;
        if scopes.open.len() == NESTING {
            return Err(too_deep(self.span));
        }
        scopes.count += 1;
        scopes.open.push(scopes.count);
        let (outer, span) = (std::mem::take(&mut self.frame.function.body), self.span);
        let result = build(self)?;
        self.frame.scopes.open.pop();
        self.span = span;
        Ok((std::mem::replace(&mut self.frame.function.body, outer), result))
    }

    /// A pointer to a new variable.
    pub(super) fn local(&mut self, name: Option<String>, ty: Type) -> Handle<Expression> {
        let (variable, span) = (LocalVariable { name, ty, init: None }, self.naga_span());
        let variable = self.frame.function.local_variables.append(variable, span);
        self.append(Expression::LocalVariable(variable))
    }

    /// The value, as the block being built can use it.
    pub(super) fn reach(&mut self, value: Value) -> Value {
        if self.frame.scopes.sees(value.handle) {
            return value;
        }
        let known = self.frame.scopes.carried.get(&value.handle).copied();
        let pointer = known.unwrap_or_else(|| {
            let name = self.frame.function.named_expressions.get(&value.handle).cloned();
            self.local(name, value.ty)
        });
        self.frame.scopes.carried.insert(value.handle, pointer);
        self.emit(Expression::Load { pointer }, value.ty)
    }
}
