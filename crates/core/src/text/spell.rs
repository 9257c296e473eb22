//! Operands and values on their own, as messages and lists of results name them.

use cranelift_entity::SecondaryMap;
use rustc_hash::FxHashMap;

use crate::ir::{Function, Inst, Op, Opcode, Operand, Program, Type, Var};
use crate::sim::Output;

pub fn spell(function: &Function, operand: Operand) -> String {
    match operand {
        Operand::Var(var) => function.name_of(var).to_owned(),
        Operand::Slot(slot) => format!("[{slot}]"),
        Operand::Int(bits) => spell_as(bits, Type::I32),
        Operand::Float(bits) => spell_as(bits, Type::F32),
    }
}

/// An index of [`Inst::operands`]. A literal takes the type in which the instruction reads it.
pub fn spell_operand(function: &Function, inst: &Inst, index: usize) -> String {
    let arg = index.checked_sub(inst.defs.len()).filter(|&arg| arg < inst.plain_args().len());
    let ty = inst.op.opcode().zip(arg).map(|(opcode, arg)| opcode.arg_type(arg));
    match inst.operand(index) {
        Operand::Int(bits) if ty == Some(Type::F32) => spell_as(bits, Type::F32),
        operand => spell(function, operand),
    }
}

/// Without a type, bits are the number that they most likely are.
pub fn spell_as(bits: u32, ty: Type) -> String {
    let float = f32::from_bits(bits);
    let is_likely = (1e-12..1e12).contains(&float.abs()) || float.is_infinite() || bits == CANONICAL_NAN;
    if ty == Type::F32 || ty == Type::Any && is_likely {
        format!("{float:?}")
    } else {
        (bits as i32).to_string()
    }
}

const CANONICAL_NAN: u32 = 0x7fc0_0000;

/// The types of a program's results, as a shader declares them, or else by the last definition above each.
pub struct ResultTypes(FxHashMap<[u32; 3], Type>);

impl ResultTypes {
    pub fn of(program: &Program) -> Self {
        let mut results = FxHashMap::default();
        for (function, number) in program.functions.iter().zip(0..) {
            let mut types: SecondaryMap<Var, Type> = SecondaryMap::with_default(Type::Any);
            for (inst, position) in function.body.iter().zip(0..) {
                let type_of = |operand: &Operand| match *operand {
                    Operand::Var(var) => types[var],
                    Operand::Float(_) => Type::F32,
                    Operand::Int(_) | Operand::Slot(_) => Type::Any,
                };
                if inst.op == Op::Ret || inst.op.opcode() == Some(Opcode::Out) {
                    results
                        .extend((0..).map(|arg| [number, position, arg]).zip(inst.args.iter().map(type_of)));
                }
                if inst.op == Op::Ret && number == 0 {
                    results.extend(
                        (0..).map(|arg| [0, position, arg]).zip(program.result_types.iter().copied()),
                    );
                }
                let ty = match inst.op.opcode() {
                    None if inst.op == Op::Mov => type_of(&inst.args[0]),
                    // Shaders build floats from bits with these.
                    None | Some(Opcode::And | Opcode::Or | Opcode::Xor | Opcode::Shl) => Type::Any,
                    Some(opcode) => opcode.info().result.unwrap_or(Type::Any),
                };
                for var in inst.def_vars() {
                    let is_float_input = inst.op == Op::Params && function.vars[var].ty == Type::F32;
                    types[var] = if is_float_input { Type::F32 } else { ty };
                }
            }
        }
        ResultTypes(results)
    }

    /// `bits` in the type of `output`, which a run of the same program gave.
    pub fn spell(&self, output: Option<&Output>, bits: u32) -> String {
        let ty = output.and_then(|output| self.0.get(&[output.function, output.inst, output.arg]));
        spell_as(bits, ty.copied().unwrap_or(Type::Any))
    }
}
