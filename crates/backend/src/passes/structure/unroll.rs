//! Unrolls loops completely or not at all, innermost first.
//!
//! The body is copied while ranges are propagated through it and decided ifs are folded, until a
//! copy cannot reach the loop's end. Exits that stay undecided become flags and ifs.

use regscope_ir::error::counted;
use regscope_ir::settings::Options;
use regscope_ir::tree::{Function, Stmt};
use regscope_ir::{Error, Inst, Op, Result, Span, limits};

use super::exits::{Exit, eliminate};
use super::ranges::{Changes, Known, Range};
use super::{Variables, is_loop_test, restructure};

/// To tell the user how often a loop runs, this many statements are followed at most.
const COUNTING_STEPS: usize = 300_000;

/// Under `no-loops`, a loop that stays is refused.
pub fn unroll(function: &mut Function, options: &Options) -> Result<()> {
    let mut refusal = None;
    restructure(function, |mut statements, variables| {
        let room = limits::INSTRUCTIONS.saturating_sub(Stmt::size(&statements));
        let mut unroller = Unroller {
            options,
            variables,
            known: Known::default(),
            room,
            counting_steps: 0,
            changed: true,
            refusal: None,
        };
        // An outer loop's copies can fix the bounds of the loops within them, and of later ones.
        while std::mem::take(&mut unroller.changed) {
            statements = unroller.run(statements);
        }
        if options.no_loops {
            (unroller.counting_steps, unroller.refusal) = (COUNTING_STEPS, None);
            statements = unroller.run(statements);
            refusal = unroller.refusal;
        }
        statements
    });
    refusal.map_or_else(|| Stmt::check_limits(&function.body.statements), Err)
}

struct Unroller<'a, 'v> {
    options: &'a Options,
    variables: &'a mut Variables<'v>,
    known: Known,
    /// How many instructions the function may still grow by.
    room: usize,
    /// Above 0, loops are followed past the limits, to explain why they stay.
    counting_steps: usize,
    changed: bool,
    refusal: Option<Error>,
}

/// The copy of a loop's body that is being made.
struct Trip {
    start: usize,
    /// What each `continue` leaves changed.
    continues: Vec<Changes>,
}

impl Unroller<'_, '_> {
    fn run(&mut self, statements: Vec<Stmt>) -> Vec<Stmt> {
        let mut out = Vec::with_capacity(statements.len());
        self.known = Known::default();
        self.block(statements, &mut out, &mut None);
        out
    }

    /// Follows statements into `out`, and says whether their end can be reached.
    fn block(&mut self, statements: Vec<Stmt>, out: &mut Vec<Stmt>, trip: &mut Option<Trip>) -> bool {
        for mut statement in statements {
            let mut goes_on = true;
            match &mut statement {
                Stmt::Inst(inst) => {
                    self.known.execute(inst);
                    goes_on = inst.op != Op::Ret;
                }
                Stmt::If { test, args, then, otherwise, .. } => {
                    if let Some(holds) = self.known.decide(*test, args) {
                        if !self.block(std::mem::take(if holds { then } else { otherwise }), out, trip) {
                            return false;
                        }
                        continue;
                    }
                    let ends: Vec<Changes> =
                        [then, otherwise].into_iter().filter_map(|arm| self.arm(arm, trip)).collect();
                    self.known.join(&ends);
                    goes_on = !ends.is_empty();
                }
                Stmt::Loop { body, span, .. } => {
                    let mark = self.known.mark();
                    // A copy's own loops wait for the next run.
                    if trip.is_none() {
                        self.forget(body);
                        self.arm(body, &mut None);
                        self.known.go_back(mark);
                    }
                    let unrolled = trip.is_none().then(|| self.unrolled(body, *span)).flatten();
                    self.known.go_back(mark);
                    self.forget(body);
                    if let Some(unrolled) = unrolled {
                        out.extend(unrolled);
                        continue;
                    }
                }
                Stmt::Continue(_) => {
                    trip.iter_mut()
                        .for_each(|trip| trip.continues.push(self.known.changes_since(trip.start)));
                    goes_on = false;
                }
                Stmt::Break(_) | Stmt::Phi(_) => goes_on = false,
            }
            out.push(statement);
            if !goes_on {
                return false;
            }
        }
        true
    }

    /// Follows a block in place, goes back, and returns what its end leaves changed.
    fn arm(&mut self, arm: &mut Vec<Stmt>, trip: &mut Option<Trip>) -> Option<Changes> {
        let mark = self.known.mark();
        let changes = self.block(std::mem::take(arm), arm, trip).then(|| self.known.changes_since(mark));
        self.known.go_back(mark);
        changes
    }

    fn forget(&mut self, body: &[Stmt]) {
        Stmt::each_inst(body, &mut |inst| {
            inst.def_vars().for_each(|var| self.known.set(var, Range::default()))
        });
    }

    /// One copy of the body, and whether another can follow it.
    fn trip(&mut self, body: &[Stmt]) -> (Vec<Stmt>, bool) {
        let mut copy = body.to_vec();
        let mut trip = Some(Trip { start: self.known.mark(), continues: Vec::new() });
        let end = self.arm(&mut copy, &mut trip);
        let paths: Vec<Changes> = trip.into_iter().flat_map(|trip| trip.continues).chain(end).collect();
        self.known.join(&paths);
        (copy, !paths.is_empty())
    }

    fn unrolled(&mut self, body: &[Stmt], span: Span) -> Option<Vec<Stmt>> {
        let (limit, most_size) =
            (self.options.unroll_limit as usize, (self.options.unroll_size as usize).min(self.room));
        let mut counting_steps = self.counting_steps;
        let (mut copies, mut trips, mut size, body_size) = (Vec::new(), 0, 0, Stmt::size(body) + 1);
        loop {
            let mark = self.known.mark();
            let (copy, repeats) = self.trip(body);
            trips += usize::from(repeats || !is_only_a_test(&copy));
            size += Stmt::size(&copy);
            let fits = trips <= limit && size <= most_size;
            copies.extend(fits.then_some(copy));
            if !repeats {
                break;
            }
            if !fits {
                counting_steps = counting_steps.saturating_sub(body_size);
            }
            if self.known.mark() == mark || !fits && counting_steps == 0 {
                // So that many endless loops are refused as quickly as one.
                self.counting_steps /= 2;
                let message = "this loop has no known bound, and there are to be no loops; give it a constant one, as in `if i >= 32 { break }`";
                self.refuse(Error::at(span, message));
                return None;
            }
        }
        if trips > limit {
            let message = format!(
                "this loop runs {}, and the limit is {limit}; raise `unroll-limit`",
                counted(trips, "time")
            );
            self.refuse(Error::at(span, message).remedied_by("unroll-limit", trips));
        } else if size > self.options.unroll_size as usize && size <= self.room {
            let message = format!(
                "unrolled, this loop has {size} instructions, and the budget is {most_size}; raise `unroll-size`"
            );
            self.refuse(Error::at(span, message).remedied_by("unroll-size", size));
        } else if size > most_size {
            self.refuse(Error::at(
                span,
                format!(
                    "unrolling this loop takes the program past the limit of {} instructions",
                    limits::INSTRUCTIONS
                ),
            ));
        } else {
            (self.changed, self.room) = (true, self.room + body_size - size);
            let copies = copies
                .into_iter()
                .flat_map(|copy| eliminate(Exit::Continue, copy, self.variables, self.options))
                .collect();
            return Some(eliminate(Exit::Break, copies, self.variables, self.options));
        }
        None
    }

    /// A reason with a remedy wins, since an outer loop's copies may bound the inner one.
    fn refuse(&mut self, error: Error) {
        if self.refusal.as_ref().is_none_or(|earlier| earlier.remedy.is_none() && error.remedy.is_some()) {
            self.refusal = Some(error);
        }
    }
}

/// Whether the last copy only finds that the loop is over, as the last test of a `while` does.
fn is_only_a_test(copy: &[Stmt]) -> bool {
    let mut read = Vec::new();
    let is_part_of_test = |statement: &Stmt| match statement {
        Stmt::Inst(inst @ Inst { op: Op::Mov | Op::Plain(_) | Op::Resource(..), .. }) => {
            read.extend(inst.arg_vars());
            !inst.has_effect() && inst.def_vars().all(|var| !read.contains(&var))
        }
        other => matches!(other, Stmt::Break(_)) || is_loop_test(other),
    };
    copy.iter().all(is_part_of_test)
}
