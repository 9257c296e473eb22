//! Numbers the slots. The scan gives each variable its own; here those that never meet come to share.

use cranelift_entity::{EntityRef, SecondaryMap};
use regscope_ir::Var;

use super::code::Code;
use super::ids::BlockId;
use crate::alloc::Location;
use crate::alloc::plan::Plan;
use crate::alloc::slots::pack;

/// The slot of each variable that has one.
pub type Slots = SecondaryMap<Var, Option<u32>>;

pub fn number(code: &Code, plan: &mut Plan) -> Slots {
    let in_edits = plan.edits.iter_mut().flat_map(|edit| [&mut edit.copy.from, &mut edit.copy.to]);
    let (mut mentions, mut lives, mut is_listed) = (Vec::new(), Vec::new(), SecondaryMap::new());
    for location in plan.locations.iter_mut().chain(in_edits) {
        if let Location::Slot(number) = location {
            let var = Var::from_u32(*number);
            if !std::mem::replace(&mut is_listed[var], true) {
                let (start, end) = extent(code, var);
                lives.push((start, end, var));
            }
            mentions.push(number);
        }
    }

    let mut slots = Slots::new();
    pack(lives, |var, slot| slots[var] = Some(slot));
    for number in mentions {
        *number = slots[Var::from_u32(*number)].expect("every life is packed");
    }
    slots
}

/// The start and end of a stretch of instructions that covers a variable's life, perhaps generously.
fn extent(code: &Code, var: Var) -> (u32, u32) {
    match code.live.stretch(var.index()) {
        Some(blocks) => {
            let [first, last] = [blocks.start, blocks.end - 1].map(|block| code.block(BlockId::new(block)));
            (first.start as u32, last.end as u32)
        }
        // It never crosses an edge.
        None => {
            let facts = &code.vars[var];
            (facts.first_def.as_u32(), facts.last_read.max(facts.last_def).next().as_u32())
        }
    }
}
