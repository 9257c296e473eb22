//! Tells what is wrong or in doubt, in the names and lines of the MIR.

use regscope_ir::pairing::{AFTER, Action, BEFORE, Part, Place, Step};
use regscope_ir::{Lines, Op, Span};
use regscope_judge::check::{Demands, Fault, FaultKind, MOST_FAULTS, Told, Unmet, Via};
use regscope_readers::mir::MachineFunction;

/// A longer way is told by its ends.
const MOST_CLAUSES: usize = 5;

pub fn doubt(function: usize, inst: usize, sentence: String) -> Fault {
    let told = Told { sentence, is_doubt: true, ..Told::default() };
    Fault { function, inst, operand: None, kind: FaultKind::Told(told) }
}

pub struct Teller<'a> {
    pub function: usize,
    pub name: &'a str,
    pub own: &'a MachineFunction<'a>,
    /// Of the two sides.
    pub texts: [&'a str; 2],
    pub lines: &'a [Lines; 2],
    pub has_table: bool,
    /// Otherwise a fault names its function.
    pub is_alone: bool,
}

/// The first and the last few of a long list.
fn shortened(mut items: Vec<String>, between: impl Fn(usize) -> String) -> Vec<String> {
    if items.len() > MOST_CLAUSES {
        let count = items.len() - 4;
        items.splice(2..2 + count, [between(count)]);
    }
    items
}

impl Teller<'_> {
    pub fn all(&self, demands: &Demands) -> Vec<Fault> {
        let (name, own) = (self.name, self.own);
        let whole = |sentence: String| vec![doubt(self.function, 0, sentence)];
        let (Some(after), Some(paired)) = (&own.after, &own.paired) else {
            return whole(match (own.extents.is_some(), own.has_values[BEFORE]) {
                (true, _) => format!(
                    "The two sides of `{name}` differ by more than an allocation, so it is not checked. Take them from just before the allocator and just after the rewriter."
                ),
                (false, true) => {
                    format!("`{name}` is not checked, since its code after allocation is not here.")
                }
                (false, false) => {
                    format!("`{name}` is not checked, since its code before allocation is not here.")
                }
            });
        };
        let mut doubts = Vec::new();
        let mut note =
            |inst: u32, sentence: String| doubts.push(doubt(self.function, inst as usize, sentence));
        if !own.has_values[BEFORE]
            && own.extents.is_some_and(|own| self.text(BEFORE, own[BEFORE]).contains("renamable"))
        {
            note(0, format!("`{name}` has its registers on both sides, so its allocation is not checked."));
        }
        if own.has_values[AFTER] {
            note(0, format!("`{name}` still has virtual registers, so its allocation is not finished."));
        }
        let inst_at = |span: Span| {
            after.function.body.iter().position(|inst| inst.span.end >= span.end).unwrap_or(0) as u32
        };
        let vague = [(BEFORE, &own.before.vague), (AFTER, &after.vague), (AFTER, &paired.vague)];
        let mut vague: Vec<_> =
            vague.into_iter().flat_map(|(side, all)| all.iter().map(move |error| (side, error))).collect();
        // Next to a stray, two instructions that are alike may have been paired by mistake.
        let is_vague = !vague.is_empty() || !paired.strays.is_empty() || !self.has_table;
        if !self.has_table {
            vague.retain(|own| !own.1.message.starts_with("the target"));
            note(
                0,
                format!(
                    "`{name}` is checked as if no registers overlapped, since the processor is not known. Give its target file."
                ),
            );
        }
        let mut told = Vec::new();
        for (side, error) in vague {
            if told.len() < MOST_FAULTS && !told.contains(&&error.message) {
                let span = error.span.unwrap_or_default();
                note(
                    if side == AFTER { inst_at(span) } else { 0 },
                    format!("{}: {}.", self.place(side, span), error.message),
                );
                told.push(&error.message);
            }
        }
        for &(side, span, inst) in paired.strays.iter().take(MOST_FAULTS) {
            let (place, other) = (self.place(side, span), ["after", "before"][side]);
            note(
                inst,
                format!(
                    "{place}, `{}`, has no counterpart {other} allocation, so it is not followed.",
                    self.text(side, span)
                ),
            );
        }
        let broken = paired.broken.iter().take(MOST_FAULTS).map(|(inst, clause)| {
            let kind = FaultKind::Constraint(clause.clone());
            Fault { function: self.function, inst: *inst as usize, operand: None, kind }
        });
        let unmet = demands.unmet.iter().map(|unmet| self.unmet(unmet, &paired.pairing.steps, is_vague));
        broken.chain(unmet).chain(doubts).collect()
    }

    fn text(&self, side: usize, span: Span) -> &str {
        &self.texts[side][span.bytes()]
    }

    fn place(&self, side: usize, span: Span) -> String {
        let whose = if side == BEFORE && self.texts[BEFORE].as_ptr() != self.texts[AFTER].as_ptr() {
            " of the source"
        } else {
            ""
        };
        format!("Line {}{whose}", self.lines[side].line(span))
    }

    fn unmet(&self, unmet: &Unmet, steps: &[Step], is_vague: bool) -> Fault {
        let code = &self.own.after.as_ref().expect("it was paired").function;
        let read = &steps[unmet.read];
        let line = |step: &Step| self.lines[AFTER].line(code.body[step.inst as usize].span);
        let [wanted, found] = [BEFORE, AFTER].map(|side| self.text(side, read.spans[side]));
        let writer = |hop: &Via| if let Via::Writer(step) = hop { Some(&steps[*step]) } else { None };
        let mut writers: Vec<&Step> = unmet.hops.iter().filter_map(writer).collect();
        let is_made = !matches!(unmet.held, Place::Reg(_) | Place::Slot(_) | Place::Var(_));
        let maker = (is_made && !writers.is_empty()).then(|| writers.remove(0));
        writers.dedup_by_key(|step| step.inst);

        let (held, start) = match maker.map(|step| (step, &step.action)) {
            Some((step, Action::Write(_))) => match self.text(BEFORE, step.spans[BEFORE]) {
                named if named.starts_with('$') => {
                    (None, format!("line {} put its result there", line(step)))
                }
                same if same.split('.').next() == wanted.split('.').next() => {
                    (None, format!("line {} put another value of {same} there", line(step)))
                }
                other => (Some(other), format!("line {} put {other} there", line(step))),
            },
            Some((step, Action::Call(_))) => {
                (None, format!("the call on line {} may overwrite it", line(step)))
            }
            Some((step, _)) if matches!(unmet.held, Place::Made(_)) => {
                (None, format!("line {} spoils all or part of it", line(step)))
            }
            Some((step, _)) => (None, format!("line {} put another constant there", line(step))),
            None if is_made => (None, "that is another constant".to_owned()),
            None => (None, "nothing has put it there".to_owned()),
        };
        let story = match writers.first() {
            None => start,
            Some(first) => {
                let from = self.text(AFTER, first.spans[BEFORE]);
                let start = match (held, maker) {
                    (Some(other), Some(step)) => format!("line {} put {other} in {from}", line(step)),
                    (_, None) => format!("nothing has put it in {from}"),
                    _ => match start.strip_suffix(" there") {
                        Some(head) => format!("{head} in {from}"),
                        None => format!("{} {from}", start.trim_end_matches(" it")),
                    },
                };
                let copy = |step: &&Step| {
                    format!("line {} copies that to {}", line(step), self.text(AFTER, step.spans[AFTER]))
                };
                let clauses = std::iter::once(start).chain(writers.iter().map(copy)).collect();
                shortened(clauses, |count| format!("{count} more lines pass it on")).join("; ")
            }
        };

        let first = unmet.hops.iter().position(|hop| matches!(hop, Via::Writer(_))).unwrap_or(0);
        let jump = |hop: &Via| if let Via::Jump(at) = hop { Some(*at as usize) } else { None };
        let jumps: Vec<usize> = unmet.hops[first..].iter().filter_map(jump).collect();
        let landing = |&at: &usize| Some(code.labels[code.body[at].op.jump_target()?].clone());
        let blocks = shortened(jumps.iter().filter_map(landing).collect(), |count| format!("{count} more"));
        let way =
            if blocks.is_empty() { String::new() } else { format!(", by way of {}", blocks.join(", ")) };
        let what = match read.action {
            Action::ReadEither(_) => format!("does not read the sources of `{wanted}`:"),
            _ if !found.starts_with('$') && !found.starts_with("%stack") || found == "$rip" => {
                format!("reads a constant expecting {wanted}, but")
            }
            _ => format!("reads {found} expecting {wanted}, but"),
        };
        // The coalescer may erase an `IMPLICIT_DEF` of a tuple's member, and only LLVM's own intervals remember it.
        let is_member = |part: Part| matches!(part.place, Place::Var(var) if self.own.before.function.name_of(var).contains('.'));
        let crosses_blocks = |maker: &Step| {
            !jumps.is_empty()
                || code
                    .body
                    .get(maker.inst as usize..read.inst as usize)
                    .into_iter()
                    .flatten()
                    .any(|inst| matches!(inst.op, Op::Label(_)))
        };
        let may_be_undefined = matches!(read.action, Action::Read(parts) if is_member(parts[BEFORE]))
            && maker.is_some_and(crosses_blocks);
        let condition = match (unmet.is_doubt, may_be_undefined) {
            (true, _) => {
                " Unless its mask keeps more than is known, that is a fault. A log with `-print-regmask-num-regs=-1` tells."
            }
            (_, true) => " Unless LLVM holds that part to be undefined on this path, that is a fault.",
            _ => "",
        };
        let inst = &code.body[read.inst as usize];
        let is_read = |&index: &usize| match (&read.action, inst.operand(index).var()) {
            (Action::Read(parts), Some(var)) => {
                code.vars[var].register.map(Place::Reg) == Some(parts[AFTER].place)
            }
            _ => false,
        };
        let whose = if self.is_alone { String::new() } else { format!(", in `{}`,", self.name) };
        let told = Told {
            sentence: format!("Line {}{whose} {what} {story}{way}.{condition}", line(read)),
            is_doubt: unmet.is_doubt || may_be_undefined || is_vague,
            writers: maker.into_iter().chain(writers).map(|step| step.inst as usize).collect(),
            jumps,
        };
        let operand = (inst.defs.len()..inst.operand_count()).find(is_read);
        Fault { function: self.function, inst: read.inst as usize, operand, kind: FaultKind::Told(told) }
    }
}
