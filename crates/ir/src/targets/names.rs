//! What a program calls a target's registers.

use super::{Machine, Target};
use crate::program::{Class, Program, Reg};

impl<Body> Program<Body> {
    /// The name that the `registers` line gives a register, or else the target's.
    pub fn register_name(&self, reg: Reg, target: &Target) -> String {
        let listed = || self.registers.get(reg.index()).into_iter().chain(&self.registers);
        listed().find(|entry| entry.0 == reg).map(|entry| entry.1.clone()).unwrap_or_else(|| {
            let own = target.register_name(reg);
            if listed().any(|entry| entry.1 == own) { own + "'" } else { own }
        })
    }

    /// What the `registers` line of its allocated form lists.
    pub fn registers_in_budget(&self, machine: &Machine) -> Vec<(Reg, String)> {
        let in_budget = (0..machine.target.files.len()).flat_map(|file| machine.registers(Class(file as u8)));
        in_budget.map(|&reg| (reg, self.register_name(reg, &machine.target))).collect()
    }
}
