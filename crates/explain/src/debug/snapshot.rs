//! The machine as one lane sees it, after some steps.

use regscope_core::pipeline::Compilation;
use regscope_ir::error::counted;
use regscope_ir::limits::DEBUG_STEPS;
use regscope_ir::order::SortedSet;
use regscope_ir::targets::Dependency;
use regscope_ir::{LANES, Operand, Reg, Type};
use regscope_judge::sim::Output;
use regscope_view::debug::{Cell, Notation, Position, Snapshot};

use super::holdings::{Holdings, Place};
use super::{Debugger, line_of};

/// A longer list of slots or results shows only this many: the first slots, and the last results.
const MOST_LISTED: usize = 512;

impl Debugger {
    /// `compilation` must be the one that it was made for.
    pub fn snapshot(&self, compilation: &Compilation, position: &Position) -> Snapshot {
        let (step, lane) = (position.step.min(self.trail.len()), position.lane.min(LANES - 1));
        let right_until = self.divergence.map_or(usize::MAX, |divergence| divergence.step);
        let mut holdings = Holdings::new(compilation, &self.world, lane, right_until);
        (1..step).for_each(|_| holdings.advance());
        let used = used_registers(compilation);
        let before: Vec<u32> = used.iter().map(|&reg| holdings.bits(Place::Register(reg))).collect();
        let stalls = |holdings: &Holdings| holdings.simulator.so_far().stalls.iter().flatten().sum::<u64>();
        let stalls_before = stalls(&holdings);
        if step > 0 {
            holdings.advance();
        }
        let scene = Scene { compilation, holdings: &holdings, step, lane, notation: position.notation };
        let upcoming = holdings.upcoming;
        let (line, mask) =
            (upcoming.map(|issue| line_of(compilation, issue)), upcoming.map_or(0, |issue| issue.mask));
        let mut registers: Vec<Cell> = used.iter().map(|&reg| scene.cell(Place::Register(reg))).collect();
        for ((cell, &reg), before) in registers.iter_mut().zip(&used).zip(before) {
            cell.changed |= holdings.bits(Place::Register(reg)) != before;
        }
        let is_discarded = holdings.simulator.so_far().discarded[lane];
        Snapshot {
            step,
            last: self.trail.len(),
            lane,
            sentence: self.sentence(
                step,
                stalls(&holdings) - stalls_before,
                line,
                (mask >> lane & 1 == 0).then_some(lane),
            ),
            code: compilation.code.output.clone(),
            line,
            mask,
            visits: self.visits(step),
            registers,
            slots: scene.slots(),
            pending: scene.pending(),
            cycles: holdings.simulator.cycles(),
            stalls: stalls(&holdings),
            results: if is_discarded { Vec::new() } else { self.results(&scene) },
            is_discarded,
            inputs: self.inputs(compilation, lane),
            divergence: self.divergence,
            finding: self.finding.clone(),
        }
    }

    fn sentence(&self, step: usize, stalled: u64, line: Option<u32>, idle_lane: Option<usize>) -> String {
        let past = match step.checked_sub(1).map(|last| self.trail[last]) {
            None => "Nothing has run yet.".to_owned(),
            Some(line) if stalled > 0 => {
                format!("Line {line} ran after a stall of {}.", counted(stalled, "cycle"))
            }
            Some(line) => format!("Line {line} ran."),
        };
        let next = match (line, idle_lane) {
            _ if step == DEBUG_STEPS && !self.finished => {
                format!("The debugger stops at {DEBUG_STEPS} steps.")
            }
            (Some(line), Some(lane)) => format!("Line {line} is next, and lane {lane} sits it out."),
            (Some(line), None) => format!("Line {line} is next."),
            (None, _) if self.finished => "The run has ended.".to_owned(),
            (None, _) => "The call stack is full.".to_owned(),
        };
        format!("{past} {next}")
    }

    fn visits(&self, step: usize) -> Vec<Option<u32>> {
        let mut visits = vec![None; self.trail.iter().max().map_or(0, |&line| line as usize)];
        let next = (step + 1).min(self.trail.len());
        for at in (next..self.trail.len()).chain(0..next) {
            visits[self.trail[at] as usize - 1].get_or_insert(at as u32);
        }
        visits
    }

    fn results(&self, scene: &Scene) -> Vec<(String, String)> {
        let outputs = &scene.holdings.simulator.so_far().outputs[scene.lane];
        let listed = outputs.iter().enumerate().skip(outputs.len().saturating_sub(MOST_LISTED));
        let result = |(index, output): (usize, &Output)| {
            let name = self.result_names[scene.lane].get(index).cloned();
            let notation = match (scene.notation, self.result_types.get(index)) {
                (Notation::Auto, Some(Type::I32)) => Notation::Integer,
                (Notation::Auto, Some(Type::F32)) => Notation::Float,
                (chosen, _) => chosen,
            };
            (name.unwrap_or_else(|| format!("result {}", index + 1)), notation.spell(output.bits, false))
        };
        listed.map(result).collect()
    }
}

fn used_registers(compilation: &Compilation) -> Vec<Reg> {
    let mut used = Vec::new();
    for function in &compilation.code.program.functions {
        let operands = function.body.iter().flat_map(|inst| inst.operands());
        used.extend(operands.filter_map(|operand| function.vars[operand.var()?].register));
        for array in function.arrays.values() {
            used.extend((0..array.len as usize).filter_map(|index| Some(array.base?.plus(index))));
        }
    }
    SortedSet::from_iter(used).into_vec()
}

struct Scene<'a> {
    compilation: &'a Compilation,
    holdings: &'a Holdings<'a>,
    step: usize,
    lane: usize,
    notation: Notation,
}

impl Scene<'_> {
    fn register_name(&self, reg: Reg) -> String {
        self.compilation.code.program.register_name(reg, &self.compilation.machine.target)
    }

    fn cell(&self, place: Place) -> Cell {
        let (holdings, hazards) = (self.holdings, &self.compilation.machine.target.hazards);
        let holding = holdings.holding(place);
        let spell = |bits| self.notation.spell(bits, holding.is_some_and(|holding| holding.is_float));
        let landing = holdings.simulator.outstanding().into_iter().rfind(|operation| {
            operation.register.map(Place::Register) == Some(place)
                && hazards[operation.hazard].has(Dependency::Raw)
                && operation.issue.mask >> self.lane & 1 == 1
        });
        let read_next = holdings.upcoming.is_some_and(|issue| {
            let args = &self.compilation.code.program.functions[issue.function].body[issue.inst].args;
            args.iter().any(|&arg| holdings.place(issue, arg) == Some(place))
        });
        Cell {
            place: match place {
                Place::Register(reg) => self.register_name(reg),
                Place::Slot { slot, .. } => format!("[{slot}]"),
            },
            holds: holding
                .and_then(|holding| holdings.name(holding))
                .map(|(name, is_old)| (name.to_owned(), is_old)),
            value: spell(holdings.bits(place)),
            meanwhile: landing.map(|operation| self.notation.spell(operation.before[self.lane], false)),
            changed: self.step > 0 && holding.is_some_and(|holding| holding.step == self.step),
            read_next,
        }
    }

    /// Those of the function that is running.
    fn slots(&self) -> Vec<Cell> {
        let Some(issue) = self.holdings.upcoming else { return Vec::new() };
        let body = &self.compilation.code.program.functions[issue.function].body;
        let slots: SortedSet<u32> =
            body.iter().flat_map(|inst| inst.operands()).filter_map(Operand::slot).collect();
        slots
            .iter()
            .take(MOST_LISTED)
            .map(|&slot| self.cell(Place::Slot { depth: issue.depth, slot }))
            .collect()
    }

    fn pending(&self) -> Vec<String> {
        let mut sentences = Vec::new();
        for operation in self.holdings.simulator.outstanding() {
            let line = line_of(self.compilation, operation.issue);
            let is_result = self.compilation.machine.target.hazards[operation.hazard].guards_results();
            let sentence = match operation.register.map(|reg| self.register_name(reg)) {
                Some(register) if is_result => format!("line {line} has yet to write {register}"),
                Some(register) => format!("line {line} has yet to read {register}"),
                None => format!("line {line} has yet to take effect"),
            };
            if operation.issue.mask >> self.lane & 1 == 1 && !sentences.contains(&sentence) {
                sentences.push(sentence);
            }
        }
        sentences
    }
}
