//! Makes a fragment shader interpolate its own inputs, on targets whose hardware does not.
//!
//! The entry then takes a primitive, the two barycentrics if any input is smooth, and the built-in
//! inputs. It starts with one interpolation for each of the others, whose attribute has its name.

use regscope_ir::targets::Target;
use regscope_ir::tree::{Program, Stmt};
use regscope_ir::{Inst, Op, Opcode, Operand, Type, VarInfo, Varying};

use super::Namer;

pub fn interpolate_inputs(program: &mut Program, target: &Target) {
    let entry = &mut program.functions[0];
    let inputs: Vec<_> = entry.body.params.iter().filter_map(|param| param.var()).collect();
    if !target.interpolates_inputs || inputs.iter().all(|&var| entry.vars[var].varying.is_none()) {
        return;
    }
    program.shader_inputs = inputs.iter().map(|&var| entry.vars[var].clone()).collect();

    let mut wanted = vec![("primitive", Type::I32)];
    if program.shader_inputs.iter().any(|input| input.varying == Some(Varying::Smooth)) {
        wanted.extend([("barycentric.i", Type::F32), ("barycentric.j", Type::F32)]);
    }
    let mut namer = Namer::new(&entry.vars, &entry.arrays);
    let declare = |(name, ty)| entry.vars.push(VarInfo { ty, ..VarInfo::named(namer.unique(name)) }).into();
    let coordinates: Vec<Operand> = wanted.into_iter().map(declare).collect();

    entry.body.params.clone_from(&coordinates);
    let mut fetches = Vec::new();
    for var in inputs {
        let (opcode, args) = match entry.vars[var].varying {
            Some(Varying::Smooth) => (Opcode::Interp, &coordinates[..]),
            Some(Varying::Flat) => (Opcode::InterpFlat, &coordinates[..1]),
            None => {
                entry.body.params.push(var.into());
                continue;
            }
        };
        let op = Op::Resource(opcode, program.symbols.push(entry.vars[var].name.clone()));
        fetches.push(Stmt::Inst(Inst::new(op, [var.into()], args.iter().copied(), entry.body.params_span)));
    }
    entry.body.statements.splice(..0, fetches);
}
