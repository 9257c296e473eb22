//! Pinned links on the command line, for shaders too, and the kept ones with their verdicts.

use regscope_ir::targets::BUILT_IN;
use regscope_view::link::Link;
use serde_json::Value;

use crate::common::Folder;

const SHADERS: [&str; 3] = ["shaders/julia.wgsl", "shaders/sunset.frag", "mesa/skin.vert"];

#[test]
fn a_pinned_shader_keeps_its_faults_when_its_source_no_longer_compiles() {
    let (folder, mut wrong) = (Folder::new(), 0);
    for (index, (target, _)) in BUILT_IN.iter().enumerate() {
        let shader = folder.example(SHADERS[index % SHADERS.len()]);
        let outcome = folder.run(&format!("link {shader} --pin --target {target} --hazards none --json"));
        let made: Value = serde_json::from_str(&outcome.stdout).expect(&outcome.stderr);
        let link = Link::decode(made["link"].as_str().unwrap()).unwrap();
        folder.write("aged.regscope", Link { source: "no longer a shader".into(), ..link }.encode());
        let judged = folder.json(outcome.status, "check aged.regscope");
        for key in ["verdict", "output"] {
            assert_eq!(judged[key], made[key], "{key} of {shader} on {target}");
        }
        // The simulator's sentences have no line. They name results as the program does, which here is the pin.
        let proved = |case: &Value| -> Vec<Value> {
            case["faults"]
                .as_array()
                .unwrap()
                .iter()
                .filter(|fault| !fault["line"].is_null())
                .cloned()
                .collect()
        };
        assert_eq!(proved(&judged), proved(&made), "{shader} on {target}");
        wrong += usize::from(made["verdict"] == "wrong");
    }
    assert!(wrong >= 2);
}

#[test]
fn every_command_honours_a_pin_and_a_new_link_keeps_the_source() {
    let folder = Folder::new();
    let url = folder.expect(0, &format!("link {} --pin", folder.example("gcd.ir"))).stdout;
    assert_eq!(folder.expect(0, &format!("check {url}")).stderr, "");
    let aged = Link { source: "ret 7".into(), ..Link::decode(&url).unwrap() }.encode();
    for command in ["alloc", "run", "check", "link"] {
        let stderr = folder.expect(0, &format!("{command} {aged}")).stderr;
        assert!(stderr.contains("the pinned one is used"), "{command}: {stderr}");
    }
    assert_eq!(Link::decode(&folder.expect(0, &format!("link {aged}")).stdout).unwrap().source, "ret 7");
}

#[test]
fn a_bug_reports_command_reproduces_it() {
    let folder = Folder::new();
    let report =
        folder.expect(1, &format!("link {} --hazards none --report", folder.example("texels.ir"))).stdout;
    let command = report.lines().find_map(|line| line.strip_prefix("regscope check '")).expect(&report);
    let link = command.trim_end_matches('\'');
    folder.expect(1, &format!("check {link}"));
    assert_eq!(Link::decode(link).unwrap().view["selection"]["fault"], 0);
}

#[test]
fn an_error_in_allocated_code_shows_that_files_line() {
    let folder = Folder::new();
    folder.write("code.ir", "registers r1\nr1 = = 2\n");
    folder.refuses("check sum.ir code.ir", &["code.ir:2:6"]);
}

#[test]
fn kept_links_keep_their_verdicts() {
    let kept: Vec<Value> = serde_json::from_str(include_str!("../../../core/tests/links/v1.json")).unwrap();
    let pinned: Vec<_> = kept.iter().filter(|entry| entry["verdict"].is_string()).collect();
    assert!(!pinned.is_empty());
    for entry in pinned {
        let status = i32::from(entry["verdict"] == "wrong");
        let judged = Folder::new().json(status, &format!("check {}", entry["url"].as_str().unwrap()));
        assert_eq!(judged["verdict"], entry["verdict"], "{}", entry["about"]);
        assert_eq!(judged["faults"][0]["line"], entry["fault_line"], "{}", entry["about"]);
    }
}
