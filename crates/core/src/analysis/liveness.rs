//! Which variables are live at each block's ends.
//!
//! Each variable is followed backwards from its uses to its definitions, so the time and memory
//! are those of the answer, however many variables and blocks there are.

use cranelift_entity::EntityRef;

use super::Cfg;
use crate::error::{Error, Result};
use crate::ir::{Function, Inst, Var};
use crate::limits;

#[derive(Clone, Debug)]
pub struct Liveness {
    /// Per block, in rising order.
    pub live_in: Vec<Vec<Var>>,
    pub live_out: Vec<Vec<Var>>,
}

impl Liveness {
    pub fn of(function: &Function, cfg: &Cfg) -> Result<Liveness> {
        const NONE: u32 = u32::MAX;
        let (vars, blocks) = (function.vars.len(), cfg.blocks.len());
        // For each variable, a linked list of the blocks that write it or read it first.
        let mut heads = vec![NONE; vars];
        let mut mentions: Vec<(u32, bool, u32)> = Vec::with_capacity(vars);
        let mut is_exposed = vec![false; vars];
        for (block, range) in cfg.blocks.iter().enumerate() {
            for inst in &function.body[range.insts()] {
                for (var, is_def) in
                    inst.arg_vars().map(|var| (var, false)).chain(inst.def_vars().map(|var| (var, true)))
                {
                    let head = heads[var.index()];
                    let is_new = match mentions.get(head as usize) {
                        Some(&(last, was_def, _)) => last != block as u32 || is_def && !was_def,
                        None => true,
                    };
                    if is_new {
                        heads[var.index()] = mentions.len() as u32;
                        mentions.push((block as u32, is_def, head));
                        is_exposed[var.index()] |= !is_def;
                    }
                }
            }
        }

        let mut liveness = Liveness { live_in: vec![Vec::new(); blocks], live_out: vec![Vec::new(); blocks] };
        let mut writer = vec![None; blocks];
        let (mut pending, mut facts) = (Vec::new(), 0);
        for var in function.vars.keys().filter(|var| is_exposed[var.index()]) {
            let mut next = heads[var.index()];
            while let Some(&(block, is_def, earlier)) = mentions.get(next as usize) {
                if is_def {
                    writer[block as usize] = Some(var)
                } else {
                    pending.push(block as usize)
                }
                next = earlier;
            }
            while let Some(block) = pending.pop() {
                if liveness.live_in[block].last() == Some(&var) {
                    continue;
                }
                liveness.live_in[block].push(var);
                facts += 1;
                for pred in cfg.blocks[block].preds.iter().map(|&pred| pred as usize) {
                    if liveness.live_out[pred].last() != Some(&var) {
                        liveness.live_out[pred].push(var);
                        if writer[pred] != Some(var) {
                            pending.push(pred);
                        }
                    }
                }
            }
            if facts > limits::LIVE_FACTS {
                let message = format!(
                    "too many values live across too many blocks: the limit is {} such pairs",
                    limits::LIVE_FACTS
                );
                return Err(Error::at(function.body[0].span, message));
            }
        }
        Ok(liveness)
    }

    /// Visits the instructions from last to first, each with the set that is live after it.
    pub fn walk_back(&self, function: &Function, cfg: &Cfg, mut visit: impl FnMut(usize, &Inst, &LiveSet)) {
        let mut live = LiveSet::new(function.vars.len());
        for (block, range) in cfg.blocks.iter().enumerate().rev() {
            live.assign(&self.live_out[block]);
            for index in range.insts().rev() {
                visit(index, &function.body[index], &live);
                live.step_back(&function.body[index]);
            }
        }
    }

    /// What is live before and after each instruction, in rising order.
    pub fn per_instruction(&self, function: &Function, cfg: &Cfg) -> Vec<(Vec<Var>, Vec<Var>)> {
        let mut sets = vec![(Vec::new(), Vec::new()); function.body.len()];
        self.walk_back(function, cfg, |index, inst, live| {
            let mut after = live.vars().to_vec();
            let mut before = live.before(inst);
            before.sort_unstable();
            after.sort_unstable();
            sets[index] = (before, after);
        });
        sets
    }

    /// For each instruction, how many of the `counted` variables need a place at once: those live
    /// before it, or its results and those live after it.
    pub fn pressure(&self, function: &Function, cfg: &Cfg, counted: impl Fn(Var) -> bool) -> Vec<u32> {
        let mut pressure = vec![0; function.body.len()];
        let mut live = LiveSet::new(function.vars.len());
        for (block, range) in cfg.blocks.iter().enumerate() {
            live.assign(&[]);
            let mut count =
                self.live_out[block].iter().filter(|&&var| counted(var) && live.insert(var)).count();
            for index in range.insts().rev() {
                let inst = &function.body[index];
                count += inst.def_vars().filter(|&var| counted(var) && live.insert(var)).count();
                let after = count;
                count -= inst.def_vars().filter(|&var| live.remove(var)).count();
                count += inst.arg_vars().filter(|&var| counted(var) && live.insert(var)).count();
                pressure[index] = after.max(count) as u32;
            }
        }
        pressure
    }
}

/// A set of variables that is as quick to list and to clear as it is small.
#[derive(Clone, Debug)]
pub struct LiveSet {
    members: Vec<Var>,
    position: Vec<u32>,
}

impl LiveSet {
    pub fn new(vars: usize) -> Self {
        LiveSet { members: Vec::new(), position: vec![0; vars] }
    }

    pub fn vars(&self) -> &[Var] {
        &self.members
    }

    pub fn contains(&self, var: Var) -> bool {
        self.members.get(self.position[var.index()] as usize) == Some(&var)
    }

    pub fn insert(&mut self, var: Var) -> bool {
        let is_new = !self.contains(var);
        if is_new {
            self.position[var.index()] = self.members.len() as u32;
            self.members.push(var);
        }
        is_new
    }

    pub fn remove(&mut self, var: Var) -> bool {
        let was_member = self.contains(var);
        if was_member {
            let position = self.position[var.index()];
            self.members.swap_remove(position as usize);
            if let Some(moved) = self.members.get(position as usize) {
                self.position[moved.index()] = position;
            }
        }
        was_member
    }

    pub fn assign(&mut self, vars: &[Var]) {
        self.members.clear();
        vars.iter().for_each(|&var| _ = self.insert(var));
    }

    pub fn step_back(&mut self, inst: &Inst) {
        inst.def_vars().for_each(|var| _ = self.remove(var));
        inst.arg_vars().for_each(|var| _ = self.insert(var));
    }

    /// What is live before `inst`, if this is what is live after it.
    pub fn before(&self, inst: &Inst) -> Vec<Var> {
        let survives = |var: &Var| !inst.defs.contains(&(*var).into());
        let mut before: Vec<Var> =
            self.members.iter().copied().filter(survives).chain(inst.arg_vars()).collect();
        before.sort_unstable();
        before.dedup();
        before
    }
}
