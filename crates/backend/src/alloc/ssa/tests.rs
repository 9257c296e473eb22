//! Keeps two claims of the module's documentation true: the worked example, and the theorem.

use cranelift_entity::EntityRef;
use regscope_core::generate::{self, Shape};
use regscope_core::pipeline::{Request, compile_program};
use regscope_ir::settings::Settings;
use regscope_ir::targets::Target;

use super::code::Code;
use super::ids::{BlockId, InstId};
use super::registers::{Resident, Saved};
use super::scan::Scan;
use crate::alloc::Trace;
use crate::alloc::constraints::Constraints;
use crate::analysis::{Flow, peak_pressure};

fn with_registers(count: u32) -> Settings {
    Settings::default().with("allocator", "ssa").with("regs", count)
}

/// The program, the table of states and the code, from the head of `deferred.rs`.
fn worked_example() -> [String; 3] {
    let head = include_str!("deferred.rs").lines().filter_map(|line| line.strip_prefix("//! "));
    let head = head.collect::<Vec<_>>().join("\n");
    let blocks = head.split("```text\n").skip(1).map(|block| block.split("\n```").next().unwrap().to_owned());
    blocks.collect::<Vec<_>>().try_into().unwrap()
}

/// One row of the example's table.
fn state(scan: &Scan, line: &str) -> String {
    let name = |resident: Resident, is_open: bool| {
        format!("{}{} ", scan.code.function.name_of(resident.var), if is_open { "?" } else { "" })
    };
    let (mut w, mut s) = (String::new(), String::new());
    for resident in scan.registers.residents() {
        w += &name(resident, resident.tentative.is_some());
        if resident.saved != Saved::No {
            s += &name(resident, resident.saved != Saved::Yes);
        }
    }
    let mut row = format!("{line:16}{w:8}{s:8}");
    for resident in scan.boundaries.at_entry(BlockId::new(1)) {
        let record = match (scan.deferrals.is_kept(resident), scan.deferrals.is_saved(resident)) {
            (false, false) => "open",
            (true, false) => "confirmed",
            (false, true) => "store",
            (true, true) => "confirmed, store",
        };
        row += &format!("{record:22}");
    }
    row.trim_end().to_owned()
}

#[test]
fn the_worked_example_passes_through_the_states_that_it_shows() {
    let [source, table, _] = worked_example();
    let done = compile_program(&source, &with_registers(2), &Request::default()).unwrap();
    let function = done.source.input.entry();
    let flow = Flow::of(function).unwrap();
    let constraints = Constraints::new(function, &flow, &done.machine, &done.config.options);
    let (code, mut trace) = (Code::of(&constraints, &done.machine), Trace::default());
    let mut scan = Scan::new(&code, &done.machine, &constraints, &[], &mut trace);

    let (mut lines, mut rows) = (source.lines(), Vec::new());
    for block in code.reverse_postorder() {
        scan.enter_block(block);
        for at in InstId::range(code.block(block).insts()) {
            scan.visit(at);
            // The function's first and last instructions, for its inputs and results, have no line.
            if at != InstId::FIRST
                && let Some(line) = lines.next()
            {
                rows.push(state(&scan, line));
            }
        }
        scan.leave_block(block);
    }
    assert_eq!(rows, table.lines().skip(1).collect::<Vec<_>>());
}

#[test]
fn the_worked_example_ends_in_the_code_that_it_shows() {
    let [source, _, code] = worked_example();
    let output = compile_program(&source, &with_registers(2), &Request::default()).unwrap().code.output;
    assert_eq!(output.trim_end(), format!("registers r1..r2\n{code}"));
}

#[test]
fn the_peak_pressure_is_enough_and_one_less_is_not() {
    let shape = Shape {
        statements: 40,
        values: 8,
        control_flow: true,
        gotos: true,
        tuples: false,
        constraints: false,
    };
    for seed in 0..40 {
        let source = generate::program(seed, shape, &Target::from_setting("textbook").unwrap());
        let roomy = compile_program(&source, &with_registers(32), &Request::default()).unwrap();
        let function = roomy.source.input.entry();
        let peak = peak_pressure(function, &Flow::of(function).unwrap(), &roomy.machine, 0);
        let spills = |registers| {
            compile_program(&source, &with_registers(registers), &Request::default())
                .unwrap()
                .code
                .allocations[0]
                .spills
                .len()
        };
        assert_eq!(spills(peak), 0, "{source}");
        assert_ne!(spills(peak - 1), 0, "{source}");
    }
}
