//! `regscope grade` reads what forms, course systems, spreadsheets and mail make of a class's links.

use std::fs;

use regscope_view::link::Link;

use crate::common::Folder;

/// Both were written by release 0.1.0. The answer is right, and has the name Ana Ruiz.
const HOMEWORK: &str = include_str!("../grading/homework-0.1.txt");
const ANSWER: &str = include_str!("../grading/answer-0.1.txt");

fn answer_with(change: impl FnOnce(&mut Link)) -> String {
    let mut link = Link::decode(ANSWER).unwrap();
    change(&mut link);
    link.url("https://example.org/regscope/")
}

/// Puts links in place of the words that stand for them.
fn filled(text: &str) -> String {
    text.replace("LINK", ANSWER.trim())
        .replace("HOMEWORK", HOMEWORK.trim())
        .replace("CUT", &ANSWER[..200])
        .replace("WRONG", &answer_with(|link| link.answers.as_mut().unwrap().edges.clear()))
        .replace("OTHER", &answer_with(|link| link.source = "ret a".into()))
}

fn folder(class: impl AsRef<[u8]>) -> Folder {
    let folder = Folder::new();
    folder.write("homework.txt", HOMEWORK);
    folder.write("class.csv", class);
    folder
}

/// Each row's cells under the `titles`. Bars separate both.
#[track_caller]
fn columns(folder: &Folder, args: &str, titles: &str) -> Vec<String> {
    let text = folder.expect(0, &format!("grade homework.txt {args}")).stdout;
    let mut reader = csv::Reader::from_reader(text.as_bytes());
    let heading = reader.headers().unwrap().clone();
    let column =
        |title| heading.iter().position(|own| own == title).unwrap_or_else(|| panic!("{title}: {text}"));
    let columns: Vec<usize> = titles.split('|').map(column).collect();
    let row =
        |row: csv::StringRecord| columns.iter().map(|&column| &row[column]).collect::<Vec<_>>().join("|");
    reader.records().map(Result::unwrap).map(row).collect()
}

#[track_caller]
fn check(class: &str, titles: &str, rows: &[&str]) {
    assert_eq!(columns(&folder(filled(class)), "class.csv", titles), rows, "{class}");
}

fn case(name: &str) -> Vec<u8> {
    fs::read(format!("{}/tests/grading/{name}.csv", env!("CARGO_MANIFEST_DIR"))).unwrap()
}

#[track_caller]
fn check_case(name: &str, titles: &str, rows: &[&str]) {
    check(&String::from_utf8(case(name)).unwrap(), titles, rows);
}

fn wrapped(link: &str) -> String {
    let lines: Vec<_> = link.trim().as_bytes().chunks(72).map(|line| str::from_utf8(line).unwrap()).collect();
    lines.join("\n")
}

#[test]
fn links_of_the_first_release_get_the_row_that_it_gave_them() {
    let text = folder(ANSWER).expect(0, "grade homework.txt class.csv").stdout;
    let lines: Vec<_> = text.lines().collect();
    let heading =
        "name,result,live-out,edges,decisions,spills,copies,registers,hints,refusals,name in link,from,note";
    assert!(lines.len() == 2 && lines[0].starts_with(heading), "{text}");
    assert!(
        lines[1].starts_with("Ana Ruiz,passed,right,right,right,0,0,2,1,3,Ana Ruiz,class.csv:1,"),
        "{text}"
    );
}

#[test]
fn a_line_break_in_quotes_starts_no_record() {
    check_case("line_break", "name|result|Comment|from", &["Ana|passed|It was hard. Thanks!|class.csv:2"]);
    let class = "Name,Link\r\n\r\n\"A\r\nB\",LINK\r\n,\r\n\r\nC,WRONG\r\n";
    check(class, "name|result|from", &["A B|passed|class.csv:3", "C|failed|class.csv:7"]);
}

#[test]
fn a_first_student_without_a_link_is_no_heading() {
    check_case("no_heading", "name|result", &["ana@uni.edu|unreadable", "Bo|passed"]);
    for first in ["Ana,", "Ana,no link", "Ana,forgot my name", "Ana,CUT"] {
        check(&format!("{first}\nBo,LINK"), "name|result", &["Ana|unreadable", "Bo|passed"]);
    }
    check("Ana: no link\nBo: LINK", "result", &["unreadable", "passed"]);
    check("Ana,HOMEWORK\nBo,LINK", "name|result", &["Ana|failed", "Bo|passed"]);
}

#[test]
fn a_heading_is_no_student() {
    check_case("hash_heading", "name|result|Student #", &["Ana|passed|17"]);
    for heading in ["Nom,Lien", "Nachname,Abgabe", "ФИО,Работа", "学生姓名,作业", "이름,과제", "Who,URL"]
    {
        check(&format!("{heading}\nAna,LINK"), "name|result", &["Ana|passed"]);
    }
    check("Your link\nLINK", "name|result", &["Ana Ruiz|passed"]);
    check(
        "Homework 3,\n\nName,Link\nAna,LINK\nName,Link\nBo,WRONG",
        "name|result",
        &["Ana|passed", "Bo|failed"],
    );
    check("Name,Link\nAna,\nBo,later", "name|result", &["Ana|unreadable", "Bo|unreadable"]);
}

#[test]
fn a_heading_in_an_unknown_language_gets_a_row_until_it_is_named() {
    let form = folder(filled("Ordua,Posta,Esteka\n2027-01-02 09:15,bo@uni.edu,LINK"));
    assert_eq!(columns(&form, "class.csv", "result"), ["unreadable", "passed"]);
    assert_eq!(columns(&form, "class.csv --heading 1", "name|Ordua"), ["bo@uni.edu|2027-01-02 09:15"]);
    let unclear = folder(filled("Izena,Esteka\nBo,LINK"));
    assert!(columns(&unclear, "class.csv", "note")[0].ends_with("give --heading 1."));
    assert_eq!(columns(&unclear, "class.csv --heading 1", "name|Izena"), ["Bo|Bo"]);
    assert_eq!(
        columns(&folder(filled("Name,\"?\"\nBo,LINK")), "class.csv --heading 0", "name"),
        ["Name", "Bo"]
    );
    unclear.refuses("grade homework.txt class.csv --heading 9", &["no record"]);
}

#[test]
fn a_forms_columns_are_kept_apart() {
    let row = "Ana Ruiz|passed|2027/01/02 9:15:02 AM EST|ana@uni.edu|Ana Ruiz";
    check_case("forms", "name|result|Timestamp|Username|Name", &[row]);
    let microsoft = "ID,Start time,Email,Name,Last modified time,Your name,Paste it\n1,1/2/27 9:15,anonymous,,,Bo,LINK\n\
                     2,1/2/27 9:16,anonymous,,,Cy,WRONG";
    check(microsoft, "name|result|ID|duplicate", &["Bo|passed|1|", "Cy|failed|2|"]);
    let moodle = "\u{feff}\"Last name\",\"First name\",\"Email address\",State,\"Response 1\"\n\
                  Li,Bo,bo@uni.edu,Finished,LINK\nLi,Cy,cy@uni.edu,Finished,-";
    check(moodle, "name|result|State", &["Li Bo|passed|Finished", "Li Cy|unreadable|Finished"]);
    let canvas = "name,id,\"81: Solve HOMEWORK and paste your link\",1.0,82: Why?,1.0\n\
                  Bo,7,\"<p><a href=\"\"LINK\"\">CUT…</a></p>\",0.5,So,1";
    check(canvas, "name|result|name in file|1.0|1.0 (column 6)|note", &["Bo|passed|Bo|0.5|1|"]);
}

#[test]
fn every_delimiter_is_found() {
    let rows = ["José Müller|passed", "Li, Bo|passed"];
    for class in [
        "Name;Link\nJosé Müller;LINK\nLi, Bo;LINK;1,5",
        "sep=;\r\nName;Link\r\nJosé Müller;LINK\r\nLi, Bo;LINK",
        "Name\tLink\rJosé Müller\tLINK\rLi, Bo\tLINK",
        "LINK,José Müller\nLINK,\"Li, Bo\"",
    ] {
        check(class, "name|result", &rows);
    }
    check("José Müller: LINK\nLi, Bo <LINK>", "name|result", &["José Müller|passed", "Li Bo|passed"]);
    check("Name,Link\nAna,LINK\nLi, Bo,WRONG", "name|result", &["Ana|passed", "Li Bo|failed"]);
}

#[test]
fn only_utf_8_and_utf_16_are_read() {
    folder(case("excel"))
        .refuses("grade homework.txt class.csv", &["class.csv", "line 2", "UTF-16", "CSV UTF-8"]);
    let wide: Vec<u8> =
        filled("\u{feff}Name\tLink\r\nJosé\tLINK").encode_utf16().flat_map(u16::to_le_bytes).collect();
    assert_eq!(columns(&folder(&wide), "class.csv", "name|result"), ["José|passed"]);
    folder(b"PK\x03\x04\x14\0\0\0").refuses("grade homework.txt class.csv", &["CSV UTF-8"]);
}

#[test]
fn a_quote_that_would_swallow_the_class_is_refused() {
    folder(filled("Ana,LINK\n\"Bo,LINK\nCy,LINK\n"))
        .refuses("grade homework.txt class.csv", &["quote on line 2"]);
}

#[test]
fn a_row_says_why_its_link_has_no_grade() {
    let class =
        "Name,Link\nA,\nB,https://example.org/doc#top\nC,CUT and thanks\nD,OTHER\nE,#v2.abc\nF,HOMEWORK";
    let causes = [
        "unreadable|There is no link.",
        "unreadable|There is no Regscope link in `https://example.org/doc#top`.",
        "unreadable|this link is cut off",
        "changed|The program is not the exercise's.",
        "unreadable|this link is from a newer version",
        "failed|The link holds no answers.",
    ];
    let rows = columns(&folder(filled(class)), "class.csv", "result|note");
    assert!(
        rows.len() == causes.len() && rows.iter().zip(causes).all(|(row, cause)| row.starts_with(cause)),
        "{rows:?}"
    );
}

#[test]
fn a_wrapped_link_is_one_submission() {
    let (whole, cut) = (wrapped(ANSWER), wrapped(&ANSWER[..216]));
    check(
        &format!("Name,Link\nAna,\"{whole}\nThanks\"\nBo,WRONG"),
        "name|result",
        &["Ana|passed", "Bo|failed"],
    );
    let rows = ["Ana|passed", "Bo|unreadable", "Cy|unreadable", "Di|unreadable", "Ed|passed"];
    check(
        &format!("Ana: {whole}\nBo\nCy: {cut}\nDi\nEd: {}", whole.replace('\n', " ")),
        "name|result",
        &rows,
    );
    let quoted = ANSWER.trim().replace(':', "%3A").replace('/', "%2F").replace('#', "%23");
    check(&format!("Ana,https://filter.example.org/?url={quoted}&data=05"), "name|result", &["Ana|passed"]);
}

#[test]
fn several_links_in_a_record_make_one_row() {
    let two_questions =
        "Name,First,Second\nAna,LINK,OTHER\nBo,,OTHER\nCy,OTHER,\nDi,WRONG,\nEd,see right,LINK";
    check(two_questions, "result", &["passed", "unreadable", "changed", "failed", "passed"]);
    check("Ana,LINK HOMEWORK\nBo,LINK LINK", "result|note", &["passed|", "passed|"]);
    let rows = columns(&folder(filled("Ana,LINK or WRONG")), "class.csv", "result|note");
    assert!(rows.len() == 1 && rows[0].starts_with("failed|Of 2 different answers"), "{rows:?}");
}

#[test]
fn duplicates_are_marked_on_every_row() {
    let seen_elsewhere = answer_with(|link| link.view = serde_json::json!({"matrix": true}));
    let class = format!(
        "Name,Email,Link\nAna,ana@uni.edu,WRONG\nAna R.,Ana@uni.edu,LINK\nAna,ana2@uni.edu,CUT\nBo,bo@uni.edu,{seen_elsewhere}"
    );
    let marks = [
        "same student as class.csv:3 (1 of 2)",
        "same student as class.csv:2 (2 of 2), same link as class.csv:5 (1 of 2)",
        "",
        "same link as class.csv:3 (2 of 2)",
    ];
    check(&class, "duplicate", &marks);
}

#[test]
fn files_share_columns_and_a_students_own_file_is_one_row() {
    let folder = folder(filled("Name,Group,Link\nAna,1,LINK"));
    folder.write("late.csv", filled("Link;Group;Name\nWRONG;2;Bo"));
    folder.write("cy.html", filled("<html>\n<body>\n<a href=\"LINK\">LINK</a>\n</body>"));
    folder.write("di.txt", "");
    let rows = columns(&folder, "class.csv late.csv cy.html di.txt", "from|result|Group");
    assert_eq!(
        rows,
        ["class.csv:2|passed|1", "late.csv:2|failed|2", "cy.html|passed|", "di.txt|unreadable|"]
    );
}

#[test]
fn a_students_remark_or_surname_makes_no_heading() {
    for (class, first) in [
        ("Ana,HOMEWORK,late\nBo,LINK,3", "failed"),
        ("Ana,HOMEWORK,sorry will email it\nBo,LINK,ok", "failed"),
        ("Ana,Nama,HOMEWORK\nBo,Li,LINK", "failed"),
        ("Ana,no link,forgot my ID\nBo,LINK,ok", "unreadable"),
        ("Ana,no link,absent\nBo,LINK,2027-01-02", "unreadable"),
        ("Ana: will email it\nBo: LINK", "unreadable"),
        ("Ana Nama,later\nBo,LINK", "unreadable"),
    ] {
        check(class, "result", &[first, "passed"]);
    }
    check("Ana,Li,later\nCy,Nama,later\nBo,Li,LINK", "result", &["unreadable", "unreadable", "passed"]);
}

#[test]
fn every_record_without_a_row_is_named() {
    let folder = folder(filled("Week 3,Spring\nName,Link\nAna,LINK\nName,Link\nBo,LINK"));
    let stderr = folder.expect(0, "grade homework.txt class.csv").stderr;
    for record in ["class.csv:1: `Week 3, Spring`", "class.csv:2: `Name, Link`", "class.csv:4: `Name, Link`"]
    {
        assert!(stderr.contains(record), "{stderr}");
    }
}

#[test]
fn stray_quotes_that_would_merge_students_are_refused() {
    for rest in [
        "\"Bo,WRONG\nCy,LINK\nDi \"D\" X,LINK",
        "\"Bo,WRONG\nCy\",LINK",
        "\"Bo,\n\"Cy,LINK",
        "Bo,\"WRONG\nCy \"C\",LINK",
    ] {
        let folder = folder(filled(&format!("Name,Link\nAna,LINK\n{rest}")));
        folder.refuses("grade homework.txt class.csv", &["quote on line 3"]);
    }
    check("Name,Why,Link\nAna,\" I said\n\"\"no\"\"\n\",LINK", "result|Why", &["passed|I said \"no\""]);
}

#[test]
fn a_row_says_which_of_several_columns_is_graded() {
    let own = "The link in `Link` is graded.";
    let other = format!("{own} `Other` holds another answer, which passes.");
    let taken = "The link in `Other` is graded.";
    for bo in ["", "LINK"] {
        let class = format!("Name,Link,Other\nAna,WRONG,LINK\nBo,LINK,{bo}\nCy,CUT,LINK\nDi,,LINK\nEd,LINK,");
        let rows = columns(&folder(filled(&class)), "class.csv", "result|note");
        let starts = [
            ("failed", &*other),
            ("passed", own),
            ("unreadable", &other),
            ("passed", taken),
            ("passed", own),
        ];
        assert_eq!(rows.len(), starts.len());
        for (row, (result, note)) in rows.iter().zip(starts) {
            assert!(row.starts_with(&format!("{result}|{note}")), "{row}");
        }
    }
    check("Ana,LINK or rather #v1.abc", "result|note", &["passed|Another link here cannot be read."]);
}

#[test]
fn only_the_students_own_columns_say_who_it_is() {
    for class in [
        "Assignment name,Student,Link\nHW3,Bo Li,LINK",
        "Quiz name,Email,Your name,Link\nHW3,bo@uni.edu,Bo Li,LINK",
        "Course name,First name,Last name,Link\nCS1,Bo,Li,LINK",
    ] {
        check(class, "name", &["Bo Li"]);
    }
    check("Bo:LINK\n李明：LINK", "name", &["Bo", "李明"]);
    check("Teacher,Mood,Link\nprof@uni.edu,fine,LINK", "name", &["Ana Ruiz"]);
    let class = "Ana,WRONG,prof@uni.edu\nBo,LINK,prof@uni.edu";
    check(class, "name|duplicate", &["Ana|", "Bo|"]);
    check(&format!("Name,Link,Teacher\n{class}"), "name|duplicate", &["Ana|", "Bo|"]);
}

#[test]
fn a_page_or_a_letter_is_one_row_and_a_list_is_not() {
    let folder = Folder::new();
    folder.write("homework.txt", HOMEWORK);
    folder
        .write("ana.html", filled("<html>\n<a href=\"WRONG\">x</a>\n<p>no, <a href=\"LINK\">y</a>\n</html>"));
    folder.write("bo.txt", filled("Hi,\n\nmy work:\nLINK\n\nThanks,\nBo"));
    folder.write("cy.txt", filled("Hi,\nhere it is: WRONG\nCy"));
    folder.write("list.txt", filled("Di: later\nEd: LINK"));
    let page = "passed|Of 2 different answers here, the last is graded.";
    assert_eq!(columns(&folder, "ana.html", "result|note"), [page]);
    assert_eq!(columns(&folder, "bo.txt", "result|text"), ["passed|Hi, my work: Thanks, Bo"]);
    assert_eq!(columns(&folder, "bo.txt cy.txt", "from|result"), ["bo.txt|passed", "cy.txt|failed"]);
    assert_eq!(columns(&folder, "list.txt", "result"), ["unreadable", "passed"]);
    assert_eq!(columns(&folder, "list.txt list.txt --heading 0", "result").len(), 4);
}

#[test]
fn kept_cells_and_titles_are_no_formulas() {
    check("Name,=A1,Link\nAna,\" \t@SUM(1);=2\n+3\",LINK", "'=A1", &["'@SUM(1),=2 +3"]);
}

#[test]
fn a_name_keeps_its_signs_and_a_fence_is_no_student() {
    check("```csv\nName,Link\nAna & Bo ✅,LINK\n```", "name|result", &["Ana & Bo ✅|passed"]);
}

#[test]
fn a_file_may_be_larger_than_a_program() {
    let class =
        filled(&format!("Name,Essay,Link\n{}", format!("Ana,{},LINK\n", "x".repeat(30_000)).repeat(300)));
    assert_eq!(columns(&folder(class), "class.csv", "result"), ["passed"; 300]);
}
