//! A function's body as it is read: structured statements, perhaps mixed with labels and gotos.
//!
//! Readers keep the nesting within [`crate::limits::NESTING`], so passes may recurse.

use super::{Inst, Label, Operand, Test, Var};
use crate::error::Span;

pub type Program = super::Program<Body>;
pub type Function = super::Function<Body>;

#[derive(Clone, Debug, Default)]
pub struct Body {
    /// The declared inputs, or a function's parameters.
    pub params: Vec<Operand>,
    pub params_span: Span,
    /// Whether any other name that is read before it is written is an input too. If not, it is 0.
    pub implicit_inputs: bool,
    pub statements: Vec<Stmt>,
}

#[derive(Clone, Debug)]
pub enum Stmt {
    Inst(Inst),
    If {
        test: Test,
        args: Vec<Operand>,
        then: Vec<Stmt>,
        otherwise: Vec<Stmt>,
        span: Span,
        else_span: Span,
    },
    /// Repeats until a `Break`. `end_span` is where the jump back is shown.
    Loop {
        body: Vec<Stmt>,
        span: Span,
        end_span: Span,
    },
    Break(Span),
    Continue(Span),
    Phi(Phi),
}

/// `dest = phi(L1: a, L2: b)`: each label names the code that control comes from.
#[derive(Clone, Debug)]
pub struct Phi {
    pub dest: Var,
    pub sources: Vec<(Label, Operand)>,
    pub span: Span,
}
