//! The reader and the checker of MIR, on what llc makes of real C.

mod flags;
mod mutants;
mod running;

use anyhow::Result;
use regscope_conformance::corpus::{LIBRARIES, MirPair, PROCESSORS, functions, llc};
use regscope_core::pipeline::{Compilation, Request, compile_program};
use regscope_ir::settings::Settings;

use crate::suite::{Count, Share, Tally, describe, no_doubt, no_fault};

/// A hundredth may be partial.
const PARTIAL_PER_MILLE: usize = 10;

fn check(before: &str, after: Option<&str>, settings: &str) -> Result<Compilation, String> {
    let settings = Settings::parse(settings).map_err(|error| error.message)?;
    let request = Request { allocated: after, without_views: true, ..Request::default() };
    compile_program(before, &settings, &request).map_err(|error| describe(&error, before))
}

/// Counts those that are not called wrong, and those that are not partial either.
fn verdicts(title: &str, pairs: &[MirPair], may_be_partial: bool) -> Vec<Count> {
    let partial = Tally::default();
    let judge = |pair: &MirPair| {
        let checked = check(&pair.before, Some(&*pair.after).filter(|after| !after.is_empty()), "")?;
        partial.add(&pair.name, no_doubt(&checked));
        no_fault(&checked)
    };
    let right = Count::of(&format!("{title}, not called wrong"), pairs, |pair| pair.name.clone(), judge);
    let whole = partial.count(&format!("{title}, not partial"), PARTIAL_PER_MILLE);
    if may_be_partial {
        println!("{}: {} of {}", whole.title, whole.passed(), whole.total);
    }
    [right].into_iter().chain((!may_be_partial).then_some(whole)).collect()
}

/// Each function's dumps as one text.
fn of_log(log: &str) -> Vec<MirPair> {
    let mut pairs = Vec::<MirPair>::new();
    for dump in log.split("# *** IR Dump").skip(1) {
        let Some(name) = dump.split("for function ").nth(1).and_then(|rest| rest.split(':').next()) else {
            continue;
        };
        if pairs.last().is_none_or(|last| last.name != name) {
            pairs.push(MirPair { name: name.to_owned(), before: String::new(), after: String::new() });
        }
        pairs.last_mut().expect("one was added").before += &format!("# *** IR Dump{dump}");
    }
    pairs
}

pub fn run(share: Share) -> Result<Vec<Count>> {
    let mut counts = Vec::new();
    for processor in &PROCESSORS {
        let mut pairs = Vec::new();
        for library in &LIBRARIES[..if share.is_quick { 1 } else { LIBRARIES.len() }] {
            pairs.extend(library.pairs(processor)?);
        }
        let (title, name) = (format!("MIR for {}", processor.name), |pair: &MirPair| pair.name.clone());
        counts.extend(verdicts(&title, &pairs, false));
        let again = |pair: &MirPair| match check(&pair.before, None, "reallocate=on") {
            Err(cause) if cause.contains("allocators cannot take") => Ok(()),
            outcome => no_fault(&outcome?),
        };
        counts.push(Count::of(&format!("{title}, allocated by ssa unless it refuses"), &pairs, name, again));

        let (mut logs, mut unoptimised, mut early) = (Vec::new(), Vec::new(), Vec::new());
        let modules = LIBRARIES[0].modules(processor)?;
        for module in &modules {
            logs.extend(of_log(&llc(module, &["-print-before=greedy", "-print-after=virtregrewriter"])?));
            unoptimised.extend(of_log(&llc(
                module,
                &["-O0", "-print-before=regallocfast", "-print-after=regallocfast"],
            )?));
            early.extend(functions(&llc(module, &["-stop-after=livevars"])?));
        }
        counts.extend(verdicts(&format!("{title} in logs"), &logs, false));
        counts.extend(verdicts(&format!("{title} at -O0"), &unoptimised, true));
        early.extend(pairs.iter().map(|pair| (pair.name.clone(), pair.before.clone())));
        counts.push(Count::of(
            &format!("{title}, live as its flags say"),
            &early,
            |own| own.0.clone(),
            |own| flags::agree(&own.1),
        ));
        counts.extend(running::mutants(processor, &modules, share)?);
    }
    for triple in [
        "thumbv7em-none-eabihf",
        "powerpc64le-linux-gnu",
        "mips-linux-gnu",
        "i686-linux-gnu",
        "amdgcn-amd-amdhsa",
    ] {
        let mut logs = Vec::new();
        for module in LIBRARIES[0].modules(&PROCESSORS[0])? {
            logs.extend(elsewhere(&module, triple).map(|log| of_log(&log)).unwrap_or_default());
        }
        counts.extend(verdicts(&format!("MIR for {triple}"), &logs, true));
    }
    Ok(counts)
}

/// The log of a module that is compiled for another processor than its own, if llc can do that.
fn elsewhere(module: &std::path::Path, triple: &str) -> Option<String> {
    let (text, copy) =
        (std::fs::read_to_string(module).ok()?, module.with_file_name(triple).join(module.file_name()?));
    let is_neutral = |line: &&str| {
        !["target ", "attributes ", "!llvm.module.flags"].iter().any(|word| line.starts_with(word))
    };
    xshell::Shell::new()
        .ok()?
        .write_file(&copy, text.lines().filter(is_neutral).collect::<Vec<_>>().join("\n"))
        .ok()?;
    let chip = if triple.starts_with("amdgcn") { "-mcpu=gfx900" } else { "-O2" };
    llc(&copy, &[&format!("-mtriple={triple}"), chip, "-print-before=greedy", "-print-after=virtregrewriter"])
        .ok()
}
