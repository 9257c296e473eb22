//! The one input of every allocator: nodes to place, their lives and their copies.

use std::borrow::Cow;

use cranelift_entity::{EntityRef, SecondaryMap};
use regscope_ir::decision::{Cause, NodeId};
use regscope_ir::order::Order;
use regscope_ir::settings::{Naming, Options};
use regscope_ir::targets::Machine;
use regscope_ir::{Class, Function, Op, Reg, Result, Var};
use smallvec::SmallVec;

use super::constraints::{Constraints, Decisions, Rewritten, Temporary, rewrite};
use super::{Location, Member, Outcome, RoundRecord, Segment, Segments};
use crate::analysis::{Flow, Interference, Intervals, Lists, Position, Range};

/// A variable, or a group of variables that need registers in a row.
#[derive(Clone, Debug)]
pub struct Node {
    pub members: SmallVec<[Var; 4]>,
    pub class: Class,
    pub alignment: usize,
    /// False for temporaries.
    pub can_spill: bool,
    /// Whether it is a TGSI temporary that is kept whole.
    pub is_vector: bool,
}

impl Node {
    pub fn width(&self) -> usize {
        self.members.len()
    }
}

/// Where a variable's register comes from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Binding {
    Fixed(Reg),
    /// A node, and the offset from its first register.
    Node(NodeId, u8),
}

/// A copy whose ends would best share a register.
#[derive(Clone, Copy, Debug)]
pub struct Affinity {
    pub ends: [Binding; 2],
    pub weight: f32,
}

pub struct Round<'a> {
    pub machine: &'a Machine,
    pub options: &'a Options,
    pub interference: Interference<'a>,
    pub original: &'a Function,
    /// Counted from 1.
    pub number: u32,
    /// These are the original's own until it has to be rewritten.
    pub code: Rewritten<'a>,
    pub flow: Cow<'a, Flow>,
    pub intervals: Cow<'a, Intervals>,
    /// In the order of their variables' first mention, temporaries last.
    pub nodes: Vec<Node>,
    pub bindings: SecondaryMap<Var, Option<Binding>>,
    /// The heaviest first.
    pub moves: Vec<Affinity>,
    /// Whether every instruction of the original is [plain](Constraints::is_plain).
    is_plain: bool,
    grown_hulls: Option<SecondaryMap<Var, Option<Range>>>,
    /// The positions at which calls clobber registers.
    pub calls: Vec<Range>,
}

impl<'a> Round<'a> {
    pub fn first(constraints: &'a Constraints) -> Result<Round<'a>> {
        let Constraints { machine, options, interference, function: original, flow, .. } = *constraints;
        let (nodes, bindings, moves, calls) = Default::default();
        let mut round = Round {
            machine,
            options,
            interference,
            original,
            number: 1,
            grown_hulls: None,
            is_plain: original.body.iter().all(|inst| constraints.is_plain(inst)),
            code: Rewritten::unchanged(original),
            flow: Cow::Borrowed(flow),
            intervals: Cow::Borrowed(constraints.intervals()),
            nodes,
            bindings,
            moves,
            calls,
        };
        if options.naming == Naming::Vectors || !round.is_plain {
            round.rewrite(constraints, &Decisions::default())?;
        }
        round.survey();
        Ok(round)
    }

    /// Becomes the next round.
    pub fn advance(&mut self, constraints: &Constraints, decisions: &Decisions) -> Result<()> {
        self.number += 1;
        self.rewrite(constraints, decisions)?;
        self.survey();
        Ok(())
    }

    fn survey(&mut self) {
        self.make_nodes();
        self.find_moves_and_calls();
        self.grown_hulls = (self.interference.widened || self.code.vectors > 0).then(|| self.grow_hulls());
    }

    fn rewrite(&mut self, constraints: &Constraints, decisions: &Decisions) -> Result<()> {
        rewrite(constraints, decisions, self.is_plain, &mut self.code);
        self.flow
            .to_mut()
            .follow(&constraints.flow.cfg, &self.code.function, |var| decisions.spilled[var])?;
        self.intervals = Cow::Owned(self.interference.intervals(&self.code.function, &self.flow));
        Ok(())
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
        let Round { code, nodes, bindings, machine, .. } = self;
        let (vars, intervals) = (&code.function.vars, &*self.intervals);
        let mut group_of = SecondaryMap::new();
        for (group, members) in code.groups.iter().enumerate() {
            members.iter().for_each(|&var| group_of[var] = Some(group));
        }
        nodes.clear();
        nodes.reserve(vars.len());
        bindings.clear();
        bindings.resize(vars.len());
        for (var, info) in vars.iter() {
            if let Some(reg) = info.register {
                bindings[var] = Some(Binding::Fixed(reg));
            }
            if bindings[var].is_some() || intervals.hull(var).is_none() {
                continue;
            }
            let (id, class) = (NodeId::new(nodes.len()), machine.class_of(info));
            let Some(group): Option<usize> = group_of[var] else {
                bindings[var] = Some(Binding::Node(id, 0));
                let (members, can_spill) =
                    (SmallVec::from_buf_and_len([var; 4], 1), code.temporary(var).is_none());
                nodes.push(Node { members, class, alignment: 1, can_spill, is_vector: false });
                continue;
            };
            let (members, is_vector) = (code.groups[group].clone(), group < code.vectors);
            for (offset, &member) in members.iter().enumerate() {
                bindings[member] = Some(Binding::Node(id, offset as u8));
            }
            let alignment = machine.target.files[machine.file_of(class)].alignment(members.len());
            nodes.push(Node {
                can_spill: members.iter().any(|&member| code.temporary(member).is_none()),
                members,
                class,
                alignment: if is_vector { alignment.max(4) } else { alignment },
                is_vector,
            });
        }
    }

    fn find_moves_and_calls(&mut self) {
        self.moves.clear();
        self.calls.clear();
        for (index, block) in self.flow.cfg.blocks.iter().enumerate() {
            let weight = self.flow.loops.weight(index);
            for (at, inst) in block.insts().zip(&self.code.function.body[block.insts()]) {
                match inst.op {
                    Op::Mov => {
                        let ends = inst
                            .as_copy()
                            .and_then(|(to, from)| Some([self.bindings[to]?, self.bindings[from]?]));
                        self.moves.extend(ends.map(|ends| Affinity { ends, weight }));
                    }
                    Op::Call(_) => self.calls.push(Range::at(Position::clobber(at))),
                    _ => {}
                }
            }
        }
        // The bits of positive floats order as the floats do.
        self.moves.order_by_number(|copy| !copy.weight.to_bits());
    }

    /// A variable's interval without holes, as the settings draw it.
    #[inline]
    pub fn hull(&self, var: Var) -> Option<Range> {
        self.grown_hulls.as_ref().map_or_else(|| self.intervals.hull(var), |hulls| hulls[var])
    }

    /// Hulls grow to cover loops if the settings say so, and to cover whole vectors.
    fn grow_hulls(&self) -> SecondaryMap<Var, Option<Range>> {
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

    /// One more than the highest register that a node can take.
    pub fn register_limit(&self) -> usize {
        let last_of_file = |file: usize| self.machine.registers(Class(file as u8)).last();
        (0..self.machine.budgets.len()).rev().find_map(last_of_file).map_or(0, |reg| reg.index() + 1)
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
            && (node.alignment == 1
                || (self.machine.target.locate(base).1 as usize).is_multiple_of(node.alignment))
    }

    /// For each node, its own offset and the other end of each of its copies, the heaviest first.
    pub fn partners(&self) -> Lists<NodeId, (u8, Binding)> {
        partners(&self.moves, self.nodes.len(), self.options)
    }

    /// The nodes in the order of their names' numbers (`t2` before `t10`), which is the order of
    /// allocators that index their temporaries.
    pub fn by_number(&self) -> Vec<NodeId> {
        let key = |&id: &NodeId| {
            let var = self.nodes[id.index()].members.iter().find(|&&var| self.temporary(var).is_none());
            var.map_or(u32::MAX, |&var| rank_of_name(self.original.name_of(var)))
        };
        let mut order: Vec<NodeId> = NodeId::all(self.nodes.len()).collect();
        order.order_by_number(key);
        order
    }

    /// The outcome of an allocator that gives each node one place for its whole life.
    pub fn outcome(&self, bases: &[Option<Reg>], spilled: Vec<(NodeId, Cause)>) -> Outcome {
        if spilled.is_empty() { Outcome::Placed(self.segments(bases)) } else { Outcome::Spilled(spilled) }
    }

    /// One segment for each named register, and for each member of a node that has a base.
    pub fn segments(&self, bases: &[Option<Reg>]) -> Segments {
        let mut segments = Segments::new();
        segments.resize(self.function().vars.len());
        for (segments, binding) in segments.values_mut().zip(self.bindings.values()) {
            if let Some(reg) = binding.and_then(|binding| binding.register(bases)) {
                segments.push(Segment { from: 0, location: Location::Register(reg) });
            }
        }
        segments
    }

    fn member(&self, var: Var) -> Member {
        match self.temporary(var) {
            Some(Temporary { holds, inst }) => Member { var: holds, inst },
            None => Member { var: Some(var), inst: None },
        }
    }

    pub fn describe_nodes(&self) -> Vec<Vec<Member>> {
        self.nodes.iter().map(|node| node.members.iter().map(|&var| self.member(var)).collect()).collect()
    }

    pub fn record(&self) -> RoundRecord {
        let code = self.function();
        let is_rewritten = self.number > 1
            || !self.code.temporaries.is_empty()
            || code.body.len() != self.original.body.len();
        RoundRecord {
            nodes: self.nodes.iter().map(|node| node.members.to_vec()).collect(),
            rewritten: is_rewritten
                .then(|| (code.clone(), code.vars.keys().map(|var| self.member(var)).collect())),
        }
    }
}

impl Binding {
    pub fn register(self, bases: &[Option<Reg>]) -> Option<Reg> {
        match self {
            Binding::Fixed(reg) => Some(reg),
            Binding::Node(node, offset) => Some(bases[node.index()]?.plus(offset.into())),
        }
    }
}

/// See [`Round::partners`].
pub fn partners(moves: &[Affinity], nodes: usize, options: &Options) -> Lists<NodeId, (u8, Binding)> {
    let mut partners = Vec::with_capacity(2 * moves.len());
    for &Affinity { ends: [a, b], .. } in moves.iter().filter(|_| options.hints) {
        for (own, other) in [(a, b), (b, a)] {
            if let Binding::Node(node, offset) = own {
                partners.push((node, (offset, other)));
            }
        }
    }
    Lists::of(nodes, &partners)
}

/// Orders names by their first number, as in `t10.x`. Those without one come first.
pub fn rank_of_name(name: &str) -> u32 {
    let digits = name.split(|c: char| !c.is_ascii_digit()).find(|part| !part.is_empty());
    digits.and_then(|digits| digits.parse().ok()).map_or(0, |number: u32| number.saturating_add(1))
}

/// The first registers that would put a node's copies' ends together.
pub fn hinted<'p>(partners: &'p [(u8, Binding)], bases: &'p [Option<Reg>]) -> impl Iterator<Item = Reg> + 'p {
    partners
        .iter()
        .filter_map(|&(offset, other)| other.register(bases)?.0.checked_sub(offset.into()).map(Reg))
}
