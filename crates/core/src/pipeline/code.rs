//! The three ways to final code: allocate the source, take it as machine code, or read pasted code.
//! Each ends with the checker.

use regscope_backend::alloc::{self, Allocation, Event, Trace};
use regscope_backend::analysis::Flow;
use regscope_backend::passes::jumps;
use regscope_backend::{budget, hazard};
use regscope_ir::decision::Question;
use regscope_ir::settings::{Config, Scope};
use regscope_ir::targets::Machine;
use regscope_ir::{Program, Result};
use regscope_judge::check::{Findings, check, limit_live_slots};

use super::Request;
use crate::chooser::User;
use crate::pasted;

/// What goes into the back end.
pub struct Job<'a> {
    pub source: &'a str,
    pub input: &'a Program,
    pub flows: &'a [Flow],
    pub machine: &'a Machine,
    pub config: &'a Config,
    pub request: &'a Request<'a>,
}

/// What comes out of it. The fields are those of [`crate::Compilation`].
pub struct Code<'a> {
    pub program: Program,
    pub machine: Machine,
    /// The text, if that is judged just as it was given.
    pub as_written: Option<&'a str>,
    pub allocations: Vec<Allocation>,
    pub events: Vec<Event>,
    pub question: Option<Question>,
    pub waits: Vec<Vec<hazard::Inserted>>,
    pub hazard_events: Vec<Vec<hazard::Event>>,
    pub findings: Findings,
}

impl<'a> Job<'a> {
    pub fn allocate(&self) -> Result<Code<'a>> {
        let Job { input, flows, config, request, .. } = *self;
        let untraced = |machine: &Machine| self.allocate_functions(machine, &mut Trace::default());
        let (machine, found) = budget::choose(input, flows, self.machine, config, untraced)?;
        let chooser = User::chooser(input, self.source, &machine, &config.options, request.ask)?;
        let mut trace = Trace::new(request.trace || request.ask, chooser);
        let (program, allocations) = match found {
            Some(found) if !trace.is_on() => found,
            _ => self.allocate_functions(&machine, &mut trace)?,
        };
        let mut code = Code {
            question: trace.finish_choosing(&allocations)?,
            events: trace.events.unwrap_or_default(),
            allocations,
            ..self.unchecked(program, machine)
        };
        self.insert_waits(&mut code);
        code.program.functions.iter_mut().for_each(|function| hazard::add_notes(function, &config.target));
        code.findings = check(input, &code.program, &code.machine, config.options.memory_operands);
        Ok(code)
    }

    /// Machine code is checked against itself: as it was written, or on request with the waits that it lacks.
    pub fn take_machine_code(&self) -> Result<Code<'a>> {
        let Job { input, machine, config, request, .. } = *self;
        limit_live_slots(input)?;
        let mut code = self.unchecked(input.clone(), machine.clone());
        if request.mend && config.options.scope != Scope::Written {
            budget::require_named_registers_fit(input, machine, config)?;
            self.insert_waits(&mut code);
        } else {
            code.as_written = Some(self.source);
            code.hazard_events = vec![Vec::new(); input.functions.len()];
        }
        code.findings = check(&code.program, &code.program, machine, config.options.memory_operands);
        Ok(code)
    }

    pub fn read_pasted(&self, text: &'a str) -> Result<Code<'a>> {
        let is_assignment = pasted::is_assignment(text, self.input, &self.machine.target);
        let code = if is_assignment { self.read_assignment(text) } else { self.read_code(text) };
        code.map_err(|error| error.in_allocated_code(text))
    }

    fn read_code(&self, text: &'a str) -> Result<Code<'a>> {
        let Job { input, config, .. } = *self;
        let (mut program, machine) = pasted::read_code(text, input, &self.budgets_of_source(), config)?;
        limit_live_slots(input).and(limit_live_slots(&program))?;
        let findings = check(input, &program, &machine, config.options.memory_operands);
        let allocations = pasted::describe(input, &mut program, &findings.matches);
        Ok(Code { as_written: Some(text), allocations, findings, ..self.unchecked(program, machine) })
    }

    /// The budget of each file, where the settings or the source's `registers` line give one. The line's is
    /// raised to the least that works, as it is for the allocators.
    fn budgets_of_source(&self) -> Vec<Option<u32>> {
        let Job { input, flows, machine, config, .. } = *self;
        let mut budgets = config.budgets.clone();
        if input.registers.is_empty() {
            return budgets;
        }
        let raised = match input.is_machine_code() {
            true => None,
            false => budget::meet_least(input, flows, machine.clone(), config).ok(),
        };
        for &(reg, _) in &input.registers {
            let (file, _) = machine.target.locate(reg);
            budgets[file].get_or_insert(raised.as_ref().unwrap_or(machine).budgets[file]);
        }
        budgets
    }

    /// An assignment says nothing of waits, so they are inserted. What it spills is used in place.
    fn read_assignment(&self, text: &str) -> Result<Code<'a>> {
        let Job { input, flows, machine, config, .. } = *self;
        let assigned = pasted::assign(text, input, flows, machine, config)?;
        let mut code = self.unchecked(assigned.code, machine.clone());
        code.allocations = vec![assigned.allocation];
        code.waits = code
            .program
            .functions
            .iter_mut()
            .map(|function| hazard::insert(function, config, None))
            .collect();
        code.findings = check(input, &code.program, machine, true);
        code.findings.faults.splice(..0, assigned.flaws);
        Ok(code)
    }

    fn unchecked(&self, program: Program, machine: Machine) -> Code<'a> {
        Code {
            allocations: vec![Allocation::default(); self.input.functions.len()],
            waits: vec![Vec::new(); program.functions.len()],
            program,
            machine,
            as_written: None,
            events: Vec::new(),
            question: None,
            hazard_events: Vec::new(),
            findings: Findings::default(),
        }
    }

    fn allocate_functions(&self, machine: &Machine, trace: &mut Trace) -> Result<(Program, Vec<Allocation>)> {
        let (mut code, mut allocations) = (self.input.with_functions(Vec::new()), Vec::new());
        code.registers = self.input.registers_in_budget(machine);
        for (index, (function, flow)) in self.input.functions.iter().zip(self.flows).enumerate() {
            trace.emit(|| Event::Function(index));
            let (mut allocated, allocation) =
                alloc::allocate(function, flow, machine, &self.config.options, trace)?;
            for var in allocated.vars.values_mut() {
                var.name =
                    var.register.map(|reg| code.register_name(reg, &machine.target)).unwrap_or_default();
            }
            jumps::resolve(&mut allocated);
            code.functions.push(allocated);
            allocations.push(allocation);
        }
        Ok((code, allocations))
    }

    fn insert_waits(&self, code: &mut Code) {
        let is_stepped = self.request.trace && self.input.check_stepped().is_ok();
        for (function, waits) in code.program.functions.iter_mut().zip(&mut code.waits) {
            let mut events = Vec::new();
            *waits = hazard::insert(function, self.config, is_stepped.then_some(&mut events));
            code.hazard_events.push(events);
        }
    }
}
