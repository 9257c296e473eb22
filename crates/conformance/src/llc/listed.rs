//! The places where Regscope differs from llc on purpose. `docs/targets.md` gives the reasons.
//!
//! Each is recognised from llc's own code, by its cause and by the very count that llc then takes.

use super::sequence::{Kind, Step};
use super::{Chip, EXP, Guard, LGKM, VM};

pub const BARRIER: &str = "barrier";
pub const MIXED: &str = "mixed counter";
pub const FULL: &str = "full counter";
pub const LDS_OVERWRITE: &str = "LDS overwrite";
pub const ATOMIC_DATA: &str = "atomic's data";
pub const DPP: &str = "DPP";
pub const OUTRUN: &str = "outrun by another kind";

pub const ALL: [&str; 7] = [BARRIER, MIXED, FULL, LDS_OVERWRITE, ATOMIC_DATA, DPP, OUTRUN];

/// A step, with llc's guards for it and for those before.
pub struct Place<'a> {
    pub chip: &'a Chip,
    pub steps: &'a [Step],
    pub guards: &'a [Guard],
    pub at: usize,
}

impl Place<'_> {
    /// Why llc has a stricter wait on a counter than `ours`, if that is listed.
    pub fn wait(&self, counter: usize, ours: Option<u8>) -> Option<&'static str> {
        let (step, theirs) = (&self.steps[self.at], self.guards[self.at].counts[counter]?);
        if ours.is_some_and(|ours| ours < theirs) {
            return None;
        }
        let counted = self.counted(counter);
        let event = |index: usize| self.event(counter, &self.steps[index]);
        let is_mixed = counted.iter().any(|&one| event(one) != event(counted[0]));
        if is_mixed && theirs == 0 && ours.is_some() {
            return Some(MIXED);
        }
        if step.kind == Kind::Barrier {
            let last_in_lds = counted.iter().rfind(|&&one| event(one) == Some(Kind::Lds));
            let follows_access = last_in_lds.is_some_and(|&one| self.steps[one].kind == Kind::Lds);
            return (theirs == 0 && !follows_access).then_some(BARRIER);
        }
        let most = usize::from(self.chip.most[counter]);
        for (position, &index) in counted.iter().enumerate() {
            let younger = counted[position + 1..].iter().filter(|&&one| event(one) == event(index)).count();
            if usize::from(theirs) != if is_mixed { 0 } else { younger.min(most - 1) } {
                continue;
            }
            let earlier = &self.steps[index];
            let guarded = if counter == EXP { &earlier.data } else { &earlier.writes };
            let overwrites = step.writes.clone().any(|reg| guarded.contains(&reg));
            let reads = counter != EXP && step.reads.iter().any(|reg| guarded.contains(reg));
            if younger >= most && (reads || overwrites) {
                return Some(FULL);
            }
            if overwrites && counter == LGKM && self.event(LGKM, step) == Some(Kind::Lds) {
                return Some(LDS_OVERWRITE);
            }
            let has_landed = self.guards[index + 1..=self.at].iter().any(|guard| guard.counts[VM] == Some(0));
            if overwrites && counter == EXP && earlier.kind == Kind::VectorAtomic && has_landed {
                return Some(ATOMIC_DATA);
            }
        }
        None
    }

    /// Whether `ours` is a wait on expcnt for something that llc forgot once the counter was full.
    pub fn is_outrun(&self, ours: Option<u8>) -> bool {
        let (counted, step) = (self.counted(EXP), &self.steps[self.at]);
        let event = |index: usize| self.event(EXP, &self.steps[index]);
        let forgotten = counted.len().saturating_sub(self.chip.most[EXP].into());
        let is_awaited = |position: usize| {
            let index = counted[position];
            let younger = counted[position + 1..].iter().filter(|&&one| event(one) == event(index)).count();
            ours.map(usize::from) == Some(younger)
                && step.writes.clone().any(|reg| self.steps[index].data.contains(&reg))
        };
        self.guards[self.at].counts[EXP].is_none() && (0..forgotten).any(is_awaited)
    }

    /// Why llc has more nops than `ours`, if that is listed.
    pub fn nops(&self, ours: u8) -> Option<&'static str> {
        let (step, guard) = (&self.steps[self.at], &self.guards[self.at]);
        if step.kind != Kind::Dpp || ours > guard.nops {
            return None;
        }
        let mut between = guard.wait_states();
        for index in (0..self.at).rev() {
            let earlier = &self.steps[index];
            let is_from_memory = !matches!(earlier.kind, Kind::VectorAlu | Kind::Dpp);
            let wrote_source = is_from_memory && earlier.writes.contains(&step.reads[0]);
            if between == 2 && (wrote_source || earlier.writes.contains(&step.writes.start)) {
                return Some(DPP);
            }
            between += 1 + self.guards[index].wait_states();
        }
        None
    }

    /// The steps that a counter has counted since llc last waited for all of them.
    fn counted(&self, counter: usize) -> Vec<usize> {
        let start = self.guards[..self.at].iter().rposition(|guard| guard.counts[counter] == Some(0));
        let is_counted = |index: &usize| self.event(counter, &self.steps[*index]).is_some();
        (start.unwrap_or(0)..self.at).filter(is_counted).collect()
    }

    /// The kind of event that a step is on a counter, if it is one.
    fn event(&self, counter: usize, step: &Step) -> Option<Kind> {
        match (counter, step.kind) {
            (VM, Kind::VectorLoad | Kind::VectorStore | Kind::VectorAtomic) => Some(Kind::VectorLoad),
            (LGKM, Kind::Lds | Kind::Swizzle) => Some(Kind::Lds),
            (LGKM, Kind::ScalarLoad) | (EXP, Kind::Export) => Some(step.kind),
            (EXP, Kind::VectorStore | Kind::VectorAtomic) if self.chip.is_gfx6 => Some(Kind::VectorStore),
            _ => None,
        }
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_manual_lists_just_these() {
        let manual = include_str!("../../../../docs/targets.md");
        let (_, table) = manual.split_once("| Difference |").unwrap();
        let rows = table.lines().skip(2).take_while(|line| line.starts_with('|'));
        let names: Vec<&str> = rows.filter_map(|row| Some(row.split('|').nth(1)?.trim())).collect();
        assert_eq!(names, super::ALL);
    }
}
