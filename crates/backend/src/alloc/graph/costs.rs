//! What spilling each node would cost: a load or store for each mention, weighted by loop depth.

use cranelift_entity::PrimaryMap;
use regscope_ir::decision::NodeId;
use regscope_ir::{Op, Operand};

use crate::alloc::node::{Binding, Node};
use crate::alloc::remat::Recipes;
use crate::alloc::round::Round;
use crate::analysis::{Position, Range};

/// What making a constant again costs, where going to memory costs 1. It is an estimate, whose point is
/// that constants are spilled before other values that are used about as often.
const REMAT_COST: f32 = 0.25;

/// Infinite for temporaries, since spilling one would only make another.
pub fn spill_costs(round: &Round) -> PrimaryMap<NodeId, f32> {
    let function = round.function();
    let recipes = Recipes::of(function, round.options);
    let mut costs: PrimaryMap<NodeId, f32> =
        round.nodes.values().map(|node| if node.can_spill { 0.0 } else { f32::INFINITY }).collect();
    for (index, block) in round.flow.cfg.blocks.iter().enumerate() {
        let weight = round.flow.loops.weight(index);
        // A spilled input arrives in its slot, which costs nothing.
        for inst in function.body[block.insts()].iter().filter(|inst| inst.op != Op::Params) {
            for var in inst.operands().filter_map(Operand::var) {
                if let Some(Binding::Node(node, _)) = round.bindings[var] {
                    costs[node] += if recipes.literal(var).is_some() { weight * REMAT_COST } else { weight };
                }
            }
        }
    }
    costs
}

/// Chaitin's refinement: a value whose every definition is used by the next instruction is not worth
/// spilling, because the temporaries of its spill code would live just as long. With memory operands
/// there are no such temporaries.
pub fn is_fleeting(round: &Round, node: &Node) -> bool {
    let body = &round.function().body;
    let is_used_at_once = |range: &Range| {
        let (definition, user) = (range.first_inst(), range.last_inst());
        // Instruction 0 defines the inputs.
        let starts_at_definition = range.start == Position::write(definition) && definition > 0;
        // The user's own reloads and copies may stand between the two.
        let between = &body[(definition + 1).min(user)..user];
        starts_at_definition && between.iter().all(|inst| inst.origin.inst == body[user].origin.inst)
    };
    !round.options.memory_operands
        && node.can_spill
        && node.width() == 1
        && round.intervals.ranges(node.members[0]).iter().all(is_used_at_once)
}
