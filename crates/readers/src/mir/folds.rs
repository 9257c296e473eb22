//! Whether an instruction after allocation is one from before, perhaps with an operand folded into memory.

use regscope_ir::pairing::{Part, Place};
use regscope_ir::targets::MOST_BYTES;

use super::lower::Item;
use super::parts::{Parts, slice};
use super::roles::{Roles, x86_address};
use super::syntax::{Kind, Operand};
use crate::assembly::table::matches_any;

/// x86's operations whose last two sources LLVM turns round, to fold the other one.
const COMMUTATIVE: &str = "TEST*rr V{ADD,MUL,MINC,MAXC}{PS,PD,SS,SD}*rr V{AND,OR,XOR}P*rr VPAND{,Y}rr \
                           VPAND{D,Q}Z*rr VP{ADD,MULL,MULH,MULDQ,MULUDQ,AVG,MIN,MAX,CMPEQ,OR,XOR,MADDWD,SADBW}*rr";

/// RISC-V's extensions, each with its immediate, and the load that does the same.
const EXTENSIONS: [(&str, Option<&str>, &str, u16); 6] = [
    ("ADDIW", Some("0"), "LW", 4),
    ("ADD_UW", Some("$x0"), "LWU", 4),
    ("ANDI", Some("255"), "LBU", 1),
    ("SEXT_B", None, "LB", 1),
    ("SEXT_H", None, "LH", 2),
    ("ZEXT_H_RV{32,64}", None, "LHU", 2),
];

/// x86's folds that change more of the name than an `r` into an `m`.
const RENAMED: [(&str, &str); 6] = [
    ("PUSH32r", "PUSH32rmm"),
    ("PUSH64r", "PUSH64rmm"),
    ("MOV64toPQIrr", "MOVQI2PQIrm"),
    ("VMOV64toPQIrr", "VMOVQI2PQIrm"),
    ("MOVPQIto64rr", "MOVPQI2QImr"),
    ("VMOVPQIto64rr", "VMOVPQI2QImr"),
];

/// For each explicit operand from before, the one that stands for it and its bytes.
pub struct Likeness {
    pub operands: Vec<(usize, Parts)>,
    /// Whether the last two sources may have changed places.
    pub may_be_turned: bool,
}

fn are_alike(before: &Operand, after: &Operand) -> bool {
    match (before.kind, after.kind) {
        _ if before.is_register() => after.is_register() && before.is_def == after.is_def,
        (Kind::Block(_) | Kind::Stack(_), kind) => before.kind == kind,
        (Kind::Mask, kind) => kind == Kind::Mask,
        _ => before.text == after.text,
    }
}

pub fn likeness(before: &Item, after: &Item, roles: &mut Roles) -> Option<Likeness> {
    let [own, theirs] = [before, after].map(|item| &item.inst.operands[..item.inst.explicit()]);
    let opcodes = [before.inst.opcode, after.inst.opcode];
    let same = |at: usize| (at, after.parts[at].clone());
    if opcodes[0] == opcodes[1] {
        // A constant whose flags are not yet known to be dead is no move before allocation, and is one after.
        let is_verbatim = || own.iter().zip(theirs).all(|(a, b)| a.is_def || a.text == b.text);
        let is_alike = (after.as_move.is_none() || is_verbatim())
            && own.len() == theirs.len()
            && own.iter().zip(theirs).all(|(a, b)| are_alike(a, b));
        return is_alike
            .then(|| Likeness { operands: (0..own.len()).map(same).collect(), may_be_turned: false });
    }
    let Some(address) = x86_address(&after.inst) else {
        let is_it = |row: &&(_, Option<&str>, &str, _)| {
            row.2 == opcodes[1] && matches_any(row.0, opcodes[0]) && own.get(2).map(|own| own.text) == row.1
        };
        let row = EXTENSIONS.iter().find(is_it).filter(|_| theirs.len() == 3 && own.len() > 1)?;
        let slot = slice(&roles.memory(&after.inst, 1)?, 0, row.3);
        return Some(Likeness { operands: vec![same(0), (1, slot)], may_be_turned: false });
    };
    let is_test =
        opcodes[0].strip_prefix("TEST").and_then(|rest| rest.strip_suffix("rr")).is_some_and(|bits| {
            opcodes[1].starts_with(&format!("CMP{bits}mi"))
                && theirs.get(5).is_some_and(|own| own.text == "0")
        });
    if !is_test && !is_folded_form(opcodes) {
        return None;
    }
    let mut memory = (address, roles.memory(&after.inst, address)?);
    // It reads as much of a slot as it would of the register.
    if let [part @ Part { place: Place::Slot(_), .. }] = &mut memory.1[..] {
        part.bytes = MOST_BYTES;
    }
    // `TEST a, a` becomes `CMP a, 0`, and a two-address result is folded with its source.
    let is_twice = is_test || own.len() + 3 == theirs.len();
    let is_one_value = || matches!(own.get(address..address + 2), Some([a, b]) if a.text == b.text);
    if is_twice && !is_one_value() {
        return None;
    }
    let rest = (address + 5..theirs.len()).filter(|_| !is_test);
    let folded = std::iter::repeat_n(memory, 1 + usize::from(is_twice));
    let operands: Vec<_> = (0..address).map(same).chain(folded).chain(rest.map(same)).collect();
    let fits = |(own, (at, _)): (&Operand, &(usize, Parts))| {
        if *at == address { own.is_register() } else { are_alike(own, &theirs[*at]) }
    };
    let may_be_turned = !is_twice && matches_any(COMMUTATIVE, opcodes[0]);
    (operands.len() == own.len() && own.iter().zip(&operands).all(fits))
        .then_some(Likeness { operands, may_be_turned })
}

/// As `ADD32rm` and `ADD32mr` are of `ADD32rr`.
fn is_folded_form(opcodes: [&str; 2]) -> bool {
    let [before, after] = opcodes.map(|own| own.trim_end_matches("_DB").trim_end_matches("_REV").as_bytes());
    let differences = before.iter().zip(after).filter(|(a, b)| a != b);
    before.len() == after.len() && differences.eq([(&b'r', &b'm')]) || RENAMED.contains(&opcodes.into())
}
