//! Every result that a built-in lesson states is the compiler's, and a faulty lesson is told where.

use std::fs;
use std::path::PathBuf;

use regscope_core::Verdict;
use regscope_core::pipeline::{Request, compile_program, compile_with};
use regscope_explain::lesson::check as check_lesson;
use regscope_view::lesson::{
    BUILT_IN, Bookmark, Example, Lesson, MUSEUM, Mistake, Page, Run, Scene, text_for_link,
};
use regscope_view::link::{Link, SAFE_LENGTH};
use serde_json::json;

fn root() -> PathBuf {
    PathBuf::from(env!("CARGO_MANIFEST_DIR")).join("../..")
}

fn read((name, title, _): (&str, &str, &str)) -> Lesson {
    let text = fs::read_to_string(root().join(format!("lessons/{name}.lesson"))).unwrap();
    let lesson = Lesson::read(&text).unwrap_or_else(|mistake| panic!("{name}: {mistake}"));
    assert_eq!(lesson.title, title);
    lesson
}

fn course() -> impl Iterator<Item = Lesson> {
    BUILT_IN.into_iter().map(read)
}

fn built_in() -> impl Iterator<Item = Lesson> {
    course().chain([read(MUSEUM)])
}

/// A lesson whose first page has a program of three lines. `rest` starts on line 9.
fn one_page(rest: &str) -> String {
    format!("regscope lesson 1\n# T\n## P\n```program\nin a, b\nc = a * b\nret c, a\n```\n{rest}")
}

fn mistakes(rest: &str) -> Vec<String> {
    let lesson = Lesson::read(&one_page(rest)).unwrap();
    check_lesson(&lesson).iter().map(Mistake::to_string).collect()
}

#[test]
fn every_stated_result_holds() {
    let mistakes = built_in().flat_map(|lesson| {
        check_lesson(&lesson).into_iter().map(move |mistake| format!("{}, {mistake}", lesson.title))
    });
    assert_eq!(mistakes.collect::<Vec<_>>(), [""; 0]);
    assert_eq!(fs::read_dir(root().join("lessons")).unwrap().count(), BUILT_IN.len() + [MUSEUM].len());
}

#[test]
fn each_page_and_each_thing_to_try_states_a_result_and_no_figure_goes_unchecked() {
    for lesson in course() {
        assert!(lesson.pages.iter().all(|page| !page.tries.is_empty()), "{}", lesson.title);
        for scene in lesson.scenes() {
            assert!(scene.claims().count() > 0, "{}", scene.title);
            for paragraph in &scene.prose {
                let plain = paragraph.iter().map(|run| if let Run::Text(text) = run { text } else { "_" });
                let plain = plain.collect::<String>().to_lowercase();
                let words: Vec<_> = plain.split_whitespace().collect();
                let is_figure = |word: &str| word.starts_with(|first: char| first.is_ascii_digit());
                assert!(words.windows(2).all(|pair| !is_figure(pair[1]) || pair[0] == "line"), "{plain}");
            }
        }
    }
}

fn states(scene: &Scene, facts: &str) -> bool {
    let model = Lesson::read(&one_page(facts)).unwrap();
    scene.claims().any(|claim| model.pages[0].opening.claims().any(|other| other.1 == claim.1))
}

#[test]
fn fewer_registers_than_the_pressure_are_explained() {
    for lesson in course() {
        for scene in lesson.scenes() {
            let Example { source, settings, .. } = &scene.example;
            let Ok(compiled) = compile_with(source, settings, &Request::default()) else { continue };
            if compiled.stats().registers < compiled.stats().max_live && compiled.spilled().is_empty() {
                assert!(states(scene, "[?](pressure)"), "{}", scene.title);
            }
        }
    }
}

#[test]
fn a_thing_to_try_is_not_credited_with_the_registers_that_its_page_took_already() {
    let registers = |Scene { example, .. }: &Scene| {
        compile_with(&example.source, &example.settings, &Request::default()).unwrap().stats().registers
    };
    for Page { opening, tries } in course().flat_map(|lesson| lesson.pages) {
        for tried in tries.iter().filter(|tried| states(tried, "[?](registers)")) {
            assert_ne!(registers(tried), registers(&opening), "{}", tried.title);
        }
    }
}

#[test]
fn a_page_that_is_cut_out_for_a_link_is_the_same_page() {
    let inheriting = one_page("```allocated\nregisters r1\n```\n## Next\nreplace: c, a\nwith: a");
    for whole in built_in().chain([Lesson::read(&inheriting).unwrap()]) {
        let text = whole.text.replacen("\n## ", "\nshare: page\n## ", 1);
        for (page, Page { tries, .. }) in whole.pages.iter().enumerate() {
            for tried in (0..tries.len()).map(Some).chain([None]) {
                let bookmark = Bookmark { page, tried };
                let cut = Lesson::read(&text_for_link(&text, bookmark)).unwrap();
                let [was, is] = [&whole, &cut].map(|lesson| lesson.scene(bookmark));
                assert_eq!((cut.pages.len(), &cut.title, &is.title), (1, &whole.title, &was.title));
                assert_eq!(format!("{:?}", is.example), format!("{:?}", was.example));
                assert_eq!((is.prose.len(), is.footnotes.len()), (was.prose.len(), was.footnotes.len()));
            }
        }
    }
}

#[test]
fn a_link_to_any_built_in_page_is_of_a_safe_length() {
    for lesson in built_in() {
        for page in 0..lesson.pages.len() {
            let bookmark = Bookmark { page, tried: None };
            let text = text_for_link(&lesson.text, bookmark);
            assert_eq!(text == lesson.text, lesson.title != MUSEUM.1);
            // The other half is room for the settings and a pinned target.
            assert!(Link { lesson: Some(text), ..lesson.link(bookmark) }.encode().len() < SAFE_LENGTH / 2);
        }
    }
}

#[test]
fn every_claim_would_fail_if_it_were_changed() {
    for mut lesson in built_in() {
        let scenes =
            lesson.pages.iter_mut().flat_map(|page| page.tries.iter_mut().chain([&mut page.opening]));
        let mut claims = 0;
        for run in scenes.flat_map(|scene| scene.prose.iter_mut().flatten()) {
            if let Run::Claim { stated, .. } = run {
                stated.push('1');
                claims += 1;
            }
        }
        assert_eq!(check_lesson(&lesson).len(), claims, "{}", lesson.title);
    }
}

#[test]
fn a_wrong_claim_is_told_the_answer() {
    assert_eq!(mistakes("https://example.org says\nthis: a * b * t[i] (so far)"), [""; 0]);
    assert_eq!(mistakes("[Two](registers), [`b`, a](live-in 2), [nothing](spilled)"), [""; 0]);
    assert_eq!(
        mistakes("[3](registers)\n[a](live-out 2)\n[a](live-in 7)"),
        [
            "line 9: `registers` is 2, not 3",
            "line 10: `live-out 2` is a, c, not a",
            "line 11: line 7 of the program has no instruction"
        ]
    );
}

#[test]
fn a_refusal_or_wrong_code_must_be_foreseen() {
    assert!(mistakes("settings: regs=1")[0].starts_with("line 3: the example is refused"));
    assert_eq!(mistakes("settings: regs=1\n[refused](verdict) below [2](least)"), [""; 0]);
    let clobber = "```allocated\nregisters r1, r2\nin r1, r2\nr1 = r1 * r2\nret r1, r1\n```\n";
    assert!(mistakes(clobber)[0].contains("code is wrong"));
    assert_eq!(mistakes(&format!("{clobber}[wrong](verdict)")), [""; 0]);
}

#[test]
fn a_fault_is_claimed_by_its_kind_and_line() {
    let clobber = "```allocated\nregisters r1, r2\nin r1, r2\nr1 = r1 * r2\nret r1, r1\n```\n";
    let mistakes = |claims: &str| mistakes(&format!("{clobber}{claims}"));
    assert_eq!(mistakes("[Line 3](culprit) spoils [line 4](fault value)"), [""; 0]);
    assert_eq!(
        mistakes("[Line 4](culprit) spoils [line 3](fault value)"),
        ["line 15: `culprit` is line 3, not Line 4", "line 15: `fault value` is line 4, not line 3"]
    );
    assert!(mistakes("[line 4](fault raw)")[0].contains("no `fault value` claim covers this: Line 4"));
}

/// `every_stated_result_holds` checks the kinds and lines that the exhibits name.
#[test]
fn every_exhibit_is_wrong_to_both_judges_and_its_mended_form_right() {
    let museum = read(MUSEUM);
    let judge = |scene: &Scene| {
        let Example { source, allocated, settings, .. } = &scene.example;
        let request = Request { allocated: Some(allocated.as_deref().unwrap()), ..Request::default() };
        compile_program(source, settings, &request).unwrap()
    };
    let mut faults = 0;
    for (index, Page { opening, tries }) in museum.pages.iter().enumerate() {
        let (title, shown) = (&opening.title, judge(opening));
        let [mended] = &tries[..] else { panic!("{title} has one switch") };
        assert_eq!(mended.example.source, opening.example.source, "{title}");
        assert_eq!(mended.example.settings, opening.example.settings, "{title}");
        assert_eq!(judge(mended).verdict(), Verdict::Ok, "{title}");
        let has_label =
            |label: &str| opening.footnotes.iter().flatten().any(|run| *run == Run::Emphasis(label.into()));
        assert!(has_label("Reconstruction") && (has_label("Read in") || has_label("Reported in")), "{title}");
        if title.starts_with("Extra") {
            assert_eq!(shown.verdict(), Verdict::Ok, "{title}");
            continue;
        }
        assert!(
            opening.names_faults() && !shown.findings.faults.is_empty() && shown.difference().is_some(),
            "{title}"
        );
        assert_eq!(
            museum.link(Bookmark { page: index, tried: None }).view["selection"],
            json!({ "fault": 0 })
        );
        faults += 1;
    }
    assert!(faults >= 12);
}

#[test]
fn a_faulty_file_is_refused_with_its_line() {
    for (text, line, message) in [
        (String::new(), 1, "starts with the line"),
        ("\nregscope lesson 2".into(), 2, "has format 2"),
        ("regscope lesson 1\n# T".into(), 1, "no pages"),
        ("regscope lesson 1\n# T\nHello".into(), 3, "start a page"),
        ("regscope lesson 1\n# T\n## P\nHello".into(), 3, "no `program`"),
        (one_page("setings: regs=2"), 9, "did you mean `settings`"),
        (one_page("share: page"), 9, "before the first page"),
        (one_page("show: graph"), 9, "no pane `graph`"),
        (one_page("step: allocator 0"), 9, "count from 1"),
        (one_page("One\n[2](registres)"), 10, "did you mean `registers`"),
        (one_page("[a](live-in)"), 9, "needs a line"),
        (one_page("[line 2](fault late)"), 9, "needs a kind"),
        (one_page("```program\nret 1"), 9, "not closed"),
        (one_page("### Try\nreplace: a\nwith: b"), 10, "once, not 3 times"),
        (one_page("### Try\nreplace: a * b\n\n"), 11, "`with:`"),
        (one_page("### Try\nreplace: a * b"), 10, "`with:`"),
        (one_page(&"## More\n".repeat(200)), 208, "at most 200"),
        (one_page(&"x".repeat(256 << 10)), 1, "at most 256 KiB"),
    ] {
        let mistake = Lesson::read(&text).unwrap_err();
        assert!(mistake.line == line && mistake.message.contains(message), "{message}: {mistake}");
    }
}

#[test]
fn a_page_builds_on_the_last_and_a_try_on_its_page() {
    let text = one_page(
        "settings: regs=3\nshow: input\nveil: allocated\n### Try\nsettings: hints=off\n\
         replace: a * b\nwith: a + b\n## Next\nstep: allocator 3",
    );
    let lesson = Lesson::read(&format!("\u{feff}{}", text.replace('\n', "\r\n"))).unwrap();
    let tried = lesson.link(Bookmark { page: 0, tried: Some(0) });
    assert!(tried.source.contains("a + b") && tried.settings.0.len() == 2 && tried.view["veiled"].is_null());
    let last = lesson.link(Bookmark { page: 99, tried: Some(99) });
    assert!(last.source.contains("a * b") && last.settings.0.len() == 1);
    assert_eq!(last.view["steps"], json!({ "walk": "allocation", "step": 2 }));
    assert_eq!(last.view["hidden"], json!(["intervals", "interference", "allocated"]));
    assert_eq!(Link::decode(&last.encode()).unwrap().lesson, Some(text));
}

#[test]
fn the_example_in_the_manual_holds() {
    let manual = fs::read_to_string(root().join("docs/lessons.md")).unwrap();
    let lesson = Lesson::read(manual.split("````").nth(1).unwrap()).unwrap();
    assert_eq!(check_lesson(&lesson), []);
}
