//! A register for each value, in the order of their numbers. It refuses when they run out.
//!
//! Only values of a listed class take turns, since such a class may have a single register.

use cranelift_entity::EntityRef;
use regscope_ir::decision::NodeId;
use regscope_ir::error::counted;
use regscope_ir::{Error, Result};

use super::matrix::RegMatrix;
use super::round::Round;
use super::{Outcome, Trace};
use crate::analysis::Position;

pub fn allocate(round: &Round, trace: &mut Trace) -> Result<Outcome> {
    let mut matrix = RegMatrix::new(round);
    let machine = round.machine;
    let takes_turns = |id: NodeId| {
        let class = round.nodes[id.index()].class;
        class.index() > 0 && Some(class) != machine.target.uniform_class()
    };
    let (confined, others): (Vec<_>, Vec<_>) = round.by_number().into_iter().partition(|&id| takes_turns(id));
    for id in confined.into_iter().chain(others) {
        let node = matrix.node(id);
        let is_available =
            |&base: &_| (takes_turns(id) || matrix.is_untouched(id, base)) && matrix.is_free(id, base);
        let Some(base) = round.bases(node).find(is_available) else {
            let file = machine.file_of(node.class);
            let values: usize = round
                .nodes
                .iter()
                .filter(|other| machine.file_of(other.class) == file)
                .map(|other| other.width())
                .sum();
            let message = format!(
                "`trivial` never spills or shares, and no register of class `{}` is left for this: there are {} and {}",
                machine.target.class_name(node.class),
                counted(values, "value"),
                counted(machine.registers(node.class).len(), "register"),
            );
            let span = round.function().body[Position::inst(matrix.interval(id).start)].span;
            return Err(Error::at(span, message).remedied_by("allocator", "linear"));
        };
        matrix.assign(id, base, trace);
    }
    Ok(matrix.finish())
}
