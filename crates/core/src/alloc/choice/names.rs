//! What the nodes of the current round are called, as the events have left them.

use cranelift_entity::EntityRef;
use rustc_hash::FxHashMap;

use super::{Act, Move, Party, Verb};
use crate::alloc::round::NodeId;
use crate::alloc::{Event, Member};
use crate::error::suggest;
use crate::ir::{Program, Var};
use crate::target::{Machine, Reg};

/// A different name for each node: that of its first member, with `@n` for a temporary of
/// instruction `n`, and primes where that is not enough.
pub fn node_names<'a>(nodes: &[Vec<Member>], name_of: impl Fn(Var) -> &'a str) -> Vec<String> {
    let mut uses: FxHashMap<String, usize> = FxHashMap::default();
    let name = |members: &Vec<Member>| {
        let member = members.iter().find(|member| member.var.is_some()).unwrap_or(&members[0]);
        let stem = member.var.map_or("_", &name_of);
        let name = member.inst.map_or(stem.to_owned(), |inst| format!("{stem}@{inst}"));
        let earlier = uses.entry(name.clone()).and_modify(|count| *count += 1).or_insert(0);
        name + &"'".repeat(*earlier)
    };
    nodes.iter().map(name).collect()
}

#[derive(Debug)]
pub struct Names {
    /// For each function, the names of its variables.
    pub variables: Vec<Vec<String>>,
    /// Each register's name, and whether it is in the budget.
    registers: Vec<(String, bool)>,
    function: usize,
    pub round: u32,
    nodes: Vec<String>,
    /// What each node has been coalesced with.
    merged: Vec<Option<Party>>,
}

impl Names {
    pub fn new(input: &Program, machine: &Machine) -> Names {
        let register = |reg: Reg| (input.register_name(reg, &machine.target), machine.in_budget(reg));
        let registers = (0..machine.target.register_count() as u16).map(Reg).map(register).collect();
        let variables = input
            .functions
            .iter()
            .map(|function| function.vars.values().map(|var| var.name.clone()).collect());
        Names {
            variables: variables.collect(),
            registers,
            function: 0,
            round: 0,
            nodes: Vec::new(),
            merged: Vec::new(),
        }
    }

    pub fn follow(&mut self, event: &Event) {
        match *event {
            Event::Function(index) => self.function = index,
            Event::Round { number, ref nodes, .. } => {
                self.nodes = node_names(nodes, |var| &self.variables[self.function][var.index()]);
                (self.round, self.merged) = (number, vec![None; nodes.len()]);
            }
            Event::Try { .. } => self.merged.fill(None),
            Event::Coalesce { node, into, .. } => self.merged[node as usize] = Some(Party::Node(into)),
            Event::Fix { node, base, .. } => self.merged[node as usize] = Some(Party::Register(base)),
            _ => {}
        }
    }

    fn resolve(&self, node: NodeId) -> Party {
        match self.merged[node as usize] {
            Some(Party::Node(into)) => self.resolve(into),
            other => other.unwrap_or(Party::Node(node)),
        }
    }

    pub fn register(&self, reg: Reg) -> &str {
        &self.registers[reg.index()].0
    }

    pub fn is_in_budget(&self, reg: Reg) -> bool {
        self.registers[reg.index()].1
    }

    pub fn register_named(&self, name: &str) -> Result<Reg, String> {
        let found = self.registers.iter().position(|known| known.0.eq_ignore_ascii_case(name));
        found.map(|index| Reg(index as u16)).ok_or_else(|| format!("there is no register `{name}`"))
    }

    /// What a name stands for now.
    pub fn party_named(&self, name: &str) -> Result<Party, String> {
        let node = self.nodes.iter().position(|known| known == name).map(|node| self.resolve(node as NodeId));
        node.or_else(|| self.register_named(name).ok().map(Party::Register)).ok_or_else(|| {
            format!(
                "this round has no value `{name}`{}",
                suggest(name, self.nodes.iter().map(String::as_str))
            )
        })
    }

    /// A node's name, with those of the nodes that were merged into it.
    pub fn label(&self, node: NodeId) -> String {
        let parts = self.nodes.iter().zip(0..).filter(|&(_, part)| self.resolve(part) == Party::Node(node));
        parts.map(|part| part.0.as_str()).collect::<Vec<_>>().join("&")
    }

    pub fn party_label(&self, party: Party) -> String {
        match party {
            Party::Node(node) => self.label(node),
            Party::Register(reg) => self.register(reg).to_owned(),
        }
    }

    pub fn move_of(&self, act: Act) -> Move {
        let (verb, other) = match act {
            Act::Simplify(_) => (Verb::Simplify, None),
            Act::Coalesce(_, Party::Node(other)) => (Verb::Coalesce, Some(&*self.nodes[other as usize])),
            Act::Coalesce(_, Party::Register(reg)) => (Verb::Coalesce, Some(self.register(reg))),
            Act::Freeze(_) => (Verb::Freeze, None),
            Act::Spill(_) => (Verb::Spill, None),
            Act::Pick(_) => (Verb::Pick, None),
            Act::Color(_, reg) => (Verb::Color, Some(self.register(reg))),
        };
        Move { verb, name: self.nodes[act.node() as usize].clone(), other: other.map(str::to_owned) }
    }

    pub fn act_of(&self, own: &Move) -> Result<Act, String> {
        let other = own.other.as_deref().unwrap_or_default();
        let node = match self.party_named(&own.name)? {
            Party::Node(node) => node,
            fixed
                if own.verb == Verb::Coalesce
                    && let Party::Node(node) = self.party_named(other)? =>
            {
                return Ok(Act::Coalesce(node, fixed));
            }
            Party::Register(reg) => return Err(format!("{} is fixed to {}", own.name, self.register(reg))),
        };
        Ok(match own.verb {
            Verb::Simplify => Act::Simplify(node),
            Verb::Coalesce => Act::Coalesce(node, self.party_named(other)?),
            Verb::Freeze => Act::Freeze(node),
            Verb::Spill => Act::Spill(node),
            Verb::Pick => Act::Pick(node),
            Verb::Color => Act::Color(node, self.register_named(other)?),
        })
    }
}
