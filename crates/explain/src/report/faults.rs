//! Describes what the checker and the simulator found wrong.

use regscope_core::Diagnostic;
use regscope_ir::Function;
use regscope_ir::order::Order;
use regscope_ir::targets::Dependency;
use regscope_ir::text::spell_bits;
use regscope_judge::check::{self, FaultKind, Held, Hop, Told};
use regscope_view::report::{Fault, Operand};

use super::Builder;
use super::code::LineIds;

/// The verdict is the same with more.
const MOST_DOUBTS: usize = 1000;
const STALE_READ: &str = "stale read";
const EARLY_WRITE: &str = "early write";
const OPEN_HAZARD: &str = "open hazard";

impl Builder<'_> {
    pub(super) fn add_faults(&mut self, lines: &LineIds) {
        let compilation = self.compilation;
        for fault in &compilation.findings.faults {
            let described = self.fault(fault, &lines[fault.function]);
            let code = &compilation.code.program;
            let place = fault
                .operand
                .filter(|&index| index < code.functions[fault.function].body[fault.inst].operand_count());
            if let Some((line, index)) = described.line.zip(place) {
                // A listing's line may hold several instructions.
                let own = self.operands(fault.function, fault.inst, None)[index];
                let is_it = |at: usize, operand: &Operand| match code.listing {
                    Some(_) => (operand.register, operand.written) == (own.register, own.written),
                    None => at == index,
                };
                for (at, operand) in self.report.code[line].operands.iter_mut().enumerate() {
                    operand.faulty |= is_it(at, operand);
                }
            }
            self.report.faults.push(described);
        }
        // The verdict names the first. A wrong value may be the cause of a hazard, and of the hazards a stale
        // read is the easiest to follow.
        self.report.faults.order_by(|fault| match fault.label.as_str() {
            STALE_READ => 1,
            EARLY_WRITE | OPEN_HAZARD => 2,
            _ => 0,
        });
        self.add_doubts(lines);
        self.report.ran_nothing = compilation.ran_nothing();
        self.report.difference = compilation.difference_sentence();
        if !self.report.is_wrong() && self.report.difference.is_some() {
            self.report.faults.insert(0, Fault { label: "results differ".to_owned(), ..Fault::default() });
        }
    }

    /// In the order of `Compilation::doubts`.
    fn add_doubts(&mut self, lines: &LineIds) {
        let findings = &self.compilation.findings;
        for (index, Diagnostic { line, message }) in
            self.compilation.doubts().into_iter().enumerate().take(MOST_DOUBTS)
        {
            let described = match index
                .checked_sub(findings.on_other_chips.len())
                .map(|index| findings.doubts.get(index))
            {
                Some(Some(doubt)) if doubt.producer().is_none() => self.fault(doubt, &lines[doubt.function]),
                Some(Some(doubt)) => {
                    Fault { label: "wait in doubt".to_owned(), ..self.fault(doubt, &lines[doubt.function]) }
                }
                other => {
                    let label = if other.is_none() { "chip matters" } else { "unread text" }.to_owned();
                    let line = line.and_then(|line| {
                        self.report.code.binary_search_by_key(&Some(line as usize), |code| code.number).ok()
                    });
                    Fault { label, message, line, ..Fault::default() }
                }
            };
            self.report.faults.push(Fault { is_doubt: true, ..described });
        }
    }

    fn fault(&self, fault: &check::Fault, lines: &[usize]) -> Fault {
        let compilation = self.compilation;
        let stale = compilation
            .findings
            .actual
            .stale
            .iter()
            .find(|stale| (stale.function, stale.inst) == (fault.function, fault.inst))
            .filter(|stale| !compilation.is_of_wrong_register(stale));
        let mut described = Fault {
            label: label(&fault.kind).to_owned(),
            message: compilation.explain(fault),
            // An empty text has no line.
            line: Some(lines[fault.inst]).filter(|&line| line < self.report.code.len()),
            stale: stale.map(|stale| [stale.seen, stale.right].map(spell_bits)),
            ..Fault::default()
        };
        let (producer, jumps, through) = match &fault.kind {
            FaultKind::WrongValue { trail: Some(trail), .. } => {
                // Where nothing made the value, the way starts at the first copy.
                let unwritten = trail.hops.iter().position(|hop| matches!(hop, Hop::Copy { .. }));
                let (start, hops) = match unwritten {
                    Some(first) if trail.held == Held::Nothing => {
                        (trail.hops[first].inst(), &trail.hops[first + 1..])
                    }
                    _ => (trail.maker, &trail.hops[..]),
                };
                let jumps = hops.iter().filter(|hop| matches!(hop, Hop::Jump(_))).map(|hop| hop.inst());
                (start, jumps.collect(), hops.iter().map(|hop| hop.inst()).collect())
            }
            FaultKind::OpenHazard { producer, path, .. }
            | FaultKind::WrongValue { writer: Some(producer), path, .. } => {
                (*producer, path.clone(), path.clone())
            }
            FaultKind::Told(Told { writers, jumps, .. }) if let [first, others @ ..] = &writers[..] => {
                (*first, jumps.clone(), [others, jumps].concat())
            }
            _ => return described,
        };
        let runs = runs(&compilation.code.program.functions[fault.function], producer, &jumps, fault.inst);
        described.producer = Some(lines[producer]);
        described.path = runs.map(|[first, last]| lines[first]..lines[last] + 1).collect();
        described.through = through.into_iter().map(|inst| lines[inst]).collect();
        described
    }
}

/// The first and last instruction of each straight run from `producer` through `jumps`.
fn runs<'a>(
    code: &'a Function,
    producer: usize,
    jumps: &'a [usize],
    consumer: usize,
) -> impl Iterator<Item = [usize; 2]> + 'a {
    let labels = code.label_positions();
    let landings =
        jumps.iter().filter_map(move |&jump| Some(labels[code.body[jump].op.jump_target()?] as usize));
    std::iter::once(producer)
        .chain(landings)
        .zip(jumps.iter().copied().chain([consumer]))
        .map(<[usize; 2]>::from)
}

fn label(kind: &FaultKind) -> &'static str {
    match kind {
        FaultKind::OpenHazard { dependency: Some(Dependency::Raw), .. } => STALE_READ,
        FaultKind::OpenHazard { dependency: Some(Dependency::Waw | Dependency::War), .. } => EARLY_WRITE,
        FaultKind::OpenHazard { .. } => OPEN_HAZARD,
        FaultKind::Told(Told { is_doubt: true, .. }) => "not checked",
        FaultKind::WrongValue { .. } | FaultKind::Told(_) => "wrong value",
        FaultKind::Constraint(_) => "broken constraint",
        FaultKind::NotRestored(_) => "lost register",
        FaultKind::ReversedBranch { .. } => "reversed branch",
        FaultKind::LanesApart => "lanes apart",
        FaultKind::Mismatch { .. } | FaultKind::MissingFunction(_) => "mismatch",
    }
}
