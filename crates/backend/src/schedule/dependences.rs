//! The dependence graph of a run of instructions, and the values that they pass to one another.

use cranelift_entity::SecondaryMap;
use regscope_ir::targets::{Machine, Target};
use regscope_ir::{Function, Inst, Meaning, Op, Space, Unit, Var};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::analysis::LiveSet;

/// A number of values in the main file, and in the uniform one.
pub type Count = [i32; 2];

pub fn add(count: &mut Count, more: Count, times: i32) {
    *count = [0, 1].map(|file| count[file] + times * more[file]);
}

/// What each variable adds to a [`Count`].
pub fn files(function: &Function, machine: &Machine) -> SecondaryMap<Var, Count> {
    let (counted, mut files) = (super::counted_files(machine), SecondaryMap::new());
    for (var, info) in &function.vars {
        files[var] = counted.map(|file| i32::from(file == Some(machine.file_of(machine.class_of(info)))));
    }
    files
}

/// Its nodes are the instructions, in the order in which they stood. So every edge leads to a higher number.
pub struct Graph {
    pub nodes: Vec<Node>,
    pub values: Vec<Value>,
    /// What is live after the last instruction.
    pub live_out: Count,
}

pub struct Node {
    pub unit: Unit,
    /// Those that must come before it, and after it.
    pub preds: SmallVec<[u32; 4]>,
    pub succs: SmallVec<[u32; 4]>,
    /// Indices of values, without repeats.
    pub reads: SmallVec<[u32; 4]>,
    pub writes: SmallVec<[u32; 2]>,
}

/// One definition of a variable, or what it holds as the run starts.
pub struct Value {
    pub size: Count,
    pub writer: Option<u32>,
    pub readers: SmallVec<[u32; 4]>,
    pub is_live_out: bool,
}

/// Accesses to different memories pass each other freely.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Memory {
    Space(Space),
    Images,
}

fn memory_of(inst: &Inst) -> Option<Memory> {
    match inst.op {
        Op::Load(space) | Op::Store(space) | Op::Atomic(_, space) => match space {
            // `home` is `home[0]`.
            Space::Word(name) => Some(Memory::Space(Space::Named(name))),
            _ => Some(Memory::Space(space)),
        },
        op => match op.opcode()?.info().meaning {
            Meaning::Sample | Meaning::Size | Meaning::Write => Some(Memory::Images),
            _ => None,
        },
    }
}

/// Whether any memory may be another after it.
fn is_barrier(inst: &Inst) -> bool {
    inst.op
        .opcode()
        .is_some_and(|opcode| matches!(opcode.info().meaning, Meaning::Barrier | Meaning::Message))
}

/// Effects keep their order, and loads their place among the effects that may change what they load.
#[derive(Default)]
struct Effects {
    is_allocated: bool,
    last: Option<u32>,
    /// The last that may have changed any memory.
    last_barrier: Option<u32>,
    /// For each memory, the last store to it and the loads since.
    accesses: FxHashMap<Memory, (Option<u32>, Vec<u32>)>,
    /// All loads since the last barrier.
    loads: Vec<u32>,
}

impl Effects {
    /// The nodes that must come before this one.
    fn order(&mut self, node: u32, inst: &Inst, function: &Function) -> SmallVec<[u32; 4]> {
        let (mut preds, meaning) = (SmallVec::new(), inst.op.opcode().map(|opcode| opcode.info().meaning));
        let has_effect = inst.has_effect() && !matches!(meaning, Some(Meaning::Pair(_)));
        // Before allocation, two names may be one register, and a small class leaves no room to overlap.
        let is_bound = !self.is_allocated
            && inst.operands().any(|operand| operand.var().is_some_and(|var| function.vars[var].is_bound()));
        // Slots are not told apart.
        let has_effect = has_effect || inst.operands().any(|operand| operand.slot().is_some());
        // A derivative depends on the lanes that take it, which a discard changes.
        if has_effect || is_bound || matches!(meaning, Some(Meaning::Derivative(_))) {
            preds.extend(self.last.replace(node));
        }
        if is_barrier(inst) {
            preds.extend(self.loads.drain(..));
            self.last_barrier = Some(node);
        } else if let Some(memory) = memory_of(inst) {
            let (store, loads) = self.accesses.entry(memory).or_default();
            if has_effect {
                preds.extend(loads.drain(..));
                *store = Some(node);
            } else {
                preds.extend(self.last_barrier.max(*store));
                loads.push(node);
                self.loads.push(node);
            }
        }
        preds
    }
}

impl Graph {
    /// `live` is what is live after `insts`, and `live_out` its count.
    pub fn of(
        insts: &[Inst],
        function: &Function,
        target: &Target,
        files: &SecondaryMap<Var, Count>,
        live: &LiveSet,
        live_out: Count,
        is_allocated: bool,
    ) -> Graph {
        let mut graph = Graph { nodes: Vec::with_capacity(insts.len()), values: Vec::new(), live_out };
        let (mut current, mut effects) =
            (FxHashMap::<Var, u32>::default(), Effects { is_allocated, ..Effects::default() });
        for (inst, node) in insts.iter().zip(0..) {
            let mut preds = effects.order(node, inst, function);
            let (mut reads, mut writes) = (SmallVec::new(), SmallVec::new());
            for var in inst.arg_vars() {
                let value =
                    *current.entry(var).or_insert_with(|| graph.value(files[var], None, live.contains(var)));
                if !reads.contains(&value) {
                    reads.push(value);
                    graph.values[value as usize].readers.push(node);
                    preds.extend(graph.values[value as usize].writer);
                }
            }
            for var in inst.def_vars() {
                let value = graph.value(files[var], Some(node), live.contains(var));
                writes.push(value);
                if let Some(old) = current.insert(var, value) {
                    let old = &mut graph.values[old as usize];
                    old.is_live_out = false;
                    preds
                        .extend(old.readers.iter().copied().chain(old.writer).filter(|&other| other != node));
                }
            }
            // An edge that was just made stands last in its list.
            preds.retain(|&mut pred| {
                let succs = &mut graph.nodes[pred as usize].succs;
                let is_new = succs.last() != Some(&node);
                succs.extend(is_new.then_some(node));
                is_new
            });
            graph.nodes.push(Node {
                unit: unit_of(inst, function, target),
                preds,
                succs: SmallVec::new(),
                reads,
                writes,
            });
        }
        graph
    }

    fn value(&mut self, size: Count, writer: Option<u32>, is_live_out: bool) -> u32 {
        self.values.push(Value { size, writer, readers: SmallVec::new(), is_live_out });
        self.values.len() as u32 - 1
    }

    pub fn node(&self, node: u32) -> &Node {
        &self.nodes[node as usize]
    }

    /// The values that a node reads from other nodes, by those nodes.
    pub fn producers(&self, node: u32) -> impl Iterator<Item = u32> {
        self.node(node).reads.iter().filter_map(|&value| self.values[value as usize].writer)
    }

    /// The pressure at each place of an order: what is live before the instruction, or its results and
    /// what is live after it.
    pub fn pressures(&self, order: &[u32]) -> Vec<Count> {
        let (mut live, mut pressures) = (Live::at_end(self), vec![[0; 2]; order.len()]);
        for (pressure, &node) in pressures.iter_mut().zip(order).rev() {
            *pressure = live.step_back(node);
        }
        pressures
    }

    pub fn peak(&self, order: &[u32]) -> Count {
        super::peak(self.pressures(order).into_iter())
    }
}

/// As [`Target::unit_of`] will find it, once uniform values have their registers.
fn unit_of(inst: &Inst, function: &Function, target: &Target) -> Unit {
    let is_uniform =
        || inst.operands().all(|operand| operand.var().is_none_or(|var| function.vars[var].uniform));
    match (target.unit_of(inst, function), inst.op) {
        (Unit::Load, Op::Resource(opcode, _)) if opcode.info().unit == Unit::Uniform && is_uniform() => {
            Unit::Uniform
        }
        (unit, _) => unit,
    }
}

/// What is live, on a walk from a run's end to its start.
pub struct Live<'a> {
    graph: &'a Graph,
    is_live: Vec<bool>,
    count: Count,
}

impl<'a> Live<'a> {
    pub fn at_end(graph: &'a Graph) -> Self {
        Live {
            graph,
            is_live: graph.values.iter().map(|value| value.is_live_out).collect(),
            count: graph.live_out,
        }
    }

    /// By how much the main file's pressure would grow.
    pub fn growth(&self, node: u32) -> i32 {
        let Node { reads, writes, .. } = self.graph.node(node);
        let size = |values: &[u32], is_live: bool| -> i32 {
            let values = values.iter().filter(|&&value| self.is_live[value as usize] == is_live);
            values.map(|&value| self.graph.values[value as usize].size[0]).sum()
        };
        size(reads, false) - size(writes, true)
    }

    /// Returns the pressure at the node.
    pub fn step_back(&mut self, node: u32) -> Count {
        let (Node { reads, writes, .. }, mut after) = (self.graph.node(node), self.count);
        for &value in writes {
            let size = self.graph.values[value as usize].size;
            if std::mem::take(&mut self.is_live[value as usize]) {
                add(&mut self.count, size, -1);
            } else {
                add(&mut after, size, 1);
            }
        }
        for &value in reads {
            if !std::mem::replace(&mut self.is_live[value as usize], true) {
                add(&mut self.count, self.graph.values[value as usize].size, 1);
            }
        }
        super::peak([after, self.count].into_iter())
    }
}
