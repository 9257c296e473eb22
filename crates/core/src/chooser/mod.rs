//! The user's part in an allocator's decisions: the `moves` and `force-…` settings, and the question that
//! an exercise asks. The `moves` are played first, and what they leave open follows the `force-…` settings.

mod forced;
mod names;
mod refusals;

use regscope_backend::alloc::{Act, Allocation, Chooser, Decision, Event, Illegal, Party};
use regscope_ir::choice::Choice;
use regscope_ir::decision::{Candidate, Question};
use regscope_ir::settings::{Answer, Options};
use regscope_ir::{Error, Result};

use self::forced::Forced;
pub(crate) use self::names::Names;
pub use names::{line_numbers, merged_name, node_names};

/// Every decision lists all nodes, so choosing is quadratic.
const MOST_NODES: usize = 500;

#[derive(Debug)]
pub(crate) struct User {
    names: Names,
    /// How many events `names` has seen.
    seen: usize,
    moves: Vec<Answer>,
    played: usize,
    forced: Forced,
    asks: bool,
    /// With the act behind each of its offers.
    question: Option<(Question, Vec<Act>)>,
    refusal: Option<Error>,
}

impl User {
    /// `None` if there is nothing to choose or ask.
    pub fn chooser(
        options: &Options,
        asks: bool,
        names: impl FnOnce() -> Names,
    ) -> Result<Option<Box<dyn Chooser>>> {
        let moves: Vec<Answer> = options.moves.0.iter().map(|word| word.parse()).collect::<Result<_>>()?;
        if !options.applies().moves && !moves.is_empty() {
            let message = format!("the `{}` allocator takes no moves", options.allocator.word());
            return Err(Error::new(message).remedied_by("moves", "none"));
        }
        let asks = asks && options.applies().moves;
        if moves.is_empty() && !asks && Forced::given(options).iter().all(|words| words.is_empty()) {
            return Ok(None);
        }
        let names = names();
        if let Some(count) = names.variables.iter().map(Vec::len).find(|&count| count > MOST_NODES) {
            return Err(Error::new(format!(
                "choices can be made among {MOST_NODES} values, and there are {count}"
            )));
        }

        let forced = Forced::new(options, &names)?;
        Ok(Some(Box::new(User {
            names,
            seen: 0,
            moves,
            played: 0,
            forced,
            asks,
            question: None,
            refusal: None,
        })))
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
            match decision.candidates.iter().copied().find(|offer| offer.0.is_same(act)) {
                Some((act, None)) => Ok(act),
                Some((act, Some(illegal))) => Err(self.names.refusal(act, illegal)),
                None => Err(self.names.not_offered(act, decision.occasion)),
            }
        });
        judged
            .map_err(|reason| Error::new(format!("move {}, `{own}`, is not allowed: {reason}", self.played)))
    }

    fn ask(&self, event: usize, decision: &Decision) -> (Question, Vec<Act>) {
        let offer = |&(act, illegal): &(Act, Option<Illegal>)| Candidate {
            answer: self.names.move_of(act),
            node: act.node(),
            label: self.names.label(act.node()),
            partner: match act {
                Act::Coalesce(_, Party::Node(other)) => Some((other, self.names.label(other))),
                _ => None,
            },
            refusal: illegal.map(|illegal| format!("{}.", self.names.refusal(act, illegal))),
        };
        let is_in_budget =
            |offer: &(Act, _)| !matches!(offer.0, Act::Color(_, reg) if !self.names.is_in_budget(reg));
        let offers: Vec<_> = decision.candidates.iter().copied().filter(is_in_budget).collect();
        let question = Question {
            event,
            prompt: self.names.prompt(decision.occasion),
            offers: offers.iter().map(offer).collect(),
            hint: self.names.move_of(decision.legal().next().expect("some act is legal")),
        };
        (question, offers.iter().map(|offer| offer.0).collect())
    }
}

impl Chooser for User {
    fn is_idle(&self) -> bool {
        let is_spent = self.played == self.moves.len() && (!self.asks || self.question.is_some());
        self.refusal.is_some() || is_spent && self.forced.is_empty()
    }

    fn choose(&mut self, events: &[Event], decision: &Decision) -> Option<Act> {
        self.catch_up(events);
        decision.legal().next()?;
        let chosen = if self.played < self.moves.len() {
            self.play(decision).map(Some)
        } else {
            if self.asks && self.question.is_none() {
                self.question = Some(self.ask(events.len(), decision));
            }
            self.forced.choose(decision, &self.names)
        };
        chosen.unwrap_or_else(|error| {
            self.refusal = Some(error);
            None
        })
    }

    /// Refuses if a move was illegal or a `force-…` setting could not be met.
    fn finish(mut self: Box<Self>, events: &[Event], allocations: &[Allocation]) -> Result<Option<Question>> {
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
        self.forced.check(&self.names, allocations)?;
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
