//! Walks through a compilation one decision at a time: a sentence for each step, and the moment
//! after any step.
//!
//! A step holds only what changed. A moment is made on demand by replaying the changes, and is a
//! [`Report`] that knows nothing of later steps, with a [`Moment`] for what a report has no place for.

mod allocation;
mod hazards;
mod liveness;
mod table;
mod words;

use regscope_core::Compilation;
use regscope_ir::{Error, Result};
use regscope_view::report::Report;
use regscope_view::steps::{Chapter, Moment, Walk};

use crate::report;
pub use table::live_table;

/// How many sentences a moment recalls.
const RECALLED: usize = 4;

/// The sentences of a walk.
#[derive(Default)]
struct Script {
    sentences: Vec<String>,
    chapters: Vec<Chapter>,
}

impl Script {
    fn open(&mut self, title: String) {
        self.chapters.push(Chapter { first: self.sentences.len(), title });
    }
}

enum Player {
    Liveness(liveness::Player),
    Allocation(allocation::Player),
    Hazards(hazards::Player),
}

impl Player {
    fn new(compilation: &Compilation, source: &str, walk: Walk) -> Result<(Player, Script)> {
        compilation.input.check_stepped()?;
        if compilation.graph.is_some() && walk != Walk::Allocation {
            return Err(Error::new("a graph alone has no code, so only its colouring has steps"));
        }
        let mut script = Script::default();
        let player = match walk {
            Walk::Liveness => Player::Liveness(liveness::Player::new(compilation, source, &mut script)?),
            Walk::Allocation => {
                Player::Allocation(allocation::Player::new(compilation, source, &mut script)?)
            }
            Walk::Hazards => Player::Hazards(hazards::Player::new(compilation, source, &mut script)),
        };
        Ok((player, script))
    }
}

/// The sentence of each step. The compilation must have been traced.
pub fn sentences(compilation: &Compilation, source: &str, walk: Walk) -> Result<Vec<String>> {
    Ok(Player::new(compilation, source, walk)?.1.sentences)
}

/// One walk through one compilation. It has at least one step, and its last gives the result.
pub struct Steps {
    compilation: Compilation,
    source: String,
    walk: Walk,
    player: Player,
    script: Script,
}

impl Steps {
    /// The compilation must have been traced.
    pub fn new(compilation: Compilation, source: &str, walk: Walk) -> Result<Steps> {
        let (player, script) = Player::new(&compilation, source, walk)?;
        Ok(Steps { compilation, source: source.to_owned(), walk, player, script })
    }

    pub fn compilation(&self) -> &Compilation {
        &self.compilation
    }

    pub fn sentences(&self) -> &[String] {
        &self.script.sentences
    }

    /// In the allocation's walk, the last step before one of [`Compilation::events`]. The step after
    /// it tells that event.
    pub fn before_event(&self, event: usize) -> usize {
        match &self.player {
            Player::Allocation(player) => player.before_event(event),
            _ => 0,
        }
    }

    /// The moment after a step, or after the last if there is no such step.
    pub fn moment(&self, step: usize) -> (Moment, Report) {
        self.moment_within(step, usize::MAX)
    }

    /// The same, as if the walk had got no further than step `last`.
    pub fn moment_within(&self, step: usize, last: usize) -> (Moment, Report) {
        let Steps { compilation, source, script: Script { sentences, chapters }, .. } = self;
        let last = last.min(sentences.len() - 1);
        let step = step.min(last);
        let mut moment = Moment {
            walk: self.walk,
            step,
            last,
            sentence: sentences[step].clone(),
            earlier: sentences[step.saturating_sub(RECALLED)..step].to_vec(),
            chapters: chapters.iter().filter(|chapter| chapter.first <= last).cloned().collect(),
            ..Moment::default()
        };
        if let (Player::Allocation(player), Some(question)) = (&self.player, &compilation.question) {
            let step = player.step_of_hint(compilation, question);
            moment.hint = step.map(|step| (question.event, sentences[step].clone()));
        }
        let partial = match &self.player {
            Player::Liveness(player) => Some(player.show(compilation, &mut moment)),
            _ if step == sentences.len() - 1 => None,
            Player::Allocation(player) => Some(player.show(compilation, &mut moment)),
            Player::Hazards(player) => Some(player.show(compilation, source, &mut moment)),
        };
        moment.is_result = partial.is_none();
        if self.walk == Walk::Hazards || moment.is_result {
            moment.table = live_table(compilation, source).unwrap_or_default();
        }
        (moment, partial.unwrap_or_else(|| report::report(compilation, source)))
    }
}
