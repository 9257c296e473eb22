//! No allocation to speak of, as a baseline for the others.
//!
//! ```text
//! for each value, by number:
//!     give it the lowest register that no value has had, or refuse if there is none
//! ```
//!
//! The exception is a value of a class that the target lists, since such a class may have a single
//! register, as M0's has. Those values go first, and share a register if their intervals are apart.

use regscope_ir::decision::NodeId;
use regscope_ir::error::counted;
use regscope_ir::{Class, Error, Reg, Result};

use super::matrix::RegMatrix;
use super::round::Round;
use super::{Outcome, Trace};
use crate::analysis::Position;

pub fn allocate(round: &Round, trace: &mut Trace) -> Result<Outcome> {
    let mut matrix = RegMatrix::new(round);
    let may_share = |id: NodeId| {
        let class = round.nodes[id].class;
        class != Class::MAIN && Some(class) != round.machine.target.uniform_class()
    };
    let (sharing, others): (Vec<_>, Vec<_>) = round.by_number().into_iter().partition(|&id| may_share(id));
    for id in sharing.into_iter().chain(others) {
        let is_available =
            |&base: &Reg| (may_share(id) || matrix.is_unused(id, base)) && matrix.is_free(id, base);
        let Some(base) = round.bases(&round.nodes[id]).find(is_available) else {
            return Err(out_of_registers(round, id));
        };
        matrix.assign(id, base, trace);
    }
    Ok(matrix.finish())
}

fn out_of_registers(round: &Round, id: NodeId) -> Error {
    let (machine, node) = (round.machine, &round.nodes[id]);
    let file = machine.file_of(node.class);
    let in_file = round.nodes.values().filter(|other| machine.file_of(other.class) == file);
    let message = format!(
        "`trivial` never spills or shares, and no register of class `{}` is left for this: there are {} and {}",
        machine.target.class_name(node.class),
        counted(in_file.map(|other| other.width()).sum::<usize>(), "value"),
        counted(machine.registers(node.class).len(), "register"),
    );
    let span = round.function().body[Position::inst(round.interval(node).start)].span;
    Error::at(span, message).remedied_by("allocator", "linear")
}
