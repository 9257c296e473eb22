//! The walk over instructions: reload the sources, free those that die, place the results.

use cranelift_entity::{EntityRef, SecondaryMap};
use regscope_ir::decision::{Cause, NodeId};
use regscope_ir::order::Order;
use regscope_ir::settings::Options;
use regscope_ir::targets::{Dependency, Machine};
use regscope_ir::{Class, Reason, Reg, Unit, Var};

use super::boundaries::Boundaries;
use super::code::{Code, Kind, Mention, NONE};
use super::distance::Distances;
use super::registers::{Registers, Resident, Saved};
use crate::alloc::constraints::Constraints;
use crate::alloc::plan::{Move, Phase, Plan, Point};
use crate::alloc::remat::{Recipe, Recipes};
use crate::alloc::{Event, Location, Trace};
use crate::analysis::Position;

/// How a value that has lost its register gets one again.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Return {
    #[default]
    FromSlot,
    Literal,
    Uniform,
}

#[derive(Clone, Copy, Default)]
pub struct Place {
    pub returns: Return,
    /// The register that it is in now.
    pub current: Option<Reg>,
    /// The register that it had last, which is the best one to have again.
    pub home: Option<Reg>,
    /// For the head of a family, the register that a member was given last.
    pub family_home: Option<Reg>,
    /// A named register is never evicted. A seated value has a register that nothing else gets.
    pub is_named: bool,
    pub is_seated: bool,
    /// Scratch: one more than the header of the last loop that was found to read it, and to write it.
    pub seen_in_loop: [u32; 2],
}

/// A variable that changed its place other than by being defined. `None` is memory.
pub type Change = (u32, Var, Option<Reg>);

pub struct Log {
    pub changes: Vec<Change>,
    pub boundaries: Boundaries,
    pub is_seated: Vec<bool>,
    pub memory: SecondaryMap<Var, Option<Location>>,
}

pub struct Scan<'a> {
    pub code: &'a Code<'a>,
    pub machine: &'a Machine,
    pub options: &'a Options,
    pub constraints: &'a Constraints<'a>,
    pub trace: &'a mut Trace,
    pub registers: Registers,
    pub places: Vec<Place>,
    /// The results that were given a register on trial, each with its operand and instruction.
    pub tried: Vec<(Resident, usize, usize)>,
    pub boundaries: Boundaries,
    /// While the scan runs, each variable's slot has the variable's own number.
    pub plan: Plan,
    pub changes: Vec<Change>,
    pub block: usize,
    /// Whether the pressure passes the budget anywhere.
    pub is_crowded: bool,
    /// The units that read their sources late.
    pub late_readers: Vec<Unit>,
}

impl<'a> Scan<'a> {
    pub fn new(
        code: &'a Code<'a>,
        machine: &'a Machine,
        options: &'a Options,
        constraints: &'a Constraints<'a>,
        trace: &'a mut Trace,
    ) -> Self {
        let target = &machine.target;
        let late_readers: Vec<Unit> = target
            .hazards
            .iter()
            .filter(|hazard| hazard.has(Dependency::War))
            .flat_map(|hazard| hazard.producers.iter().copied())
            .collect();
        let (peak, usable) =
            (code.peaks.iter().copied().max().unwrap_or(0), machine.registers(Class::MAIN).len() as u32);
        // Registers are free up to the next step of occupancy, and spreading out avoids waits.
        let set_aside = machine.budgets[0] - usable;
        let step = target.files[0].occupancy.iter().map(|step| step.0).find(|&most| most >= peak + set_aside);
        let cheap = step.filter(|_| !late_readers.is_empty()).map_or(peak, |most| most - set_aside);
        let place = |info: &regscope_ir::VarInfo| Place {
            is_named: info.register.is_some(),
            home: info.register,
            ..Place::default()
        };
        let mut places: Vec<Place> = code.function.vars.values().map(place).collect();
        if options.remat {
            let recipes = Recipes::of(code.function, options);
            for (var, place) in code.function.vars.keys().zip(&mut places) {
                place.returns = match recipes.0[var] {
                    Some(Recipe::Literal(_)) => Return::Literal,
                    Some(Recipe::Load(_)) if !options.memory_operands => Return::Uniform,
                    _ => Return::FromSlot,
                };
            }
        }
        Scan {
            registers: Registers::new(machine, cheap as usize),
            places,
            tried: Vec::new(),
            boundaries: Boundaries::new(code, usable),
            plan: Plan { locations: vec![Location::Constant; code.operands.len()], edits: Vec::new() },
            changes: Vec::new(),
            block: 0,
            is_crowded: peak > usable,
            late_readers,
            code,
            machine,
            options,
            constraints,
            trace,
        }
    }

    pub fn seat(&mut self, var: Var, reg: Reg) {
        self.places[var.index()] =
            Place { current: Some(reg), home: Some(reg), is_seated: true, ..Place::default() };
    }

    pub fn distances(&self) -> &'a Distances {
        self.code.distances.get_or_init(|| Distances::of(self.code))
    }

    pub fn run(mut self) -> (Plan, Log) {
        let code = self.code;
        let reachable = code.cfg.depth_first().1;
        for block in reachable.into_iter().rev().map(|block| block as usize).chain(0..code.cfg.blocks.len()) {
            if self.boundaries.is_done(block) {
                continue;
            }
            self.enter_block(block);
            if block > 0 {
                self.trace.emit(|| Event::Block {
                    inst: code.cfg.blocks[block].start as u32,
                    residents: self
                        .registers
                        .all_residents()
                        .map(|resident| (NodeId::from_u32(resident.var), resident.reg))
                        .collect(),
                });
            }
            for at in code.cfg.blocks[block].insts() {
                match code.rows[at].kind {
                    Kind::Plain => self.plain(at),
                    Kind::Copy => self.copy(at),
                    Kind::Boundary => self.boundary(at),
                    Kind::Constrained => self.constrained(at),
                }
                if !self.late_readers.is_empty() {
                    self.note_late_reads(at);
                }
            }
            self.leave_block();
        }
        self.finish()
    }

    pub fn in_memory(&self, var: u32) -> Location {
        if self.places[var as usize].returns == Return::FromSlot {
            Location::Slot(var)
        } else {
            Location::Constant
        }
    }

    pub fn location(&self, var: u32) -> Location {
        let place = self.places[var as usize];
        place
            .current
            .or(place.home.filter(|_| place.is_named))
            .map_or_else(|| self.in_memory(var), Location::Register)
    }

    pub fn move_of(var: u32, from: Location, to: Location) -> Move {
        Move { value: Var::from_u32(var).into(), from, to }
    }

    #[inline]
    pub fn admit(&mut self, resident: Resident) {
        self.registers.put(resident);
        self.places[resident.var as usize].current = Some(resident.reg);
    }

    #[inline]
    pub fn release(&mut self, var: u32) {
        let place = &mut self.places[var as usize];
        if let Some(reg) = place.current.take_if(|_| !place.is_seated) {
            self.registers.clear(reg);
        }
    }

    /// Notes that a resident value is read.
    #[inline]
    pub fn touch(&mut self, reg: Reg) {
        self.registers.next_uses[reg.index()] = 0;
        let ticket = std::mem::replace(&mut self.registers.residents[reg.index()].on_trial, NONE);
        if ticket != NONE {
            self.boundaries.confirm(ticket);
        }
    }

    pub fn note_change(&mut self, at: usize, var: u32, reg: Option<Reg>) {
        if let Some(base) = reg {
            self.trace.emit_at(Position::read(at), || Event::Assign { node: NodeId::from_u32(var), base });
        }
        self.changes.push((at as u32, Var::from_u32(var), reg));
    }

    /// A register of the main file for a value. Whatever is evicted is not needed from `from` on for longest.
    #[inline]
    fn register_for(&mut self, hint: Option<Reg>, at: usize, from: usize) -> Reg {
        if let Some(reg) = hint
            .filter(|&reg| self.registers.is_free_in(Class::MAIN, reg))
            .or_else(|| self.registers.pick(Class::MAIN))
        {
            return reg;
        }
        let (_, reg) = self.victim(Class::MAIN, from, |_| true).expect("the budget is at least the least");
        if let Some(store) = self.evict(reg, at) {
            self.plan.add(Point::new(at, Phase::Before), store, Reason::Spill);
        }
        reg
    }

    /// Gives a result its register.
    #[inline]
    pub fn define(&mut self, operand: usize, reg: Reg, at: usize) {
        let Mention { var, dies } = self.code.operands[operand];
        self.plan.locations[operand] = Location::Register(reg);
        self.trace.emit_at(Position::write(at), || Event::Assign { node: NodeId::from_u32(var), base: reg });
        if self.places[var as usize].is_seated {
            return;
        }
        let info = &self.code.vars[var as usize];
        if let Some(head) = self.places.get_mut(info.family as usize) {
            head.family_home = Some(reg);
        }
        if info.first_def != info.last_def || info.family != NONE {
            self.registers.reserve(reg, self.code.rows[at].redefined_at, at);
        }
        if info.first_def == info.last_def {
            let until = &mut self.registers.read_until[reg.index()];
            *until = info.last_read.max(*until);
        }
        self.places[var as usize].home.get_or_insert(reg);
        if !dies {
            self.admit(Resident { var, reg, saved: Saved::No, on_trial: NONE });
        }
    }

    #[inline]
    fn release_dying(&mut self, at: usize) {
        self.code.operands[self.code.args(at)]
            .iter()
            .filter(|arg| arg.dies)
            .for_each(|arg| self.release(arg.var));
    }

    fn plain(&mut self, at: usize) {
        let code = self.code;
        let args = || code.args(at).zip(&code.operands[code.args(at)]).filter(|(_, arg)| arg.var != NONE);
        for (operand, &Mention { var, .. }) in args() {
            let reg = self.places[var as usize].current.unwrap_or_else(|| self.reload(var, at));
            self.touch(reg);
            self.plan.locations[operand] = Location::Register(reg);
        }
        self.release_dying(at);
        for operand in code.defs(at) {
            let var = code.operands[operand].var;
            let can_wait = self.is_crowded && self.places[var as usize].returns != Return::FromSlot;
            if can_wait && self.registers.pick(Class::MAIN).is_none() {
                self.plan.locations[operand] = Location::Constant;
                continue;
            }
            let is_free = |reg: &Reg| self.registers.is_free_in(Class::MAIN, *reg);
            let hint = (self.hint(var).filter(is_free))
                .or_else(|| self.family_home(var).filter(is_free))
                .or_else(|| self.place_in_tuple(var, at))
                .or_else(|| self.foresee(var, at));
            let reg = self.register_for(hint, at, at + 1);
            self.define(operand, reg, at);
            if can_wait {
                self.put_on_trial(reg, operand, at);
            }
        }
    }

    fn reload(&mut self, var: u32, at: usize) -> Reg {
        let reg = self.register_for(self.hint(var), at, at);
        self.plan.add(
            Point::new(at, Phase::Before),
            Scan::move_of(var, self.in_memory(var), Location::Register(reg)),
            Reason::Spill,
        );
        self.admit(Resident { var, reg, saved: Saved::Yes, on_trial: NONE });
        self.note_change(at, var, Some(reg));
        reg
    }

    /// A copy reads its source wherever that is, and takes over its register if it dies.
    fn copy(&mut self, at: usize) {
        let (def, arg) = (self.code.defs(at).start, self.code.args(at).start);
        let (to, from) = (self.code.operands[def].var, self.code.operands[arg].var);
        let source = self.places[from as usize].current;
        self.plan.locations[arg] = self.location(from);
        source.into_iter().for_each(|reg| self.touch(reg));
        self.release_dying(at);
        let hints = [self.hint(to), source, self.family_home(to)].into_iter().flatten();
        let hint = { hints }
            .find(|&reg| self.registers.is_free_in(Class::MAIN, reg))
            .or_else(|| self.place_in_tuple(to, at));
        let reg = self.register_for(hint, at, at + 1);
        self.define(def, reg, at);
    }

    /// Results leave from where they are. Inputs take registers in the order of their first uses.
    fn boundary(&mut self, at: usize) {
        let code = self.code;
        for operand in code.args(at).filter(|&operand| code.operands[operand].var != NONE) {
            self.plan.locations[operand] = self.location(code.operands[operand].var);
            let place = self.places[code.operands[operand].var as usize];
            place.current.filter(|_| !place.is_seated).into_iter().for_each(|reg| self.touch(reg));
        }
        self.release_dying(at);
        let mut inputs: smallvec::SmallVec<[usize; 32]> = code.defs(at).collect();
        if self.is_crowded || self.constraints.names_registers() {
            let var = |operand: usize| code.operands[operand].var;
            inputs.order_by(|&operand| {
                (!self.places[var(operand) as usize].is_named, self.distances().first_read(var(operand), 0))
            });
        }
        for &operand in &inputs {
            let var = code.operands[operand].var;
            let place = self.places[var as usize];
            let class = code.vars[var as usize].class;
            let hint = self.place_in_tuple(var, at).filter(|&reg| self.registers.is_free_in(class, reg));
            match place
                .home
                .filter(|_| place.is_named || place.is_seated)
                .or(hint)
                .or_else(|| self.registers.pick(class))
            {
                Some(reg) => {
                    self.define(operand, reg, at);
                    // A dead input keeps its register until all have one.
                    if !place.is_seated {
                        self.admit(Resident { var, reg, saved: Saved::No, on_trial: NONE });
                    }
                    if self.is_crowded && !place.is_seated && !place.is_named {
                        self.put_on_trial(reg, operand, at);
                    }
                }
                None => {
                    let cause = Cause::NextUse { inst: at as u32 };
                    self.trace
                        .emit_at(Position::write(at), || Event::Spill { node: NodeId::from_u32(var), cause });
                    self.plan.locations[operand] = Location::Slot(var);
                }
            }
        }
        code.operands[code.defs(at)].iter().filter(|def| def.dies).for_each(|def| self.release(def.var));
    }
}
