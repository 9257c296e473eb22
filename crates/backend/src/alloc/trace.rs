//! An allocator's line to the outside: it reports events here, and offers its decisions.

use regscope_ir::Result;
use regscope_ir::decision::Question;

use super::choice::{Act, Chooser, Decision};
use super::{Allocation, Event, RoundRecord};

/// Collects events, or ignores them without even making them.
#[derive(Default)]
pub struct Trace {
    pub events: Option<Vec<Event>>,
    /// The sizes of the first round's `Try` events, which are kept even when the events are not.
    pub(super) tries: Vec<u32>,
    pub(super) rounds: Vec<RoundRecord>,
    chooser: Option<Box<dyn Chooser>>,
}

impl Trace {
    /// A chooser follows the events, so with one they are always recorded.
    pub fn new(is_recording: bool, chooser: Option<Box<dyn Chooser>>) -> Self {
        let events = (is_recording || chooser.is_some()).then(Vec::new);
        Trace { events, chooser, ..Trace::default() }
    }

    #[inline]
    pub fn is_choosing(&self) -> bool {
        self.chooser.as_ref().is_some_and(|chooser| !chooser.is_idle())
    }

    /// `None` leaves the decision to the allocator.
    pub(super) fn choose(&mut self, decision: Decision) -> Option<Act> {
        self.chooser.as_mut()?.choose(self.events.as_deref()?, &decision)
    }

    /// The question that the chooser leaves open, if any, or its refusal.
    pub fn finish_choosing(&mut self, allocations: &[Allocation]) -> Result<Option<Question>> {
        let events = self.events.as_deref().unwrap_or_default();
        self.chooser.take().map_or(Ok(None), |chooser| chooser.finish(events, allocations))
    }

    pub(super) fn try_with(&mut self, registers: usize) {
        let registers = registers as u32;
        self.emit(|| Event::Try { registers });
        if self.tries.last().is_none_or(|&last| last < registers) {
            self.tries.push(registers);
        }
    }

    pub fn is_on(&self) -> bool {
        self.events.is_some()
    }

    /// Reports a change of place that holds from a position on.
    #[inline]
    pub(super) fn emit_at(&mut self, position: u32, event: impl FnOnce() -> Event) {
        self.emit(|| Event::At { position });
        self.emit(event);
    }

    #[inline]
    pub fn emit(&mut self, event: impl FnOnce() -> Event) {
        if let Some(events) = &mut self.events {
            events.push(event());
        }
    }
}
