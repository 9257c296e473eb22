//! Shrinks a case while a property holds. `docs/reduce.md` is the manual.
//!
//! Each pass is one kind of edit, with many sites at which it could be made. The reducer tries all
//! sites at once, then each half, and so on down to single ones, and keeps a candidate that is
//! smaller and still has the property. It repeats the passes until none helps.

mod draft;
mod flow;
mod mir;
mod names;
mod operands;
mod passes;
mod property;
mod start;

use std::hash::BuildHasher;

pub use regscope_ir::reduction::{Case, Measure, Progress, Property};
#[doc(no_inline)]
pub use regscope_ir::settings::Allocator;
use regscope_ir::settings::Settings;
use regscope_ir::{Error, Result, tree};
use rustc_hash::{FxBuildHasher, FxHashSet};

use self::draft::{Draft, Printed};
use self::passes::{PASSES, Sites};
use self::property::Judge;

/// A further test that each candidate must pass, such as a user's command.
pub type Test<'a> = &'a mut dyn FnMut(&Case) -> bool;

/// What to reduce, as it would be compiled.
#[derive(Clone, Copy)]
pub struct Original<'a> {
    /// The text of a program or a graph.
    pub source: &'a str,
    /// They go onto the `#!` line of each candidate.
    pub settings: &'a Settings,
    /// As in [`crate::pipeline::Request::allocated`].
    pub allocated: Option<&'a str>,
    /// As in [`crate::pipeline::Request::read`].
    pub read: Option<&'a tree::Program>,
}

/// A reduction under way. The caller drives it, and so can stop it at any time.
///
/// ```
/// use regscope_core::reduce::{Original, Property, Reducer};
/// use regscope_core::{Settings, Verdict, compile};
///
/// // With the hazard rules off, nothing waits for the load.
/// let source = "b = a * 3\nc = b + 1\nx = mem[c]\ny = x + b\nz = y * y\nret z, c";
/// let settings = Settings::parse("target=gfx9 hazards=none")?;
/// let original = Original { source, settings: &settings, allocated: None, read: None };
/// let mut reducer = Reducer::new(original, Property::Wrong, &mut |_| true)?;
/// while !reducer.is_done() {
///     reducer.step(&mut |_| true);
/// }
/// assert!(reducer.best().lines() < source.lines().count());
/// assert_eq!(compile(&reducer.best().source, &Settings::default())?.verdict(), Verdict::Wrong);
/// # Ok::<(), regscope_core::Error>(())
/// ```
pub struct Reducer {
    judge: Judge,
    best: Draft,
    printed: Printed,
    /// Hashes of the candidates that have been judged.
    tried: FxHashSet<u64>,
    lines_at_first: usize,
    pass: usize,
    /// How many sites the pass edits at once, and where the next run of them ends.
    chunk: usize,
    end: usize,
    /// The passes that have ended since one last helped.
    idle_passes: usize,
}

impl Reducer {
    /// Refuses a case that does not compile, or that lacks the property.
    pub fn new(original: Original, property: Property, test: Test) -> Result<Reducer> {
        let (compiled, mut judge) = Judge::of(original, property)?;
        let mut drafts = start::drafts(original, &compiled, &judge.fixed_keys())
            .into_iter()
            .map(|draft| (draft.print(), draft));
        let mut fails_test = false;
        let first = drafts.find(|(printed, _)| {
            let holds = judge.accepts(printed);
            fails_test |= holds;
            holds && test(&printed.case)
        });
        let (printed, best) = first.ok_or_else(|| match fails_test {
            true => Error::new("the test fails on the whole program, so there is nothing to keep"),
            false => Error::new("the property is lost when the shader is written as IR"),
        })?;
        judge.pin_fault(&printed);
        let lines_at_first = printed.case.lines();
        let tried = FxHashSet::default();
        let mut reducer = Reducer {
            judge,
            best,
            printed,
            tried,
            lines_at_first,
            pass: 0,
            chunk: 0,
            end: 0,
            idle_passes: 0,
        };
        reducer.start_sweep(usize::MAX);
        Ok(reducer)
    }

    /// The smallest case so far. It has the property.
    pub fn best(&self) -> &Case {
        &self.printed.case
    }

    /// Whether no pass helps any more.
    pub fn is_done(&self) -> bool {
        self.idle_passes > PASSES.len()
    }

    /// How far it has come.
    pub fn progress(&self) -> Progress {
        Progress {
            lines_at_first: self.lines_at_first,
            lines: self.best().lines(),
            tries: self.tried.len(),
            keeping: self.judge.to_string(),
            pass: PASSES[self.pass].0.to_owned(),
            is_done: self.is_done(),
        }
    }

    /// Judges one candidate at most, and says whether it became the best.
    pub fn step(&mut self, test: Test) -> bool {
        if self.is_done() {
            return false;
        }
        if self.end == 0 {
            self.next_sweep();
            return false;
        }
        // From the back, so that readers go before what they read, and earlier sites keep their numbers.
        let sites = self.end.saturating_sub(self.chunk)..self.end;
        self.end = sites.start;
        let mut draft = self.best.clone();
        PASSES[self.pass].1(&mut draft, &mut Sites::choosing(sites));
        draft.tidy();
        let printed = draft.print();
        let is_better = printed.is_smaller_than(&self.printed)
            && self.tried.insert(FxBuildHasher.hash_one(&printed.case))
            && self.judge.accepts(&printed)
            && test(&printed.case);
        if is_better {
            (self.best, self.printed, self.idle_passes) = (draft, printed, 0);
        }
        is_better
    }

    fn next_sweep(&mut self) {
        if self.chunk > 1 {
            self.start_sweep(self.chunk.div_ceil(2));
        } else {
            self.pass = (self.pass + 1) % PASSES.len();
            self.idle_passes += 1;
            self.start_sweep(usize::MAX);
        }
    }

    fn start_sweep(&mut self, chunk: usize) {
        let mut sites = Sites::choosing(0..0);
        PASSES[self.pass].1(&mut self.best.clone(), &mut sites);
        (self.chunk, self.end) = (chunk.min(sites.count()), sites.count());
    }
}
