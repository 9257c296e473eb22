//! What each value was computed from. One operation on the same values has one number (local value
//! numbering), so two instructions match wherever each of them stands.

use regscope_ir::order::Order;
use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::{SmallVec, smallvec};

use super::facts::Value;
use super::likeness::across;
use super::snapshot::Numbering;

/// A value that one side owes is remembered past this many labels.
const OLDEST: u32 = 256;

/// A store looks at this many loads that it may pass.
const MOST_OPEN: usize = 64;

/// After a label, a value can be made again by a chain of this many instructions.
const LONGEST_RECIPE: u32 = 3;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Term {
    /// Its number among the operations of both sides.
    pub operation: u32,
    /// Which of its results this is.
    pub result: u32,
    /// For a load, the states of its memory follow.
    pub args: SmallVec<[Value; 3]>,
}

impl Term {
    /// Whether the two differ in their arguments' values at most.
    pub fn is_like(&self, other: &Term) -> bool {
        (self.operation, self.result, self.args.len()) == (other.operation, other.result, other.args.len())
    }
}

/// An instruction that computed a term.
#[derive(Clone, Copy, Debug)]
pub struct Maker {
    pub inst: u32,
    /// Whether it has the term's first two arguments in each other's places.
    pub is_turned: bool,
}

#[derive(Clone, Debug)]
pub struct Equation {
    pub term: Term,
    /// Whether its first two arguments may change places.
    is_symmetric: bool,
    /// The source's last, and the code's.
    pub makers: [Option<Maker>; 2],
    /// How much more often the source has computed it than the code.
    owed: i32,
    /// The labels that have been passed since either did.
    age: u32,
    /// The leg of the walk in which that was.
    leg: u32,
}

impl Equation {
    fn new(term: Term, is_symmetric: bool) -> Self {
        Equation { term, is_symmetric, makers: [None; 2], owed: 0, age: 0, leg: 0 }
    }

    /// A uniform whose index is known on one path may be loaded through a variable on another.
    pub fn of_uniform(value: Value) -> Option<Self> {
        let Value::Uniform { operation, index } = value else { return None };
        Some(Equation::new(Term { operation, result: 0, args: smallvec![Value::Constant(index)] }, false))
    }

    /// What holds on two paths, if both do the same operation.
    pub fn meet(&self, other: &Self, numbering: &mut Numbering) -> Option<Self> {
        if !self.term.is_like(&other.term) {
            return None;
        }
        let turn = self.is_symmetric && self.is_other_way_round(other, numbering);
        let theirs = |arg: usize| other.term.args[across(turn, arg)];
        let args = self
            .term
            .args
            .iter()
            .zip(0..)
            .map(|(&own, arg)| numbering.of([own, theirs(arg)], None))
            .collect();
        let their_maker =
            |side: usize| other.makers[side].map(|own| Maker { is_turned: own.is_turned != turn, ..own });
        Some(Equation {
            term: Term { args, ..self.term },
            is_symmetric: self.is_symmetric,
            makers: [0, 1].map(|side| self.makers[side].or(their_maker(side))),
            owed: std::cmp::max_by_key(self.owed, other.owed, |owed| owed.abs()),
            age: self.age.min(other.age),
            leg: 0,
        })
    }

    /// On each path, a term has its arguments as they first came. Those that places hold tell which belong
    /// together, or else an instruction that made it on both.
    fn is_other_way_round(&self, other: &Self, numbering: &Numbering) -> bool {
        let held = |turn: usize| {
            (0..2).filter(|&arg| numbering.has([self.term.args[arg], other.term.args[arg ^ turn]])).count()
        };
        let mut makers = (0..2).filter_map(|side| self.makers[side].zip(other.makers[side]));
        let by_maker = makers
            .find(|(own, theirs)| own.inst == theirs.inst)
            .is_some_and(|(own, theirs)| own.is_turned != theirs.is_turned);
        held(1) > held(0) || held(1) == held(0) && by_maker
    }
}

/// The equations on the path being walked.
#[derive(Default)]
pub struct Terms {
    numbers: FxHashMap<Term, u32>,
    equations: FxHashMap<u32, Equation>,
    /// Counts the legs, each of which runs from one matched instruction to the next.
    leg: u32,
    /// The code's instructions that may trap, and whose values the source has yet to compute.
    pub speculated: FxHashSet<u32>,
    /// Some values that one side has computed and the other has not. A store may pass the loads among them.
    open: Vec<u32>,
    /// What has been computed since `checkpoint`, while one is set, and by which side.
    undo: Option<Vec<(u32, usize, Option<Maker>)>>,
    speculated_before: FxHashSet<u32>,
}

impl Terms {
    pub fn of(equations: &[(u32, Equation)], speculated: &[u32]) -> Self {
        let older = |own: &Equation| Equation { age: own.age + 1, ..own.clone() };
        Terms {
            numbers: equations.iter().map(|(number, own)| (own.term.clone(), *number)).collect(),
            equations: equations.iter().map(|(number, own)| (*number, older(own))).collect(),
            leg: 1,
            speculated: speculated.iter().copied().collect(),
            open: equations.iter().filter(|own| own.1.owed != 0).map(|own| own.0).collect(),
            ..Terms::default()
        }
    }

    pub fn speculated_in_order(&self) -> Vec<u32> {
        let mut insts = Vec::from_iter(self.speculated.iter().copied());
        insts.order();
        insts
    }

    pub fn note_load(&mut self, number: u32) {
        self.open.push(number);
    }

    /// A store has changed a memory's state from `old` to `new`. The open loads that it `leaves_alone` give
    /// the same values after it.
    pub fn carry_loads(&mut self, [old, new]: [Value; 2], leaves_alone: impl Fn(&Equation) -> bool) {
        let Terms { open, equations, numbers, .. } = self;
        open.retain(|number| equations[number].owed != 0);
        open.drain(..open.len().saturating_sub(MOST_OPEN));
        for &number in &*open {
            let equation = equations.get_mut(&number).expect("it was added");
            if equation.term.args.last() == Some(&old) && leaves_alone(equation) {
                equation.term.args.pop();
                equation.term.args.push(new);
                numbers.insert(equation.term.clone(), number);
            }
        }
    }

    pub fn start_leg(&mut self) {
        self.leg += 1;
    }

    pub fn find(&self, term: &Term) -> Option<u32> {
        self.numbers.get(term).copied()
    }

    pub fn add(&mut self, number: u32, term: Term, is_symmetric: bool) {
        self.numbers.insert(term.clone(), number);
        self.equations.insert(number, Equation::new(term, is_symmetric));
    }

    pub fn equation(&self, value: Value) -> Option<&Equation> {
        if let Value::Numbered(number) = value { self.equations.get(&number) } else { None }
    }

    /// Counts one computation by the source (0) or the code (1). Its maker stays if it `is_kept`.
    /// Returns the makers.
    pub fn count(
        &mut self,
        number: u32,
        side: usize,
        maker: Maker,
        is_kept: impl Fn(Maker) -> bool,
    ) -> [Option<Maker>; 2] {
        let equation = self.equations.get_mut(&number).expect("it was added");
        if let Some(undo) = &mut self.undo {
            undo.push((number, side, equation.makers[side]));
        }
        equation.makers[side] = equation.makers[side].filter(|&old| is_kept(old)).or(Some(maker));
        equation.owed += [1, -1][side];
        (equation.age, equation.leg) = (0, self.leg);
        equation.makers
    }

    pub fn checkpoint(&mut self) {
        self.undo = Some(Vec::new());
        self.speculated_before.clone_from(&self.speculated);
    }

    /// The equations themselves stay true.
    pub fn roll_back(&mut self) {
        self.speculated = std::mem::take(&mut self.speculated_before);
        for (number, side, maker) in self.undo.take().into_iter().flatten().rev() {
            let equation = self.equations.get_mut(&number).expect("it was added");
            equation.makers[side] = maker;
            equation.owed -= [1, -1][side];
        }
    }

    /// A value's equation, if a side may yet compute it. With all of them, a label would cost as much as
    /// all the code before it. Dropping one can lose a fact, and never invent one.
    pub fn worth_keeping(&self, value: Value, is_held: &impl Fn(Value) -> bool) -> Option<&Equation> {
        self.equation(value).filter(|own| {
            own.leg == self.leg
                || own.owed != 0 && own.age < OLDEST
                || self.can_be_made(value, LONGEST_RECIPE, is_held)
        })
    }

    fn can_be_made(&self, value: Value, steps: u32, is_held: &impl Fn(Value) -> bool) -> bool {
        let is_at_hand = |&arg: &Value| {
            arg.is_fixed() || is_held(arg) || steps > 1 && self.can_be_made(arg, steps - 1, is_held)
        };
        self.equation(value).is_some_and(|own| own.term.args.iter().all(is_at_hand))
    }
}
