//! What the nodes of the current round are called, as the events have left them.

use cranelift_entity::EntityRef;
use regscope_backend::alloc::{Act, Event, Member, Party};
use regscope_ir::decision::NodeId;
use regscope_ir::error::suggest;
use regscope_ir::graph::Graph;
use regscope_ir::order::Order;
use regscope_ir::settings::{Answer, Options, Verb};
use regscope_ir::targets::Machine;
use regscope_ir::{Function, Lines, Program, Reg, Var};
use rustc_hash::FxHashMap;

/// A merged node goes by all its names, until they are this long.
const LONGEST_NAME: usize = 40;

/// The source line of each instruction, as the user counts lines.
pub fn line_numbers(function: &Function, lines: &Lines, options: &Options) -> Vec<usize> {
    function
        .body
        .iter()
        .map(|inst| lines.line(inst.span) as usize - 1 + options.lines_from.number())
        .collect()
}

/// A different name for each node: that of its first member, with `@7` for a temporary of line 7.
pub fn node_names<'a>(
    nodes: &[Vec<Member>],
    name_of: &dyn Fn(Var) -> &'a str,
    lines: &[usize],
) -> Vec<String> {
    names_by_line(nodes, name_of, lines, "@")
}

/// A line may have many temporaries of one value, which are numbered as webs are: `x@7'2`.
fn names_by_line<'a>(
    nodes: &[Vec<Member>],
    name_of: &dyn Fn(Var) -> &'a str,
    lines: &[usize],
    mark: &str,
) -> Vec<String> {
    let mut uses = FxHashMap::default();
    distinct_names(nodes, name_of, &mut |stem, inst| {
        let name = format!("{stem}{mark}{}", lines[inst as usize]);
        match count_use(&mut uses, &name) {
            1 => name,
            count => format!("{name}'{count}"),
        }
    })
}

/// Primes tell apart the names that would be the same.
fn distinct_names<'a>(
    nodes: &[Vec<Member>],
    name_of: &dyn Fn(Var) -> &'a str,
    temporary: &mut dyn FnMut(&str, u32) -> String,
) -> Vec<String> {
    let mut uses = FxHashMap::default();
    let name = |members: &Vec<Member>| {
        let member = members.iter().find(|member| member.var.is_some()).unwrap_or(&members[0]);
        let stem = member.var.map_or("_", name_of);
        let name = member.inst.map_or(stem.to_owned(), |inst| temporary(stem, inst));
        let primes = "'".repeat(count_use(&mut uses, &name) - 1);
        name + &primes
    };
    nodes.iter().map(name).collect()
}

fn count_use(uses: &mut FxHashMap<String, usize>, name: &str) -> usize {
    *uses.entry(name.to_owned()).and_modify(|count| *count += 1).or_insert(1)
}

/// The name of a merged node, such as `c&d`. It is the same in whatever order its parts were merged.
pub fn merged_name(mut parts: Vec<(impl Ord + Copy, &str)>) -> String {
    parts.order_by(|part| part.0);
    let mut name = String::new();
    for (_, part) in parts {
        if name.len() >= LONGEST_NAME {
            return name + "&…";
        }
        if !name.is_empty() {
            name.push('&');
        }
        name += part;
    }
    name
}

#[derive(Debug)]
pub struct Names {
    /// For each function, the names of its variables.
    pub variables: Vec<Vec<String>>,
    /// For each function, the line of each instruction.
    lines: Vec<Vec<usize>>,
    /// Each register's name, and whether it is in the budget.
    registers: Vec<(String, bool)>,
    function: usize,
    pub round: u32,
    nodes: Vec<String>,
    /// The two ways in which a move can name each node. There `x@7` is the temporary of instruction 7,
    /// as stored answers have it, so that of line 7 is `x@line7`.
    by_line: Vec<String>,
    by_instruction: Vec<String>,
    /// What each node has been coalesced with.
    merged: Vec<Option<Party>>,
}

impl Names {
    pub fn of_program(input: &Program, source: &str, machine: &Machine, options: &Options) -> Names {
        let lines = Lines::new(source);
        let names = |function: &Function| function.vars.values().map(|var| var.name.clone()).collect();
        Names::new(
            input.functions.iter().map(names).collect(),
            input.functions.iter().map(|function| line_numbers(function, &lines, options)).collect(),
            machine,
            &|reg| input.register_name(reg, &machine.target),
        )
    }

    /// Its nodes count as the variables of one function.
    pub fn of_graph(graph: &Graph, machine: &Machine) -> Names {
        let nodes = graph.nodes.iter().map(|node| node.name.clone()).collect();
        Names::new(vec![nodes], vec![Vec::new()], machine, &|reg| machine.target.register_name(reg))
    }

    fn new(
        variables: Vec<Vec<String>>,
        lines: Vec<Vec<usize>>,
        machine: &Machine,
        register_name: &dyn Fn(Reg) -> String,
    ) -> Names {
        let registers = (0..machine.target.register_count() as u16).map(Reg);
        Names {
            variables,
            lines,
            registers: registers.map(|reg| (register_name(reg), machine.in_budget(reg))).collect(),
            function: 0,
            round: 0,
            nodes: Vec::new(),
            by_line: Vec::new(),
            by_instruction: Vec::new(),
            merged: Vec::new(),
        }
    }

    pub fn follow(&mut self, event: &Event) {
        match *event {
            Event::Function(index) => self.function = index,
            Event::Round { number, ref nodes, .. } => {
                let (variables, lines) = (&self.variables[self.function], &self.lines[self.function]);
                let name_of = |var: Var| variables[var.index()].as_str();
                self.nodes = node_names(nodes, &name_of, lines);
                self.by_line = names_by_line(nodes, &name_of, lines, "@line");
                self.by_instruction =
                    distinct_names(nodes, &name_of, &mut |stem, inst| format!("{stem}@{inst}"));
                (self.round, self.merged) = (number, vec![None; nodes.len()]);
            }
            Event::Try { .. } => self.merged.fill(None),
            Event::Coalesce { node, into, .. } => self.merged[node.index()] = Some(Party::Node(into)),
            Event::Fix { node, base, .. } => self.merged[node.index()] = Some(Party::Register(base)),
            _ => {}
        }
    }

    fn resolve(&self, node: NodeId) -> Party {
        match self.merged[node.index()] {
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
        let among = |names: &[String]| names.iter().position(|known| known == name);
        let node = among(&self.by_line).or_else(|| among(&self.by_instruction));
        let node = node.map(|node| self.resolve(NodeId::new(node)));
        node.or_else(|| self.register_named(name).ok().map(Party::Register)).ok_or_else(|| {
            format!(
                "this round has no value `{name}`{}",
                suggest(name, self.by_line.iter().map(String::as_str))
            )
        })
    }

    /// A node's name, with those of the nodes that were merged into it.
    pub fn label(&self, node: NodeId) -> String {
        let parts = self
            .nodes
            .iter()
            .zip(NodeId::all(self.nodes.len()))
            .filter(|&(_, part)| self.resolve(part) == Party::Node(node));
        merged_name(parts.map(|(name, part)| (part, name.as_str())).collect())
    }

    pub fn party_label(&self, party: Party) -> String {
        match party {
            Party::Node(node) => self.label(node),
            Party::Register(reg) => self.register(reg).to_owned(),
        }
    }

    pub fn move_of(&self, act: Act) -> Answer {
        let (verb, other) = match act {
            Act::Simplify(_) => (Verb::Simplify, None),
            Act::Coalesce(_, Party::Node(other)) => (Verb::Coalesce, Some(&*self.by_line[other.index()])),
            Act::Coalesce(_, Party::Register(reg)) => (Verb::Coalesce, Some(self.register(reg))),
            Act::Freeze(_) => (Verb::Freeze, None),
            Act::Spill(_) => (Verb::Spill, None),
            Act::Pick(_) => (Verb::Pick, None),
            Act::Color(_, reg) => (Verb::Color, Some(self.register(reg))),
        };
        Answer { verb, name: self.by_line[act.node().index()].clone(), other: other.map(str::to_owned) }
    }

    pub fn act_of(&self, own: &Answer) -> Result<Act, String> {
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
