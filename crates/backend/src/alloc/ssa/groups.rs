//! Chooses the registers of a constrained instruction.
//!
//! Its operands come in groups: a tuple, a result with the source that it is tied to, or a lone value.
//! Each group needs registers in a row, and takes the place that costs the fewest moves. An `index` here
//! counts among the instruction's own operands, results first.

use std::cmp::Reverse;

use cranelift_entity::EntityRef;
use regscope_ir::order::Order;
use regscope_ir::targets::Machine;
use regscope_ir::{Op, Reg};
use smallvec::{SmallVec, smallvec};

use super::ids::InstId;
use super::scan::Scan;
use crate::alloc::constraints::RegGroup;

// What a place costs. A move is 16 so that there is room below it for breaking ties. The others are
// rough guesses at what each harm is worth in moves, and are not derived from any machine.
const MOVE: u64 = 16;
/// Taking a register that a later definition prefers.
const PREFERRED: u64 = 1;
/// Writing a register that a slow instruction is still reading.
const WAIT: u64 = 2;
/// Taking a register beyond the cheap ones.
const OCCUPANCY: u64 = 2 * MOVE;
/// Evicting a value costs at least this much,
const EVICTION: u64 = 4 * MOVE;
/// and this much more, divided by the distance to its next use.
const EVICTION_URGENCY: u64 = 256 * MOVE;
/// The cost of a hinted place is rounded down to a multiple of this. That forgives it one register's
/// tie-breakers, since the preference for that register is probably its own.
const HINT_ROUNDING: u64 = PREFERRED + WAIT + 1;

/// The first register of each group.
type Bases = SmallVec<[Reg; 4]>;

/// The source at `index` is read from `reg`.
#[derive(Clone, Copy)]
pub struct Read {
    pub reg: Reg,
    pub index: usize,
}

/// The registers that one instruction reads and writes.
#[derive(Default)]
pub struct Claims {
    pub reads: SmallVec<[Read; 8]>,
    writes: SmallVec<[Reg; 8]>,
    /// Its results may not share a register with its sources.
    is_early_clobber: bool,
    is_call: bool,
}

impl Claims {
    pub fn is_read(&self, reg: Reg) -> bool {
        self.reads.iter().any(|read| read.reg == reg)
    }

    pub fn overwrites(&self, reg: Reg, machine: &Machine) -> bool {
        self.writes.contains(&reg) || self.is_call && machine.is_clobbered_by_calls(reg)
    }

    fn add(&mut self, group: &RegGroup, base: Reg, results: usize) {
        for &(index, offset) in &group.operands {
            if index < results {
                self.writes.push(base.plus(offset));
            } else {
                self.reads.push(Read { reg: base.plus(offset), index });
            }
        }
    }
}

impl Scan<'_> {
    pub fn place_groups(&mut self, at: InstId, groups: &[RegGroup]) -> (Bases, Claims) {
        if let Some(placed) = self.place_greedily(at, groups) {
            return placed;
        }
        // The cheap places of some groups have left none for another. Search for any placement that fits.
        let bases = self
            .constraints
            .place(at.index(), groups, self.machine)
            .expect("the budget is at least the least");
        let mut claims = self.claims_outside_groups(at, groups);
        for (group, &base) in groups.iter().zip(&bases) {
            claims.add(group, base, self.code.inst(at).defs.len());
        }
        (bases, claims)
    }

    /// What is claimed wherever the groups go: named registers, and the register of a copy's source.
    fn claims_outside_groups(&self, at: InstId, groups: &[RegGroup]) -> Claims {
        let inst = self.code.inst(at);
        let mut claims = Claims {
            is_early_clobber: self.machine.is_early_clobber(inst),
            is_call: inst.clobbers(),
            ..Claims::default()
        };
        for index in 0..inst.operand_count() {
            let Some(var) = self.code.var_at(at, index) else { continue };
            let state = &self.vars[var];
            let is_in_group =
                groups.iter().any(|group| group.operands.iter().any(|&(held, _)| held == index));
            if is_in_group || state.is_reserved {
                continue;
            }
            let is_result = index < inst.defs.len();
            match (state.named_register(), state.current) {
                (Some(reg), _) if is_result => claims.writes.push(reg),
                (Some(reg), _) => claims.reads.push(Read { reg, index }),
                (None, Some(reg)) if inst.op == Op::Mov && !is_result => {
                    claims.reads.push(Read { reg, index })
                }
                _ => {}
            }
        }
        claims
    }

    /// Gives each group in turn its cheapest place. `None` if one finds no place at all.
    fn place_greedily(&mut self, at: InstId, groups: &[RegGroup]) -> Option<(Bases, Claims)> {
        // The hardest to place go first: wide groups, and those of small classes. Sources go before results,
        // and those in W before the others, so that they can stay where they are.
        let mut order: SmallVec<[usize; 4]> = (0..groups.len()).collect();
        order.order_by(|&number| {
            let group = &groups[number];
            let first = self.code.var_at(at, group.operands[0].0);
            let is_resident = first.is_some_and(|var| self.vars[var].current.is_some());
            (Reverse(group.width), !group.reads, self.machine.registers(group.class).len(), !is_resident)
        });
        let mut claims = self.claims_outside_groups(at, groups);
        let mut bases = smallvec![Reg(0); groups.len()];
        for number in order {
            bases[number] = self.cheapest_base(at, &groups[number], &claims)?;
            claims.add(&groups[number], bases[number], self.code.inst(at).defs.len());
        }
        Some((bases, claims))
    }

    fn cheapest_base(&mut self, at: InstId, group: &RegGroup, claims: &Claims) -> Option<Reg> {
        let machine = self.machine;
        if let Some(fixed) = group.fixed {
            return self.cost(at, group, fixed, claims, true).map(|_| fixed);
        }
        let hint = self
            .hint_for_group(at, group, claims)
            .filter(|&base| machine.fits(group.class, base, group.width));
        // With more free registers than the group takes, a displaced value is expected to find one.
        let has_room = self.registers.free(group.class, |_| !0).nth(group.width).is_some();
        let mut best = None;
        // The hint is tried first, and so wins a tie.
        for base in hint.into_iter().chain(machine.bases(group.class, group.width)) {
            let Some(mut cost) = self.cost(at, group, base, claims, has_room) else { continue };
            if Some(base) == hint {
                cost -= cost % HINT_ROUNDING;
            }
            if cost == 0 {
                return Some(base);
            }
            if best.is_none_or(|(least, _)| cost < least) {
                best = Some((cost, base));
            }
        }
        best.map(|(_, base)| base)
    }

    /// A group goes by the hint of its first operand.
    fn hint_for_group(&mut self, at: InstId, group: &RegGroup, claims: &Claims) -> Option<Reg> {
        let var = self.code.var_at(at, group.operands[0].0)?;
        if group.reads {
            return self.vars[var].current.or_else(|| self.home_hint(var));
        }
        let copy_source = match self.code.inst(at).op {
            Op::Mov => claims.reads.first().map(|read| read.reg),
            _ => None,
        };
        let hint = self.home_hint(var).or(copy_source).or_else(|| self.tuple_hint(var, at));
        // A source that dies is not free yet.
        self.mindful_of_calls(var, hint)
            .filter(|_| hint.is_none() || self.code.vars[var].crosses_call)
            .or(hint)
    }

    /// What it costs to put a group at `base`. `None` if it cannot go there.
    fn cost(
        &mut self,
        at: InstId,
        group: &RegGroup,
        base: Reg,
        claims: &Claims,
        has_room: bool,
    ) -> Option<u64> {
        let code = self.code;
        let results = code.insts[at].defs().len();
        let mut cost = 0;
        for offset in 0..group.width {
            let reg = base.plus(offset);
            let holder = self.registers.holder(reg);
            let is_named = holder.is_some_and(|var| self.vars[var].is_named);
            let lives_on = holder.is_some_and(|var| !code.dies_at(at, var));

            // A register can serve one source and then one result. With an early clobber those overlap.
            let is_closed_to_sources = claims.is_read(reg) || is_named;
            let is_closed_to_results = claims.writes.contains(&reg) || is_named && lives_on;
            if (group.reads || claims.is_early_clobber) && is_closed_to_sources
                || (group.writes || claims.is_early_clobber) && is_closed_to_results
            {
                return None;
            }

            let source = group.operands.iter().find(|&&(index, own)| index >= results && own == offset);
            let is_in_place =
                holder.is_some() && holder == source.and_then(|&(index, _)| code.var_at(at, index));
            if group.reads && !is_in_place {
                cost += MOVE;
            }
            // If another group's source displaces the holder, that group has paid for it.
            let is_paid_for =
                || claims.reads.iter().any(|read| read.reg == reg && code.var_at(at, read.index) != holder);
            if lives_on && (group.writes || !is_in_place) && !is_paid_for() {
                cost += if has_room { MOVE } else { self.eviction_cost(reg, at) };
            } else if !is_in_place {
                cost += self.cost_of_taking(reg);
            }
        }
        Some(cost)
    }

    fn eviction_cost(&mut self, reg: Reg, at: InstId) -> u64 {
        EVICTION + EVICTION_URGENCY / (1 + self.eviction_score(reg, at.next()))
    }

    /// The cost of a register that is free, or soon will be.
    #[inline]
    fn cost_of_taking(&self, reg: Reg) -> u64 {
        PREFERRED * u64::from(self.registers.is(reg, |masks| masks.preferred))
            + WAIT * u64::from(self.registers.is(reg, |masks| masks.being_read))
            + OCCUPANCY * u64::from(self.registers.is(reg, |masks| !masks.cheap))
    }
}
