//! `OpSwitch`. Its targets come in any order, several numbers may share one, and any case may fall
//! through to any other. naga's cases fall through only to the next.

use naga::{Block, Statement, SwitchCase, SwitchValue};
use regscope_ir::Result;
use rustc_hash::{FxHashMap, FxHashSet};

use super::Builder;
use super::emit::Class;
use super::flow::{Kind, Route};
use crate::spirv::Id;

impl Builder<'_> {
    pub(super) fn switch(
        &mut self,
        from: Id,
        selector: Id,
        default: Id,
        pairs: &[[u32; 2]],
        merge: Id,
    ) -> Result<Option<Id>> {
        let selector = self.sized(selector, Class::Unsigned, 1)?.handle;
        let (mut targets, mut labels) = (Vec::new(), FxHashMap::<Id, Vec<SwitchValue>>::default());
        let numbered = pairs.iter().map(|&[number, target]| (SwitchValue::U32(number), target));
        for (label, target) in numbered.chain([(SwitchValue::Default, default)]) {
            if !labels.contains_key(&target) {
                targets.push(target);
            }
            labels.entry(target).or_default().push(label);
        }
        // The other targets are ways out: the merge block, or a loop's.
        let is_case = |&target: &Id| target != merge && self.route(target) == Route::Onward;
        let cases: FxHashSet<Id> = targets.iter().copied().filter(is_case).collect();
        self.open(Kind::Switch { cases: cases.clone(), next: None }, merge);

        let (mut bodies, mut fallen_into) = (FxHashMap::default(), FxHashSet::default());
        for &target in &targets {
            let body = if cases.contains(&target) {
                // Another case may fall into this one, so its phis cannot be set inside it.
                self.set_phis(from, target)?;
                self.block(|builder| builder.sequence(target))?.0
            } else {
                self.arm(from, target)?
            };
            let next = self.frame.flow.fall_through().and_then(Option::take);
            fallen_into.extend(next);
            bodies.insert(target, (body, next));
        }

        // Each case comes just before the one that it falls through to.
        let mut ordered = Vec::new();
        for &first in targets.iter().filter(|target| !fallen_into.contains(target)) {
            let mut current = Some(first);
            while let Some(target) = current {
                let Some((body, next)) = bodies.remove(&target) else { return self.unstructured(target) };
                let label = |&value| SwitchCase { value, body: Block::new(), fall_through: true };
                ordered.extend(labels[&target].iter().map(label));
                if let Some(last) = ordered.last_mut() {
                    (last.body, last.fall_through) = (body, next.is_some());
                }
                current = next;
            }
        }
        if let Some(&in_cycle) = targets.iter().find(|target| bodies.contains_key(target)) {
            return self.unstructured(in_cycle);
        }
        self.close(Statement::Switch { selector, cases: ordered })
    }
}
