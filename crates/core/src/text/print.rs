//! Prints flat code so that it reads back to the same instructions.
//!
//! A line comes as typed pieces, so that the page can mark its operands without parsing it.

use std::fmt::Write;
use std::ops::Range;

use cranelift_entity::SecondaryMap;
use rustc_hash::FxHashSet;

use super::mark_text;
use crate::ir::{Cond, Function, Inst, Label, Mark, Op, Opcode, Operand, Program, Space, Test, Type, Var};
use crate::target::{Reg, Target};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PieceKind {
    Keyword,
    Label,
    Literal,
    /// A variable, register or slot: this index of [`Inst::operands`].
    Operand(usize),
    /// This index of the instruction's marks.
    Mark(usize),
}

/// Bytes of a line that mean something. What lies between pieces is punctuation.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Piece {
    pub bytes: Range<usize>,
    pub kind: PieceKind,
}

#[derive(Clone, Debug, Default)]
pub struct Line {
    /// Without indentation.
    pub text: String,
    pub pieces: Vec<Piece>,
    pub function: usize,
    /// The instruction in that function, unless this is a declaration or a brace.
    pub inst: Option<usize>,
    pub indented: bool,
}

impl Line {
    fn put(&mut self, text: &str) -> &mut Self {
        self.text.push_str(text);
        self
    }

    fn piece(&mut self, kind: PieceKind, text: impl std::fmt::Display) -> &mut Self {
        let start = self.text.len();
        let _ = write!(self.text, "{text}");
        self.pieces.push(Piece { bytes: start..self.text.len(), kind });
        self
    }

    fn keyword(&mut self, word: &str) -> &mut Self {
        self.piece(PieceKind::Keyword, word)
    }
}

pub fn print(program: &Program, target: &Target) -> String {
    print_with_lines(program, target).0
}

/// The text, and for each function the line of each instruction, counted from 1.
pub fn print_with_lines(program: &Program, target: &Target) -> (String, Vec<Vec<u32>>) {
    let mut text = String::new();
    let mut lines: Vec<Vec<u32>> =
        program.functions.iter().map(|function| vec![1; function.body.len()]).collect();
    let mut number = 0;
    Printer::each_line(program, target, |line| {
        text.extend([if line.indented { "    " } else { "" }, &line.text, "\n"]);
        number += 1;
        if let Some(inst) = line.inst {
            lines[line.function][inst] = number;
        }
    });
    (text, lines)
}

pub struct Printer<'a> {
    program: &'a Program,
    target: &'a Target,
    function: &'a Function,
    labels: SecondaryMap<Label, String>,
    /// Variables that the parser may take for floats by now, so that an operator would mislead it.
    may_be_float: SecondaryMap<Var, bool>,
    /// Variables that are used as addresses, which the parser must take for integers.
    is_address: SecondaryMap<Var, bool>,
    /// Those that the instruction at hand adds to `may_be_float`, once its sources are printed.
    new_floats: Vec<Var>,
    /// How many `if ?` have been printed, which is the sequence that a bare one reads back as.
    chances: u32,
    line: Line,
}

impl<'a> Printer<'a> {
    pub fn lines(program: &Program, target: &Target) -> Vec<Line> {
        let mut lines = Vec::new();
        Printer::each_line(program, target, |line| lines.push(line.clone()));
        lines
    }

    pub fn each_line(program: &'a Program, target: &'a Target, mut take: impl FnMut(&Line)) {
        let mut chances = 0;
        for (index, function) in program.functions.iter().enumerate() {
            let mut printer = Printer { chances, ..Printer::new(program, target, function) };
            printer.line.function = index;
            printer.function(&mut take);
            chances = printer.chances;
        }
    }

    /// One instruction's text, for messages.
    pub fn instruction_text(program: &Program, target: &Target, function: &Function, inst: &Inst) -> String {
        let mut printer = Printer::new(program, target, function);
        if let Op::Branch(Test { cond: Cond::Chance(sequence), .. }, _) = inst.op {
            printer.chances = sequence;
        }
        printer.instruction(inst);
        printer.line.text
    }

    fn new(program: &'a Program, target: &'a Target, function: &'a Function) -> Self {
        let taken: FxHashSet<&String> = function.labels.values().collect();
        let mut fresh = (1..).map(|number| format!("L{number}")).filter(|name| !taken.contains(name));
        let (mut labels, mut is_address) = (SecondaryMap::new(), SecondaryMap::new());
        for inst in &function.body {
            if let (Op::Load(_) | Op::Store(_) | Op::Atomic(..), Some(&Operand::Var(var))) =
                (inst.op, inst.args.first())
            {
                is_address[var] = true;
            }
            if let Op::Label(label) = inst.op {
                let name = &function.labels[label];
                labels[label] = if name.is_empty() { fresh.next().unwrap_or_default() } else { name.clone() };
            }
        }
        Printer {
            program,
            target,
            function,
            labels,
            may_be_float: SecondaryMap::new(),
            is_address,
            new_floats: Vec::new(),
            chances: 0,
            line: Line::default(),
        }
    }

    fn flush(&mut self, inst: Option<usize>, indented: bool, take: &mut impl FnMut(&Line)) {
        (self.line.inst, self.line.indented) = (inst, indented);
        take(&self.line);
        self.line.text.clear();
        self.line.pieces.clear();
    }

    fn function(&mut self, take: &mut impl FnMut(&Line)) {
        let function = self.function;
        if function.is_entry() && !self.program.registers.is_empty() {
            self.registers();
            self.flush(None, false, take);
        }
        if !function.is_entry() || !function.params().is_empty() {
            self.instruction(&function.body[0]);
            self.flush(Some(0), false, take);
        }
        for array in function.arrays.values() {
            self.line.keyword("array").put(&format!(" {}[{}]", array.name, array.len));
            if let Some((_, name)) = self.program.registers.iter().find(|(reg, _)| Some(*reg) == array.base) {
                self.line.put(" @ ").put(name);
            }
            self.flush(None, !function.is_entry(), take);
        }
        for (index, inst) in function.body.iter().enumerate().skip(1) {
            self.instruction(inst);
            self.flush(Some(index), inst.op.is_instruction(), take);
        }
        if !function.is_entry() {
            self.line.put("}");
            self.flush(None, false, take);
        }
    }

    fn registers(&mut self) {
        let is_own = |(reg, name): &(Reg, String)| self.target.register_name(*reg) == *name;
        let follows = |a: &(Reg, String), b: &(Reg, String)| {
            is_own(a) && is_own(b) && a.0.plus(1) == b.0 && self.target.locate(b.0).1 > 0
        };
        // Beside other names, a range counts by ones, which wide registers do not.
        let can_abridge = self.target.files[0].width == 1 || self.program.registers.iter().all(is_own);
        let runs =
            self.program.registers.chunk_by(|a, b| can_abridge && follows(a, b)).map(|run| match run {
                [first, .., last] => format!("{}..{}", first.1, last.1),
                _ => run[0].1.clone(),
            });
        let list = runs.collect::<Vec<_>>().join(", ");
        self.line.keyword("registers").put(" ").put(&list);
    }

    fn is_floatish(&self, operand: Operand) -> bool {
        matches!(operand, Operand::Float(_)) || operand.var().is_some_and(|var| self.may_be_float[var])
    }

    /// Prints operand `index`. A literal is spelled so that it keeps its bits where `ty` is wanted.
    fn operand(&mut self, inst: &Inst, index: usize, ty: Type) {
        let kind = PieceKind::Operand(index);
        let operand = inst.operand(index);
        let as_float = |bits: u32| {
            let value = f32::from_bits(bits);
            let is_float = ty == Type::F32 && (bits == 0 || value.is_normal())
                || ty != Type::I32 && matches!(operand, Operand::Float(_));
            (is_float && value.is_finite()).then_some(value)
        };
        match operand {
            Operand::Var(var) => self.line.piece(kind, self.function.name_of(var)),
            Operand::Slot(slot) => self.line.piece(kind, format_args!("[{slot}]")),
            Operand::Int(bits) | Operand::Float(bits) => match as_float(bits) {
                Some(value) => self.line.piece(PieceKind::Literal, format_args!("{value:?}")),
                None if ty == Type::F32 || (bits as i32).unsigned_abs() >= 1 << 24 => {
                    self.line.piece(PieceKind::Literal, format_args!("{bits:#x}"))
                }
                None => self.line.piece(PieceKind::Literal, bits as i32),
            },
        };
    }

    fn results(&mut self, inst: &Inst) {
        for (index, def) in inst.defs.iter().enumerate() {
            self.line.put(if index > 0 { ", " } else { "" });
            self.operand(inst, index, Type::Any);
            let Some(var) = def.var() else { continue };
            let info = &self.function.vars[var];
            if let Some(class) = info.class {
                self.line.put("@").put(self.target.class_name(class));
            }
            let is_float = if inst.op == Op::Params { info.ty == Type::F32 } else { self.gives_float(inst) };
            match (is_float && info.register.is_none(), self.is_address[var], inst.op == Op::Params) {
                (true, true, false) => _ = self.line.put(": i32"),
                (true, false, is_input) => {
                    self.line.put(if is_input { ": f32" } else { "" });
                    self.new_floats.push(var);
                }
                _ => {}
            }
        }
    }

    fn gives_float(&self, inst: &Inst) -> bool {
        let result = if inst.op == Op::Mov {
            Some(Type::Any)
        } else {
            inst.op.opcode().and_then(|opcode| opcode.info().result)
        };
        result == Some(Type::F32)
            || result == Some(Type::Any) && inst.args.iter().any(|&arg| self.is_floatish(arg))
    }

    /// Prints the arguments from `first` on, with their tuples.
    fn args(&mut self, inst: &Inst, first: usize, ty: impl Fn(usize) -> Type) {
        for group in inst.arg_groups().filter(|group| group.start >= first) {
            self.line.put(if group.start > first { ", " } else { "" }).put(if group.len() > 1 {
                "("
            } else {
                ""
            });
            for arg in group.clone() {
                self.line.put(if arg > group.start { ", " } else { "" });
                self.operand(inst, inst.defs.len() + arg, ty(arg));
            }
            self.line.put(if group.len() > 1 { ")" } else { "" });
        }
    }

    fn address(&mut self, inst: &Inst, space: Space) {
        match space {
            Space::Global => self.line.keyword("mem"),
            Space::Shared => self.line.keyword("shared"),
            Space::Array(array) => self.line.put(&self.function.arrays[array].name),
        };
        self.line.put("[");
        self.operand(inst, inst.defs.len(), Type::I32);
        let offset = inst.args[1].literal().unwrap_or(0) as i32;
        if offset != 0 {
            self.line
                .put(if offset < 0 { " - " } else { " + " })
                .piece(PieceKind::Literal, offset.unsigned_abs());
        }
        self.line.put("]");
    }

    fn operation(&mut self, inst: &Inst, opcode: Opcode, infix_allowed: bool) {
        let first = inst.defs.len();
        let is_plain = |arg: &Operand| !arg.var().is_some_and(|var| self.may_be_float[var]);
        // `-5` would read back as a literal, not as a negation.
        let is_negated_literal = opcode == Opcode::Ineg && inst.args[0].literal().is_some();
        if let Some(symbol) = opcode
            .operator()
            .filter(|_| infix_allowed && inst.args.iter().all(is_plain) && !is_negated_literal)
        {
            if inst.args.len() == 2 {
                self.operand(inst, first, Type::I32);
                self.line.put(" ").put(symbol).put(" ");
            } else {
                self.line.put(symbol);
            }
            return self.operand(inst, inst.operand_count() - 1, Type::I32);
        }
        self.line.keyword(opcode.name());
        if let Op::Resource(_, symbol) = inst.op {
            self.line.put(" ").put(&self.program.symbols[symbol]).put(if inst.args.is_empty() {
                ""
            } else {
                ","
            });
        }
        let among_floats = !opcode.takes_tuples() && inst.args.iter().any(|&arg| self.is_floatish(arg));
        let start = self.line.put(if inst.args.is_empty() { "" } else { " " }).text.len();
        let pieces = self.line.pieces.len();
        self.args(inst, 0, |arg| {
            if opcode.arg_type(arg) == Type::Any && among_floats { Type::F32 } else { opcode.arg_type(arg) }
        });
        // `rcp -2.0` would read back as a subtraction from a variable called `rcp`.
        let is_shadowed = || self.function.vars.values().any(|var| var.name == opcode.name());
        let is_expression = !inst.defs.is_empty() || matches!(inst.op, Op::Branch(..));
        if is_expression
            && !opcode.names_resource()
            && self.line.text[start..].starts_with('-')
            && (inst.args.len() == 1 || is_shadowed())
        {
            self.respell_in_hex(pieces, inst.args[0]);
        }
    }

    fn respell_in_hex(&mut self, piece: usize, literal: Operand) {
        let bytes = self.line.pieces[piece].bytes.clone();
        let hex = format!("{:#x}", literal.literal().unwrap_or(0));
        self.line.text.replace_range(bytes.clone(), &hex);
        let shift = |at: usize| if at > bytes.start { at + hex.len() - bytes.len() } else { at };
        for later in &mut self.line.pieces[piece..] {
            later.bytes = shift(later.bytes.start)..shift(later.bytes.end);
        }
    }

    fn condition(&mut self, inst: &Inst, test: Test) {
        self.line.put(if test.negated { "!" } else { "" });
        match test.cond {
            Cond::Compare(opcode) => self.operation(inst, opcode, !test.negated),
            Cond::Nonzero if inst.arg_vars().any(|var| self.may_be_float[var]) => {
                self.line.keyword("ne").put(" ");
                self.operand(inst, 0, Type::I32);
                self.line.put(", 0");
            }
            Cond::Nonzero => self.operand(inst, 0, Type::I32),
            Cond::Chance(sequence) => {
                self.line.put("?").put(&if sequence == self.chances {
                    String::new()
                } else {
                    sequence.to_string()
                });
                self.chances += 1;
            }
        }
    }

    fn marks(&mut self, inst: &Inst) {
        let is_own_instruction = inst.op == Op::Wait;
        for (index, &mark) in inst.marks.iter().enumerate() {
            if !(is_own_instruction && matches!(mark, Mark::Wait { .. })) {
                self.line.piece(PieceKind::Mark(index), mark_text(mark, self.target));
            }
        }
        self.line.put(if self.line.text.is_empty() { "" } else { " " });
        if is_own_instruction {
            self.line.keyword("s_waitcnt");
            for (index, &mark) in
                inst.marks.iter().enumerate().filter(|(_, mark)| matches!(mark, Mark::Wait { .. }))
            {
                self.line.put(" ").piece(PieceKind::Mark(index), mark_text(mark, self.target));
            }
        }
    }

    fn instruction(&mut self, inst: &Inst) {
        if inst.predicated {
            self.instruction(&Inst { args: inst.plain_args().into(), predicated: false, ..inst.clone() });
            self.line.put(" ").keyword("when").put(" ");
            return self.operand(inst, inst.operand_count() - 1, Type::I32);
        }
        self.marks(inst);
        let is_spill = inst.op == Op::Mov && inst.defs[0].slot().is_some() && inst.args[0].var().is_some();
        if !inst.defs.is_empty() && !is_spill && !matches!(inst.op, Op::Params | Op::Swap) {
            let is_list = inst.defs.len() > 1;
            self.line.put(if is_list { "(" } else { "" });
            self.results(inst);
            self.line.put(if is_list { ") = " } else { " = " });
        }
        match inst.op {
            Op::Params => {
                match self.function.name {
                    Some(name) => self.line.keyword("fn").put(" ").put(&self.program.symbols[name]).put("("),
                    None => self.line.keyword("in").put(" "),
                };
                self.results(inst);
                self.line.put(if self.function.is_entry() { "" } else { ") {" });
            }
            Op::Label(label) => _ = self.line.piece(PieceKind::Label, &self.labels[label]).put(":"),
            Op::Jump(label) | Op::Branch(_, label) => {
                if let Op::Branch(test, _) = inst.op {
                    self.line.keyword("if").put(" ");
                    self.condition(inst, test);
                    self.line.put(" ");
                }
                self.line.keyword("goto").put(" ").piece(PieceKind::Label, &self.labels[label]);
            }
            Op::Ret => {
                self.line.keyword("ret").put(if inst.args.is_empty() { "" } else { " " });
                self.args(inst, 0, |_| Type::Any);
            }
            Op::Call(symbol) => {
                let name = &self.program.symbols[symbol];
                let is_defined =
                    || self.program.functions.iter().any(|function| function.name == Some(symbol));
                if !super::statement::reads_as_call(name) && !is_defined() {
                    self.line.keyword("call").put(" ");
                }
                self.line.put(name).put("(");
                self.args(inst, 0, |_| Type::Any);
                self.line.put(")");
            }
            Op::Mov if is_spill => {
                self.line.keyword("spill").put(" ");
                self.results(inst);
                self.line.put(", ");
                self.operand(inst, 1, Type::Any);
            }
            Op::Mov => {
                if inst.args[0].slot().is_some() && inst.defs[0].var().is_some() {
                    self.line.keyword("reload").put(" ");
                }
                self.operand(inst, 1, if self.is_floatish(inst.defs[0]) { Type::F32 } else { Type::Any });
            }
            Op::Swap => {
                self.line.keyword("swap").put(" ");
                self.results(inst);
            }
            Op::Nop => _ = self.line.keyword("nop"),
            Op::Wait => {}
            Op::Plain(opcode) | Op::Resource(opcode, _) => self.operation(inst, opcode, true),
            Op::Load(space) => self.address(inst, space),
            Op::Store(space) => {
                self.address(inst, space);
                self.line.put(" = ");
                self.args(inst, 2, |_| Type::Any);
            }
            Op::Atomic(atomic, space) => {
                self.line.keyword(atomic.name()).put(" ");
                self.address(inst, space);
                self.line.put(", ");
                self.args(inst, 2, |_| atomic.operand_type());
            }
        }
        self.new_floats.drain(..).for_each(|var| self.may_be_float[var] = true);
    }
}
