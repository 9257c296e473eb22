//! Makes a function without text. What it gives is as well formed as what the parser gives.

use std::sync::atomic::{AtomicUsize, Ordering};

use regscope_ir::error::{ErrorKind, counted};
use regscope_ir::tree::{self, Stmt};
use regscope_ir::{
    Cond, Error, Inst, Meaning, Op, Opcode, Operand, Result, Space, Span, Test, Type, VarInfo,
};
use rustc_hash::FxHashSet;

use super::Function;

/// Tells builders apart, so that one can refuse another's values. It reaches no output.
static BUILDERS: AtomicUsize = AtomicUsize::new(0);

/// A 32-bit variable of one [`Builder`], or a constant.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Value {
    operand: Operand,
    ty: Type,
    /// `None` for a constant.
    builder: Option<usize>,
}

impl Value {
    /// An integer constant.
    pub fn int(number: i32) -> Value {
        Value { operand: Operand::Int(number.cast_unsigned()), ty: Type::I32, builder: None }
    }

    /// A float constant.
    pub fn float(number: f32) -> Value {
        Value { operand: Operand::Float(number.to_bits()), ty: Type::F32, builder: None }
    }
}

/// A place in the code of one [`Builder`]. It can be jumped to before it is placed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Label {
    label: regscope_ir::Label,
    builder: usize,
}

/// Makes a [`Function`] one instruction at a time. Variables may be written many times, and are 0 until
/// they are. For textures, tuples, calls and named registers, use [`crate::parse`]; also for a target without
/// jumps, whose ifs and loops must be written as such. A result without a name goes by `$` and the number
/// of variables made before it.
///
/// No call fails. The first mistake is kept, and [`Builder::finish`] returns it. There and in later
/// errors, [`Span::start`] counts the instructions and placed labels before the one at fault.
///
/// ```
/// use regscope_core::{Builder, Opcode, Settings, Type, Value, allocate, simulate};
///
/// // The sum of 1 to n.
/// let mut builder = Builder::new();
/// let n = builder.input("n", Type::I32);
/// let sum = builder.variable("sum", Type::I32);
/// let top = builder.label();
/// builder.copy(sum, Value::int(0));
/// builder.place(top);
/// builder.assign(sum, Opcode::Add, &[sum, n]);
/// builder.assign(n, Opcode::Sub, &[n, Value::int(1)]);
/// builder.branch(Opcode::Gt, [n, Value::int(0)], top);
/// builder.ret(&[sum]);
/// let function = builder.finish()?;
///
/// let settings = Settings::default().with("regs", 2);
/// let code = allocate(&function, &settings)?.output;
/// assert_eq!(simulate(&function, &code, &settings, &[("n", "10")])?.outputs[0].1, 55);
/// # Ok::<(), regscope_core::Error>(())
/// ```
#[derive(Debug)]
pub struct Builder {
    id: usize,
    function: tree::Function,
    names: FxHashSet<String>,
    placed: FxHashSet<regscope_ir::Label>,
    mistake: Option<Error>,
}

impl Default for Builder {
    fn default() -> Self {
        Builder::new()
    }
}

impl Builder {
    /// An empty function.
    pub fn new() -> Builder {
        Builder {
            id: BUILDERS.fetch_add(1, Ordering::Relaxed),
            function: tree::Function::default(),
            names: FxHashSet::default(),
            placed: FxHashSet::default(),
            mistake: None,
        }
    }

    /// A variable that holds the function's next input. It is named as in [`Builder::variable`].
    pub fn input(&mut self, name: &str, ty: Type) -> Value {
        let value = self.variable(name, ty);
        self.function.body.params.push(value.operand);
        value
    }

    /// A variable of type `I32` or `F32`. Its name is new, and made of ASCII letters, digits and `_`.
    pub fn variable(&mut self, name: &str, ty: Type) -> Value {
        let is_word = name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_');
        if !is_word || !name.starts_with(|c: char| !c.is_ascii_digit()) {
            self.refuse(format!("`{name}` is not a name"));
        } else if !self.names.insert(name.to_owned()) {
            self.refuse(format!("there is a variable `{name}` already"));
        }
        self.declare(name.to_owned(), ty)
    }

    /// `to = from`
    pub fn copy(&mut self, to: Value, from: Value) {
        let (to, from) = (self.result(to, from.ty), self.source(from, Type::Any));
        self.emit(Op::Mov, &[to], &[from]);
    }

    /// `to = opcode args`, for an opcode whose one result depends on its arguments alone.
    pub fn assign(&mut self, to: Value, opcode: Opcode, args: &[Value]) {
        let (args, ty) = self.arguments(opcode, args);
        let to = self.result(to, ty);
        self.emit(Op::Plain(opcode), &[to], &args);
    }

    /// As [`Builder::assign`], into a new variable.
    pub fn compute(&mut self, opcode: Opcode, args: &[Value]) -> Value {
        let (args, ty) = self.arguments(opcode, args);
        let result = self.temporary(ty);
        self.emit(Op::Plain(opcode), &[result.operand], &args);
        result
    }

    /// Reads `mem[address]` into a new variable.
    pub fn load(&mut self, address: Value, ty: Type) -> Value {
        let (address, result) = (self.source(address, Type::I32), self.temporary(ty));
        self.emit(Op::Load(Space::Global), &[result.operand], &[address, Operand::Int(0)]);
        result
    }

    /// `mem[address] = value`
    pub fn store(&mut self, address: Value, value: Value) {
        let args = [self.source(address, Type::I32), Operand::Int(0), self.source(value, Type::Any)];
        self.emit(Op::Store(Space::Global), &[], &args);
    }

    /// A label that is yet to be placed.
    pub fn label(&mut self) -> Label {
        Label { label: self.function.new_label(), builder: self.id }
    }

    /// Puts a label before the next instruction. It can be placed only once.
    pub fn place(&mut self, label: Label) {
        let label = self.own(label);
        if !self.placed.insert(label) {
            self.refuse("this label is placed already".to_owned());
        }
        self.emit(Op::Label(label), &[], &[]);
    }

    /// `goto target`
    pub fn jump(&mut self, target: Label) {
        let target = self.own(target);
        self.emit(Op::Jump(target), &[], &[]);
    }

    /// Jumps if a comparison such as [`Opcode::Lt`] holds.
    pub fn branch(&mut self, comparison: Opcode, args: [Value; 2], target: Label) {
        if !comparison.is_comparison() {
            self.refuse(format!("`{}` is not a comparison", comparison.info().name));
        }
        let ((args, _), target) = (self.arguments(comparison, &args), self.own(target));
        self.emit(Op::Branch(Test::new(Cond::Compare(comparison)), target), &[], &args);
    }

    /// Leaves the function with these results. Running off its end gives none.
    pub fn ret(&mut self, results: &[Value]) {
        let results: Vec<Operand> = results.iter().map(|&value| self.source(value, Type::Any)).collect();
        self.emit(Op::Ret, &[], &results);
    }

    /// The function, or its first mistake as an error of the kind [`ErrorKind::IllFormed`].
    ///
    /// ```
    /// use regscope_core::{Builder, ErrorKind, Opcode, Type};
    ///
    /// let mut builder = Builder::new();
    /// let x = builder.input("x", Type::F32);
    /// builder.compute(Opcode::Add, &[x, x]);
    /// let error = builder.finish().unwrap_err();
    /// assert_eq!(error.kind, ErrorKind::IllFormed);
    /// assert_eq!(error.message, "`x` is F32 where I32 is needed");
    /// ```
    pub fn finish(self) -> Result<Function> {
        if let Some(mistake) = self.mistake {
            return Err(mistake);
        }
        for statement in &self.function.body.statements {
            if let Stmt::Inst(inst) = statement
                && inst.op.jump_target().is_some_and(|label| !self.placed.contains(&label))
            {
                return Err(ill_formed(inst.span, "this jumps to a label that is never placed".to_owned()));
            }
        }
        let built = tree::Program { functions: vec![self.function], ..tree::Program::default() };
        Ok(Function { built: Some(built), ..Function::default() })
    }

    /// Where the next instruction will be.
    fn span(&self) -> Span {
        let index = self.function.body.statements.len();
        Span::new(index..index + 1)
    }

    fn emit(&mut self, op: Op, defs: &[Operand], args: &[Operand]) {
        let inst = Inst::new(op, defs.iter().copied(), args.iter().copied(), self.span());
        self.function.body.statements.push(Stmt::Inst(inst));
    }

    fn refuse(&mut self, message: String) {
        let span = self.span();
        self.mistake.get_or_insert_with(|| ill_formed(span, message));
    }

    fn declare(&mut self, name: String, ty: Type) -> Value {
        if ty == Type::Any {
            self.refuse(format!("`{name}` must be I32 or F32"));
        }
        let var = self.function.vars.push(VarInfo { ty, ..VarInfo::named(name) });
        Value { operand: var.into(), ty, builder: Some(self.id) }
    }

    /// No variable that the caller names has a `$`.
    fn temporary(&mut self, ty: Type) -> Value {
        self.declare(format!("${}", self.function.vars.len()), ty)
    }

    fn own(&mut self, label: Label) -> regscope_ir::Label {
        if label.builder != self.id {
            self.refuse("this label belongs to another function".to_owned());
        }
        label.label
    }

    fn source(&mut self, value: Value, wanted: Type) -> Operand {
        if value.builder.is_some_and(|builder| builder != self.id) {
            self.refuse("this variable belongs to another function".to_owned());
        } else if wanted != Type::Any && value.ty != wanted {
            let name = match value.operand {
                Operand::Var(var) => format!("`{}`", self.function.name_of(var)),
                _ => "a constant".to_owned(),
            };
            self.refuse(format!("{name} is {:?} where {wanted:?} is needed", value.ty));
        }
        value.operand
    }

    fn result(&mut self, value: Value, ty: Type) -> Operand {
        if value.builder.is_none() {
            self.refuse("a constant cannot be written".to_owned());
        }
        self.source(value, ty)
    }

    /// Holds the arguments against the opcode's signature, and also gives the result's type.
    fn arguments(&mut self, opcode: Opcode, args: &[Value]) -> (Vec<Operand>, Type) {
        let info = opcode.info();
        if !matches!(info.meaning, Meaning::Pure(_)) {
            self.refuse(format!("`{}` is not pure, so it can only be parsed", info.name));
        } else if args.len() != info.args.len() {
            let wanted = counted(info.args.len(), "operand");
            self.refuse(format!("`{}` takes {wanted}, not {}", info.name, args.len()));
        }
        // Each `Any` of a signature is the type of the first.
        let first_any = args.iter().zip(info.args).find(|(_, ty)| **ty == Type::Any);
        let any = first_any.map_or(Type::I32, |(arg, _)| arg.ty);
        let settled = |ty: Type| if ty == Type::Any { any } else { ty };
        let operands = args.iter().zip(info.args).map(|(&arg, &ty)| self.source(arg, settled(ty))).collect();
        (operands, settled(info.result.unwrap_or_default()))
    }
}

fn ill_formed(span: Span, message: String) -> Error {
    Error::at(span, message).of_kind(ErrorKind::IllFormed)
}
