//! Links into the manual, which xtask/src/manual makes from docs/. Its tests follow every place named in src/.

use regscope_ir::settings::Language;
use regscope_view::report::{Blame, Problem};
use yew::prelude::*;

/// `place` is a page of docs/ without `.md`, and perhaps an anchor: `glossary#pressure`.
pub fn link(place: &str, label: &str) -> Html {
    let (page, anchor) = place.split_at(place.find('#').unwrap_or(place.len()));
    // A new tab, so that the work stays in view.
    html! { <a class="action" href={format!("manual/{page}.html{anchor}")} target="_blank">{label}</a> }
}

/// A link to what helps with an error.
pub fn about_problem(problem: &Problem, language: Language) -> Html {
    link(&place_of(problem, language), "Manual")
}

fn place_of(problem: &Problem, language: Language) -> String {
    let place = match (problem.blame, problem.remedy.as_ref().map(|(key, _)| key.as_str())) {
        (Blame::Worker, _) => "accessibility#when-something-goes-wrong",
        (Blame::Settings, _) if problem.message.contains("target") => "targets#targets",
        (Blame::Settings, _) => "settings#settings",
        (Blame::Program, Some(key)) if key.starts_with("regs") => "allocators#the-least-budget",
        (Blame::Program, Some(key)) => return format!("settings#{key}"),
        (Blame::Program, None) if problem.in_allocated => "checking#machine-code",
        (Blame::Program, None) => match language {
            Language::Ir => "language#statements",
            Language::Tgsi => "tgsi#what-may-be-pasted",
            Language::Wgsl => "shaders#wgsl",
            Language::Glsl => "glsl#what-is-read",
            Language::Spirv => "shaders#spir-v",
            Language::Amdgpu => "assembly#amdgpu",
            Language::Aco => "assembly#acos-dumps",
            Language::Mir => "mir",
            Language::Ir3 => "assembly#ir3",
            Language::X86 | Language::Riscv | Language::Mips | Language::Iloc => "notations#assembly",
            Language::Bril | Language::Llvm | Language::C | Language::Intervals => "notations#what-is-read",
            Language::Graph => "graphs#a-graph-alone",
        },
    };
    place.to_owned()
}

#[cfg(all(test, not(target_family = "wasm")))]
mod tests {
    use regscope_explain::report;
    use regscope_ir::settings::Settings;

    use super::*;

    #[test]
    fn an_error_leads_to_its_subject() {
        let sum = "in a, b\nret a + b";
        for (source, settings, language, place) in [
            ("ret (", "", Language::Ir, "language#statements"),
            ("@fragment fn f( {", "language=wgsl", Language::Wgsl, "shaders#wgsl"),
            (sum, "regs=1", Language::Ir, "allocators#the-least-budget"),
            (sum, "regs=99999", Language::Ir, "settings#settings"),
            ("#! colesce=none\nret 1", "", Language::Ir, "settings#settings"),
            (sum, "force-spill=z", Language::Ir, "settings#force-spill"),
            (sum, "target=z80", Language::Ir, "targets#targets"),
            (sum, "target={}", Language::Ir, "targets#targets"),
        ] {
            let problem = report::of_source(source, &Settings::parse(settings).unwrap()).err().unwrap();
            assert_eq!(place_of(&problem, language), place, "{problem}");
        }
        let in_own_code = Problem::new(regscope_ir::Error::new("no").in_allocated_code(""), sum);
        assert_eq!(place_of(&in_own_code, Language::Glsl), "checking#machine-code");
        assert_eq!(place_of(&Problem::default(), Language::Ir), "accessibility#when-something-goes-wrong");
    }
}
