//! What the wait inserter reports as it works. Instructions are those of the final code.

use regscope_ir::Reg;

use super::pending::Pending;
use super::{AppliedRemedy, Awaited};
use crate::analysis::Block;

/// An operation that may still be under way.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Outstanding {
    pub producer: u32,
    pub hazard: u8,
    pub register: Option<Reg>,
    /// On a counter, the operations issued after it in order; for a delay, the cycles since.
    pub age: u32,
}

#[derive(Clone, Debug)]
pub struct Event {
    pub at: u32,
    pub kind: EventKind,
    /// What is under way after it. For a join, only what is new to the block that is reached.
    pub pending: Vec<Outstanding>,
}

#[derive(Clone, Debug)]
pub enum EventKind {
    /// The dataflow for waits starts, or the one for delays.
    Start {
        delays: bool,
    },
    /// A trip through the block that starts here.
    Enter,
    /// The instruction needs this on the present trip. A later trip may find otherwise.
    Need {
        remedy: AppliedRemedy,
        awaited: Vec<Awaited>,
    },
    /// All its waits are done.
    Ready,
    Issue,
    /// Control passes from here to a block that other ways lead to as well.
    Join {
        to: u32,
        /// No lane takes this way: the wave does, to run other lanes.
        is_detour: bool,
    },
}

impl Event {
    /// Follows its instructions to their new indices.
    pub(super) fn renumber(&mut self, moved_to: &[u32]) {
        let follow = |at: &mut u32| *at = moved_to[*at as usize];
        follow(&mut self.at);
        for outstanding in &mut self.pending {
            follow(&mut outstanding.producer);
        }
        match &mut self.kind {
            EventKind::Need { awaited, .. } => {
                for awaited in awaited {
                    follow(&mut awaited.producer);
                }
            }
            EventKind::Join { to, .. } => follow(to),
            _ => {}
        }
    }
}

/// Collects events, or ignores them without even making them.
pub struct Log<'e>(pub Option<&'e mut Vec<Event>>);

impl Log<'_> {
    pub fn emit(&mut self, at: usize, pending: &Pending, kind: impl FnOnce() -> EventKind) {
        if let Some(events) = &mut self.0 {
            events.push(Event { at: at as u32, kind: kind(), pending: pending.outstanding() });
        }
    }

    /// Comes before `output` is joined to `input`.
    pub fn join(&mut self, from: &Block, to: &Block, is_detour: bool, output: &Pending, input: &Pending) {
        if let Some(events) = &mut self.0
            && (is_detour || to.preds.len() > 1)
        {
            let mut joined = input.clone();
            joined.join(output);
            let (known, mut pending) = (input.outstanding(), joined.outstanding());
            pending.retain(|outstanding| !known.contains(outstanding));
            events.push(Event {
                at: from.end as u32 - 1,
                kind: EventKind::Join { to: to.start as u32, is_detour },
                pending,
            });
        }
    }
}

impl Pending {
    pub fn outstanding(&self) -> Vec<Outstanding> {
        let all = self.0.iter().flat_map(|entry| {
            let (hazard, register, age) = (entry.key.hazard, entry.key.register, entry.age);
            entry.producers.iter().map(move |&producer| Outstanding { producer, hazard, register, age })
        });
        all.collect()
    }
}
