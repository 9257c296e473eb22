//! The way of LLVM's MIR: its own allocation is checked, or one of Regscope's allocators makes another.

mod places;
mod sentences;

use regscope_backend::alloc::{self, Allocation, Trace};
use regscope_backend::analysis::Flow;
use regscope_backend::budget;
use regscope_ir::listing::{Facts, Kernel};
use regscope_ir::settings::Config;
use regscope_ir::targets::{Machine, UNKNOWN};
use regscope_ir::{Error, Function, Lines, Program, Result, Var};
use regscope_judge::check::{Fault, check_pairing};
use regscope_readers::mir::{self, MachineFunction, Module};

use self::sentences::{Teller, doubt};
use super::judge::Author;
use super::listing::{with_inputs, written_code};
use super::{Code, Compilation, Pending, Request, Source};

pub fn make(source: &str, mut config: Config, request: &Request) -> Result<Compilation<Pending>> {
    let reallocates = config.options.reallocate || request.mend;
    let allocated = request.allocated.filter(|_| !reallocates);
    let mut module = mir::read(source, allocated, &config.target, config.entry.as_deref())?;
    config.target = module.target().clone();
    config.budgets.resize(config.target.files.len(), None);
    config.options.reallocate = reallocates;

    let flows = module.functions.iter_mut().map(|own| with_inputs(&mut own.before.function));
    let flows = flows.collect::<Result<Vec<_>>>()?;
    let functions = module.functions.iter().map(|own| own.before.function.clone()).collect();
    let mut input = Program { listing: Some(source.into()), ..module.blank.with_functions(functions) };
    // LLVM's result took no notice of a budget.
    config.budgets.iter_mut().filter(|_| !reallocates).for_each(|budget| *budget = None);
    let mut machine = config.machine(&input);
    let mut facts = Facts {
        kernels: vec![Kernel::default(); flows.len()],
        aliases: module.aliases(),
        ..Facts::default()
    };
    let (code, author) = if reallocates {
        if let Some(error) = module.functions.iter().find_map(|own| refusal(own, &input)) {
            return Err(error);
        }
        for (function, flow) in input.functions.iter().zip(&flows) {
            require_nothing_clobbered(function, flow, &machine)?;
        }
        machine = budget::meet_least(&input, &flows, machine, &config)?;
        (reallocate(&module, &mut input, &flows, &machine, &config, request)?, Author::Compiler)
    } else {
        facts.unchecked = unchecked(&module);
        facts.extents = module.functions.iter().filter_map(|own| own.extents).collect();
        let (code, faults) = as_llvm_left_it(module, &input, [source, allocated.unwrap_or(source)]);
        (code, Author::Pasted(faults))
    };
    let source = Source::of_listing(input, flows, facts);
    Ok(Compilation { config, machine, warnings: Vec::new(), source, code, findings: Pending(author) })
}

fn refusal(own: &MachineFunction, input: &Program) -> Option<Error> {
    let cause = own.before.obstacle.clone()?;
    let name = own.before.function.name.map_or("", |name| &input.symbols[name]);
    let advice = if input.functions.len() > 1 { "; `entry` picks one function" } else { "" };
    let message = format!("Regscope's allocators cannot take `{name}`: {}{advice}", cause.message);
    Some(Error { message, ..cause })
}

/// No allocation is right for code that reads a register which its call has overwritten.
fn require_nothing_clobbered(function: &Function, flow: &Flow, machine: &Machine) -> Result<()> {
    let mut outcome = Ok(());
    flow.liveness.walk_back(function, &flow.cfg, |_, inst, live| {
        let is_clobbered = |reg| machine.is_clobbered_by_calls(reg);
        let is_lost = |&&var: &&Var| {
            function.vars[var].register.is_some_and(is_clobbered) && !inst.defs.contains(&var.into())
        };
        if inst.clobbers()
            && let Some(&var) = live.vars().iter().find(is_lost)
        {
            let cause = format!("`{}` is read after this call, which overwrites it", function.name_of(var));
            outcome = Err(Error::at(inst.span, format!("Regscope's allocators cannot take this: {cause}")));
        }
    });
    outcome
}

/// With LLVM's names, which are those of the variables.
fn name_registers(code: &mut Program, module: &Module) {
    let target = module.target();
    let name = |reg| mir::sigilled(target, reg);
    code.registers =
        (0..target.register_count() as u16).map(regscope_ir::Reg).map(|reg| (reg, name(reg))).collect();
    for var in code.functions.iter_mut().flat_map(|function| function.vars.values_mut()) {
        var.register.into_iter().for_each(|reg| var.name = name(reg));
    }
}

fn reallocate(
    module: &Module,
    input: &mut Program,
    flows: &[Flow],
    machine: &Machine,
    config: &Config,
    request: &Request,
) -> Result<Code> {
    let (mut functions, mut allocations) = (Vec::new(), Vec::new());
    for (function, flow) in input.functions.iter_mut().zip(flows) {
        // LLVM saves callee-saved registers in a later pass. Without a name, a function does not either.
        let name = function.name.take();
        let planned = alloc::plan(function, flow, machine, &config.options, &mut Trace::default())?;
        functions.push(Function { name, ..planned.write(machine, &config.options) });
        allocations.push(planned.into_allocation(!request.without_views));
        function.name = name;
    }
    let output = module.print(&mut functions);
    let mut program = Program { listing: Some(output.as_str().into()), ..input.with_functions(functions) };
    name_registers(&mut program, module);
    Ok(Code { allocations, ..written_code(program, output) })
}

/// `texts` are those of the two sides.
fn as_llvm_left_it(mut module: Module, input: &Program, texts: [&str; 2]) -> (Code, Vec<Fault>) {
    let lines = texts.map(Lines::new);
    let (mut functions, mut allocations, mut faults) = (Vec::new(), Vec::new(), Vec::new());
    let has_table = module.target().name != UNKNOWN;
    for (index, own) in module.functions.iter_mut().enumerate() {
        let demands = own.paired.as_ref().map(|paired| check_pairing(&paired.pairing)).unwrap_or_default();
        let name = own.before.function.name.map_or("", |name| &input.symbols[name]);
        faults.extend(
            Teller {
                function: index,
                name,
                own,
                texts,
                lines: &lines,
                has_table,
                is_alone: input.functions.len() == 1,
            }
            .all(&demands),
        );
        let Some(after) = own.after.take() else {
            functions.push(input.functions[index].clone());
            allocations.push(Allocation::default());
            continue;
        };
        let mut code = after.function;
        allocations.push(places::annotate(&mut code, own.paired.as_ref(), demands));
        functions.push(code);
    }
    if let Some(first) = module.lone.first() {
        let more = match module.lone.len() - 1 {
            0 => String::new(),
            count => format!(", nor {count} more"),
        };
        faults.push(doubt(
            0,
            0,
            format!("`{first}` is not here both before and after allocation{more}, so it is left out."),
        ));
    }
    let is_own_source = module.functions.iter().all(|own| own.extents.is_none());
    let mut program = Program { listing: Some(texts[1].into()), ..input.with_functions(functions) };
    name_registers(&mut program, &module);

    let code = written_code(program, texts[1].to_owned());
    (Code { allocations, is_own_source, is_as_written: true, ..code }, faults)
}

fn unchecked(module: &Module) -> Vec<String> {
    let target = module.target();
    let table = target.mir.clone().unwrap_or_default();
    let has_logs = module.functions.iter().all(|own| own.is_of_log);
    let verified = if has_logs { "Register classes are" } else { "Register classes and tied operands are" };
    let sentences = [
        Some(format!("{verified} not checked; `-verify-machineinstrs` does that.")),
        Some(
            "What MIR leaves undefined may hold anything, such as the upper half after `undef %0.sub_32bit`."
                .to_owned(),
        ),
        table
            .rematerializable
            .is_none()
            .then(|| "Any instruction that reads no register is taken for a constant.".to_owned()),
        (table.masks.is_empty() && target.convention.is_some()).then(|| {
            "A call whose mask has only a name is taken to keep the target's callee-saved registers."
                .to_owned()
        }),
        (target.name == "riscv32").then(|| {
            "Registers are taken to have 32 bits. If this is RV64, set the target `riscv`.".to_owned()
        }),
        table.unchecked,
    ];
    sentences
        .into_iter()
        .flatten()
        .filter(|_| module.functions.iter().any(|own| own.extents.is_some()))
        .collect()
}
