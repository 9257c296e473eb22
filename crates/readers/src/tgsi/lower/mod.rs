//! Turns a parsed shader into scalar statements.

mod alu;
mod builder;
mod compound;
mod constants;
mod flow;
mod interface;
mod memory;
mod storage;
mod texture;

use regscope_ir::tree::Program;
use regscope_ir::{Op, Opcode, Operand, Result, Type};

use super::opcodes::Operation;
use super::syntax::{self, Channel, Instruction, Shader};
use builder::{Builder, Expr};
use storage::{Place, Storage};

struct Lowering<'a> {
    shader: &'a Shader,
    code: Builder,
    storage: Storage<'a>,
    /// The enclosing loops, switches and calls, innermost last.
    scopes: Vec<flow::Scope>,
    /// How deep the statements being lowered lie, through calls.
    depth: usize,
}

pub fn lower(shader: &Shader) -> Result<Program> {
    let mut lowering = Lowering {
        shader,
        code: Builder::default(),
        storage: Storage::new(&shader.declarations),
        scopes: Vec::new(),
        depth: 0,
    };
    lowering.storage.fill_arrays(&mut lowering.code)?;
    lowering.statements(&shader.main)?;
    if flow::may_fall_through(&shader.main) {
        lowering.code.start(shader.end)?;
        lowering.hand_over_outputs(Op::Ret);
    }
    let mut program = lowering.code.finish()?;
    lowering.storage.describe_interface(&mut program);
    Ok(program)
}

impl Lowering<'_> {
    fn instruction(&mut self, instruction: &Instruction) {
        let sources = &instruction.sources;
        match (instruction.operation, &instruction.destination) {
            (Operation::Alu(formula), Some(to)) => self.alu(formula, to, instruction),
            (Operation::Texture(opcode, extra), Some(to)) => {
                self.sample(opcode, extra, to, instruction);
            }
            (Operation::Load, Some(to)) => self.load(to, sources),
            (Operation::Store, Some(to)) => self.store(to, sources),
            (Operation::Atomic(atomic), Some(to)) => self.atomic(atomic, to, sources),
            (Operation::Size, Some(to)) => self.size(to, &sources[0]),
            (Operation::Barrier, _) => self.code.emit([], Expr::plain(Opcode::Barrier, [])),
            (Operation::Kill, _) => self.discard(Operand::Int(1)),
            (Operation::KillIf, _) => self.kill_if(&sources[0]),
            (Operation::Emit, _) => self.hand_over_outputs(Op::Plain(Opcode::Out)),
            _ => {}
        }
    }

    fn zero_wins(&self) -> bool {
        self.shader.declarations.properties.zero_wins
    }

    /// One channel of a source with its modifiers. The last step is left for the caller to emit,
    /// so that it can go straight to its destination.
    fn fetch(&mut self, source: &syntax::Operand, channel: Channel, ty: Type) -> Expr {
        let magnitude = self.fetch_without_sign(source, channel, ty);
        if source.negated {
            return self.code.modified(magnitude, negation(ty));
        }
        magnitude
    }

    fn fetch_without_sign(&mut self, source: &syntax::Operand, channel: Channel, ty: Type) -> Expr {
        let component = source.letters.select(channel);
        let value = self.storage.read(&mut self.code, source, component, ty);
        match ty {
            _ if !source.absolute => value,
            Type::I32 => self.code.modified(value, Opcode::Iabs),
            _ => self.code.modified(value, Opcode::Fabs),
        }
    }

    fn read(&mut self, source: &syntax::Operand, channel: Channel, ty: Type) -> Operand {
        let expr = self.fetch(source, channel, ty);
        self.code.value(expr)
    }

    fn place(&mut self, destination: &syntax::Operand, channel: Channel) -> Place {
        self.storage.place(&mut self.code, destination, channel)
    }

    /// Emits `op` with every output component as an argument.
    fn hand_over_outputs(&mut self, op: Op) {
        let values = self.storage.outputs(&mut self.code);
        if op == Op::Ret {
            self.code.emit([], Expr::new(op, values));
        } else {
            for value in values {
                self.code.emit([], Expr::new(op, [value]));
            }
        }
    }

    fn discard(&mut self, condition: Operand) {
        (self.code).emit([], Expr::plain(Opcode::Discard, [condition]));
    }

    fn kill_if(&mut self, source: &syntax::Operand) {
        let below_zero = if source.negated { Opcode::Fgt } else { Opcode::Flt };
        let mut tests = Vec::new();
        for channel in 0..4 {
            let value = self.fetch_without_sign(source, channel, Type::F32);
            let value = self.code.value(value);
            let test = (self.code).compute(below_zero, [value, Operand::Float(0)]);
            if !tests.contains(&test) {
                tests.push(test);
            }
        }
        let either = |a, b| self.code.compute(Opcode::Or, [a, b]);
        if let Some(any) = tests.into_iter().reduce(either) {
            self.discard(any);
        }
    }
}

/// An untyped `MOV` takes its modifiers as float ones.
fn negation(ty: Type) -> Opcode {
    match ty {
        Type::I32 => Opcode::Ineg,
        _ => Opcode::Fneg,
    }
}
