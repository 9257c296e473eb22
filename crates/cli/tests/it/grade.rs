//! A lecturer makes an exercise with the `regscope` binary, and grades what a class hands in.

use regscope_view::exercise::{Answers, Part};
use regscope_view::link::Link;

use crate::common::Folder;

fn folder() -> Folder {
    let folder = Folder::new();
    folder.write("sum.ir", "in a, b\nc = a + b\nret c\n");
    folder
}

#[test]
fn a_class_is_graded_into_a_csv_without_formulas() {
    let folder = folder();
    let url = folder.expect(0, "exercise sum.ir --regs=2 --parts=edges,decisions --max-spills=0").stdout;
    let exercise = Link::decode(&url).unwrap();
    let moves = "simplify:a simplify:b simplify:c color:c:r2 color:b:r2 color:a:r1";
    let answers = Answers {
        name: "=1+1;@SUM(A1)\n-2".into(),
        edges: vec![["b".into(), "a".into()]],
        moves: moves.split(' ').map(str::to_owned).collect(),
        hints: 2,
        ..Answers::default()
    };
    let right = Link { answers: Some(answers), ..exercise.clone() };
    let roomy = Link { settings: right.settings.clone().with("regs", 3), ..right.clone() }.encode();
    let (right, untouched) = (right.encode(), exercise.encode());
    let lines = [
        "\u{feff}Name,Link".to_owned(),
        format!("\"Student, One\",https://example.org/{right}"),
        format!("two: {roomy}"),
        String::new(),
        format!("+three\t{}", &right[..60]),
        "four,".to_owned(),
        format!("five;{untouched}"),
    ];
    folder.write("class.csv", lines.join("\r\n"));

    let text = folder.expect(0, &format!("grade {url} class.csv {right}")).stdout;
    let mut reader = csv::ReaderBuilder::new().has_headers(false).from_reader(text.as_bytes());
    let rows: Vec<csv::StringRecord> = reader.records().map(Result::unwrap).collect();
    let starts: Vec<String> =
        rows.iter().map(|row| row.iter().take(8).collect::<Vec<_>>().join("|")).collect();
    assert_eq!(
        starts,
        [
            "name|result|edges|decisions|spills|copies|registers|hints",
            "Student, One|passed|right|right|0|0|2|2",
            "two|changed|right|right|0|0|2|2",
            "'+three|unreadable||||||",
            "four|unreadable||||||",
            "five|failed|1 wrong|unfinished||||0",
            "'=1+1,@SUM(A1) -2|passed|right|right|0|0|2|2",
        ]
    );
    assert!(
        rows[2][11].contains("`regs`") && rows[3][11].contains("cut off") && &rows[3][10] == "class.csv:5"
    );
    assert!(rows.iter().flatten().all(|cell| !cell.starts_with(['=', '+', '-', '@'])));
}

#[test]
fn a_number_gives_an_exercise() {
    let new =
        |number| folder().expect(0, &format!("exercise --new=scan --size=medium --number {number}")).stdout;
    assert!(new("7") == new("7") && new("7") != new("8"));
    assert_eq!(Link::decode(&new("7")).unwrap().exercise.unwrap().parts, [Part::LiveOut, Part::Decisions]);
}

#[test]
fn what_cannot_be_set_or_graded_is_refused() {
    let folder = folder();
    let url = folder.expect(0, "exercise sum.ir").stdout;
    folder.refuses("grade sum.ir sum.ir", &["not an exercise"]);
    folder.refuses(&format!("grade {url} missing.csv"), &["cannot read missing.csv"]);
    folder.refuses("exercise sum.ir --allocator=ssa --parts=decisions", &["leaves no decisions"]);
    folder.refuses("exercise sum.ir --parts=edges --max-spills=1", &["needs the part"]);
    folder.refuses("exercise --new=spill --regs=9", &["cannot be used with"]);
    let demanding = folder.run("exercise sum.ir --max-registers=1");
    assert!(demanding.stderr.contains("miss the goal of at most 1 register"));
}
