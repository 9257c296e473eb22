//! What the scan remembers of the blocks behind it, and the decisions that it has left open.

use std::ops::Range;

use super::code::{Code, NONE};
use super::registers::{Resident, Saved};
use crate::analysis::Block;

/// A decision that waits on what happens later: whether a value is worth the register that it gets at
/// a loop's header, a join or its definition, and whether it must be stored there.
#[derive(Clone, Copy)]
struct Ticket {
    /// The value was read before it was evicted, so it was worth bringing in.
    is_confirmed: bool,
    /// The value was evicted, so it must be stored where the ticket was issued.
    is_called_in: bool,
    /// The trial that the value was on before.
    earlier: u32,
    /// The value came to a join from one side only.
    is_spare: bool,
    /// Some path has evicted it before reading it.
    has_failed: bool,
}

/// The residents at the start and end of each block that has been visited.
pub struct Boundaries {
    pub residents: Vec<Resident>,
    pub entries: Vec<Range<u32>>,
    pub exits: Vec<Option<Range<u32>>>,
    tickets: Vec<Ticket>,
    pub last_left: usize,
}

impl Boundaries {
    pub fn new(code: &Code, usable: u32) -> Self {
        let blocks = code.cfg.blocks.len();
        let lists = |block: &Block| block.preds.len() + usize::from(block.preds.len() > 1);
        let sizes = code
            .cfg
            .blocks
            .iter()
            .zip(&code.entering)
            .map(|(block, &live)| lists(block) * live.min(usable) as usize);
        Boundaries {
            residents: Vec::with_capacity(sizes.sum()),
            entries: vec![0..0; blocks],
            exits: vec![None; blocks],
            tickets: Vec::new(),
            last_left: usize::MAX,
        }
    }

    pub fn is_done(&self, block: usize) -> bool {
        self.exits[block].is_some()
    }

    fn slice(&self, range: &Range<u32>) -> &[Resident] {
        &self.residents[range.start as usize..range.end as usize]
    }

    /// A block with one predecessor has that one's residents, some of which may be dead.
    pub fn at_entry(&self, block: usize) -> &[Resident] {
        self.slice(&self.entries[block])
    }

    pub fn at_exit(&self, block: usize) -> &[Resident] {
        self.exits[block].as_ref().map_or(&[], |range| self.slice(range))
    }

    pub fn record(&mut self, residents: impl Iterator<Item = Resident>) -> Range<u32> {
        let start = self.residents.len() as u32;
        residents.for_each(|resident| self.residents.push(resident));
        start..self.residents.len() as u32
    }

    pub fn has_failed_as_spare(&self, ticket: u32) -> bool {
        self.tickets.get(ticket as usize).is_some_and(|ticket| ticket.is_spare && ticket.has_failed)
    }

    /// The same resident on a new trial, for a join that it reaches on some paths only.
    pub fn as_spare(&mut self, resident: Resident) -> Resident {
        let ticket = self.ticket(resident.on_trial);
        self.tickets[ticket as usize].is_spare = true;
        let saved = if resident.saved == Saved::No { Saved::Promised(ticket) } else { resident.saved };
        Resident { on_trial: ticket, saved, ..resident }
    }

    pub fn note_eviction(&mut self, ticket: u32) {
        self.tickets.get_mut(ticket as usize).into_iter().for_each(|ticket| ticket.has_failed = true);
    }

    pub fn ticket(&mut self, earlier: u32) -> u32 {
        self.tickets.push(Ticket {
            is_confirmed: false,
            is_called_in: false,
            earlier,
            is_spare: false,
            has_failed: false,
        });
        self.tickets.len() as u32 - 1
    }

    pub fn confirm(&mut self, mut ticket: u32) {
        while let Some(own) = self.tickets.get_mut(ticket as usize).filter(|own| !own.is_confirmed) {
            (own.is_confirmed, ticket) = (true, own.earlier);
        }
    }

    /// Makes `ours` true of the same value on another way into a block too.
    pub fn merge(&mut self, ours: &mut Resident, theirs: Resident) {
        ours.saved = match (ours.saved, theirs.saved) {
            (Saved::Yes, other) | (other, Saved::Yes) => other,
            (own, other) if own == other => own,
            _ => Saved::No,
        };
        if ours.on_trial != theirs.on_trial {
            self.confirm(theirs.on_trial);
            self.confirm(std::mem::replace(&mut ours.on_trial, NONE));
        }
    }

    pub fn call_in(&mut self, ticket: u32) {
        self.tickets[ticket as usize].is_called_in = true;
    }

    /// Once the scan is over: whether a resident really is one, since its trial may have failed.
    pub fn is_kept(&self, resident: &Resident) -> bool {
        self.tickets.get(resident.on_trial as usize).is_none_or(|ticket| ticket.is_confirmed)
    }

    /// Once the scan is over: whether a resident's slot is up to date.
    pub fn is_saved(&self, resident: &Resident) -> bool {
        if let Saved::Promised(ticket) = resident.saved {
            self.tickets[ticket as usize].is_called_in
        } else {
            resident.saved == Saved::Yes
        }
    }
}
