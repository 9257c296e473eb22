//! Explains lines of the final code, its waits and its faults.

use regscope_ir::error::counted;
use regscope_ir::order::Order;
use regscope_ir::settings::Language;
use regscope_ir::targets::Dependency;
use regscope_ir::{Note, Reason};

use super::{Phrase, Writer};
use crate::report::subject::{positions, sorted};
use crate::report::{Cause, Subject, Wait, WaitKind};

/// A wait spells out this many of its causes.
const MOST_CAUSES: usize = 3;

fn purpose(reason: Reason) -> &'static str {
    match reason {
        Reason::Source => "as the program says",
        Reason::Zero => "because a local that may be read before it is written starts at 0",
        Reason::Phi => "to carry a phi's value along its edge",
        Reason::Inline => "to pass an argument or a result of an inlined call",
        Reason::Flag => "to note a break, continue or return that was lowered to a flag",
        Reason::Flatten => "because an if was flattened, so both of its arms run",
        Reason::Spill => "to take a spilled value to or from memory",
        Reason::Remat => "to make a constant or load a uniform again, which is cheaper than reloading it",
        Reason::Tuple => "because a tuple needs consecutive registers",
        Reason::Tie => "because the instruction ties its result to a source, or keeps them apart",
        Reason::Class => "to bring a value into the register class that the instruction needs",
        Reason::Convention => "to pass an argument or a result by the calling convention",
        Reason::CalleeSave => "to save or restore a callee-saved register",
        Reason::Split => "to move a value whose interval was split, or to make room",
        Reason::Edge => "so that the two ends of a jump agree on where a value is",
        Reason::Hazard => "to hold a wait or to fill a delay",
    }
}

fn title(wait: &Wait) -> &str {
    if wait.label.is_empty() { "nop" } else { &wait.label }
}

/// What a mark does, where there is no cause to name.
fn meaning(wait: &Wait, language: Language) -> &'static str {
    match wait.kind {
        WaitKind::Wait if language.is_listing() => {
            " protects no register here. It may be for a caller, for the order of memory, or for code that is not shown. "
        }
        WaitKind::Wait if wait.inserted => {
            " is here because the scope waits at each block's start. Nothing of its kind is under way. "
        }
        WaitKind::Wait => " was written in the program, and is kept. ",
        WaitKind::Delay => " adds idle cycles after its instruction. ",
        WaitKind::Signal { sources: false } => {
            " holds the token until this instruction's result has landed. "
        }
        WaitKind::Signal { sources: true } => {
            " holds the token until this instruction has read its sources. "
        }
        WaitKind::Note(Note::Jp) => " tells the hardware that a jump lands here. ",
        WaitKind::Note(Note::Ei) => " tells the hardware that this is the last fetch of a varying. ",
        WaitKind::Note(Note::Ul) => {
            " tells the hardware that this is the last relative access with this index. "
        }
    }
}

impl Writer<'_> {
    pub(super) fn about_code_line(&mut self, index: usize) {
        let report = self.report;
        let line = &report.code[index];
        if let Some(fault) = report.faults.iter().position(|fault| fault.line == Some(index)) {
            return self.about_fault(fault);
        }
        self.paragraph().strong(line.text.as_str());
        match (line.row, line.inserted) {
            _ if report.language.is_listing() && report.language != Language::Mir => self.say(""),
            (None, _) => self.say(" is not an instruction."),
            (Some(row), None) => self.say(" comes from ").row(row).say(" of the input."),
            (Some(row), Some(reason)) => {
                self.say(" was inserted for ").row(row).say(format!(" of the input, {}.", purpose(reason)))
            }
        };
        let mut held: Vec<_> = line
            .operands
            .iter()
            .filter_map(|operand| Some((operand.written, operand.register?, operand.value?)))
            .collect();
        held.order_by(|&(written, ..)| written);
        held.dedup();
        held.retain(|_| !report.language.is_listing() || report.language.has_named_values());
        for group in held.chunk_by(|a, b| a.0 == b.0) {
            self.say(if group[0].0 { " It writes " } else { " It reads " });
            for (position, &(_, register, value)) in group.iter().enumerate() {
                self.say(if position > 0 { ", " } else { "" }).value(value).say(" in ").register(register);
            }
            self.say(".");
        }
        self.timing(index);
    }

    fn timing(&mut self, index: usize) {
        let report = self.report;
        let line = &report.code[index];
        for (is_result, what) in [
            (true, "Results that may not have landed yet: "),
            (false, "Sources that may not have been read yet: "),
        ] {
            let pending = line.pending.iter().filter(|pending| pending.is_result == is_result);
            let registers = sorted(pending.map(|pending| pending.register));
            if !registers.is_empty() {
                self.paragraph().say(what).each(&registers, Self::register);
            }
        }
        let waits: Vec<_> = report.waits_on(index).collect();
        if !waits.is_empty() {
            self.paragraph().say("It has ").each(&waits, |writer, wait| {
                writer.push(Phrase::Mention(title(&report.waits[wait]).to_owned(), Subject::Wait(wait)))
            });
            self.say(". ");
        } else if line.stall > 0 {
            self.paragraph();
        }
        self.stall(index);
    }

    fn stall(&mut self, line: usize) {
        let stall = self.report.code[line].stall;
        if stall > 0 {
            self.say(format!("The simulator's run stalled here for {} in all.", counted(stall, "cycle")));
        }
    }

    pub(super) fn about_wait(&mut self, wait: &Wait) {
        self.paragraph().strong(title(wait));
        if wait.missing {
            self.say(" was missing from the code as written. It");
        }
        if let Some([_, sentence]) = &wait.note {
            self.say(": ").say(sentence);
            if wait.causes.is_empty() {
                return;
            }
            self.paragraph().say("It");
        }
        if wait.causes.is_empty() {
            self.say(meaning(wait, self.report.language));
        }
        for (position, cause) in wait.causes.iter().take(MOST_CAUSES).enumerate() {
            if position > 0 {
                self.paragraph().say("It also");
            }
            self.cause(cause);
        }
        if wait.causes.len() > MOST_CAUSES {
            self.say(format!("It has {} more.", counted(wait.causes.len() - MOST_CAUSES, "cause")));
        }
        if wait.for_reuse {
            self.paragraph().say(
                "It exists only because the allocator reused a register: the values \
             have nothing to do with each other. ",
            );
        }
        self.stall(wait.line);
    }

    fn cause(&mut self, cause: &Cause) {
        self.say(" waits for ").code_line(cause.producer);
        let Some(dependency) = cause.dependency else {
            self.say(match self.report.as_written {
                true if cause.register.is_some() => ", which code that is not shown may depend on. ",
                true => ", on which no register depends. ",
                false => ". Nothing here depends on it, but the scope, a call, a return or the reuse of a token waits all the same. ",
            });
            return;
        };
        let (until, because) = match dependency {
            Dependency::Raw => (" to write ", " reads it"),
            Dependency::Waw => (" to write ", " writes it too and must come last"),
            Dependency::War => (" to read ", " overwrites it"),
            Dependency::Order => (" to finish", " must come after"),
            Dependency::Signal => (" to set its token", " waits on that"),
        };
        self.say(until);
        if let Some(register) = cause.register.filter(|_| dependency != Dependency::Order) {
            self.register(register);
        }
        self.say(", since ").code_line(cause.consumer).say(because);
        if cause.producer >= cause.consumer
            && self.report.code[cause.consumer].row.is_some_and(|row| self.report.in_loop(row))
        {
            self.say(" on the next trip round the loop");
        }
        self.say(cause.rule.as_ref().map_or(". ".to_owned(), |rule| format!(", by the rule “{rule}”. ")));
    }

    pub(super) fn about_fault(&mut self, index: usize) {
        let label = &self.report.faults[index].label;
        self.paragraph();
        // The first is the result, whose headline stands above.
        if index > 0 {
            let what = if self.report.faults[index].is_doubt { "In doubt" } else { "Another fault" };
            self.strong(format!("{what}: {label}. "));
        }
        self.describe_fault(index);
    }

    /// It goes on in the open paragraph.
    pub(super) fn describe_fault(&mut self, index: usize) {
        let report = self.report;
        let fault = &report.faults[index];
        self.say(&fault.message);
        if let Some((producer, consumer)) = fault.producer.zip(fault.line) {
            self.paragraph().say("The path: ").code_line(producer);
            if !fault.through.is_empty() {
                self.say(" through ").each(&fault.through, Self::code_line);
            }
            self.say(" to ").code_line(consumer);
        }
        if fault.stale.is_some() || report.difference.is_some() {
            self.paragraph();
        }
        if let Some([seen, right]) = &fault.stale {
            self.say("In the simulator the value was ")
                .strong(seen)
                .say(" instead of ")
                .strong(right)
                .say(". ");
        }
        if let Some(difference) = &report.difference {
            self.say(difference);
        }
        let others = positions(&report.faults, |other| !std::ptr::eq(other, fault));
        if !others.is_empty() {
            self.paragraph()
                .say(if others.iter().any(|&other| report.faults[other].is_doubt) {
                    "Also: "
                } else {
                    "Also wrong: "
                })
                .each(&others, |writer, other| {
                    writer.push(Phrase::Mention(report.fault_title(other), Subject::Fault(other)))
                });
        }
    }
}
