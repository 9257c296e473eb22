//! The facts at a point where paths meet, and the meet of two such.

use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::facts::{Place, Value, Writes};

type Entry = (Place, Value, Writes);

/// Places that are stored, and shared, together.
const PLACES_PER_PART: Place = 64;

/// The entries in order of place. A value's number is the first place that holds it.
#[derive(Clone, Debug, Default)]
pub struct Snapshot(Vec<Rc<[Entry]>>);

/// The parts of large snapshots. Values that live across many labels give the same parts at each.
#[derive(Default)]
pub struct Parts(FxHashSet<Rc<[Entry]>>);

impl Snapshot {
    /// Gives each distinct pair of values a number, unless one is unknown or both are one constant.
    pub fn numbered(entries: impl Iterator<Item = (Place, [Value; 2], Writes)>) -> Snapshot {
        let mut numbers: FxHashMap<[Value; 2], Place> = FxHashMap::default();
        let mut number = |place: Place, pair: [Value; 2]| match pair {
            [Value::Unknown, _] | [_, Value::Unknown] => Value::Unknown,
            [a, b] if a == b && a.is_fixed() => a,
            _ => Value::Numbered(*numbers.entry(pair).or_insert(place)),
        };
        Snapshot(vec![entries.map(|(place, pair, writes)| (place, number(place, pair), writes)).collect()])
    }

    /// Takes no room of its own for what an earlier snapshot holds too.
    pub fn share(&mut self, parts: &mut Parts) {
        let [whole] = &self.0[..] else { return };
        if whole.len() <= 2 * PLACES_PER_PART as usize {
            return;
        }
        let shared = |part: &[Entry]| {
            parts.0.get(part).cloned().unwrap_or_else(|| {
                let new: Rc<[Entry]> = part.into();
                parts.0.insert(new.clone());
                new
            })
        };
        self.0 = whole.chunk_by(|a, b| a.0 / PLACES_PER_PART == b.0 / PLACES_PER_PART).map(shared).collect();
    }

    pub fn entries(&self) -> impl Iterator<Item = &Entry> {
        self.0.iter().flat_map(|part| part.iter())
    }

    pub fn places(&self) -> impl Iterator<Item = Place> {
        self.entries().map(|entry| entry.0)
    }

    /// Keeps only what also holds on another path, and says whether anything was lost.
    pub fn meet(&mut self, other: &Snapshot) -> bool {
        let mut others = other.entries().peekable();
        let common = self.entries().map(|&(place, value, own)| {
            while others.next_if(|other| other.0 < place).is_some() {}
            let (_, other, theirs) = others.next_if(|other| other.0 == place).copied().unwrap_or_default();
            let another = theirs.into_iter().find(|&write| write.is_some() && write != own[0]).flatten();
            (place, [value, other], [own[0], another.or(own[1])])
        });
        let met = Snapshot::numbered(common);
        let is_same = met.entries().map(|entry| entry.1).eq(self.entries().map(|entry| entry.1));
        *self = met;
        !is_same
    }
}
