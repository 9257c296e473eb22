//! What any command-line tool owes its user: help, quiet pipes, and no crash on the deepest input.

use regscope_ir::limits::NESTING;

use crate::common::Folder;

#[test]
fn help_lists_every_setting() {
    let help = Folder::new().expect(0, "alloc --help").stdout;
    assert!(regscope_ir::settings::OPTIONS.iter().all(|option| help.contains(option.key)), "{help}");
}

#[test]
fn each_command_has_examples_whose_flags_it_takes() {
    let folder = Folder::new();
    for command in ["alloc", "run", "check", "reduce", "link", "lesson", "exercise", "grade"] {
        let help = folder.expect(0, &format!("{command} --help")).stdout;
        let examples: Vec<&str> = help.lines().filter_map(|line| line.strip_prefix("  regscope ")).collect();
        assert!(!examples.is_empty(), "{help}");
        for example in examples {
            let message = folder.run(example.split('>').next().unwrap()).stderr;
            assert!(!message.contains("try '--help'"), "{example}: {message}");
        }
    }
}

#[test]
fn a_closed_pipe_keeps_the_status_and_says_nothing() {
    let folder = Folder::new();
    let closed = || std::io::pipe().unwrap().1;
    for args in ["alloc sum.ir", "link sum.ir", "exercise sum.ir", "--help"] {
        let output = folder.command(args).stdout(closed()).output().unwrap();
        assert_eq!((output.status.code(), &output.stderr[..]), (Some(0), &[][..]), "{args}");
    }
    assert_eq!(folder.command("alloc missing.ir").stderr(closed()).status().unwrap().code(), Some(2));
}

#[test]
fn the_deepest_nesting_fits_the_stack() {
    let folder = Folder::new();
    let nest = |open: &str, depth| format!("{}x{}", open.repeat(depth), ")".repeat(depth));
    folder.write("deep.ir", format!("out {}", nest("x + f(", NESTING)));
    folder
        .write("deep.frag", format!("in float x; out float y; void main() {{ y = {}; }}", nest("abs(", 250)));
    folder.expect(0, "alloc deep.ir");
    folder.expect(0, "alloc deep.frag");
}

#[test]
fn results_are_spelled_in_their_own_type() {
    let folder = Folder::new();
    folder.write("edges.ir", "in x: f32, n\nout x / 0.0, x * 1e30, x * 0.0, n + 1");
    let text = folder.expect(0, "run edges.ir --in x=1 --in n=1065353215").stdout;
    let values: Vec<&str> = text.lines().take(4).map(|line| line.split(' ').nth(2).unwrap()).collect();
    assert_eq!(values, ["inf", "1e30", "0.0", "1065353216"], "{text}");
}
