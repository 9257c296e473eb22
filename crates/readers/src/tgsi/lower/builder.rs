//! Collects the scalar statements, and the variables and symbols that they name.

use regscope_ir::limits::{ARRAY_ELEMENTS, INSTRUCTIONS};
use regscope_ir::tree::{Function, Program, Stmt};
use regscope_ir::{Error, Inst, Op, Opcode, Operand, Result, Span, Symbol, Type, Var, VarInfo};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

/// An instruction that has no destination yet.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Expr {
    op: Op,
    args: SmallVec<[Operand; 3]>,
}

impl Expr {
    pub fn new(op: Op, args: impl IntoIterator<Item = Operand>) -> Self {
        let args = args.into_iter().collect();
        Expr { op, args }
    }

    pub fn plain(opcode: Opcode, args: impl IntoIterator<Item = Operand>) -> Self {
        Expr::new(Op::Plain(opcode), args)
    }

    pub fn copy(value: impl Into<Operand>) -> Self {
        Expr::new(Op::Mov, [value.into()])
    }

    /// Its value, if that takes no instruction.
    pub fn ready(&self) -> Option<Operand> {
        (self.op == Op::Mov).then(|| self.args[0])
    }
}

#[derive(Default)]
pub struct Builder {
    pub function: Function,
    /// The innermost list of statements that is still open.
    pub block: Vec<Stmt>,
    /// The TGSI instruction being lowered.
    pub span: Span,
    program: Program,
    symbols: FxHashMap<String, Symbol>,
    /// What this TGSI instruction has computed, so that its channels share loads and modifiers.
    computed: FxHashMap<Expr, Var>,
    name_counts: FxHashMap<String, u32>,
    instructions_read: usize,
    instructions_emitted: usize,
}

impl Builder {
    /// Moves on to another TGSI instruction. Calls are inlined, so this is where growth stops.
    pub fn start(&mut self, span: Span) -> Result<()> {
        self.span = span;
        self.computed = FxHashMap::default();
        self.instructions_read += 1;
        self.check_size()
    }

    fn check_size(&self) -> Result<()> {
        if self.instructions_read.max(self.instructions_emitted) > INSTRUCTIONS {
            return Err(Error::at(self.span, regscope_ir::limits::shader_too_large()));
        }
        Ok(())
    }

    /// A new variable, named by `stem` and a count.
    pub fn fresh(&mut self, stem: &str) -> Var {
        let count = self.name_counts.entry(stem.to_owned()).or_default();
        *count += 1;
        let name = format!("{stem}{count}");
        self.function.vars.push(VarInfo::named(name))
    }

    pub fn temporary(&mut self) -> Var {
        self.fresh("tmp")
    }

    pub fn symbol(&mut self, name: String) -> Symbol {
        let entry = self.symbols.entry(name);
        *entry.or_insert_with_key(|name| self.program.symbols.push(name.clone()))
    }

    pub fn push(&mut self, inst: Inst) {
        // The results of a `ret` are as much work as a copy of each.
        self.instructions_emitted += if inst.op == Op::Ret { inst.args.len() } else { 1 };
        self.block.push(Stmt::Inst(inst));
    }

    pub fn emit(&mut self, defs: impl IntoIterator<Item = Var>, expr: Expr) {
        let defs = defs.into_iter().map(Operand::Var);
        self.push(Inst::new(expr.op, defs, expr.args, self.span));
    }

    /// Emits `expr` into a new variable, unless its value is at hand.
    pub fn value(&mut self, expr: Expr) -> Operand {
        if let Some(value) = expr.ready() {
            return value;
        }
        if let Some(&var) = self.computed.get(&expr) {
            return var.into();
        }
        let var = match expr.op {
            Op::Resource(_, uniform) => self.fresh(&format!("{}_", self.program.symbols[uniform])),
            _ => self.temporary(),
        };
        self.emit([var], expr.clone());
        self.computed.insert(expr, var);
        var.into()
    }

    pub fn compute(&mut self, opcode: Opcode, args: impl IntoIterator<Item = Operand>) -> Operand {
        self.value(Expr::plain(opcode, args))
    }

    /// A step that TGSI leaves implicit. It costs no instruction on literals, nor does adding or shifting by 0.
    pub fn folded(&mut self, opcode: Opcode, args: [Operand; 2]) -> Operand {
        match args.map(Operand::literal) {
            [Some(a), Some(b)] if let Some(bits) = opcode.evaluate(&[a, b]) => match opcode.info().result {
                Some(Type::F32) => Operand::Float(bits),
                _ => Operand::Int(bits),
            },
            [_, Some(0)] if matches!(opcode, Opcode::Add | Opcode::Shl) => args[0],
            _ => self.compute(opcode, args),
        }
    }

    /// Applies a source or result modifier. On a literal it costs no instruction.
    pub fn modified(&mut self, expr: Expr, modifier: Opcode) -> Expr {
        let value = self.value(expr);
        match value.literal().and_then(|bits| modifier.evaluate(&[bits])) {
            Some(bits) => Expr::copy(literal(bits)),
            None => Expr::plain(modifier, [value]),
        }
    }

    pub fn finish(mut self) -> Result<Program> {
        self.check_size()?;
        let mut elements = 0u32;
        for array in self.function.arrays.values() {
            elements = elements.saturating_add(array.len);
            if elements > ARRAY_ELEMENTS {
                let message = format!("arrays may have at most {ARRAY_ELEMENTS} components in all");
                return Err(Error::at(array.span, message));
            }
        }
        self.function.body.statements = self.block;
        self.program.functions.push(self.function);
        Ok(self.program)
    }
}

/// Immediates are untyped bits. Where no opcode gives a type, those that make a float of an
/// everyday size are printed as one.
pub fn literal(bits: u32) -> Operand {
    if (1e-9..1e9).contains(&f32::from_bits(bits).abs()) { Operand::Float(bits) } else { Operand::Int(bits) }
}
