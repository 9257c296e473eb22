//! Calls under a real machine's convention, of which the papers say nothing.
//!
//! A call overwrites the caller-saved registers. So a value that lives across one prefers the others, and any other
//! value leaves those to it. Arguments and results are copies to and from named registers, which are many, and
//! mostly need none of [`super::constrained`].

use cranelift_entity::EntityRef;
use regscope_ir::{Class, Function, Reg, Var};

use super::code::Tables;
use super::ids::InstId;
use super::registers::Resident;
use super::scan::Scan;
use crate::alloc::Location;
use crate::analysis::{Flow, Loop, ones};

/// Marks the variables that are live across a call somewhere.
pub fn mark_crossings(tables: &mut Tables, function: &Function, flow: &Flow) {
    let (live, mut has_call) = (&flow.liveness.bits, vec![false; flow.cfg.blocks.len()]);
    let mut last_defs = vec![0; tables.vars.len()];
    for (block, range) in flow.cfg.blocks.iter().enumerate() {
        let Some(last_call) = range.insts().rfind(|&at| function.body[at].clobbers()) else { continue };
        has_call[block] = true;
        let mut call = 0;
        for at in range.insts() {
            let inst = tables.insts[InstId::new(at)];
            for var in tables.operands[inst.args()].iter().filter_map(|arg| arg.var.expand()) {
                tables.vars[var].crosses_call |= last_defs[var.index()] < call;
            }
            call = if function.body[at].clobbers() { at } else { call };
            for var in tables.operands[inst.defs()].iter().filter_map(|def| def.var.expand()) {
                last_defs[var.index()] = at;
                tables.vars[var].crosses_call |= at < last_call && live.is_live_out(var.index(), block);
            }
        }
    }
    for (vars, words) in live.batches() {
        let through = words.filter(|own| has_call[own.0]).fold(0, |all, (_, [into, out])| all | into & out);
        ones(through).for_each(|bit| tables.vars[Var::from_u32(vars[bit])].crosses_call = true);
    }
}

impl Scan<'_> {
    /// `hint`, unless the value had better be callee-saved. Without one, a free register of the right kind.
    #[inline]
    pub fn mindful_of_calls(&self, var: Var, hint: Option<Reg>) -> Option<Reg> {
        if !self.code.minds_calls {
            return hint;
        }
        let facts = &self.code.vars[var];
        let hint = hint.filter(|&reg| self.registers.is_free_in(facts.class, reg));
        let first =
            |select: fn(&super::registers::Masks) -> u64| self.registers.first_free(facts.class, select);
        if facts.crosses_call {
            let kept = || first(|masks| masks.kept & !masks.preferred).or_else(|| first(|masks| masks.kept));
            hint.filter(|&reg| self.registers.is(reg, |masks| masks.kept)).or_else(kept).or(hint)
        } else {
            hint.or_else(|| first(|masks| !masks.kept & !masks.named & !masks.preferred))
                .or_else(|| first(|masks| !masks.kept))
        }
    }

    /// Does a copy with a named end, if no other value must make way for it.
    pub fn visit_named_copy(&mut self, at: InstId) {
        let code = self.code;
        let (def, arg) = (code.insts[at].defs().start, code.insts[at].args().start);
        let (to, from) = (code.operands[def].var.unwrap(), code.operands[arg].var.expand());
        let Some(reg) = self.vars[to].named_register() else {
            let has_room = self.registers.first_free(Class::MAIN, |_| !0).is_some();
            return if has_room { self.visit_copy(at) } else { self.visit_constrained(at) };
        };
        if self.registers.holder(reg).is_some_and(|holder| Some(holder) != from || !code.operands[arg].dies) {
            return self.visit_constrained(at);
        }
        self.plan.locations[arg] = from.map_or(Location::Constant, |from| self.read_in_place(from));
        self.release_dying(at);
        self.define(def, to, reg, at);
    }

    /// Before a loop with a call, moves what crosses calls to the callee-saved registers that are free.
    pub fn shelter_from_calls(&mut self, body: &Loop, soonest_first: &[Var]) {
        let code = self.code;
        if !code.minds_calls || !code.has_call_in(body) {
            return;
        }
        let others: Vec<Var> = self.registers.residents().map(|resident| resident.var).collect();
        for &var in soonest_first.iter().chain(&others) {
            let (facts, state) = (&code.vars[var], self.vars[var]);
            if let Some(from) = state.current.filter(|&reg| !self.registers.is(reg, |masks| masks.kept))
                && facts.crosses_call
                && state.fixed_register().is_none()
                && let Some(reg) = self.registers.first_free(facts.class, |masks| masks.kept)
            {
                let resident = self.registers[from];
                self.release(var);
                self.admit(Resident { reg, ..resident });
            }
        }
    }
}
