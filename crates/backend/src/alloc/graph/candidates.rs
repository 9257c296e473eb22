//! A node's colours as a chooser sees them, each with the rule that forbids it, if any.

use regscope_ir::Reg;
use regscope_ir::decision::NodeId;

use super::Graph;
use crate::alloc::Trace;
use crate::alloc::choice::{Act, Decision, Illegal};
use crate::alloc::node::Bases;

impl Graph {
    /// The colour that the chooser wants for a node, if any.
    pub fn chosen_color(&self, node: NodeId, bases: &Bases, trace: &mut Trace) -> Option<Reg> {
        if !trace.is_choosing() {
            return None;
        }
        let own = &self.nodes[node].colors;
        let mut registers: Vec<(Reg, Option<Illegal>)> = (0..own.len())
            .map(|color| (Reg(color as u16), if own.contains(color) { None } else { Some(Illegal::Barred) }))
            .collect();
        for (by, offsets) in self.neighbors(node) {
            let Some(base) = bases[by] else { continue };
            for color in offsets.blocked_by(base).filter(|&color| color < own.len()) {
                registers[color].1 = Some(Illegal::Held { by });
            }
        }
        let rivals = self.neighbors(node).map(|(other, _)| other).collect();
        match trace.choose(Decision::placing(node, registers.into_iter(), [(node, None)].into_iter(), rivals))
        {
            Some(Act::Color(_, reg)) => Some(reg),
            _ => None,
        }
    }
}
