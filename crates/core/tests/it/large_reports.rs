//! The index and the parcels make a large report quick to use, and change nothing that it says.

use regscope_core::generate::{self, Shape};
use regscope_core::pipeline::{Request, compile_program};
use regscope_explain::report;
use regscope_ir::settings::Settings;
use regscope_ir::targets::Target;
use regscope_view::report::{Report, Subject};

use crate::common::compilation_of;

fn program(statements: u32) -> String {
    let shape =
        Shape { statements, values: 12, control_flow: true, gotos: true, tuples: true, constraints: false };
    let code = generate::program(1, shape, &Target::from_setting("adreno").unwrap());
    format!("#! target=adreno regs=10\n{code}")
}

fn answers(report: &Report) -> Vec<String> {
    let lines = 0..report.code.len() + 2;
    let kinds = [Subject::Value, Subject::SourceLine, Subject::Row, Subject::CodeLine, |at| {
        Subject::Edge(at, at + 1)
    }];
    let subjects =
        lines.clone().flat_map(|at| kinds.map(|kind| kind(at))).filter(|&subject| report.has(subject));
    let described =
        subjects.map(|subject| format!("{:?} {}", report.related(subject), report.why(Some(subject))));
    described.chain(lines.map(|line| format!("{:?}", report.written_line(line, "r0.x = r0.y")))).collect()
}

#[test]
fn the_index_changes_no_answer() {
    let source = program(80);
    let own = compilation_of(&source, &Settings::default()).unwrap();
    let request = Request { allocated: Some(&own.code.output), ..Request::default() };
    let pasted = compile_program(&source, &Settings::default(), &request).unwrap();
    for compilation in [&own, &pasted] {
        let mut report = report::of_program(compilation, &source);
        let expected = answers(&report);
        report.make_index();
        assert_eq!(answers(&report), expected);
    }
}

#[test]
fn parcels_make_the_same_report_again() {
    let source: String = (0..17_000).map(|at| format!("v{} = v{at} + a\n", at + 1)).collect();
    let mut report =
        report::of_source(&format!("in a, v0\n{source}ret v17000"), &Settings::default()).unwrap();
    let whole = format!("{report:?}");
    assert!(report.needs_parcels());
    let parcels: Vec<_> = std::iter::from_fn(|| report.take_parcel()).collect();
    assert!(!report.needs_parcels());
    parcels.into_iter().rev().for_each(|parcel| report.put_back(parcel));
    assert!(format!("{report:?}") == whole);
}
