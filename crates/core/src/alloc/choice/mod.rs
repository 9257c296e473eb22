//! Lets someone else make an allocator's decisions.
//!
//! Wherever a student could decide, an allocator lists what might be done, with its objection to
//! each act that the rules forbid. The chooser answers from the `moves` setting, or else from the
//! `force-…` settings, or else leaves it to the allocator. So watching, forcing and practising all
//! run the same code.

mod moves;
mod names;
mod objections;
mod wishes;

use serde::{Deserialize, Serialize};

pub use moves::{Move, Verb};
pub use names::{line_numbers, merged_name, node_names};

use self::names::Names;
use self::wishes::Wishes;
use super::round::NodeId;
use super::{Allocation, Event};
use crate::error::{Error, Result};
use crate::ir::Program;
use crate::settings::{Choice, Options, Words};
use crate::target::{Machine, Reg};

/// Every decision lists all nodes, so choosing is quadratic.
const MOST_NODES: usize = 500;

/// An end of a copy.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Party {
    Node(NodeId),
    Register(Reg),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Act {
    Simplify(NodeId),
    Coalesce(NodeId, Party),
    Freeze(NodeId),
    Spill(NodeId),
    /// Take this node next.
    Pick(NodeId),
    Color(NodeId, Reg),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Objection {
    Significant {
        degree: u32,
        colors: u32,
    },
    Insignificant {
        degree: u32,
        colors: u32,
    },
    /// A copy to or from this party is still undecided.
    MoveRelated(Party),
    NoCopies,
    /// The rules prefer this act, which is possible.
    First(Act),
    Temporary,
    Interfere,
    Briggs {
        significant: u32,
        colors: u32,
    },
    George {
        neighbor: NodeId,
    },
    /// George's test fails on a named register.
    GeorgeNamed,
    Held {
        by: NodeId,
    },
    /// A named register or a call needs it, or it is of the wrong class or alignment.
    Barred,
    /// Spilling it would not give the waiting node a register.
    NoHelp,
    /// Its register is used again no later than the waiting node needs one.
    NeededSooner,
    NeededNow,
    Outranked {
        by: NodeId,
        score: u32,
        own: u32,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Occasion {
    /// Copies are merged before anything is simplified.
    Coalescing,
    /// The graph is being taken apart.
    Reducing,
    /// Greedy colouring needs its next node.
    Picking,
    /// This node needs a register.
    Placing(NodeId),
}

pub struct Decision {
    pub occasion: Occasion,
    pub offers: Vec<(Act, Option<Objection>)>,
    /// When placing, the nodes that cannot share the register.
    pub rivals: Vec<NodeId>,
}

impl Decision {
    /// A register for `node`, or else one of the spills. Those are objected to while a register is free.
    pub fn placing(
        node: NodeId,
        registers: impl Iterator<Item = (Reg, Option<Objection>)>,
        spills: impl Iterator<Item = (NodeId, Option<Objection>)>,
        rivals: Vec<NodeId>,
    ) -> Decision {
        let offers = registers.map(|(reg, objection)| (Act::Color(node, reg), objection)).collect();
        let mut decision = Decision { occasion: Occasion::Placing(node), offers, rivals };
        let free = decision.legal().next().map(Objection::First);
        decision.offers.extend(spills.map(|(victim, objection)| (Act::Spill(victim), free.or(objection))));
        decision
    }

    pub fn legal(&self) -> impl Iterator<Item = Act> + '_ {
        self.offers.iter().filter(|offer| offer.1.is_none()).map(|offer| offer.0)
    }

    fn objection(&self, act: Act) -> Option<Option<Objection>> {
        self.offers.iter().find(|offer| offer.0 == act).map(|offer| offer.1)
    }
}

/// The first decision that the `moves` leave open.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Question {
    /// How many of the compilation's events come before it.
    pub event: usize,
    pub prompt: String,
    pub offers: Vec<Offer>,
    /// What the allocator would do. If that is its next event, the sentence of that event says why.
    pub hint: Move,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Offer {
    pub answer: Move,
    /// The node that it acts on, and that node's name with those of all that were merged into it.
    pub node: NodeId,
    pub label: String,
    /// The same of the node that it would be coalesced with.
    pub partner: Option<(NodeId, String)>,
    /// Why it is not allowed, as a sentence.
    pub refusal: Option<String>,
}

#[derive(Debug)]
pub struct Chooser {
    names: Names,
    /// How many events `names` has seen.
    seen: usize,
    moves: Vec<Move>,
    played: usize,
    wishes: Wishes,
    asks: bool,
    /// With the act behind each of its offers.
    question: Option<(Question, Vec<Act>)>,
    refusal: Option<Error>,
}

impl Chooser {
    /// `None` if there is nothing to choose or ask.
    pub fn new(
        input: &Program,
        source: &str,
        machine: &Machine,
        options: &Options,
        asks: bool,
    ) -> Result<Option<Self>> {
        let moves: Vec<Move> = options.moves.0.iter().map(|word| word.parse()).collect::<Result<_>>()?;
        if !options.applies("moves") && !moves.is_empty() {
            let message = format!("the `{}` allocator takes no moves", options.allocator.word());
            return Err(Error::new(message).remedied_by("moves", "none"));
        }
        let is_given = |(key, words): (&str, &Words)| options.applies(key) && !words.0.is_empty();
        let asks = asks && options.applies("moves");
        if moves.is_empty() && !asks && !Wishes::given(options).into_iter().any(is_given) {
            return Ok(None);
        }
        if let Some(function) = input.functions.iter().find(|function| function.vars.len() > MOST_NODES) {
            let count = function.vars.len();
            return Err(Error::new(format!(
                "choices can be made among {MOST_NODES} values, and there are {count}"
            )));
        }
        let names = Names::new(input, source, machine, options);
        let wishes = Wishes::new(options, &names)?;
        Ok(Some(Chooser { names, seen: 0, moves, played: 0, wishes, asks, question: None, refusal: None }))
    }

    pub(super) fn is_idle(&self) -> bool {
        let is_spent = self.played == self.moves.len() && (!self.asks || self.question.is_some());
        self.refusal.is_some() || is_spent && self.wishes.is_empty()
    }

    /// `None` leaves the decision to the allocator.
    pub(super) fn choose(&mut self, events: &[Event], decision: &Decision) -> Option<Act> {
        self.catch_up(events);
        decision.legal().next()?;
        let chosen = if self.played < self.moves.len() {
            self.play(decision).map(Some)
        } else {
            if self.asks && self.question.is_none() {
                self.question = Some(self.ask(events.len(), decision));
            }
            self.wishes.choose(decision, &self.names)
        };
        chosen.unwrap_or_else(|error| {
            self.refusal = Some(error);
            None
        })
    }

    fn catch_up(&mut self, events: &[Event]) {
        events[std::mem::replace(&mut self.seen, events.len())..]
            .iter()
            .for_each(|event| self.names.follow(event));
    }

    fn play(&mut self, decision: &Decision) -> Result<Act> {
        let own = &self.moves[self.played];
        self.played += 1;
        let judged = self.names.act_of(own).and_then(|act| {
            match decision.offers.iter().copied().find(|offer| offer.0.is_same(act)) {
                Some((act, None)) => Ok(act),
                Some((act, Some(objection))) => Err(self.names.objection(act, objection)),
                None => Err(self.names.not_offered(act, decision.occasion)),
            }
        });
        judged
            .map_err(|reason| Error::new(format!("move {}, `{own}`, is not allowed: {reason}", self.played)))
    }

    fn ask(&self, event: usize, decision: &Decision) -> (Question, Vec<Act>) {
        let offer = |&(act, objection): &(Act, Option<Objection>)| Offer {
            answer: self.names.move_of(act),
            node: act.node(),
            label: self.names.label(act.node()),
            partner: match act {
                Act::Coalesce(_, Party::Node(other)) => Some((other, self.names.label(other))),
                _ => None,
            },
            refusal: objection.map(|objection| format!("{}.", self.names.objection(act, objection))),
        };
        let is_in_budget =
            |offer: &(Act, _)| !matches!(offer.0, Act::Color(_, reg) if !self.names.is_in_budget(reg));
        let offers: Vec<_> = decision.offers.iter().copied().filter(is_in_budget).collect();
        let question = Question {
            event,
            prompt: self.names.prompt(decision.occasion),
            offers: offers.iter().map(offer).collect(),
            hint: self.names.move_of(decision.legal().next().expect("some act is legal")),
        };
        (question, offers.iter().map(|offer| offer.0).collect())
    }

    /// Refuses if a move was illegal or a wish did not come true.
    pub(super) fn finish(mut self, events: &[Event], allocations: &[Allocation]) -> Result<Option<Question>> {
        self.catch_up(events);
        if let Some(error) = self.refusal {
            return Err(error);
        }
        if let Some(own) = self.moves.get(self.played) {
            let number = self.played + 1;
            return Err(Error::new(format!(
                "move {number}, `{own}`, comes after the allocator has finished"
            )));
        }
        self.wishes.check(&self.names, allocations)?;
        Ok(self.question.map(|(mut question, acts)| {
            let legal = || acts.iter().zip(&question.offers).filter(|(_, offer)| offer.refusal.is_none());
            let taken = events[question.event..].iter().find_map(Act::told_by);
            if let Some((_, offer)) = legal().find(|(act, _)| taken.is_some_and(|taken| act.leads_to(taken)))
            {
                question.hint = offer.answer.clone();
            }
            question
        }))
    }
}

impl Act {
    fn node(self) -> NodeId {
        let (Act::Simplify(node)
        | Act::Coalesce(node, _)
        | Act::Freeze(node)
        | Act::Spill(node)
        | Act::Pick(node)
        | Act::Color(node, _)) = self;
        node
    }

    fn told_by(event: &Event) -> Option<Act> {
        Some(match *event {
            Event::Simplify { node, .. } => Act::Simplify(node),
            Event::Coalesce { node, into, .. } => Act::Coalesce(node, Party::Node(into)),
            Event::Fix { node, base, .. } => Act::Coalesce(node, Party::Register(base)),
            Event::Freeze { node } => Act::Freeze(node),
            Event::Candidate { node, .. } | Event::GiveUp { node, .. } => Act::Spill(node),
            Event::Assign { node, base } => Act::Color(node, base),
            _ => return None,
        })
    }

    pub fn is_same(self, other: Act) -> bool {
        self == other
            || matches!(self, Act::Coalesce(a, Party::Node(b)) if other == Act::Coalesce(b, Party::Node(a)))
    }

    fn leads_to(self, taken: Act) -> bool {
        match self {
            Act::Pick(node) => taken.node() == node,
            _ => self.is_same(taken),
        }
    }
}
