//! Which of a function's places still matter at each label.
//!
//! This only keeps snapshots small. A mistake here could lose a fact, and never invent one.

use cranelift_entity::SecondaryMap;
use regscope_ir::{Function, Label, Op, Operand, Program, Result, limits};

use super::facts::Place;

pub type Needed = SecondaryMap<Label, Vec<Place>>;

/// Holds the slots of written code to the limit that liveness sets for variables.
pub fn limit_live_slots(code: &Program) -> Result<()> {
    for function in &code.functions {
        let slots = function.slot_count() as usize;
        let could_pass_it = slots.saturating_mul(function.labels.len()) > limits::LIVE_FACTS;
        if could_pass_it && needed_up_to(limits::LIVE_FACTS, function, slots, Operand::slot).is_none() {
            return Err(limits::too_many_live_values(function.body[0].span));
        }
    }
    Ok(())
}

pub fn needed_at_labels(
    function: &Function,
    places: usize,
    place_of: impl Fn(Operand) -> Option<Place>,
) -> Needed {
    needed_up_to(usize::MAX, function, places, place_of).expect("no list is that long")
}

/// `None` if there are more than `most` pairs of a label and a place.
fn needed_up_to(
    mut most: usize,
    function: &Function,
    places: usize,
    place_of: impl Fn(Operand) -> Option<Place>,
) -> Option<Needed> {
    let mut needed = Needed::new();
    // A stretch runs from a label to the next. Each has the label and the ways into it.
    let mut stretches: Vec<Option<Label>> = vec![None];
    let mut ways_in: SecondaryMap<Label, Vec<(usize, usize)>> = SecondaryMap::new();
    // For each place, its first mention in each stretch that reads it first, or that writes it.
    let (mut reads, mut writes) = (vec![Vec::new(); places], vec![Vec::new(); places]);
    for (at, inst) in function.body.iter().enumerate() {
        if let Op::Label(label) = inst.op {
            ways_in[label]
                .extend(function.body[at - 1].op.falls_through().then_some((stretches.len() - 1, at)));
            stretches.push(Some(label));
        }
        let stretch = stretches.len() - 1;
        let is_written = |writes: &[(usize, usize)]| writes.last().is_some_and(|write| write.0 == stretch);
        for place in inst.args.iter().filter_map(|&arg| place_of(arg)).map(|place| place as usize) {
            if stretch > 0 && !is_written(&writes[place]) && reads[place].last() != Some(&stretch) {
                reads[place].push(stretch);
            }
        }
        for place in inst.defs.iter().filter_map(|&def| place_of(def)).map(|place| place as usize) {
            if !is_written(&writes[place]) {
                writes[place].push((stretch, at));
            }
        }
        if let Some(label) = inst.op.jump_target() {
            ways_in[label].push((stretch, at));
        }
    }
    for (place, mut pending) in reads.into_iter().enumerate() {
        let is_written_before = |&(stretch, exit): &(usize, usize)| {
            writes[place]
                .binary_search_by_key(&stretch, |write| write.0)
                .is_ok_and(|found| writes[place][found].1 < exit)
        };
        while let Some(stretch) = pending.pop() {
            if let Some(label) =
                stretches[stretch].filter(|&label| needed[label].last() != Some(&(place as Place)))
            {
                most = most.checked_sub(1)?;
                needed[label].push(place as Place);
                pending.extend(ways_in[label].iter().filter(|way| !is_written_before(way)).map(|way| way.0));
            }
        }
    }
    Some(needed)
}
