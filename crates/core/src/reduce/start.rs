//! The forms in which a case can start to shrink, the most promising first.

use std::rc::Rc;

use regscope_ir::Program;
use regscope_ir::settings::{Config, Language, Settings, target_word};
use regscope_judge::check::counterpart;

use super::Original;
use super::draft::{Draft, Id};
use crate::pipeline::{Compilation, Compiled};

pub fn drafts(original: Original, compiled: &Compiled, fixed_keys: &[&'static str]) -> Vec<Draft> {
    let allocated = if compiled.is_machine_code() { None } else { original.allocated };
    let blank = |without: &[&str]| Draft {
        settings: settings(compiled, without),
        target: Rc::new(compiled.config().target.clone()),
        programs: Vec::new(),
        texts: Vec::new(),
        is_listing: false,
        turned: Default::default(),
        fixed_keys: fixed_keys.to_vec(),
    };
    if compiled.config().options.language.is_listing() {
        let pair = compiled.program().and_then(|done| super::mir::lines(original.source, done));
        return vec![Draft {
            texts: vec![pair.unwrap_or_else(|| lines(original.source))],
            is_listing: true,
            ..blank(&[])
        }];
    }
    let of_reader = ["language", "stage", "entry"];
    let mut drafts = Vec::new();
    if let Some(compilation) = compiled.program().filter(|own| own.source.read.notation.is_none()) {
        let code = allocated.map(|_| &compilation.code.program);
        // The reducer drops `raw` with the other settings, where the case reads the same without it.
        let printed = || {
            let draft = blank(&of_reader);
            Draft { settings: draft.settings.with("raw", "on"), ..draft }
        };
        let mut prepared = printed();
        prepared.settings.set("passes", "off");
        drafts.push(with_programs(prepared, compilation.source.without_phis(), code, compilation));
        // A fault of a pass needs the program from before it.
        if code.is_none() {
            drafts.push(with_programs(printed(), &compilation.source.read, None, compilation));
        }
    }
    if !compiled.config().options.language.needs_front_end() {
        let texts = std::iter::once(original.source).chain(allocated).map(lines).collect();
        drafts.push(Draft { texts, ..blank(&[]) });
    }
    drafts
}

fn lines(text: &str) -> Vec<(Id, String)> {
    let lines = text.trim_start_matches('\u{feff}').split(['\n', '\r']);
    let kept = lines.filter(|line| !line.trim().is_empty() && !line.trim_start().starts_with("#!"));
    (0..).zip(kept.map(|line| format!("{line}\n"))).collect()
}

/// The settings that differ from the defaults, spelled so that they can be dropped one by one.
fn settings(compiled: &Compiled, without: &[&str]) -> Settings {
    let config = compiled.config();
    let mut settings = compiled.settings().with("target", target_word(&config.target_setting));
    let off = config.target.rules.iter().zip(&config.rules).filter(|(_, on)| !**on);
    settings.set("hazards", off.fold("all".to_owned(), |list, (rule, _)| format!("{list},-{}", rule.name)));
    settings.0.retain(|key, _| !without.contains(&key.as_str()));

    let mut basis = settings.clone();
    basis.0.retain(|key, _| key == "target" || key == "language" && config.options.language != Language::Ir);
    let defaults = Config::of(&basis).map(|config| config.spelled_out(&[])).unwrap_or_default();
    settings.0.retain(|key, value| basis.get(key).is_some() || defaults.get(key) != Some(value));
    settings
}

fn with_programs(mut draft: Draft, source: &Program, code: Option<&Program>, of: &Compilation) -> Draft {
    let mut ids = 0..;
    let mut fresh = || -> Id { ids.next().unwrap_or_default() };
    let mut source_ids: Vec<Vec<Option<Id>>> =
        source.functions.iter().map(|function| vec![None; function.body.len()]).collect();
    let mut numbered_code = code.cloned();
    if let (Some(code), Some(numbered)) = (code, &mut numbered_code) {
        for (index, function) in numbered.functions.iter_mut().enumerate() {
            let matched = &of.findings.matches[index];
            let source_ids = &mut source_ids[counterpart(source, code, index).unwrap_or(0)];
            let mut next = 0;
            for (at, inst) in function.body.iter_mut().enumerate() {
                let found = matched.get(at).copied().flatten();
                let Some(partner) = found.map(|found| found.inst).or((at == 0).then_some(0)) else {
                    inst.origin.inst = fresh();
                    continue;
                };
                // The source's copies on the way get their ids here, to keep the order.
                for id in source_ids.iter_mut().take(partner + 1).skip(next) {
                    id.get_or_insert_with(&mut fresh);
                }
                next = next.max(partner + 1);
                inst.origin.inst = source_ids[partner].unwrap_or_default();
                draft.turned.extend(found.filter(|found| found.is_turned).map(|_| inst.origin.inst));
            }
        }
    }
    let mut source = source.clone();
    let insts = source.functions.iter_mut().flat_map(|function| &mut function.body);
    for (inst, id) in insts.zip(source_ids.into_iter().flatten()) {
        inst.origin.inst = id.unwrap_or_else(&mut fresh);
    }
    draft.programs = std::iter::once(source).chain(numbered_code).collect();
    // Without a name, a label goes with the last jump to it.
    draft.functions().for_each(|function| function.labels.values_mut().for_each(String::clear));
    draft
}
