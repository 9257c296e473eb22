//! The waits and nops of `gfx6` and `gfx9`, against those of LLVM's `llc` on random sequences.
//!
//! One difference changes every wait after it. So each step is compared after llc's own guards for
//! the steps before it, and any difference must be one of those in `listed`. Then the checker must
//! pass llc's code, and fail it when a wait or a nop on which both agree is weakened by one.

mod listed;
mod llvm;
mod sequence;

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Mutex;

use anyhow::Result;
use regscope_core::pipeline::{Compilation, Request, compile_program};
use regscope_ir::settings::Settings;
use regscope_ir::{Mark, Op};

use self::listed::Place;
use self::sequence::{SGPRS, Step, VGPRS};
use crate::suite::{Count, Outcome, Share, describe, verdict};

const COUNTERS: [&str; 3] = ["vmcnt", "lgkmcnt", "expcnt"];
const VM: usize = 0;
const LGKM: usize = 1;
const EXP: usize = 2;

struct Chip {
    target: &'static str,
    /// LLVM's name.
    cpu: &'static str,
    is_gfx6: bool,
    /// Each counter's highest value.
    most: [u8; 3],
}

const CHIPS: [Chip; 2] = [
    Chip { target: "gfx6", cpu: "tahiti", is_gfx6: true, most: [15, 15, 7] },
    Chip { target: "gfx9", cpu: "gfx900", is_gfx6: false, most: [63, 15, 7] },
];

/// What stands before an instruction: an `s_waitcnt`, and then nops.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
struct Guard {
    counts: [Option<u8>; 3],
    nops: u8,
}

impl Guard {
    fn wait_states(&self) -> u32 {
        u32::from(self.counts != [None; 3]) + u32::from(self.nops)
    }

    fn text(&self) -> String {
        let wait = |(name, count): (&str, Option<u8>)| Some(format!(" {name}({})", count?));
        let waits: String = COUNTERS.into_iter().zip(self.counts).filter_map(wait).collect();
        let waits = if waits.is_empty() { waits } else { format!("s_waitcnt{waits}; ") };
        waits + &"nop; ".repeat(self.nops.into())
    }
}

pub fn run(share: Share) -> Result<Vec<Count>> {
    CHIPS.iter().map(|chip| run_on(chip, &share.seeds(10_000, 500))).collect()
}

fn run_on(chip: &Chip, seeds: &[u64]) -> Result<Count> {
    let sequences: Vec<Vec<Step>> = seeds.iter().map(|&seed| sequence::random(seed, chip)).collect();
    let guards = llvm::guards(chip, &sequences)?;
    let case =
        |index: usize| Case { chip, seed: seeds[index], steps: &sequences[index], theirs: &guards[index] };
    let cases: Vec<Case> = (0..seeds.len()).map(case).collect();

    let tally = Mutex::new(BTreeMap::new());
    let judge = |case: &Case| {
        let (agreed, kinds) = case.compare()?;
        case.try_checker(&agreed)?;
        let mut tally = tally.lock().expect("no thread panics with the lock");
        for kind in kinds.is_empty().then_some(SAME).into_iter().chain(kinds) {
            *tally.entry(kind).or_insert(0) += 1;
        }
        Ok(())
    };
    let mut count = Count::of(chip.target, &cases, |case| format!("seed {}", case.seed), judge);
    let tally = tally.into_inner().expect("no thread panics with the lock");
    let part = |kind: &str| Some(format!("{kind}: {}", tally.get(kind)?));
    let parts: Vec<String> = [SAME].into_iter().chain(listed::ALL).filter_map(part).collect();
    count.title = format!("waits of {} against llc ({})", chip.target, parts.join(", "));
    Ok(count)
}

const SAME: &str = "the same";

struct Case<'a> {
    chip: &'a Chip,
    seed: u64,
    steps: &'a [Step],
    theirs: &'a [Guard],
}

impl Case<'_> {
    /// The parts of llc's guards that Regscope has too, and the kinds of the others.
    fn compare(&self) -> Result<(Vec<Guard>, BTreeSet<&'static str>), String> {
        let (mut agreed, mut kinds) = (self.theirs.to_vec(), BTreeSet::new());
        let mut ours = self.mend(&[])?;
        for (at, theirs) in self.theirs.iter().enumerate() {
            let place = Place { chip: self.chip, steps: self.steps, guards: self.theirs, at };
            let unlisted = |ours: Guard| {
                let code = self.text(&self.theirs[..=at], at + 1);
                format!("llc ends `{code}`, where Regscope has `{}{}`", ours.text(), self.steps[at].ir)
            };
            if place.is_outrun(ours[at].counts[EXP]) {
                // From here on llc's code is not right by the target, so the comparison ends.
                kinds.insert(listed::OUTRUN);
                agreed.truncate(at);
                break;
            }
            if ours[at].counts != theirs.counts {
                for counter in (0..3).filter(|&counter| ours[at].counts[counter] != theirs.counts[counter]) {
                    kinds.insert(
                        place.wait(counter, ours[at].counts[counter]).ok_or_else(|| unlisted(ours[at]))?,
                    );
                    agreed[at].counts[counter] = None;
                }
                ours = self.mend(&[&self.theirs[..at], &[Guard { nops: 0, ..*theirs }]].concat())?;
            }
            if ours[at] != *theirs {
                kinds.insert(place.nops(ours[at].nops).ok_or_else(|| unlisted(ours[at]))?);
                agreed[at].nops = 0;
                ours = self.mend(&self.theirs[..=at])?;
            }
        }
        Ok((agreed, kinds))
    }

    fn try_checker(&self, agreed: &[Guard]) -> Outcome {
        let right = self.text(self.theirs, agreed.len());
        verdict(&self.compile(&right, "written")?).map_err(|cause| format!("llc's `{right}` is {cause}"))?;
        for (at, agreed) in agreed.iter().enumerate() {
            let mut weaker = Vec::new();
            for (counter, count) in agreed.counts.iter().enumerate() {
                let mut guard = self.theirs[at];
                guard.counts[counter] = count.map(|count| count + 1);
                weaker.extend(count.map(|_| guard));
            }
            weaker.extend(agreed.nops.checked_sub(1).map(|nops| Guard { nops, ..self.theirs[at] }));
            for guard in weaker {
                let wrong = self.text(&[&self.theirs[..at], &[guard]].concat(), at + 1);
                if self.compile(&wrong, "written")?.findings.faults.is_empty() {
                    return Err(format!(
                        "the checker passes `{wrong}`, where llc has `{}`",
                        self.theirs[at].text()
                    ));
                }
            }
        }
        Ok(())
    }

    /// The guards of all steps once Regscope has added to those that the first steps are given.
    fn mend(&self, given: &[Guard]) -> Result<Vec<Guard>, String> {
        let compilation = self.compile(&self.text(given, self.steps.len()), "dataflow")?;
        let (mut guards, mut guard) = (Vec::new(), Guard::default());
        for inst in compilation.code.program.entry().body.iter().filter(|inst| inst.op.is_instruction()) {
            for mark in &inst.marks {
                match *mark {
                    Mark::Wait { queue, count } => {
                        let name = &compilation.machine.target.wait(queue).name;
                        let counter = COUNTERS.iter().position(|known| known == name);
                        let known = &mut guard.counts[counter.ok_or(format!("llc has no `{name}`"))?];
                        *known = Some(known.map_or(count, |known| known.min(count)));
                    }
                    Mark::Repeat(times) => guard.nops += times,
                    _ => {}
                }
            }
            match inst.op {
                Op::Wait => {}
                Op::Nop => guard.nops += 1,
                _ => guards.push(std::mem::take(&mut guard)),
            }
        }
        Ok(guards)
    }

    /// The first `length` steps, as far as there are guards with those.
    fn text(&self, guards: &[Guard], length: usize) -> String {
        let guarded = |at: usize| guards.get(at).map(Guard::text).unwrap_or_default() + &self.steps[at].ir;
        (0..length).map(guarded).collect::<Vec<_>>().join("; ")
    }

    fn compile(&self, code: &str, scope: &str) -> Result<Compilation, String> {
        let source = format!("registers v0..v{VGPRS}, s0..s{}, m0\n{code}", SGPRS - 1);
        let settings =
            Settings::default().with("language", "ir").with("target", self.chip.target).with("scope", scope);
        compile_program(&source, &settings, &Request { mend: true, ..Request::default() })
            .map_err(|error| format!("`{code}`: {}", describe(&error, &source)))
    }
}
