//! The checker: proves over all paths that machine code does what its source does.
//!
//! It sees only the function from before scheduling and allocation, and the code that came out. It shares no
//! analysis with the allocators or the wait inserter, beyond the target's account of where a wave goes,
//! and reads none of their annotations, so it can judge code that a user wrote. There are four parts:
//!
//! - `constraints`: each instruction by itself is one that the machine can run;
//! - `values`: each operand holds the value that the source's operand has;
//! - `convergence`: each derivative is taken by the same lanes together;
//! - `hazards`: no instruction depends on an operation that may be outstanding.

mod blame;
mod coloring;
mod constraints;
mod convergence;
mod demands;
mod facts;
mod hazards;
mod lifetimes;
mod likeness;
mod message;
mod operations;
mod snapshot;
mod terms;
mod trail;
mod values;
mod varyings;
mod waves;

use regscope_ir::order::Order;
use regscope_ir::targets::{Dependency, Machine};
use regscope_ir::{Function, Inst, Meaning, Program, Reg, Var};
use serde::{Deserialize, Serialize};

pub use self::demands::{Demands, Stay, Unmet, Via, check_pairing};
pub use self::lifetimes::limit_live_slots;
pub use self::message::Explainer;
pub use self::operations::may_move;
pub use self::trail::{Held, Hop, Trail};
use self::values::Checked;
pub use coloring::{Flaw, check_coloring};

/// Each part stops listing faults of one function at this many.
pub const MOST_FAULTS: usize = 100;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Fault {
    /// Indices into the machine code's functions and that function's instructions.
    pub function: usize,
    pub inst: usize,
    /// The operand at fault, as an index of `Inst::operands`.
    pub operand: Option<usize>,
    pub kind: FaultKind,
}

impl Fault {
    /// The instruction that opened a hazard.
    pub fn producer(&self) -> Option<usize> {
        if let FaultKind::OpenHazard { producer, .. } = self.kind { Some(producer) } else { None }
    }

    pub fn is_doubt(&self) -> bool {
        matches!(
            self.kind,
            FaultKind::OpenHazard { doubt: Some(_), .. } | FaultKind::Told(Told { is_doubt: true, .. })
        )
    }

    /// The register that is read in place of the right value, if that is the fault.
    pub fn wrong_register(&self, code: &Function) -> Option<Reg> {
        let FaultKind::WrongValue { .. } = self.kind else { return None };
        code.vars[code.body[self.inst].operand(self.operand?).var()?].register
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum FaultKind {
    /// The instruction breaks one of the machine's constraints, as the sentence says.
    Constraint(String),
    /// It does not correspond to the source's instruction at this index, or to the source's end.
    Mismatch { expected: Option<usize> },
    /// It is the source's branch at this index, but goes where that one does not.
    ReversedBranch { expected: usize },
    /// It needs the whole quad, and the order of the blocks may bring other lanes here than in the source.
    LanesApart,
    /// The two programs do not define the same functions.
    MissingFunction(String),
    /// An operand does not hold what operand `operand` of the source's instruction `inst` has.
    /// `path` lists the jumps on a way from the writer. If that wrote a slot, `reload` read the slot.
    /// Where the writer only passed the value on, `trail` tells where it comes from.
    WrongValue {
        inst: usize,
        operand: usize,
        holds: Option<Var>,
        writer: Option<usize>,
        reload: Option<usize>,
        path: Vec<usize>,
        trail: Option<Trail>,
    },
    /// What is found in MIR, whose own words the program does not have.
    Told(Told),
    /// A function returns without its caller's value in a callee-saved register.
    NotRestored(Reg),
    /// `path` lists the instructions from the producer to the consumer at which control jumps.
    /// `since` counts the younger operations in the producer's order, or the cycles of its delay that have passed.
    OpenHazard {
        hazard: usize,
        dependency: Option<Dependency>,
        register: Option<Reg>,
        producer: usize,
        path: Vec<usize>,
        since: u32,
        doubt: Option<Doubt>,
    },
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Told {
    pub sentence: String,
    pub is_doubt: bool,
    /// The instructions that make a wrong value and pass it on, and the jumps on its way.
    pub writers: Vec<usize>,
    pub jumps: Vec<usize>,
}

/// Why a hazard that seems open may not be.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Doubt {
    /// Lines that were not read lie on the way, and may hold the wait.
    Gap,
    /// It is not known whether the two instructions have a lane in common.
    Lanes,
    /// They have none, but the machine may let the late result spoil other lanes.
    OtherLanes,
    /// It has a condition that the code does not show.
    Condition,
}

/// One function's two forms.
struct Pair<'a> {
    source_program: &'a Program,
    code_program: &'a Program,
    source: &'a Function,
    code: &'a Function,
    /// The index of `code`.
    function: usize,
    machine: &'a Machine,
    /// Whether only the matches are wanted, so that any `if ?` may stand for any other.
    is_guess: bool,
}

impl<'a> Pair<'a> {
    fn of(source: &'a Program, code: &'a Program, machine: &'a Machine, function: usize) -> Option<Self> {
        Some(Pair {
            source_program: source,
            code_program: code,
            source: &source.functions[counterpart(source, code, function)?],
            code: &code.functions[function],
            function,
            machine,
            is_guess: false,
        })
    }

    fn fault(&self, inst: usize, operand: Option<usize>, kind: FaultKind) -> Fault {
        Fault { function: self.function, inst, operand, kind }
    }

    fn register(&self, operand: regscope_ir::Operand) -> Option<Reg> {
        self.code.vars[operand.var()?].register
    }

    fn is_per_wave(&self, operand: regscope_ir::Operand) -> bool {
        self.register(operand).is_some_and(|reg| self.machine.target.file_of(reg).per_wave)
    }
}

/// The index of the source's function that has the same name as one of the code's.
pub fn counterpart(source: &Program, code: &Program, function: usize) -> Option<usize> {
    let name = |program: &'_ Program, index: usize| {
        program.functions[index].name.map(|name| program.symbols[name].clone())
    };
    let wanted = name(code, function);
    std::iter::once(function)
        .chain(0..source.functions.len())
        .find(|&index| index < source.functions.len() && name(source, index) == wanted)
}

#[derive(Default)]
pub struct Findings {
    /// None means that the code is right. Some may be [doubts](Fault::is_doubt).
    pub faults: Vec<Fault>,
    /// For each function of the code.
    pub matches: Vec<Matches>,
    /// For each function of the code.
    pub stored: Vec<Stored>,
    /// Whether instructions that [`may_move`] were matched by value, and so need not run in step.
    pub has_moved: bool,
}

/// Each value that reaches a slot, by the source's variable that it was made as, with that slot.
/// A constant has no variable.
pub type Stored = Vec<(Option<Var>, u32)>;

/// Every variable of `code` must be a register.
pub fn check(source: &Program, code: &Program, machine: &Machine, memory_operands: bool) -> Findings {
    let (mut faults, mut matches) = (Vec::new(), vec![Matches::new(); code.functions.len()]);
    let missing = |program: &Program, index: usize, function: usize| {
        let name =
            program.functions[index].name.map(|name| program.symbols[name].clone()).unwrap_or_default();
        Fault { function, inst: 0, operand: None, kind: FaultKind::MissingFunction(name) }
    };
    let (takers, mut stored) =
        (convergence::takers_of_derivatives(code), vec![Stored::new(); code.functions.len()]);
    let mut has_moved = false;
    for (function, matches) in matches.iter_mut().enumerate() {
        let Some(pair) = Pair::of(source, code, machine, function) else {
            faults.push(missing(code, function, function));
            continue;
        };
        let mut found = constraints::check(&pair, memory_operands);
        let values = values::check(&pair, &takers);
        (*matches, stored[function]) = (values.matches, values.stored);
        has_moved |= values.has_moved;
        found.extend(values.faults);
        found.order_by(|fault| fault.inst);
        // A wrong register often brings hazards with it, which no wait would mend. So they come last, and one
        // on that very read is left out.
        let mut open = hazards::check(&pair, false, &[]);
        open.extend(varyings::early_end_of_input(&pair));
        open.retain(|hazard| {
            let FaultKind::OpenHazard { register: Some(reg), .. } = hazard.kind else { return true };
            !found
                .iter()
                .any(|fault| fault.inst == hazard.inst && fault.wrong_register(pair.code) == Some(reg))
        });
        found.extend(open);
        faults.extend(found);
    }
    faults.extend(
        (0..source.functions.len())
            .filter(|&index| counterpart(code, source, index).is_none())
            .map(|index| missing(source, index, 0)),
    );
    Findings { faults, matches, stored, has_moved }
}

/// Judges a real compiler's code, whose instructions are opaque. With `values`, which is the same code before
/// allocation, it checks what each operand holds. Without, it checks the hazards, but for those that
/// are `ignored`.
pub fn check_listing(
    values: Option<&Program>,
    code: &Program,
    machine: &Machine,
    ignored: &[bool],
) -> Findings {
    let (source, takers) = (values.unwrap_or(code), vec![false; code.functions.len()]);
    let mut findings = Findings::default();
    for pair in (0..code.functions.len()).filter_map(|function| Pair::of(source, code, machine, function)) {
        let Checked { faults, matches, .. } = match values {
            Some(_) => values::check(&pair, &takers),
            None => Checked { faults: hazards::check(&pair, true, ignored), ..Checked::default() },
        };
        findings.faults.extend(faults);
        findings.matches.push(matches);
    }
    findings
}

/// The source's instruction that one of the code's stands for.
#[derive(Clone, Copy, Debug)]
pub struct Match {
    pub inst: usize,
    /// Whether its first two arguments have changed places.
    pub is_turned: bool,
}

impl Match {
    /// The other side's index for an argument. `if x` has no argument for the 0 of `if x != 0`.
    pub fn across(self, arg: usize) -> usize {
        likeness::across(self.is_turned, arg)
    }
}

/// An entry for each instruction of a function of the code. Copies have none, and nor has whatever
/// follows a mismatch. It is empty if the source lacks the function.
pub type Matches = Vec<Option<Match>>;

/// One function's, for code that is not yet ready to be judged.
pub fn matches(source: &Program, code: &Program, machine: &Machine, function: usize) -> Matches {
    let pair = Pair::of(source, code, machine, function);
    pair.map(|pair| values::matches(&Pair { is_guess: true, ..pair })).unwrap_or_default()
}

/// Whether each operand of such code holds the right value.
pub fn agrees(source: &Program, code: &Program, machine: &Machine, function: usize) -> bool {
    Pair::of(source, code, machine, function)
        .is_some_and(|pair| values::agrees(&Pair { is_guess: true, ..pair }))
}

/// Such an instruction need not match, where its index is known.
pub fn loads_a_uniform(inst: &Inst) -> bool {
    let is_load = inst.op.opcode().is_some_and(|opcode| matches!(opcode.info().meaning, Meaning::Uniform));
    is_load && !inst.predicated
}
