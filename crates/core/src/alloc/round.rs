//! The one input of every allocator: nodes to place, their lives, costs and copies.

use cranelift_entity::SecondaryMap;
use smallvec::{SmallVec, smallvec};

use super::constraints::{Decisions, Demands, Rewritten, Temporary, rewrite};
use super::slots::constants;
use super::{Cause, Location, Member, Outcome, Piece, Pieces, Spill};
use crate::analysis::{Flow, Interference, Intervals, Position, Range};
use crate::error::Result;
use crate::ir::{Function, Op, Operand, Var};
use crate::settings::Options;
use crate::target::{Class, Machine, Reg};

pub type NodeId = u32;

/// A variable, or a group of variables that need registers in a row.
#[derive(Clone, Debug)]
pub struct Node {
    pub members: SmallVec<[Var; 4]>,
    pub class: Class,
    pub alignment: usize,
    /// What spilling it would cost: its mentions, weighted by loop depth. Infinite for temporaries.
    pub cost: f32,
    /// Whether it is a TGSI temporary that is kept whole.
    pub is_vector: bool,
}

impl Node {
    pub fn width(&self) -> usize {
        self.members.len()
    }

    pub fn can_spill(&self) -> bool {
        self.cost.is_finite()
    }
}

/// Where a variable's register comes from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Seat {
    Fixed(Reg),
    /// A node, and the offset from its first register.
    Node(NodeId, u8),
}

/// A copy whose ends would best share a register.
#[derive(Clone, Copy, Debug)]
pub struct Move {
    pub ends: [Seat; 2],
    pub weight: f32,
}

pub struct Round<'a> {
    pub machine: &'a Machine,
    pub options: &'a Options,
    pub interference: Interference<'a>,
    pub original: &'a Function,
    pub code: Rewritten,
    pub flow: Flow,
    pub intervals: Intervals,
    /// In the order of their variables' first mention, temporaries last.
    pub nodes: Vec<Node>,
    pub seats: SecondaryMap<Var, Option<Seat>>,
    /// The heaviest first.
    pub moves: Vec<Move>,
    /// The positions at which calls clobber registers.
    pub calls: Vec<Range>,
}

impl<'a> Round<'a> {
    pub fn new(demands: &Demands<'a>, decisions: &Decisions) -> Result<Round<'a>> {
        let Demands { machine, options, interference, function: original, .. } = *demands;
        let code = rewrite(demands, decisions);
        let flow = Flow::of(&code.function)?;
        let intervals = interference.intervals(&code.function, &flow);
        let (nodes, seats, moves, calls) = Default::default();
        let mut round = Round {
            machine,
            options,
            interference,
            original,
            code,
            flow,
            intervals,
            nodes,
            seats,
            moves,
            calls,
        };
        round.make_nodes();
        round.weigh();
        Ok(round)
    }

    pub fn function(&self) -> &Function {
        &self.code.function
    }

    pub fn temporary(&self, var: Var) -> Option<Temporary> {
        self.code.temporary(var)
    }

    /// The instruction of the original function that a position belongs to.
    pub fn inst_at(&self, position: u32) -> u32 {
        self.function().body[Position::inst(position)].origin.inst
    }

    fn make_nodes(&mut self) {
        let mut group_of = SecondaryMap::new();
        for (group, members) in self.code.groups.iter().enumerate() {
            members.iter().for_each(|&var| group_of[var] = Some(group));
        }
        self.seats.resize(self.code.function.vars.len());
        for (var, info) in self.code.function.vars.iter() {
            if let Some(reg) = info.register {
                self.seats[var] = Some(Seat::Fixed(reg));
            }
            if self.seats[var].is_some() || self.intervals.ranges(var).is_empty() {
                continue;
            }
            let members =
                group_of[var].map_or(smallvec![var], |group: usize| self.code.groups[group].clone());
            for (offset, &member) in members.iter().enumerate() {
                self.seats[member] = Some(Seat::Node(self.nodes.len() as NodeId, offset as u8));
            }
            let class = self.machine.class_of(info);
            let is_vector = group_of[var].is_some_and(|group| group < self.code.vectors);
            let alignment = self.machine.target.files[self.machine.file_of(class)].alignment(members.len());
            let cost = if members.iter().all(|&member| self.code.temporary(member).is_some()) {
                f32::INFINITY
            } else {
                0.0
            };
            self.nodes.push(Node {
                members,
                class,
                alignment: if is_vector { alignment.max(4) } else { alignment },
                cost,
                is_vector,
            });
        }
    }

    fn weigh(&mut self) {
        /// Making a constant again is this much cheaper than going to memory.
        const REMAT_COST: f32 = 0.25;
        const FLEETING_COST: f32 = 1e6;
        let function = &self.code.function;
        let constants = if self.options.remat { constants(function) } else { SecondaryMap::new() };
        for (index, block) in self.flow.cfg.blocks.iter().enumerate() {
            let weight = self.flow.loops.weight(index);
            for (at, inst) in block.insts().zip(&function.body[block.insts()]) {
                for var in inst.operands().filter_map(Operand::var).filter(|_| inst.op != Op::Params) {
                    if let Some(Seat::Node(node, _)) = self.seats[var] {
                        self.nodes[node as usize].cost +=
                            if constants[var].is_some() { weight * REMAT_COST } else { weight };
                    }
                }
                if let Some((to, from)) = inst.as_copy()
                    && let (Some(to), Some(from)) = (self.seats[to], self.seats[from])
                {
                    self.moves.push(Move { ends: [to, from], weight });
                }
                if let Op::Call(_) = inst.op {
                    self.calls.push(Range::at(Position::clobber(at)));
                }
            }
        }
        // Chaitin's refinement: spilling a value that is used at once frees no register.
        for node in self.nodes.iter_mut().filter(|_| !self.options.memory_operands) {
            let is_fleeting = |range: &Range| {
                let between =
                    &function.body[(range.first_inst() + 1).min(range.last_inst())..range.last_inst()];
                let user = function.body[range.last_inst()].origin.inst;
                range.start == Position::write(range.first_inst())
                    && range.first_inst() > 0
                    && between.iter().all(|inst| inst.origin.inst == user)
            };
            if node.width() == 1 && self.intervals.ranges(node.members[0]).iter().all(is_fleeting) {
                node.cost *= FLEETING_COST;
            }
        }
        self.moves.sort_by(|a, b| b.weight.total_cmp(&a.weight));
    }

    /// Each variable's interval without holes, as the settings draw it.
    pub fn hulls(&self) -> SecondaryMap<Var, Option<Range>> {
        let widens = |var: Var| {
            self.interference.widened
                && self.temporary(var).is_none()
                && self.function().vars[var].register.is_none()
        };
        let mut hulls = self.intervals.hulls(self.function(), &self.flow, widens);
        for node in self.nodes.iter().filter(|node| node.is_vector) {
            let whole = node.members.iter().filter_map(|&var| hulls[var]).reduce(Range::hull);
            node.members.iter().for_each(|&var| hulls[var] = whole);
        }
        hulls
    }

    /// Where a node's run may start, in rising order.
    pub fn bases(&self, node: &Node) -> impl Iterator<Item = Reg> + use<'a> {
        let (machine, alignment) = (self.machine, node.alignment);
        machine.bases(node.class, node.width()).filter(move |&base| {
            alignment == 1 || (machine.target.locate(base).1 as usize).is_multiple_of(alignment)
        })
    }

    /// Whether `base` is one of [`Round::bases`].
    pub fn admits(&self, node: &Node, base: Reg) -> bool {
        self.machine.fits(node.class, base, node.width())
            && (self.machine.target.locate(base).1 as usize).is_multiple_of(node.alignment)
    }

    /// For each node, its own offset and the other end of each of its copies, the heaviest first.
    pub fn partners(&self) -> Vec<SmallVec<[(u8, Seat); 2]>> {
        let mut partners = vec![SmallVec::new(); self.nodes.len()];
        for &Move { ends: [a, b], .. } in self.moves.iter().filter(|_| self.options.hints) {
            for (own, other) in [(a, b), (b, a)] {
                if let Seat::Node(node, offset) = own {
                    partners[node as usize].push((offset, other));
                }
            }
        }
        partners
    }

    /// The nodes in the order of their names' numbers (`t2` before `t10`), which is the order of
    /// allocators that index their temporaries.
    pub fn by_number(&self) -> Vec<NodeId> {
        let key = |&id: &NodeId| {
            let var = self.nodes[id as usize].members.iter().find(|&&var| self.temporary(var).is_none());
            let digits = var.and_then(|&var| {
                self.original.name_of(var).split(|c: char| !c.is_ascii_digit()).find(|part| !part.is_empty())
            });
            (var.is_none(), digits.and_then(|digits| digits.parse::<u32>().ok()))
        };
        let mut order: Vec<NodeId> = (0..self.nodes.len() as NodeId).collect();
        order.sort_by_cached_key(key);
        order
    }

    /// The outcome of an allocator that gives each node one place for its whole life.
    pub fn outcome(&self, bases: &[Option<Reg>], given_up: Vec<(NodeId, Cause)>) -> Outcome {
        if !given_up.is_empty() {
            return Outcome::GaveUp(given_up);
        }
        let mut pieces = Pieces::with_capacity(self.function().vars.len());
        for (var, seat) in self.seats.iter() {
            pieces[var].extend(
                seat.and_then(|seat| seat.register(bases))
                    .map(|reg| Piece { from: 0, location: Location::Register(reg) }),
            );
        }
        Outcome::Placed(pieces)
    }

    pub fn describe_nodes(&self) -> Vec<Vec<Member>> {
        let member = |&var: &Var| match self.temporary(var) {
            Some(Temporary { holds, inst }) => Member { var: holds, inst },
            None => Member { var: Some(var), inst: None },
        };
        self.nodes.iter().map(|node| node.members.iter().map(member).collect()).collect()
    }

    /// The pieces of the original's variables, in its positions. Adds those that splitting spilled.
    pub fn homes(&self, pieces: &Pieces, spills: &mut Vec<Spill>, round: u32) -> Pieces {
        let mut homes = Pieces::with_capacity(self.original.vars.len());
        for var in self.original.vars.keys() {
            let in_memory = self.code.memory.homes[var].map(|home| Piece {
                from: 0,
                location: home.slot().map_or(Location::Constant, Location::Slot),
            });
            let translated = pieces[var]
                .iter()
                .map(|piece| Piece { from: Position::read(self.inst_at(piece.from) as usize), ..*piece });
            homes[var].extend(in_memory.into_iter().chain(translated));
            if let Some(piece) =
                pieces[var].iter().find(|piece| !matches!(piece.location, Location::Register(_)))
            {
                spills.push(Spill { var, cause: Cause::NextUse { inst: self.inst_at(piece.from) }, round });
            }
        }
        homes
    }
}

impl Seat {
    pub fn register(self, bases: &[Option<Reg>]) -> Option<Reg> {
        match self {
            Seat::Fixed(reg) => Some(reg),
            Seat::Node(node, offset) => Some(bases[node as usize]?.plus(offset.into())),
        }
    }
}

/// The first registers that would put a node's copies' ends together.
pub fn hinted<'p>(partners: &'p [(u8, Seat)], bases: &'p [Option<Reg>]) -> impl Iterator<Item = Reg> + 'p {
    partners
        .iter()
        .filter_map(|&(offset, other)| other.register(bases)?.0.checked_sub(offset.into()).map(Reg))
}
