//! The state of an allocator part-way through a round, rebuilt from its events.

use cranelift_entity::EntityRef;
use regscope_backend::alloc::{Degree, Event, Location, Segment, Segments};
use regscope_backend::analysis::{Position, Range};
use regscope_core::chooser::merged_name;
use regscope_core::pipeline::Compiled;
use regscope_ir::decision::NodeId;
use regscope_ir::settings::Allocator;
use regscope_ir::{Reg, Var};
use smallvec::smallvec;

use super::Round;

pub const UNDECIDED: Location = Location::Constant;
const IN_MEMORY: Location = Location::Slot(0);

pub struct Replay<'a> {
    pub compiled: &'a Compiled,
    pub round: &'a Round,
    pub locations: Segments,
    pub labels: Vec<String>,
    /// For each node, those that its label names.
    parts: Vec<Vec<NodeId>>,
    /// For each node, those that were merged into it, each with its offset. Its own entry comes first.
    pub groups: Vec<Vec<(NodeId, u8)>>,
    pub has_left: Vec<bool>,
    pub is_frozen: Vec<bool>,
    /// The register that a node was coalesced with.
    pub fixed: Vec<Option<Reg>>,
    pub degrees: Vec<Option<Degree>>,
    pub stack: Vec<NodeId>,
    pub spilled: Vec<NodeId>,
    /// The position of the scan line.
    pub scan: Option<u32>,
    /// The node that the scan has reached.
    pub current: Option<NodeId>,
    /// Where the next change of place takes effect, if not for the whole of a life.
    pub from: Option<u32>,
    /// The registers that the scan has given out and not taken back.
    pub held: Vec<(NodeId, Reg)>,
}

impl<'a> Replay<'a> {
    pub fn new(compiled: &'a Compiled, round: &'a Round) -> Self {
        let count = round.nodes.len();
        Replay {
            compiled,
            round,
            locations: Segments::with_default(smallvec![Segment { from: 0, location: UNDECIDED }]),
            labels: round.names.clone(),
            parts: NodeId::all(count).map(|node| vec![node]).collect(),
            groups: NodeId::all(count).map(|node| vec![(node, 0)]).collect(),
            has_left: vec![false; count],
            is_frozen: vec![false; count],
            fixed: vec![None; count],
            degrees: vec![None; count],
            stack: Vec::new(),
            spilled: Vec::new(),
            scan: None,
            current: None,
            from: None,
            held: Vec::new(),
        }
    }

    /// The name of what is given a register or spilled.
    pub fn subject_name(&self, node: NodeId) -> &str {
        if self.allocator() == Allocator::Merge {
            &self.round.names[node.index()]
        } else {
            &self.labels[node.index()]
        }
    }

    pub fn allocator(&self) -> Allocator {
        self.compiled.config().options.allocator
    }

    /// The variables of a node and of all that were merged into it, each with its offset.
    pub fn vars(&self, node: NodeId) -> Vec<(Var, usize)> {
        let members = |&(node, start): &(NodeId, u8)| {
            self.round.nodes[node.index()].iter().copied().zip(usize::from(start)..)
        };
        self.groups[node.index()].iter().flat_map(members).collect()
    }

    /// From a node's first position to its last.
    pub fn interval(&self, node: NodeId) -> Range {
        let hulls = self.round.nodes[node.index()].iter().filter_map(|&var| self.round.hulls[var]);
        hulls.reduce(Range::hull).unwrap_or(Range::at(0))
    }

    /// A tuple is taken apart instead, and a temporary is given a fixed register.
    pub fn can_spill(&self, node: NodeId) -> bool {
        matches!(self.round.nodes[node.index()][..], [var] if self.round.is_original(var))
    }

    pub fn is_live(&self, var: Var, position: u32) -> bool {
        self.round.code().intervals.ranges(var).iter().any(|range| range.overlaps(Range::at(position)))
    }

    pub fn register_at(&self, var: Var, position: u32) -> Option<Reg> {
        match self.locations[var].iter().rfind(|segment| segment.from <= position)?.location {
            Location::Register(reg) => Some(reg),
            _ => self.round.vars[var].register,
        }
    }

    pub fn apply(&mut self, event: &Event) {
        match *event {
            Event::Try { .. } => *self = Replay::new(self.compiled, self.round),
            Event::Degrees(ref degrees) => {
                degrees.iter().for_each(|degree| self.degrees[degree.node.index()] = Some(*degree));
            }
            Event::Reach { node, position, .. } => {
                (self.current, self.scan, self.from) = (Some(node), Some(position), None)
            }
            Event::At { position } => {
                self.from = Some(position);
                if self.allocator() == Allocator::Ssa {
                    self.scan = self.from;
                }
            }
            Event::Block { inst, ref residents } => {
                self.enter_block(Position::read(inst as usize), residents)
            }
            Event::Assign { node, base } => {
                self.stack.pop_if(|top| *top == node);
                self.has_left[node.index()] = false;
                self.place(node, Location::Register(base));
                if self.scan.is_some() {
                    self.held.retain(|&(other, _)| other != node);
                    let width = self.round.nodes[node.index()].len();
                    self.held.extend((0..width).map(|offset| (node, base.plus(offset))));
                }
            }
            Event::Expire { node, reg } => self.held.retain(|&held| held != (node, reg)),
            Event::Split { node, .. } => self.take_away(node, UNDECIDED),
            Event::Spill { node, .. } => {
                self.stack.pop_if(|top| *top == node);
                self.has_left[node.index()] = true;
                self.spilled.extend(Some(node).filter(|node| !self.spilled.contains(node)));
                self.step_past_read(node);
                self.take_away(node, IN_MEMORY);
            }
            Event::Simplify { node, .. } | Event::PotentialSpill { node, .. } => {
                self.stack.push(node);
                self.has_left[node.index()] = true;
            }
            Event::Coalesce { node, into, offset, .. } => self.merge(node, into, offset),
            Event::Freeze { node } => self.is_frozen[node.index()] = true,
            Event::Absorb { node, into } => self.merge(node, into, 0),
            Event::Fix { node, base, .. } => {
                self.fixed[node.index()] = Some(base);
                self.place(node, Location::Register(base));
            }
            Event::Function(_) | Event::Round { .. } | Event::Detach { .. } | Event::Pin { .. } => {}
        }
    }

    fn merge(&mut self, node: NodeId, into: NodeId, offset: u8) {
        let (node, into) = (node.index(), into.index());
        let parts = std::mem::replace(&mut self.parts[node], vec![NodeId::new(node)]);
        self.parts[into].extend(parts);
        let named = self.parts[into].iter().map(|&part| (part, self.round.names[part.index()].as_str()));
        self.labels[into] = merged_name(named.collect());
        // `merge` still books each interval of a chain by itself.
        if self.allocator() == Allocator::Merge {
            return self.labels[node].clone_from(&self.round.names[node]);
        }
        let group = std::mem::take(&mut self.groups[node]);
        self.groups[into].extend(group.into_iter().map(|(member, start)| (member, start + offset)));
    }

    /// `ssa` may give a source's register to the result of the same instruction, once it has been read.
    fn step_past_read(&mut self, node: NodeId) {
        let Some(at) = self.from.map(Position::inst).filter(|_| self.allocator() == Allocator::Ssa) else {
            return;
        };
        if self.round.function().body[at].args.contains(&self.round.nodes[node.index()][0].into()) {
            (self.from, self.scan) = (Some(Position::clobber(at)), Some(Position::clobber(at)));
        }
    }

    fn take_away(&mut self, node: NodeId, location: Location) {
        if self.from <= self.scan {
            self.held.retain(|&(other, _)| other != node);
        }
        self.place(node, location);
    }

    fn place(&mut self, node: NodeId, location: Location) {
        let from = self.from.unwrap_or(0);
        for (var, offset) in self.vars(node) {
            let location = if let Location::Register(base) = location {
                Location::Register(base.plus(offset))
            } else {
                location
            };
            self.set_segment(var, from, location);
        }
    }

    fn set_segment(&mut self, var: Var, from: u32, location: Location) {
        // For `ssa` each definition is a new value, which is yet to be placed.
        let next = self.round.definitions[var].iter().copied().find(|&next| next > from);
        let segments = &mut self.locations[var];
        for (from, location) in [(from, location)].into_iter().chain(next.map(|next| (next, UNDECIDED))) {
            match segments.binary_search_by_key(&from, |segment| segment.from) {
                Ok(at) if Some(from) != next => segments[at].location = location,
                Ok(_) => {}
                Err(at) => segments.insert(at, Segment { from, location }),
            }
        }
    }

    /// What is live into a block and is not among its residents is in memory.
    fn enter_block(&mut self, position: u32, residents: &[(NodeId, Reg)]) {
        self.scan = Some(position);
        for var in self.round.vars.keys() {
            let resident = residents.iter().find(|resident| Some(resident.0) == self.round.node_of[var]);
            if self.is_live(var, position) {
                self.set_segment(
                    var,
                    position,
                    resident.map_or(IN_MEMORY, |resident| Location::Register(resident.1)),
                );
            }
        }
    }
}
