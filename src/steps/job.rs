//! The worker's side: it keeps one walk, and makes its moments on demand.

use std::cell::RefCell;

use regscope_core::steps::{Steps, Walk};
use regscope_core::{Compilation, Result};
use serde::{Deserialize, Serialize};

use crate::worker::{Answer, Job, Task};

/// A point in the allocator's walk that the stepper may not pass.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Pin {
    /// Just before this one of the compilation's events.
    Event(usize),
    /// Just before the first decision that the `moves` leave open, if there is one.
    Question,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct StepTask {
    pub walk: Walk,
    pub step: usize,
    pub pin: Option<Pin>,
}

thread_local! {
    /// The last walk, with the job for its first step.
    static WALKED: RefCell<Option<(Job, Steps)>> = const { RefCell::new(None) };
}

impl StepTask {
    pub fn answer(self, job: &Job, compile: impl FnOnce() -> Result<Compilation>) -> Result<Answer> {
        let first = Job { task: Task::Step(StepTask { step: 0, ..self }), ..job.clone() };
        let steps = match WALKED.take().filter(|(walked, _)| *walked == first) {
            Some((_, steps)) => steps,
            None => Steps::new(compile()?, &job.source, self.walk)?,
        };
        let event = self.pin.and_then(|pin| match pin {
            Pin::Event(event) => Some(event),
            Pin::Question => steps.compilation().question.as_ref().map(|question| question.event),
        });
        let moment =
            steps.moment_within(self.step, event.map_or(usize::MAX, |event| steps.before_event(event)));
        WALKED.set(Some((first, steps)));
        Ok(Answer::Moment(Box::new(moment)))
    }
}
