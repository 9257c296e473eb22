//! The paper's `minAlgorithm`: the walk through one block, which keeps W within k registers.
//!
//! The paper calls `limit` twice for an instruction, to make room for all its sources and then for all
//! its results. Here each value needs an actual register, so `limit` is called for one at a time.

use cranelift_entity::EntityRef;
use regscope_ir::decision::Cause;
use regscope_ir::order::Order;
use regscope_ir::{Class, Reg, Var};
use smallvec::SmallVec;

use super::code::Kind;
use super::ids::{BlockId, InstId};
use super::registers::Resident;
use super::scan::{Reload, Scan, move_of, node};
use crate::alloc::plan::Phase;
use crate::alloc::{Event, Location};
use crate::analysis::Position;

impl Scan<'_> {
    pub fn min_algorithm(&mut self, block: BlockId) {
        for at in InstId::range(self.code.block(block).insts()) {
            self.visit(at);
        }
    }

    #[inline]
    pub fn visit(&mut self, at: InstId) {
        match self.code.insts[at].kind {
            Kind::Plain => self.visit_plain(at),
            Kind::Copy => self.visit_copy(at),
            Kind::NamedCopy => self.visit_named_copy(at),
            Kind::Interface => self.visit_interface(at),
            Kind::Constrained => self.visit_constrained(at),
        }
        if !self.late_readers.is_empty() {
            self.track_late_reads(at);
        }
    }

    /// An instruction without constraints, which is the only kind that `minAlgorithm` has.
    fn visit_plain(&mut self, at: InstId) {
        let code = self.code;
        for (operand, var) in code.uses(at) {
            let reg = match self.vars[var].current {
                Some(reg) => reg,
                None => self.reload(var, at),
            };
            self.note_read(reg);
            self.plan.locations[operand] = Location::Register(reg);
        }
        self.release_dying(at);
        for (operand, var) in code.defs(at) {
            // A constant can as well be made where it is first read, so it evicts nothing here.
            let can_wait = self.must_spill && self.vars[var].reload != Reload::FromSlot;
            if can_wait && self.registers.pick(Class::MAIN).is_none() {
                self.plan.locations[operand] = Location::Constant;
                continue;
            }
            let hint = self.hint_for_result(var, at);
            let hint = self.mindful_of_calls(var, hint);
            let reg = self.take_register(hint, at, at.next());
            self.define(operand, var, reg, at);
            if can_wait {
                self.make_def_tentative(operand, reg, at);
            }
        }
    }

    /// Brings a source into W and S.
    fn reload(&mut self, var: Var, at: InstId) -> Reg {
        let reg = self.take_register(self.mindful_of_calls(var, self.home_hint(var)), at, at);
        self.add_spill_code(
            at,
            Phase::Before,
            move_of(var, self.spill_location(var), Location::Register(reg)),
        );
        self.admit(Resident::reloaded(var, reg));
        self.report_move(at, var, reg);
        reg
    }

    /// Frees the registers of the sources that are not read again, so that the results may have them.
    #[inline(always)]
    pub fn release_dying(&mut self, at: InstId) {
        let code = self.code;
        for arg in &code.operands[code.insts[at].args()] {
            if arg.dies {
                self.release(arg.var.unwrap());
            }
        }
    }

    /// Colours one value. The residents are its coloured neighbours, so any free register is right, and
    /// one is free unless the pressure is above k. `at` and `from` are for [`Scan::limit`].
    #[inline(always)]
    fn take_register(&mut self, hint: Option<Reg>, at: InstId, from: InstId) -> Reg {
        match self.free_register(Class::MAIN, hint) {
            Some(reg) => reg,
            None => self.limit(at, from),
        }
    }

    /// The source of a copy needs no reload: if it is in memory, the copy itself is the load.
    pub fn visit_copy(&mut self, at: InstId) {
        let code = self.code;
        let (def, arg) = (code.insts[at].defs().start, code.insts[at].args().start);
        let (to, from) = (code.operands[def].var.unwrap(), code.operands[arg].var.unwrap());
        let source = self.vars[from].current;
        self.plan.locations[arg] = self.read_in_place(from);
        self.release_dying(at);
        let hint = self.hint_for_copy(to, source, at);
        let hint = self.mindful_of_calls(to, hint);
        let reg = self.take_register(hint, at, at.next());
        self.define(def, to, reg, at);
    }

    /// The entry function's results leave from wherever they are, and its inputs arrive wherever they
    /// are wanted. So nothing is reloaded or evicted.
    fn visit_interface(&mut self, at: InstId) {
        let code = self.code;
        for (operand, var) in code.uses(at) {
            self.plan.locations[operand] = self.read_in_place(var);
        }
        self.release_dying(at);

        let mut inputs: SmallVec<[(usize, Var); 32]> = code.defs(at).collect();
        // Named inputs go first, lest another take their register. Then those that are read soonest.
        if self.must_spill || self.constraints.names_registers() {
            inputs.order_by(|&(_, var)| {
                (!self.vars[var].is_named, code.next_uses().first_read(var, InstId::FIRST))
            });
        }
        for &(operand, var) in &inputs {
            self.place_input(operand, var, at);
        }
        for &(operand, var) in &inputs {
            if code.operands[operand].dies {
                self.release(var);
            }
        }
    }

    fn place_input(&mut self, operand: usize, var: Var, at: InstId) {
        let state = self.vars[var];
        let hint = self.tuple_hint(var, at);
        let Some(reg) =
            state.fixed_register().or_else(|| self.free_register(self.code.vars[var].class, hint))
        else {
            let cause = Cause::NextUse { inst: at.as_u32() };
            self.trace.emit_at(Position::write(at.index()), || Event::Spill { node: node(var), cause });
            self.plan.locations[operand] = Location::Slot(var.as_u32());
            return;
        };
        self.define(operand, var, reg, at);
        if state.is_reserved {
            return;
        }
        // The inputs arrive together, so even a dead one is in W until all have their registers.
        self.admit(Resident::defined(var, reg));
        if self.must_spill && !state.is_named {
            self.make_def_tentative(operand, reg, at);
        }
    }
}
