//! Finishes mutants of zlib with llc and runs them, to see which are really wrong.

use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering};

use anyhow::{Context, Result, ensure};
use regscope_conformance::corpus::{Processor, functions, sides};
use regscope_core::Verdict;
use xshell::{Shell, cmd};

use super::check;
use super::mutants::{MISTAKES, Mistake, make};
use crate::suite::{Count, Share};

/// The functions that the program spends its time in, or passes through.
const RUN: [&str; 12] = [
    "deflate",
    "deflate_fast",
    "deflate_slow",
    "longest_match",
    "fill_window",
    "inflate",
    "inflate_fast",
    "inflate_table",
    "build_tree",
    "compress_block",
    "compress2",
    "uncompress2",
];

/// YAML does not record that arguments are pushed, so llc could not finish such a function.
const NO_PUSHES: &str = "-no-x86-call-frame-opt";

struct Mutant {
    mistake: Mistake,
    seed: u64,
    module: usize,
    function: String,
    before: String,
    /// The function as llc left it, and with the mistake.
    after: [String; 2],
}

struct Program<'a> {
    processor: &'a Processor,
    objects: Vec<PathBuf>,
    linker: String,
}

impl Program<'_> {
    fn finish(&self, sh: &Shell, yaml: &str, object: &Path) -> Result<()> {
        let rewriter = self.processor.rewriter;
        // These passes would trust the flags that a mutant has made untrue.
        let off = ["copyprop", "postra-machine-sink", "postra-machine-licm", "ssc"]
            .map(|pass| format!("-disable-{pass}"));
        let command = cmd!(
            sh,
            "llc-19 -relocation-model=pic -x mir -start-after={rewriter} {off...} -enable-shrink-wrap=false -filetype=obj -o {object}"
        );
        Ok(command.stdin(yaml).quiet().ignore_stderr().run()?)
    }

    /// What it prints, if it ends well.
    fn run(&self, sh: &Shell, objects: &[PathBuf], folder: &Path) -> Result<Option<Vec<u8>>> {
        let (linker, program, qemu) =
            (&self.linker, folder.join("program"), format!("qemu-{}", self.processor.name));
        cmd!(sh, "{linker} -flavor gnu -static --unresolved-symbols=ignore-all {objects...} -o {program}")
            .quiet()
            .run()?;
        let output =
            cmd!(sh, "prlimit --core=0 timeout 5 {qemu} {program}").quiet().ignore_status().output()?;
        Ok(output.status.success().then_some(output.stdout))
    }
}

/// A mutant that runs wrongly must be called wrong. One that is called wrong may run well, on a path that is not taken.
pub fn mutants(processor: &Processor, modules: &[PathBuf], share: Share) -> Result<Vec<Count>> {
    let (sh, sides) = (
        Shell::new()?,
        modules.iter().map(|module| sides(module, processor, &[NO_PUSHES])).collect::<Result<Vec<_>>>()?,
    );
    let home = sh.create_temp_dir()?;
    let linker = cmd!(sh, "rustc --print target-libdir").quiet().read()? + "/../bin/rust-lld";
    let objects = (0..=modules.len()).map(|index| home.path().join(format!("{index}.o"))).collect();
    let program = Program { processor, objects, linker };
    for (side, object) in sides.iter().zip(&program.objects) {
        program.finish(&sh, &side[1], object)?;
    }
    let (flags, driver) = (processor.flags()?, &program.objects[modules.len()]);
    cmd!(sh, "clang-19 {flags...} -ffreestanding -c -x c - -o {driver}")
        .stdin(include_str!("exercise.c"))
        .quiet()
        .run()?;
    let expected =
        program.run(&sh, &program.objects, home.path())?.context("zlib does not run as llc left it")?;
    ensure!(!expected.is_empty(), "the program prints nothing");

    let mut sites = Vec::new();
    for (module, sides) in sides.iter().enumerate() {
        let [before, after] = sides.each_ref().map(|side| functions(side));
        sites.extend(
            before.into_iter().zip(after).filter(|own| RUN.contains(&&*own.0.0)).map(|own| (module, own)),
        );
    }
    let mutant = |seed: u64, mistake: Mistake| {
        let mut rng = fastrand::Rng::with_seed(seed);
        (0..100).find_map(|_| {
            let (module, ((function, before), (_, after))) = rng.choice(&sites)?.clone();
            let changed = make(mistake, &after, processor.name, &mut rng)?;
            Some(Mutant { mistake, seed, module, function, before, after: [after, changed] })
        })
    };
    let all: Vec<Mutant> = share
        .seeds(60, 3)
        .into_iter()
        .flat_map(|seed| MISTAKES.map(|own| mutant(seed, own)))
        .flatten()
        .collect();
    // Called wrong, and of those seen to be; and not finished by llc.
    let tallies = [const { AtomicUsize::new(0) }; 3];
    let judge = |mutant: &Mutant| {
        let is_called_wrong = check(&mutant.before, Some(&mutant.after[1]), "")?.verdict() == Verdict::Wrong;
        let run = || -> Result<Option<bool>> {
            let sh = Shell::new()?;
            let (folder, mut objects) = (sh.create_temp_dir()?, program.objects.clone());
            objects[mutant.module] = folder.path().join("mutant.o");
            let [old, new] =
                mutant.after.each_ref().map(|text| text[text.find("\nname:").unwrap_or(0)..].trim_end());
            // llc's verifier would refuse a register that is not marked live.
            let new = new.replace("tracksRegLiveness: true", "tracksRegLiveness: false");
            if program
                .finish(&sh, &sides[mutant.module][1].replace(old, &new), &objects[mutant.module])
                .is_err()
            {
                return Ok(None);
            }
            Ok(Some(program.run(&sh, &objects, folder.path())?.as_ref() != Some(&expected)))
        };
        let differs = run().map_err(|error| error.to_string())?;
        for (tally, holds) in tallies.iter().zip([is_called_wrong, differs == Some(true), differs.is_none()])
        {
            tally.fetch_add(holds.into(), Ordering::Relaxed);
        }
        if differs == Some(true) && !is_called_wrong {
            Err("it runs wrongly, and is not called wrong".to_owned())
        } else {
            Ok(())
        }
    };
    let name = |mutant: &Mutant| format!("{:?} in {}, seed {}", mutant.mistake, mutant.function, mutant.seed);
    let mut count = Count::of("", &all, name, judge);
    let [called, seen, refused] = tallies.map(AtomicUsize::into_inner);
    ensure!(seen > 0, "no mutant for {} runs wrongly", processor.name);
    count.title = format!(
        "Mutants for {} ({called} called wrong, {seen} run wrongly, {refused} refused by llc)",
        processor.name
    );
    Ok(vec![count])
}
