//! Whether an instruction of the code is one of the source's, apart from its operands.

use regscope_ir::{Cond, Inst, Op, Opcode, Operand, Space, Width};

use super::Pair;

/// How the code's instruction says what the source's does.
#[derive(Clone, Copy, Default)]
pub struct Likeness {
    /// One branch is taken exactly when the other is not.
    pub is_inverted: bool,
    pub turn: Turn,
}

/// Whether the first two arguments change places.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Turn {
    #[default]
    Never,
    /// The operation is commutative.
    Either,
    /// It is the mirror image, as `b > a` is of `a < b`.
    Always,
}

/// `if x` and `!x` are comparisons whose second argument is a 0 that is not written.
pub fn argument(inst: &Inst, index: usize) -> Operand {
    inst.args.get(index).copied().unwrap_or(Operand::Int(0))
}

pub fn correspondence(pair: &Pair, wanted: &Inst, found: &Inst) -> Option<Likeness> {
    let same_name = |a, b| pair.source_program.symbols[a] == pair.code_program.symbols[b];
    let same_space = |a: Space, b: Space| match (a, b) {
        (Space::Array(a), Space::Array(b)) => {
            let (a, b) = (&pair.source.arrays[a], &pair.code.arrays[b]);
            (&a.name, a.len) == (&b.name, b.len)
        }
        (Space::Named(a), Space::Named(b)) | (Space::Word(a), Space::Word(b)) => same_name(a, b),
        _ => a == b,
    };
    // The IR's text has no widths, and assembly has.
    let is_wide = |inst: &Inst| if inst.width == Width::Unsigned { Width::Word } else { inst.width };
    if pair.code_program.notation.is_some() && is_wide(wanted) != is_wide(found) {
        return None;
    }
    let if_same = |is_same: bool| is_same.then_some(Likeness::default());
    let likeness = match (wanted.op, found.op) {
        // A register that the entry reads unwritten shows up as an input too many, and as a fault later.
        (Op::Params, Op::Params) if pair.code.is_entry() => {
            return if_same(found.defs.len() >= wanted.defs.len());
        }
        (Op::Branch(a, _), Op::Branch(b, _)) => {
            let likeness = of_conditions(a.cond, b.cond, pair.is_guess)?;
            return Some(Likeness {
                is_inverted: likeness.is_inverted != (a.negated != b.negated),
                ..likeness
            });
        }
        (Op::Plain(a), Op::Plain(b)) if a != b && (a == Opcode::IsZero || b == Opcode::IsZero) => {
            let is_equality = a == Opcode::Eq || b == Opcode::Eq;
            return is_equality.then_some(Likeness { is_inverted: false, turn: Turn::Either });
        }
        (Op::Plain(a), Op::Plain(b)) => Some(Likeness { is_inverted: false, turn: turn(a, b)? }),
        (Op::Call(a), Op::Call(b)) => if_same(same_name(a, b)),
        (Op::Resource(x, a), Op::Resource(y, b)) => if_same(x == y && same_name(a, b)),
        (Op::Load(a), Op::Load(b)) | (Op::Store(a), Op::Store(b)) => if_same(same_space(a, b)),
        (Op::Atomic(x, a), Op::Atomic(y, b)) => if_same(x == y && same_space(a, b)),
        (a, b) => if_same(a == b),
    };
    let shape = |inst: &Inst| (inst.defs.len(), inst.args.len(), inst.joined, inst.predicated);
    if shape(wanted) == shape(found) { likeness } else { None }
}

fn of_conditions(wanted: Cond, found: Cond, any_sequence: bool) -> Option<Likeness> {
    let comparison = |cond| match cond {
        Cond::Nonzero => Some(Opcode::Ne),
        Cond::Compare(opcode) => Some(opcode),
        Cond::Chance(_) | Cond::Opaque | Cond::NoLanes => None,
    };
    match (comparison(wanted), comparison(found)) {
        (Some(a), Some(b)) => match turn(a, b) {
            Some(turn) => Some(Likeness { is_inverted: false, turn }),
            None => Some(Likeness { is_inverted: true, turn: turn(a, b.opposite()?)? }),
        },
        (None, None) if any_sequence || wanted == found => Some(Likeness::default()),
        _ => None,
    }
}

fn turn(wanted: Opcode, found: Opcode) -> Option<Turn> {
    match (wanted == found, mirror(wanted) == Some(found)) {
        (true, true) => Some(Turn::Either),
        (true, false) => Some(Turn::Never),
        (false, true) => Some(Turn::Always),
        (false, false) => None,
    }
}

/// The opcode that gives the same result with the first two arguments in each other's places.
pub fn mirror(opcode: Opcode) -> Option<Opcode> {
    use Opcode::*;
    let is_symmetric = matches!(
        opcode,
        Imulhi | Umulhi | Fmsub | Fnmad | Fnmul | Fnmsub | Fseq | Fsne | Useq | Usne | SetEq | SetNe
    );
    if is_symmetric || opcode.is_commutative() {
        return Some(opcode);
    }
    let pairs = [(Lt, Gt), (Le, Ge), (Flt, Fgt), (Fle, Fge), (SetLt, SetGt), (SetLe, SetGe)];
    pairs.into_iter().flat_map(|(a, b)| [(a, b), (b, a)]).find(|pair| pair.0 == opcode).map(|pair| pair.1)
}

/// An argument's index on the other side, where the first two may have changed places.
pub fn across(is_turned: bool, arg: usize) -> usize {
    if is_turned && arg < 2 { 1 - arg } else { arg }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_mirror_image_gives_the_same_result() {
        let floats = [0.0, -0.0, 1.5, -2.25, f32::INFINITY, f32::NAN].map(f32::to_bits);
        let words: Vec<u32> = floats.into_iter().chain([1, 7, u32::MAX]).collect();
        for &opcode in Opcode::ALL {
            let Some(image) = mirror(opcode) else { continue };
            for (a, b) in words.iter().flat_map(|&a| words.iter().map(move |&b| (a, b))) {
                let third = floats[2];
                assert_eq!(opcode.evaluate(&[a, b, third]), image.evaluate(&[b, a, third]), "{opcode:?}");
            }
        }
    }
}
