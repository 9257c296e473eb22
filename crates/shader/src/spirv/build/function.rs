//! Functions: their parameters, their basic blocks and phis, and calls.

use naga::{Expression, FunctionArgument, FunctionResult, Handle, Statement};
use regscope_ir::Result;
use rspirv::spirv::Op;
use rustc_hash::FxHashMap;

use super::flow::Flow;
use super::pointer::Pointer;
use super::scope::Scopes;
use super::types::{Declared, Type};
use super::{Builder, Definition, Value};
use crate::spirv::{Id, Instruction};

#[derive(Default)]
pub struct Functions<'a> {
    /// The instructions of each, without its `OpFunctionEnd`.
    texts: FxHashMap<Id, &'a [Instruction]>,
    called: FxHashMap<Id, Callee>,
    /// Those that are called and not yet built.
    pending: Vec<Id>,
}

impl<'a> Functions<'a> {
    pub fn note(&mut self, text: &'a [Instruction]) {
        self.texts.insert(text[0].words[1], text);
    }
}

#[derive(Clone)]
pub struct Callee {
    pub handle: Handle<naga::Function>,
    /// Each has the type of its value, or of what it points to if it is a pointer or a texture.
    pub parameters: Vec<Parameter>,
    pub result: Option<Type>,
}

#[derive(Clone, Copy)]
pub struct Parameter {
    id: Id,
    ty: Type,
    is_pointer: bool,
}

#[derive(Clone, Copy)]
pub struct BasicBlock<'a> {
    pub label: Id,
    pub body: &'a [Instruction],
    /// The `OpSelectionMerge` or `OpLoopMerge` of a header.
    pub merge: Option<&'a Instruction>,
    pub terminator: &'a Instruction,
}

/// The function being built. Before the first, it collects the module's constant expressions.
#[derive(Default)]
pub struct Frame<'a> {
    pub function: naga::Function,
    pub definitions: FxHashMap<Id, Definition>,
    pub scopes: Scopes,
    pub flow: Flow<'a>,
    /// For each edge between blocks, the phis that it sets and their values.
    edges: FxHashMap<(Id, Id), Vec<(&'a Instruction, Id)>>,
    /// The number of phis in each block.
    phi_counts: FxHashMap<Id, usize>,
    /// Each phi is a variable, which its edges write and its block reads.
    phis: FxHashMap<Id, Handle<Expression>>,
}

impl<'a> Builder<'a> {
    /// Also sees to it that the function is built.
    pub(super) fn callee(&mut self, id: Id) -> Result<Callee> {
        if let Some(callee) = self.functions.called.get(&id) {
            return Ok(callee.clone());
        }
        let Some(&text) = self.functions.texts.get(&id) else { return self.misfit(id, "a function") };
        let call = std::mem::replace(&mut self.span, text[0].span);
        let result = match self.declared(text[0].words[0])? {
            Declared::Void => None,
            _ => Some(self.value_type(text[0].words[0])?),
        };
        let (handle, mut parameters) =
            (self.module.functions.append(naga::Function::default(), self.naga_span()), Vec::new());
        for Instruction { words, span, .. } in text.iter().filter(|each| each.op == Op::FunctionParameter) {
            self.span = *span;
            let (ty, is_pointer) = match self.declared(words[0])? {
                Declared::Pointer(ty) => (ty, true),
                _ => self.value_type(words[0]).map(|ty| (ty, self.is_opaque(ty)))?,
            };
            parameters.push(Parameter { id: words[1], ty, is_pointer });
        }
        self.span = call;
        let callee = Callee { handle, parameters, result };
        self.functions.called.insert(id, callee.clone());
        self.functions.pending.push(id);
        Ok(callee)
    }

    pub(super) fn build_functions(&mut self) -> Result<()> {
        while let Some(id) = self.functions.pending.pop() {
            let (text, Callee { handle, parameters, result }) = (self.functions.texts[&id], self.callee(id)?);
            self.span = text[0].span;
            self.frame.function.name = self.annotations.name((id, None));
            self.frame.function.result = result.map(|ty| FunctionResult { ty, binding: None });
            for (Parameter { id, ty, is_pointer }, position) in parameters.into_iter().zip(0..) {
                let name = self.annotations.name((id, None));
                self.frame.function.arguments.push(FunctionArgument { name, ty, binding: None });
                let argument = Expression::FunctionArgument(position);
                let definition = match is_pointer {
                    true => Definition::Pointer(Pointer::to(argument, ty)),
                    false => Definition::Value(self.emit(argument, ty)),
                };
                self.frame.definitions.insert(id, definition);
            }
            let first = self.split_blocks(text)?;
            self.sequence(first)?;
            let Frame { mut function, scopes, .. } = std::mem::take(&mut self.frame);
            scopes.store_carried(&mut function.body);
            self.module.functions[handle] = function;
        }
        Ok(())
    }

    /// Notes the blocks and their phis, and gives the first block's label.
    fn split_blocks(&mut self, text: &'a [Instruction]) -> Result<Id> {
        let mut pieces = text.chunk_by(|_, next| next.op != Op::Label);
        for instruction in pieces.next().unwrap_or_default().iter().skip(1) {
            if instruction.op != Op::FunctionParameter && !self.is_remark(instruction) {
                self.span = instruction.span;
                return self.refuse("a function's code starts with `OpLabel`");
            }
        }
        let mut first = None;
        for piece in pieces {
            let label = piece[0].words[0];
            // Debug information may stand anywhere, even after the branch.
            let last = |piece: &'a [Instruction]| {
                let at = piece.iter().rposition(|each| !self.is_remark(each)).unwrap_or(0);
                (&piece[..at], &piece[at])
            };
            let (mut body, terminator) = last(piece);
            let mut merge = None;
            if !body.is_empty()
                && let (before, header) = last(body)
                && matches!(header.op, Op::SelectionMerge | Op::LoopMerge)
            {
                (body, merge) = (before, Some(header));
            }
            for phi in body.iter().filter(|each| each.op == Op::Phi) {
                *self.frame.phi_counts.entry(label).or_default() += 1;
                for &[value, parent] in phi.words[2..].as_chunks().0 {
                    self.frame.edges.entry((parent, label)).or_default().push((phi, value));
                }
            }
            self.frame.flow.note(BasicBlock {
                label,
                body: body.get(1..).unwrap_or_default(),
                merge,
                terminator,
            });
            first.get_or_insert(label);
        }
        first.map_or_else(|| self.refuse("this function has no code; link the module with `spirv-link`"), Ok)
    }

    /// The pointer to a phi's variable, and its type.
    pub(super) fn phi_variable(&mut self, phi: &[u32]) -> Result<(Handle<Expression>, Type)> {
        let ty = self.value_type(phi[0])?;
        let known = self.frame.phis.get(&phi[1]).copied();
        let pointer = known.unwrap_or_else(|| self.local(self.annotations.name((phi[1], None)), ty));
        self.frame.phis.insert(phi[1], pointer);
        Ok((pointer, ty))
    }

    /// Writes the phis of an edge. They were read into values at the top of their block, so a phi that is
    /// another's operand keeps its old value, as in a parallel copy.
    pub(super) fn set_phis(&mut self, from: Id, to: Id) -> Result<()> {
        let (branch, sources) = (self.span, self.frame.edges.get(&(from, to)).cloned().unwrap_or_default());
        if sources.len() < self.frame.phi_counts.get(&to).copied().unwrap_or(0) {
            let (from, to) = (self.spelling(from), self.spelling(to));
            return self.refuse(format!("an `OpPhi` of `{to}` has no value for the way from `{from}`"));
        }
        for (phi, source) in sources {
            self.span = phi.span;
            let (pointer, ty) = self.phi_variable(&phi.words)?;
            let value = self.value_of(source, ty)?.handle;
            self.push(Statement::Store { pointer, value });
        }
        self.span = branch;
        Ok(())
    }

    pub(super) fn call(&mut self, function: Id, operands: &[Id]) -> Result<Option<Value>> {
        let Callee { handle, parameters, result } = self.callee(function)?;
        if operands.len() != parameters.len() {
            let (name, wanted) = (self.spelling(function), parameters.len());
            return self.refuse(format!("`{name}` takes {wanted} arguments, not {}", operands.len()));
        }
        let mut arguments = Vec::new();
        for (&id, Parameter { ty, is_pointer, .. }) in operands.iter().zip(parameters) {
            arguments.push(if is_pointer { self.address_of(id, ty)? } else { self.value_of(id, ty)?.handle });
        }
        let value = result.map(|ty| self.emit(Expression::CallResult(handle), ty));
        self.push(Statement::Call { function: handle, arguments, result: value.map(|value| value.handle) });
        Ok(value)
    }

    pub(super) fn return_from(&mut self, operand: Option<Id>) -> Result<()> {
        let value = match (operand, self.frame.function.result.as_ref().map(|result| result.ty)) {
            (Some(id), Some(ty)) => Some(self.value_of(id, ty)?.handle),
            (None, None) => None,
            (None, Some(_)) => return self.refuse("this function must return a value"),
            (Some(_), None) => return self.refuse("this function returns no value"),
        };
        self.push(Statement::Return { value });
        Ok(())
    }
}
