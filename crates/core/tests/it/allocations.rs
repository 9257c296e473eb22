//! Blessed allocations: each allocator's code for a few programs at a tight budget, so that a diff shows
//! when code gets worse. `UPDATE_EXPECT=1` rewrites the `.txt` files in `tests/allocations`.

use std::fmt::Write;
use std::path::Path;

use expect_test::expect_file;
use regscope_core::{Settings, Verdict, compile};
use regscope_ir::choice::Choice;
use regscope_ir::settings::Allocator;

/// `path` is from the workspace's root. The snapshot opens with a table of figures, and then has the code.
fn blessed(path: &str, settings: &str) {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("../..");
    let source = std::fs::read_to_string(root.join(path)).unwrap();
    let mut table = format!("{path} with {settings}\n\nallocator  spills reloads   moves   waits    nops\n");
    let mut listings = String::new();
    // `trivial` refuses where the others spill.
    for allocator in Allocator::VALUES.iter().filter(|&&allocator| allocator != Allocator::Trivial) {
        let name = allocator.word();
        let summary = compile(&source, &Settings::parse(settings).unwrap().with("allocator", name)).unwrap();
        assert_eq!(summary.verdict(), Verdict::Ok, "{path}, {name}: {:?}", summary.diagnostics);
        let stats = &summary.stats;
        let figures = [stats.stores, stats.reloads, stats.moves, stats.waits, stats.nops];
        writeln!(table, "{name:9}{}", figures.map(|figure| format!("{figure:8}")).concat()).unwrap();
        write!(listings, "\n==== {name}\n{}", summary.output).unwrap();
    }
    let name = Path::new(path).with_extension("txt");
    let snapshot = root.join("crates/core/tests/allocations").join(name.file_name().unwrap());
    expect_file![snapshot].assert_eq(&(table + &listings));
}

#[test]
fn a_value_that_a_loop_does_not_use() {
    blessed("crates/core/tests/allocations/loop.ir", "regs=3");
}

#[test]
fn pressure_in_one_arm_of_a_branch() {
    blessed("crates/core/tests/allocations/diamond.ir", "regs=3");
}

#[test]
fn copies_that_rotate_in_a_loop() {
    blessed("crates/core/tests/allocations/rotate.ir", "regs=4");
}

#[test]
fn values_that_live_across_a_call() {
    blessed("crates/core/tests/allocations/call.ir", "regs=4");
}

#[test]
fn tuples_that_share_a_member() {
    blessed("crates/core/tests/allocations/tuples.ir", "target=adreno regs=4");
}

#[test]
fn a_glsl_shader_that_interpolates() {
    blessed("examples/varyings.frag", "target=gfx9 regs=4");
}

#[test]
fn a_wgsl_shader_with_a_loop() {
    blessed("examples/shaders/julia.wgsl", "target=scoreboard regs=6");
}
