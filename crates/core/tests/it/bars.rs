//! The timeline's bars of the `ssa` allocator, held against its final code.
//!
//! After each instruction, the source gets an `out` of every live value, and the code an `out` of the
//! place that the value's bar shows. The checker then proves that these agree on every path.

use regscope_backend::alloc::Location;
use regscope_backend::analysis::Position;
use regscope_core::generate;
use regscope_core::pipeline::Compilation;
use regscope_ir::settings::Settings;
use regscope_ir::targets::{BUILT_IN, Target};
use regscope_ir::{Function, Inst, Op, Opcode, Operand, VarInfo};
use regscope_judge::check::{FaultKind, check};

use crate::common::{compilation_of, least_budget, programs, random_shape};

/// Puts an `out` of each of an instruction's probes after it.
fn add_probes(function: &mut Function, probes: Vec<Vec<Operand>>) {
    for (inst, probes) in std::mem::take(&mut function.body).into_iter().zip(probes) {
        let span = inst.span;
        function.body.push(inst);
        function
            .body
            .extend(probes.into_iter().map(|probe| Inst::new(Op::Plain(Opcode::Out), [], [probe], span)));
    }
}

fn operand_at(code: &mut Function, location: Location) -> Option<Operand> {
    match location {
        Location::Register(reg) => {
            Some(code.vars.push(VarInfo { register: Some(reg), ..VarInfo::default() }).into())
        }
        Location::Slot(slot) => Some(Operand::Slot(slot)),
        Location::Constant => None,
    }
}

/// The first place at which a bar is untrue.
fn untrue_bar(done: &Compilation) -> Option<String> {
    let (mut source, mut code) = (done.source.input.clone(), done.code.program.clone());
    for (index, (source, code)) in source.functions.iter_mut().zip(&mut code.functions).enumerate() {
        let (flow, locations) = (&done.source.flows[index], &done.code.allocations[index].locations);
        let live = flow.liveness.per_instruction(source, &flow.cfg);
        let (mut values, mut places) =
            (vec![Vec::new(); source.body.len()], vec![Vec::new(); code.body.len()]);
        for (own, matched) in done.findings.matches[index].iter().enumerate() {
            let Some(at) = matched.map(|matched| matched.inst).filter(|&at| at < live.len()) else {
                continue;
            };
            for &var in live[at].1.iter().filter(|_| !source.body[at].op.ends_block()) {
                let segment = locations[var].iter().rfind(|segment| segment.from <= Position::write(at));
                if let Some(place) = operand_at(code, segment.expect("a live value has a bar").location) {
                    values[at].push(var.into());
                    places[own].push(place);
                }
            }
        }
        add_probes(source, values);
        add_probes(code, places);
    }
    // A probe may break a constraint or meet a hazard, which says nothing of the bars.
    let faults = check(&source, &code, &done.machine, true).faults;
    faults.iter().find_map(|fault| match fault.kind {
        FaultKind::Constraint(_) | FaultKind::OpenHazard { .. } => None,
        FaultKind::WrongValue { inst, .. } => {
            let function = &source.functions[fault.function];
            let name = function.name_of(function.body[inst].arg_vars().next().unwrap());
            let before = code.functions[fault.function].body[..fault.inst].iter();
            let at =
                before.filter(|inst| inst.op != Op::Plain(Opcode::Out) || !inst.values.is_empty()).count();
            Some(format!("`{name}` after line {}", done.code.lines[fault.function][at - 1]))
        }
        _ => panic!("{fault:?}"),
    })
}

#[test]
fn each_value_is_where_its_bar_says() {
    let mut moved = 0;
    for seed in programs(300) {
        let (name, _) = BUILT_IN[seed as usize % BUILT_IN.len()];
        let source = generate::program(seed, random_shape(seed), &Target::from_setting(name).unwrap());
        let settings =
            Settings::default().with("target", name).with("allocator", "ssa").with("remat", seed % 2);
        let settings = settings.clone().with("regs", least_budget(&source, &settings) + seed as u32 % 5);
        let done = compilation_of(&source, &settings).unwrap();
        if let Some(place) = untrue_bar(&done) {
            panic!(
                "seed {seed}: {place}\n#! {}\n{source}\n{}",
                crate::common::pairs(&settings),
                crate::common::findings(&done)
            );
        }
        moved += done.code.allocations[0].locations.values().filter(|segments| segments.len() > 1).count();
    }
    assert!(moved > 100, "{moved}");
}

#[test]
fn a_bar_that_misses_a_spill_is_noticed() {
    let mut done =
        crate::common::right("x = mem[2]\na = mem[0]\nb = mem[1]\nout a + b\nout x", "allocator=ssa regs=2");
    assert_eq!(untrue_bar(&done), None);
    done.code.allocations[0].locations.values_mut().for_each(|segments| segments.truncate(1));
    assert!(untrue_bar(&done).unwrap().starts_with("`x` after"));
}
