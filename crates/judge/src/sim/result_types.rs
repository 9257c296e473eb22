//! Whether each of a run's results is an integer or a float.

use cranelift_entity::SecondaryMap;
use regscope_ir::text::spell_as;
use regscope_ir::{Op, Opcode, Operand, Program, Type, Var};
use rustc_hash::FxHashMap;

use super::Output;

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
