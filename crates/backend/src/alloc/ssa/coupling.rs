//! The paper's coupling code, which turns W and S at the end of a block into those that its successor
//! starts with. On the edge from P to B:
//!
//! ```text
//! store    what is in W(P) but not in S(P), if it is in S(B), or is live and not in W(B)
//! reload   what is in W(B) but not in W(P)
//! move     what is in both, in different registers
//! ```
//!
//! The moves are what the phis of SSA form would become. All three kinds make one parallel copy.

use cranelift_entity::EntityRef;
use regscope_ir::Reason;
use regscope_ir::order::Order;

use super::boundaries::Finder;
use super::ids::BlockId;
use super::scan::{Scan, move_of};
use crate::alloc::Location;
use crate::alloc::plan::{Move, Point};

impl Scan<'_> {
    pub fn add_coupling_code(&mut self) {
        let code = self.code;
        let (mut finder, mut moves) = (Finder::new(code.vars.len()), Vec::new());
        for pred in code.blocks() {
            for (edge, succ) in code.succs(pred).enumerate() {
                self.couple(pred, succ, &mut finder, &mut moves);
                if !moves.is_empty() {
                    let point = Point::of_edge(code.function, &code.flow.cfg, pred.index(), edge);
                    self.plan.add_parallel(point, &moves, Reason::Edge);
                    moves.clear();
                }
            }
        }
    }

    fn couple(&self, pred: BlockId, succ: BlockId, finder: &mut Finder, moves: &mut Vec<Move>) {
        if self.boundaries.is_shared(pred, succ) {
            return;
        }
        self.add_stores(pred, succ, finder, moves);
        let stores = moves.len();
        self.add_moves_and_reloads(pred, succ, finder, moves);
        // Stores, then moves, then reloads: in that order few overwrite a later one's source, and the
        // parallel copy can usually be written as it stands.
        moves[stores..].order_by(|copy| !matches!(copy.from, Location::Register(_)));
    }

    fn add_stores(&self, pred: BlockId, succ: BlockId, finder: &mut Finder, moves: &mut Vec<Move>) {
        let deferrals = &self.deferrals;
        let in_succ = finder.index(self.boundaries.at_entry(succ));
        for leaving in self.boundaries.at_exit(pred) {
            let is_expected_in_memory = match in_succ(leaving.var) {
                Some(entering) if deferrals.is_kept(entering) => deferrals.is_saved(entering),
                _ => self.code.is_live_in(leaving.var, succ),
            };
            if is_expected_in_memory
                && deferrals.is_kept(leaving)
                && !deferrals.is_saved(leaving)
                && !self.vars[leaving.var].is_named
                && let Some(store) = self.store(leaving.var, leaving.reg)
            {
                moves.push(store);
            }
        }
    }

    fn add_moves_and_reloads(
        &self,
        pred: BlockId,
        succ: BlockId,
        finder: &mut Finder,
        moves: &mut Vec<Move>,
    ) {
        let deferrals = &self.deferrals;
        let in_pred = finder.index(self.boundaries.at_exit(pred));
        for entering in self.boundaries.at_entry(succ) {
            let from = match in_pred(entering.var) {
                Some(leaving) if deferrals.is_kept(leaving) => Location::Register(leaving.reg),
                _ => self.spill_location(entering.var),
            };
            let to = Location::Register(entering.reg);
            if from != to && deferrals.is_kept(entering) && !self.vars[entering.var].is_named {
                moves.push(move_of(entering.var, from, to));
            }
        }
    }
}
