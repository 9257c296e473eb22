//! What the `ssa` allocator leaves out: needless stores, reloads and moves.

use regscope_core::Verdict;
use regscope_ir::Op;

use crate::common::{checked, code, right};

const CROWDED: &str = "u = ldc k\nout u\na = mem[0]\nb = mem[1]\nout a + b\nout u";

#[test]
fn a_uniform_is_loaded_again_instead_of_spilled() {
    let remade = right(CROWDED, "allocator=ssa regs=2 remat=on");
    assert_eq!(
        (remade.stats().spills, remade.code.output.matches("ldc k").count()),
        (0, 2),
        "{}",
        remade.code.output
    );
    assert_eq!(right(CROWDED, "allocator=ssa regs=2 remat=off").stats().spills, 1);
}

#[test]
fn a_uniform_that_loses_its_register_unread_is_loaded_only_where_it_is_used() {
    let compilation = right(&CROWDED.replacen("out u\n", "", 1), "allocator=ssa regs=2 remat=on");
    assert_eq!(compilation.code.output.matches("ldc k").count(), 1);
    assert!(code(&compilation).starts_with("r1 = mem[0]") || code(&compilation).starts_with("r2 = mem[0]"));
}

#[test]
fn the_checker_rejects_a_load_of_another_uniform() {
    let output = right(CROWDED, "allocator=ssa regs=2 remat=on").code.output;
    let (before, after) = output.rsplit_once("ldc k").unwrap();
    for other in ["ldc j", "fldc k", "ldc k, 1"] {
        assert_eq!(
            checked(CROWDED, &format!("{before}{other}{after}"), "").findings.faults.len(),
            1,
            "{other}"
        );
    }
    assert_eq!(checked(CROWDED, &output, "").verdict(), Verdict::Ok);
}

#[test]
fn an_input_that_loses_its_register_unread_arrives_in_memory() {
    let stats =
        right("in x\na = mem[0]\nb = mem[1]\nout a + b\nout x", "allocator=ssa regs=2").findings.stats;
    assert_eq!((stats.spills, stats.reloads), (0, 1));
}

#[test]
fn a_value_that_a_cold_arm_evicts_is_reloaded_in_that_arm() {
    let source = "in x\nn = 100\nloop {\nout x\nif n == 50 {\na = mem[0]\nb = mem[1]\nout a + b\n}\n\
                  n = n - 1\nif n == 0 { break }\n}";
    let compilation = right(source, "allocator=ssa regs=3");
    let runs = compilation.code.program.entry().body.iter().zip(&compilation.findings.actual.counts[0]);
    let reloads = runs.filter(|(inst, _)| inst.op == Op::Mov && inst.args[0].slot().is_some());
    assert_eq!(reloads.map(|(_, &count)| count).sum::<u32>(), 1, "{}", compilation.code.output);
}

#[test]
fn the_ends_of_copies_in_different_arms_share_a_register() {
    let source = "in c\nif c {\np = mem[0]\nq = mem[1]\nout p + q\nr = mem[2]\n} else {\n\
                  p2 = mem[3]\nq2 = mem[4]\ns = mem[5]\nout p2 + q2\nr = s\n}\nout r";
    assert_eq!(right(source, "allocator=ssa regs=3").stats().moves, 0);
}

#[test]
fn a_per_wave_result_is_not_stored_on_its_way_out() {
    let compilation =
        crate::common::right("uniform a, b\nx = a\ny = b\nret x, y", "allocator=ssa target=gfx9");
    assert!(
        compilation.code.output.contains("ret s") && !compilation.code.output.contains("spill"),
        "{}",
        compilation.code.output
    );
}
