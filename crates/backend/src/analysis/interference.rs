//! Which variables may not share a register, under each course's convention.

use cranelift_entity::SecondaryMap;
use regscope_ir::order::Order;
use regscope_ir::settings::{Conflicts, InterferenceRule, Options};
use regscope_ir::targets::Machine;
use regscope_ir::{Error, Function, Inst, Result, Var, limits};

use super::{Flow, Intervals, Range};

/// Two variables that conflict, the lower first, and an instruction that makes them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Edge {
    pub a: Var,
    pub b: Var,
    pub inst: u32,
}

/// An [`InterferenceRule`], with the machine that it is applied for.
#[derive(Clone, Copy)]
pub struct Interference<'a> {
    pub machine: &'a Machine,
    pub conflicts: Conflicts,
    pub move_exception: bool,
    pub closed: bool,
    pub widened: bool,
}

impl<'a> Interference<'a> {
    pub fn of(options: &Options, machine: &'a Machine) -> Self {
        let InterferenceRule { conflicts, move_exception, closed, widened } = options.interference_rule();
        Interference { machine, conflicts, move_exception, closed, widened }
    }

    /// Whether an instruction's results may not share a register with its sources. The machine says so of
    /// some opcodes. Closed intervals make it so for all, except where a tie or a call needs the sharing.
    pub fn is_early_clobber(&self, inst: &Inst) -> bool {
        self.closed && !inst.clobbers() && self.machine.tied_arg(inst).is_none()
            || self.machine.is_early_clobber(inst)
    }

    /// Whether any instruction can be one.
    pub fn has_early_clobbers(&self) -> bool {
        let target = &self.machine.target;
        self.closed || !target.early_clobbers.is_empty() || target.mir.is_some()
    }

    pub fn intervals(&self, function: &Function, flow: &Flow) -> Intervals {
        let ever = self.has_early_clobbers();
        Intervals::of(function, flow, |inst| ever && self.is_early_clobber(inst))
    }

    /// The distinct edges between variables of one file, in rising order, each with its first cause. A call
    /// joins what lives across it to the named registers that it clobbers.
    pub fn edges(&self, function: &Function, flow: &Flow) -> Result<Vec<Edge>> {
        let is_ordinary = |var: Var| function.vars[var].register.is_none();
        let mut edges = match self.conflicts {
            Conflicts::Overlap => {
                let intervals = self.intervals(function, flow);
                let hulls = intervals.hulls(function, flow, |var| self.widened && is_ordinary(var));
                self.overlaps(function, &intervals, |var| hulls[var], is_ordinary)?
            }
            _ => self.conflicts(function, flow)?,
        };
        edges.extend(super::clobbers::edges(function, flow, self.machine));
        #[expect(clippy::disallowed_methods, reason = "there may be millions, so they are sorted in place")]
        edges.sort_unstable();
        edges.dedup_by_key(|edge| (edge.a, edge.b));
        Ok(edges)
    }

    /// Beside phis the exception is dropped, as it is for `naming=ssa`, so that the graph is chordal.
    pub fn excepts_copies(&self, flow: &Flow) -> bool {
        self.move_exception && self.conflicts == Conflicts::Definition && flow.cfg.phi_edges.is_empty()
    }

    /// Every conflict by liveness. A pair may repeat.
    pub fn conflicts(&self, function: &Function, flow: &Flow) -> Result<Vec<Edge>> {
        let (mut found, is_excepted) = (Found::new(self.machine, function), self.excepts_copies(flow));
        let mut live = super::LiveSet::new(function.vars.len());
        for (block, range) in flow.cfg.blocks.iter().enumerate() {
            live.assign(&flow.liveness.live_out()[block]);
            for at in range.insts().rev() {
                let inst = &function.body[at];
                // A copy's ends hold the same value, so they may share a register (Chaitin).
                let source = if is_excepted { inst.as_copy().map(|(_, source)| source) } else { None };
                // A result interferes with all that is live after it, even if it is dead itself.
                for var in inst.def_vars() {
                    live.insert(var);
                }
                for def in inst.def_vars() {
                    live.remove(def);
                    for &other in live.vars() {
                        if Some(other) != source {
                            found.add(def, other, at);
                        }
                    }
                    if self.is_early_clobber(inst) {
                        for arg in inst.arg_vars() {
                            found.add(def, arg, at);
                        }
                    }
                    found.check_limit(inst)?;
                }
                for var in inst.arg_vars() {
                    live.insert(var);
                }
            }
            // Nothing defines what is live into code that cannot be reached.
            if range.preds.is_empty() {
                for (index, &var) in live.vars().iter().enumerate() {
                    for &other in live.vars()[..index].iter() {
                        found.add(var, other, range.start);
                    }
                    found.check_limit(&function.body[range.start])?;
                }
            }
        }
        Ok(found.edges)
    }

    /// Every overlap of intervals. A variable counts with its hull if `is_whole`, else with its holes.
    pub fn overlaps(
        &self,
        function: &Function,
        intervals: &Intervals,
        hull: impl Fn(Var) -> Option<Range>,
        is_whole: impl Fn(Var) -> bool,
    ) -> Result<Vec<Edge>> {
        let mut ranges: Vec<(Range, Var)> = Vec::new();
        for var in function.vars.keys() {
            if is_whole(var) {
                ranges.extend(hull(var).map(|hull| (hull, var)));
            } else {
                ranges.extend(intervals.ranges(var).iter().map(|&range| (range, var)));
            }
        }
        ranges.order_by_number(|(range, _)| range.start);
        let mut found = Found::new(self.machine, function);
        let mut active: Vec<(Range, Var)> = Vec::new();
        for (range, var) in ranges {
            active.retain(|(other, _)| other.end > range.start);
            for &(_, other) in &active {
                found.add(var, other, range.first_inst());
            }
            found.check_limit(&function.body[range.first_inst()])?;
            active.push((range, var));
        }
        Ok(found.edges)
    }
}

/// The edges so far. Variables of different register files need none.
struct Found {
    file: SecondaryMap<Var, u8>,
    edges: Vec<Edge>,
}

impl Found {
    fn new(machine: &Machine, function: &Function) -> Found {
        let mut file = SecondaryMap::new();
        file.resize(function.vars.len());
        for (var, info) in &function.vars {
            file[var] = machine.file_of(machine.class_of(info)) as u8;
        }
        Found { file, edges: Vec::with_capacity(8 * function.vars.len()) }
    }

    fn add(&mut self, a: Var, b: Var, inst: usize) {
        if a != b && self.file[a] == self.file[b] {
            self.edges.push(Edge { a: a.min(b), b: a.max(b), inst: inst as u32 });
        }
    }

    fn check_limit(&self, inst: &Inst) -> Result<()> {
        if self.edges.len() <= limits::CONFLICTS {
            return Ok(());
        }
        let message = format!(
            "the interference graph would have over {} conflicts; the allocators `linear` and `split` need none",
            limits::CONFLICTS
        );
        Err(Error::at(inst.span, message).remedied_by("allocator", "linear"))
    }
}
