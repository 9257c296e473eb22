//! Arithmetic on variables and literals, decoded ahead of time, since it is most of every run.

use cranelift_entity::EntityRef;
use regscope_ir::{Function, Inst, LANES, Meaning, Op, Operand};

use super::Lanes;

#[derive(Clone, Copy)]
enum Source {
    Cell(usize),
    Literal(u32),
}

pub struct Scalar {
    meaning: fn(u32, u32, u32) -> u32,
    sources: [Source; 3],
    /// Cells count from the frame's base, or in machine code from the first register.
    pub destination: usize,
}

impl Scalar {
    pub fn of(inst: &Inst, function: &Function, is_machine_code: bool) -> Option<Scalar> {
        let meaning: fn(u32, u32, u32) -> u32 = match inst.op {
            Op::Mov => |value, _, _| value,
            Op::Plain(opcode) => match opcode.info().meaning {
                Meaning::Pure(meaning) => meaning,
                _ => return None,
            },
            _ => return None,
        };
        let cell = |operand: Operand| {
            let var = operand.var()?;
            if is_machine_code {
                function.vars[var].register.map(|reg| reg.index())
            } else {
                Some(var.index())
            }
        };
        let mut sources = [Source::Literal(0); 3];
        for (source, &arg) in sources.iter_mut().zip(&inst.args) {
            *source = arg.literal().map(Source::Literal).or(cell(arg).map(Source::Cell))?;
        }
        let (&[def], false) = (&inst.defs[..], inst.predicated) else { return None };
        Some(Scalar { meaning, sources, destination: cell(def)? })
    }

    /// Its result in every lane. A meaning is total, so the idle lanes do no harm.
    pub fn evaluate(&self, cells: &[Lanes]) -> Lanes {
        let read = |index: usize| match self.sources[index] {
            Source::Cell(cell) => cells[cell],
            Source::Literal(bits) => [bits; LANES],
        };
        let (a, b, c, mut result) = (read(0), read(1), read(2), [0; LANES]);
        for lane in 0..LANES {
            result[lane] = (self.meaning)(a[lane], b[lane], c[lane]);
        }
        result
    }
}
