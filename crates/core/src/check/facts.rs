//! The checker's lattice: which places are known to hold equal values.
//!
//! A place is a variable or slot of the source, or a register or slot of the machine. Places with
//! the same value number are equal, and a constant's number is its bits. Where paths meet, two
//! places stay equal only if they are equal on both (Kildall's partitions).

use rustc_hash::{FxHashMap, FxHashSet};

pub type Place = u32;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Value {
    #[default]
    Unknown,
    Constant(u32),
    Numbered(u32),
}

#[derive(Clone, Copy, Default)]
struct Cell {
    value: Value,
    /// The machine instruction that wrote it, for messages.
    writer: Option<u32>,
    is_listed: bool,
}

/// The facts on the path being walked.
pub struct Facts {
    cells: Vec<Cell>,
    first_machine_place: Place,
    /// The source's places and the machine's that may hold something.
    listed: [Vec<Place>; 2],
    /// What was overwritten since `checkpoint`, while one is set.
    undo: Option<Vec<(Place, Cell)>>,
    /// Whether each numbered value is known to be the same in all lanes.
    is_uniform: Vec<bool>,
}

/// The facts at a meeting point, by place, with values numbered in order of appearance.
#[derive(Clone, Debug, Default)]
pub struct Snapshot(Vec<(Place, Value, Option<u32>)>);

impl Facts {
    pub fn new(first_machine_place: Place, places: usize) -> Self {
        Facts {
            cells: vec![Cell::default(); places],
            first_machine_place,
            listed: Default::default(),
            undo: None,
            is_uniform: Vec::new(),
        }
    }

    pub fn get(&self, place: Place) -> Value {
        self.cells[place as usize].value
    }

    pub fn writer(&self, place: Place) -> Option<usize> {
        self.cells[place as usize].writer.map(|inst| inst as usize)
    }

    pub fn set(&mut self, place: Place, value: Value, writer: Option<u32>) {
        let old = std::mem::replace(&mut self.cells[place as usize], Cell { value, writer, is_listed: true });
        if !old.is_listed {
            self.listed[usize::from(place >= self.first_machine_place)].push(place);
        }
        if let Some(undo) = &mut self.undo {
            undo.push((place, Cell { is_listed: true, ..old }));
        }
    }

    pub fn fresh(&mut self) -> Value {
        self.is_uniform.push(false);
        Value::Numbered(self.is_uniform.len() as u32 - 1)
    }

    pub fn mark_uniform(&mut self, value: Value) {
        if let Value::Numbered(number) = value {
            self.is_uniform[number as usize] = true;
        }
    }

    pub fn is_uniform(&self, value: Value) -> bool {
        if let Value::Numbered(number) = value { self.is_uniform[number as usize] } else { true }
    }

    /// The source's places that hold a value.
    pub fn holders(&self, value: Value) -> impl Iterator<Item = Place> + '_ {
        self.listed[0]
            .iter()
            .copied()
            .filter(move |&place| value != Value::Unknown && self.get(place) == value)
    }

    pub fn checkpoint(&mut self) {
        self.undo = Some(Vec::new());
    }

    pub fn roll_back(&mut self) {
        for (place, cell) in self.undo.take().into_iter().flatten().rev() {
            self.cells[place as usize] = cell;
        }
    }

    /// What is known of the source's places in `kept`, and of the machine's copies of them.
    pub fn snapshot(&self, kept: &[Place]) -> Snapshot {
        let wanted: FxHashSet<Value> = kept.iter().map(|&place| self.get(place)).collect();
        let is_wanted = |&place: &Place| {
            matches!(self.get(place), Value::Constant(_)) || wanted.contains(&self.get(place))
        };
        let mut places: Vec<Place> =
            kept.iter().copied().chain(self.listed[1].iter().copied().filter(is_wanted)).collect();
        places.sort_unstable();
        places.dedup();
        let known = places.into_iter().filter(|&place| self.get(place) != Value::Unknown);
        Snapshot::numbered(
            known.map(|place| (place, [self.get(place); 2], self.cells[place as usize].writer)),
        )
    }

    pub fn restore(&mut self, snapshot: &Snapshot) {
        for place in self.listed.iter_mut().flat_map(|places| places.drain(..)) {
            self.cells[place as usize] = Cell::default();
        }
        self.is_uniform.clear();
        self.is_uniform.resize(snapshot.0.len(), false);
        snapshot.0.iter().for_each(|&(place, value, writer)| self.set(place, value, writer));
    }
}

impl Snapshot {
    /// Gives each distinct pair of values a number, unless both are the same constant.
    fn numbered(entries: impl Iterator<Item = (Place, [Value; 2], Option<u32>)>) -> Snapshot {
        let mut numbers: FxHashMap<[Value; 2], u32> = FxHashMap::default();
        let number = |(place, pair, writer): (Place, [Value; 2], Option<u32>)| {
            let next = numbers.len() as u32;
            let is_constant = matches!(pair[0], Value::Constant(_)) && pair[0] == pair[1];
            (
                place,
                if is_constant { pair[0] } else { Value::Numbered(*numbers.entry(pair).or_insert(next)) },
                writer,
            )
        };
        Snapshot(entries.map(number).collect())
    }

    pub fn places(&self) -> impl Iterator<Item = Place> + '_ {
        self.0.iter().map(|entry| entry.0)
    }

    /// Keeps only what also holds on another path, and says whether anything was lost.
    pub fn meet(&mut self, other: &Snapshot) -> bool {
        let mut others = other.0.iter().peekable();
        let common = self.0.iter().filter_map(|&(place, value, writer)| {
            while others.next_if(|other| other.0 < place).is_some() {}
            others
                .next_if(|other| other.0 == place)
                .map(|other| (place, [value, other.1], if value == other.1 { writer } else { other.2 }))
        });
        let met = Snapshot::numbered(common);
        let is_same =
            met.0.iter().map(|entry| (entry.0, entry.1)).eq(self.0.iter().map(|entry| (entry.0, entry.1)));
        *self = met;
        !is_same
    }
}
