//! The function as the scan reads it: flat tables of operands, with their deaths and the pressure.

use cranelift_entity::EntityRef;
use regscope_ir::targets::Machine;
use regscope_ir::union_find::UnionFind;
use regscope_ir::{Class, Function, Inst, Op};

use crate::alloc::constraints::Constraints;
use crate::analysis::{Cfg, LiveBits, Mentions};

/// Stands for no variable, and no instruction.
pub const NONE: u32 = u32::MAX;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    /// Its variables need any register of the main file.
    Plain,
    /// A copy between two such variables.
    Copy,
    /// The entry's inputs or results, which may be anywhere.
    Boundary,
    Constrained,
}

#[derive(Clone, Copy)]
pub struct Row {
    /// Where its results and its arguments start among the operands. The next row's results follow.
    pub defs: u32,
    pub args: u32,
    pub kind: Kind,
    /// The next instruction in the layout that writes one of its results again, or `NONE`.
    pub redefined_at: u32,
}

#[derive(Clone, Copy)]
pub struct Mention {
    pub var: u32,
    /// Whether the variable is dead afterwards.
    pub dies: bool,
}

#[derive(Clone, Copy)]
pub struct Variable {
    pub class: Class,
    pub in_main_file: bool,
    pub first_def: u32,
    pub last_def: u32,
    pub last_read: u32,
    /// A variable that it is copied to.
    pub copied_to: u32,
    /// The head of the variables that are connected with it by copies whose source dies, or `NONE`.
    pub family: u32,
    /// The operand at which it is a member of a tuple that is read.
    pub in_tuple: u32,
}

pub struct Code<'a> {
    pub function: &'a Function,
    pub cfg: &'a Cfg,
    /// One for each instruction, and one more.
    pub rows: Vec<Row>,
    pub operands: Vec<Mention>,
    pub vars: Vec<Variable>,
    pub live: LiveBits,
    /// For the main file: per block, how many values are live into it and the most that are live in it.
    pub entering: Vec<u32>,
    pub peaks: Vec<u32>,
    pub distances: std::cell::OnceCell<super::distance::Distances>,
}

impl<'a> Code<'a> {
    pub fn of(function: &'a Function, cfg: &'a Cfg, machine: &Machine, constraints: &Constraints) -> Self {
        let variable = |info| {
            let class = machine.class_of(info);
            Variable {
                class,
                in_main_file: machine.file_of(class) == 0,
                first_def: NONE,
                last_def: 0,
                last_read: 0,
                copied_to: NONE,
                family: NONE,
                in_tuple: NONE,
            }
        };
        let mut vars: Vec<Variable> = function.vars.values().map(variable).collect();
        let (mut rows, mut operands): (Vec<Row>, _) =
            (Vec::with_capacity(function.body.len() + 1), Vec::with_capacity(3 * function.body.len()));
        let mut mentions = Mentions::new(vars.len());
        for (block, range) in cfg.blocks.iter().enumerate() {
            for (at, inst) in (range.start as u32..).zip(&function.body[range.insts()]) {
                let (defs, args) = (operands.len(), operands.len() + inst.defs.len());
                operands.extend(inst.operands().map(|operand| Mention {
                    var: operand.var().map_or(NONE, |var| var.as_u32()),
                    dies: false,
                }));
                for var in operands[args..].iter().filter(|arg| arg.var != NONE).map(|arg| arg.var as usize) {
                    mentions.add(var, block, false);
                    vars[var].last_read = at;
                }
                for var in operands[defs..args].iter().map(|def| def.var as usize) {
                    mentions.add(var, block, true);
                    if vars[var].first_def != NONE {
                        let earlier = &mut rows[vars[var].last_def as usize];
                        earlier.redefined_at = earlier.redefined_at.min(at);
                    }
                    (vars[var].first_def, vars[var].last_def) = (vars[var].first_def.min(at), at);
                }
                if let Some((to, from)) = inst.as_copy() {
                    vars[from.index()].copied_to = to.as_u32();
                }
                for index in inst
                    .tuples()
                    .take_while(|_| inst.joined != 0)
                    .flatten()
                    .filter(|&index| defs + index >= args)
                {
                    vars.get_mut(operands[defs + index].var as usize)
                        .into_iter()
                        .for_each(|var| var.in_tuple = var.in_tuple.min((defs + index) as u32));
                }
                rows.push(Row {
                    defs: defs as u32,
                    args: args as u32,
                    kind: kind(inst, function, machine, constraints),
                    redefined_at: NONE,
                });
            }
        }
        rows.push(Row { defs: operands.len() as u32, args: 0, kind: Kind::Plain, redefined_at: NONE });
        let (live, blocks) = (LiveBits::solve(mentions, cfg), cfg.blocks.len());
        let mut code = Code {
            function,
            cfg,
            rows,
            operands,
            vars,
            live,
            entering: vec![0; blocks],
            peaks: vec![0; blocks],
            distances: Default::default(),
        };
        code.find_deaths();
        code.find_families();
        code
    }

    /// Variables that are copied into each other would best share a register, so a definition of one
    /// counts as a later definition of them all.
    fn find_families(&mut self) {
        let mut families = None;
        for pair in self.rows.windows(2).filter(|pair| pair[0].kind == Kind::Copy) {
            let [to, from] = [pair[0].defs, pair[0].args].map(|operand| self.operands[operand as usize]);
            if from.dies {
                let families = families.get_or_insert_with(|| UnionFind::new(self.vars.len()));
                let [to, from] = [to.var, from.var].map(|var| families.find(var as usize));
                families.join(to, from);
                (self.vars[to].family, self.vars[from].family) = (0, 0);
            }
        }
        let Some(mut families) = families else { return };
        let mut next_defs = vec![NONE; self.vars.len()];
        for at in (0..self.rows.len() - 1).rev() {
            for operand in self.defs(at) {
                let var = self.operands[operand].var as usize;
                if self.vars[var].family != NONE {
                    let family = families.find(var);
                    self.vars[var].family = family as u32;
                    let next = std::mem::replace(&mut next_defs[family], at as u32);
                    self.rows[at].redefined_at = self.rows[at].redefined_at.min(next);
                }
            }
        }
    }

    fn find_deaths(&mut self) {
        for (batch, words) in self.live.batches() {
            let counted = batch
                .iter()
                .rev()
                .fold(0, |mask, &var| mask << 1 | u64::from(self.vars[var as usize].in_main_file));
            words.for_each(|(block, [_, live_out])| self.peaks[block] += (live_out & counted).count_ones());
        }
        // Per variable, the block that last mentioned it, and whether it is live there.
        let mut states = vec![(NONE, false); self.vars.len()];
        for (block, range) in self.cfg.blocks.iter().enumerate() {
            let (mut count, mut peak) = (self.peaks[block], self.peaks[block]);
            for pair in self.rows[range.start..=range.end].windows(2).rev() {
                let mut step = |mention: &mut Mention, is_read: bool| {
                    let var = mention.var as usize;
                    let (seen_in, was_live) = std::mem::replace(&mut states[var], (block as u32, is_read));
                    mention.dies =
                        !if seen_in == block as u32 { was_live } else { self.live.is_live_out(var, block) };
                    u32::from(self.vars[var].in_main_file && mention.dies == is_read)
                };
                let (defs, args) = self.operands[pair[0].defs as usize..pair[1].defs as usize]
                    .split_at_mut((pair[0].args - pair[0].defs) as usize);
                count -= defs.iter_mut().map(|def| step(def, false)).sum::<u32>();
                let with_results =
                    count + defs.iter().filter(|def| self.vars[def.var as usize].in_main_file).count() as u32;
                count +=
                    args.iter_mut().filter(|arg| arg.var != NONE).map(|arg| step(arg, true)).sum::<u32>();
                peak = peak.max(with_results).max(count);
            }
            (self.entering[block], self.peaks[block]) = (count, peak);
        }
    }

    pub fn defs(&self, inst: usize) -> std::ops::Range<usize> {
        self.rows[inst].defs as usize..self.rows[inst].args as usize
    }

    pub fn args(&self, inst: usize) -> std::ops::Range<usize> {
        self.rows[inst].args as usize..self.rows[inst + 1].defs as usize
    }
}

fn kind(inst: &Inst, function: &Function, machine: &Machine, constraints: &Constraints) -> Kind {
    let is_special =
        |var| function.vars[var].register.is_some() || machine.class_of(&function.vars[var]) != Class::MAIN;
    match inst.op {
        Op::Params | Op::Ret if function.is_entry() => Kind::Boundary,
        _ if !constraints.is_plain(inst) || inst.def_vars().chain(inst.arg_vars()).any(is_special) => {
            Kind::Constrained
        }
        Op::Mov if inst.args[0].var().is_some() => Kind::Copy,
        _ => Kind::Plain,
    }
}
