//! Pinned links on the command line, for shaders too, and the kept ones with their verdicts.

use std::process::Command;

use regscope_core::link::Link;
use regscope_core::target::BUILT_IN;
use serde_json::Value;
use tempfile::TempDir;

const SHADERS: [&str; 3] = ["shaders/julia.wgsl", "shaders/sunset.frag", "mesa/skin.vert"];

fn example(name: &str) -> String {
    format!("{}/../../examples/{name}", env!("CARGO_MANIFEST_DIR"))
}

/// The exit status, standard output and standard error.
fn run(args: &[&str]) -> (i32, String, String) {
    let output =
        Command::new(env!("CARGO_BIN_EXE_regscope")).args(args).env("NO_COLOR", "1").output().unwrap();
    let [stdout, stderr] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
    (output.status.code().unwrap(), stdout, stderr)
}

fn json(args: &[&str]) -> Value {
    let (_, stdout, stderr) = run(&[args, &["--json"]].concat());
    serde_json::from_str(&stdout).unwrap_or_else(|_| panic!("{stderr}"))
}

fn saved(folder: &TempDir, text: &str) -> String {
    let path = folder.path().join("case.regscope");
    std::fs::write(&path, text).unwrap();
    path.display().to_string()
}

#[test]
fn a_pinned_shader_keeps_its_faults_when_its_source_no_longer_compiles() {
    let (folder, mut wrong) = (TempDir::new().unwrap(), 0);
    for (index, (target, _)) in BUILT_IN.iter().enumerate() {
        let shader = example(SHADERS[index % SHADERS.len()]);
        let made = json(&["link", &shader, "--pin", "--target", target, "--hazards", "none"]);
        let link = Link::decode(made["link"].as_str().unwrap()).unwrap();
        let aged = Link { source: "no longer a shader".into(), ..link };
        let judged = json(&["check", &saved(&folder, &aged.encode())]);
        for key in ["verdict", "output"] {
            assert_eq!(judged[key], made[key], "{key} of {shader} on {target}");
        }
        // The simulator's sentences have no line. They name results as the program does, which here is the pin.
        let proved = |case: &Value| {
            Vec::from_iter(
                case["faults"]
                    .as_array()
                    .unwrap()
                    .clone()
                    .into_iter()
                    .filter(|fault| !fault["line"].is_null()),
            )
        };
        assert_eq!(proved(&judged), proved(&made), "{shader} on {target}");
        wrong += usize::from(made["verdict"] == "wrong");
    }
    assert!(wrong >= 2);
}

#[test]
fn every_command_honours_a_pin_and_a_new_link_keeps_the_source() {
    let (status, url, _) = run(&["link", &example("gcd.ir"), "--pin"]);
    let (_, _, stderr) = run(&["check", url.trim()]);
    assert_eq!((status, stderr.as_str()), (0, ""));
    let aged = Link { source: "ret 7".into(), ..Link::decode(&url).unwrap() };
    for command in ["alloc", "run", "check", "link"] {
        let (status, _, stderr) = run(&[command, &aged.encode()]);
        assert!(status == 0 && stderr.contains("the pinned one is used"), "{command}: {stderr}");
    }
    assert_eq!(Link::decode(&run(&["link", &aged.encode()]).1).unwrap().source, "ret 7");
}

#[test]
fn a_bug_reports_command_reproduces_it() {
    let (status, report, _) = run(&["link", &example("texels.ir"), "--hazards", "none", "--report"]);
    let command = report.lines().find_map(|line| line.strip_prefix("regscope check '")).expect(&report);
    let link = command.trim_end_matches('\'');
    assert_eq!((status, run(&["check", link]).0), (1, 1));
    assert_eq!(Link::decode(link).unwrap().view["selection"]["fault"], 0);
}

#[test]
fn an_error_in_allocated_code_shows_that_files_line() {
    let folder = TempDir::new().unwrap();
    let (status, _, stderr) =
        run(&["check", &example("gcd.ir"), &saved(&folder, "registers r1\nr1 = = 2\n")]);
    assert!(status == 2 && stderr.contains("case.regscope:2:6"), "{stderr}");
}

#[test]
fn kept_links_keep_their_verdicts() {
    let kept: Vec<Value> = serde_json::from_str(include_str!("../../core/tests/links/v1.json")).unwrap();
    let pinned: Vec<_> = kept.iter().filter(|entry| entry["verdict"].is_string()).collect();
    assert!(!pinned.is_empty());
    for entry in pinned {
        let judged = json(&["check", entry["url"].as_str().unwrap()]);
        assert_eq!(judged["verdict"], entry["verdict"], "{}", entry["about"]);
        assert_eq!(judged["faults"][0]["line"], entry["fault_line"], "{}", entry["about"]);
    }
}
