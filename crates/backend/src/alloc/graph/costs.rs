//! What spilling each node would cost: its mentions, weighted by loop depth.

use cranelift_entity::EntityRef;
use regscope_ir::{Op, Operand};

use crate::alloc::remat::Recipes;
use crate::alloc::round::{Binding, Node, Round};
use crate::analysis::{Position, Range};

/// Making a constant again is this much cheaper than going to memory.
const REMAT_COST: f32 = 0.25;

/// Infinite for temporaries.
pub fn spill_costs(round: &Round) -> Vec<f32> {
    let function = round.function();
    let recipes = Recipes::of(function, round.options);
    let mut costs: Vec<f32> =
        round.nodes.iter().map(|node| if node.can_spill { 0.0 } else { f32::INFINITY }).collect();
    for (index, block) in round.flow.cfg.blocks.iter().enumerate() {
        let weight = round.flow.loops.weight(index);
        for inst in function.body[block.insts()].iter().filter(|inst| inst.op != Op::Params) {
            inst.operands().filter_map(Operand::var).for_each(|var| {
                if let Some(Binding::Node(node, _)) = round.bindings[var] {
                    costs[node.index()] +=
                        if recipes.literal(var).is_some() { weight * REMAT_COST } else { weight };
                }
            });
        }
    }
    costs
}

/// Chaitin's refinement: spilling a value that is used at once frees no register.
pub fn is_fleeting(round: &Round, node: &Node) -> bool {
    let function = round.function();
    let is_used_at_once = |range: &Range| {
        let between = &function.body[(range.first_inst() + 1).min(range.last_inst())..range.last_inst()];
        let user = function.body[range.last_inst()].origin.inst;
        range.start == Position::write(range.first_inst())
            && range.first_inst() > 0
            && between.iter().all(|inst| inst.origin.inst == user)
    };
    !round.options.memory_operands
        && node.can_spill
        && node.width() == 1
        && round.intervals.ranges(node.members[0]).iter().all(is_used_at_once)
}
