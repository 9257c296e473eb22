//! The state of the scan, and the few ways in which W changes. The other files add the steps.

use cranelift_entity::packed_option::PackedOption;
use cranelift_entity::{EntityRef, PrimaryMap};
use regscope_ir::decision::{Cause, NodeId};
use regscope_ir::settings::Options;
use regscope_ir::targets::Machine;
use regscope_ir::{Class, Function, Reason, Reg, Unit, Var};

use super::boundaries::Boundaries;
use super::code::Code;
use super::deferred::{Deferrals, TentativeDef};
use super::hints;
use super::ids::{BlockId, InstId};
use super::registers::{Registers, Resident};
use crate::alloc::constraints::Constraints;
use crate::alloc::plan::{Move, Phase, Plan, Point};
use crate::alloc::remat::{Recipe, Recipes};
use crate::alloc::{Event, Location, Trace};
use crate::analysis::Position;

/// How an evicted value comes back. The last two are rematerialised, and need no slot.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Reload {
    #[default]
    FromSlot,
    Literal,
    /// A read-only input that is the same for all threads. Its load is repeated.
    Uniform,
}

#[derive(Clone, Copy, Default)]
pub struct VarState {
    pub reload: Reload,
    /// Its register, if it is in W or has a reserved one.
    pub current: Option<Reg>,
    /// The register in which other paths are likeliest to have it: that of its first definition, or the
    /// one that it had at the latest loop header. For a named or reserved variable, its own.
    pub home: Option<Reg>,
    /// If it represents an affinity set, the register that a member was given last.
    pub affinity_home: Option<Reg>,
    /// The program names its register. It is in W while it lives, and is never evicted.
    pub is_named: bool,
    /// It has a register for life, and is never in W. See [`super::per_wave`].
    pub is_reserved: bool,
    /// The header of the latest loop that was found to read it, and to write it. As these say which
    /// loop they are about, nothing has to be cleared between loops.
    pub read_in_loop: PackedOption<BlockId>,
    pub written_in_loop: PackedOption<BlockId>,
}

impl VarState {
    #[inline]
    pub fn named_register(&self) -> Option<Reg> {
        if self.is_named { self.home } else { None }
    }

    /// Its named or reserved register.
    #[inline]
    pub fn fixed_register(&self) -> Option<Reg> {
        if self.is_named || self.is_reserved { self.home } else { None }
    }
}

/// A variable is reloaded, moved or evicted just before an instruction.
#[derive(Clone, Copy)]
pub struct Relocation {
    pub at: InstId,
    pub var: Var,
    /// `None` is memory.
    pub to: Option<Reg>,
}

pub struct Scan<'a> {
    pub code: &'a Code<'a>,
    /// The machine without its reserved registers.
    pub machine: &'a Machine,
    pub options: &'a Options,
    pub constraints: &'a Constraints<'a>,
    /// The number of registers in the main file's budget.
    pub k: usize,
    /// Whether the pressure passes k anywhere.
    pub must_spill: bool,
    /// The units that read their sources some time after they issue.
    pub late_readers: Vec<Unit>,

    /// The block that the scan is in, or has just left.
    pub block: BlockId,
    /// W and S at this point.
    pub registers: Registers,
    pub vars: PrimaryMap<Var, VarState>,
    pub boundaries: Boundaries,
    pub deferrals: Deferrals,
    pub tentative_defs: Vec<TentativeDef>,
    /// Each with its branch. See [`super::forks`].
    pub early_reloads: Vec<(InstId, Resident)>,

    /// Until [`super::slots`] numbers them, each variable's slot has the variable's own number.
    pub plan: Plan,
    pub relocations: Vec<Relocation>,
    pub trace: &'a mut Trace,
}

impl<'a> Scan<'a> {
    pub fn new(
        code: &'a Code<'a>,
        machine: &'a Machine,
        constraints: &'a Constraints<'a>,
        reserved: &[(Var, Reg)],
        trace: &'a mut Trace,
    ) -> Self {
        let (k, peak) = (machine.registers(Class::MAIN).len(), code.pressure.peak);
        let late_readers = hints::late_readers(machine);
        // Spreading out over more registers than the peak serves only to avoid waits for late reads.
        let cheap = match (code.minds_calls, late_readers.is_empty()) {
            (true, _) => k as u32,
            (_, true) => peak,
            _ => hints::round_up_to_occupancy(machine, peak),
        };
        let expected = if peak as usize > k { code.insts.len() / 2 } else { 0 };
        Scan {
            code,
            machine,
            options: constraints.options,
            constraints,
            k,
            must_spill: peak as usize > k,
            late_readers,
            block: BlockId::ENTRY,
            registers: Registers::new(machine, cheap as usize, code.function),
            vars: initial_states(code.function, constraints.options, reserved),
            boundaries: Boundaries::new(code, k),
            deferrals: Deferrals::default(),
            tentative_defs: Vec::new(),
            early_reloads: Vec::new(),
            plan: Plan {
                locations: vec![Location::Constant; code.operands.len()],
                edits: Vec::with_capacity(expected),
            },
            relocations: Vec::with_capacity(expected),
            trace,
        }
    }

    /// Where a variable is while it has no register.
    #[inline]
    pub fn spill_location(&self, var: Var) -> Location {
        match self.vars[var].reload {
            Reload::FromSlot => Location::Slot(var.as_u32()),
            Reload::Literal | Reload::Uniform => Location::Constant,
        }
    }

    /// The store of a variable from a register. One that is rematerialised has none.
    pub fn store(&self, var: Var, reg: Reg) -> Option<Move> {
        match self.spill_location(var) {
            Location::Constant => None,
            slot => Some(move_of(var, Location::Register(reg), slot)),
        }
    }

    pub fn add_spill_code(&mut self, at: InstId, phase: Phase, code: Move) {
        self.plan.add(Point::new(at.index(), phase), code, Reason::Spill);
    }

    /// Adds a value to W.
    #[inline]
    pub fn admit(&mut self, resident: Resident) {
        self.registers.put(resident);
        self.vars[resident.var].current = Some(resident.reg);
    }

    /// Takes a value out of W, if it is there, and stores nothing.
    #[inline]
    pub fn release(&mut self, var: Var) {
        let state = &mut self.vars[var];
        if !state.is_reserved
            && let Some(reg) = state.current.take()
        {
            self.registers.clear(reg);
        }
    }

    /// Takes out of W the values that `keep` rejects, and stores nothing.
    #[inline]
    pub fn retain(&mut self, mut keep: impl FnMut(Resident, &VarState) -> bool) {
        self.registers.retain(|resident| {
            let state = &mut self.vars[resident.var];
            let stays = keep(resident, state);
            if !stays {
                state.current = None;
            }
            stays
        });
    }

    /// Notes that a member of W is read. Its next use is now another, and it has earned its register.
    #[inline]
    pub fn note_read(&mut self, reg: Reg) {
        self.registers.next_uses[reg.index()] = 0;
        self.deferrals.confirm(self.registers[reg].tentative.take());
    }

    /// Reads a variable wherever it is, without reloading it.
    pub fn read_in_place(&mut self, var: Var) -> Location {
        let state = self.vars[var];
        if let Some(reg) = state.current
            && !state.is_reserved
        {
            self.note_read(reg);
        }
        match state.current.or(state.named_register()) {
            Some(reg) => Location::Register(reg),
            None => self.spill_location(var),
        }
    }

    /// Gives a result its register, and adds it to W unless nothing reads it.
    #[inline(always)]
    pub fn define(&mut self, operand: usize, var: Var, reg: Reg, at: InstId) {
        self.plan.locations[operand] = Location::Register(reg);
        self.trace.emit_at(Position::write(at.index()), || Event::Assign { node: node(var), base: reg });
        if self.vars[var].is_reserved {
            return;
        }
        self.update_preferences(var, reg, at);
        if !self.code.operands[operand].dies {
            self.admit(Resident::defined(var, reg));
        }
    }

    /// Tells the trace and the timeline that a value is reloaded or moved.
    pub fn report_move(&mut self, at: InstId, var: Var, reg: Reg) {
        self.trace.emit_at(Position::read(at.index()), || Event::Assign { node: node(var), base: reg });
        self.relocations.push(Relocation { at, var, to: Some(reg) });
    }

    /// Tells the trace and the timeline that a value is evicted.
    pub fn report_eviction(&mut self, at: InstId, var: Var, cause: Cause) {
        self.trace.emit_at(Position::read(at.index()), || Event::Spill { node: node(var), cause });
        self.relocations.push(Relocation { at, var, to: None });
    }
}

/// Events speak of nodes. Here each variable is one.
pub fn node(var: Var) -> NodeId {
    NodeId::new(var.index())
}

pub fn move_of(var: Var, from: Location, to: Location) -> Move {
    Move { value: var.into(), from, to }
}

fn initial_states(
    function: &Function,
    options: &Options,
    reserved: &[(Var, Reg)],
) -> PrimaryMap<Var, VarState> {
    let recipes = Recipes::of(function, options);
    let mut states = PrimaryMap::with_capacity(function.vars.len());
    for (var, info) in &function.vars {
        let reload = match recipes.0[var] {
            Some(Recipe::Literal(_)) => Reload::Literal,
            Some(Recipe::Load(_)) if !options.memory_operands => Reload::Uniform,
            _ => Reload::FromSlot,
        };
        let (is_named, home) = (info.register.is_some(), info.register);
        states.push(VarState { reload, is_named, home, ..VarState::default() });
    }
    for &(var, reg) in reserved {
        states[var] =
            VarState { current: Some(reg), home: Some(reg), is_reserved: true, ..VarState::default() };
    }
    states
}
