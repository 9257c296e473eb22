//! Where each run of registers that an instruction needs costs the fewest moves.

use regscope_ir::order::Order;
use regscope_ir::{Class, Inst, Op, Reg};
use smallvec::{SmallVec, smallvec};

use super::code::NONE;
use super::registers::bit;
use super::scan::Scan;
use crate::alloc::constraints::{RegGroup, RegGroups};

/// The registers that one instruction has claimed.
#[derive(Default)]
pub struct Claims {
    /// Each with the operand that is read from it.
    pub reads: SmallVec<[(Reg, usize); 8]>,
    pub writes: SmallVec<[Reg; 8]>,
    /// Results must keep clear of sources.
    pub apart: bool,
    pub is_call: bool,
}

impl Claims {
    pub fn is_read(&self, reg: Reg) -> bool {
        self.reads.iter().any(|read| read.0 == reg)
    }

    pub fn add(&mut self, run: &RegGroup, base: Reg, defs: usize) {
        for &(operand, offset) in &run.operands {
            if operand < defs {
                self.writes.push(base.plus(offset))
            } else {
                self.reads.push((base.plus(offset), operand))
            }
        }
    }
}

impl Scan<'_> {
    /// The register that would put a new value beside the other members of the tuple that reads it.
    /// The first of them finds room for all, and reserves it.
    #[inline]
    pub fn place_in_tuple(&mut self, var: u32, at: usize) -> Option<Reg> {
        let operand = Some(self.code.vars[var as usize].in_tuple)
            .filter(|&operand| operand != NONE && self.options.hints)? as usize;
        let reader = self.code.rows.partition_point(|row| row.defs as usize <= operand) - 1;
        let own = operand - self.code.defs(reader).start;
        let tuple = self.code.function.body[reader].tuples().find(|tuple| tuple.contains(&own))?;
        let beside = |member: usize| {
            let reg = self.places.get(self.var_at(reader, member) as usize)?.current?;
            Some(Reg(reg.0.checked_sub((member - tuple.start) as u16)?))
                .filter(|&base| self.machine.fits(Class::MAIN, base, tuple.len()))
        };
        let is_open = |reg: Reg| {
            let (word, bit) = bit(reg);
            let word = self.registers.words[word];
            word.cheap & !word.taken & !word.reserved & bit != 0
        };
        let roomy = || {
            self.machine
                .bases(Class::MAIN, tuple.len())
                .find(|base| (0..tuple.len()).all(|offset| is_open(base.plus(offset))))
        };
        let base = tuple.clone().find_map(beside).or_else(roomy)?;
        (0..tuple.len()).for_each(|offset| self.registers.reserve(base.plus(offset), reader as u32, at));
        Some(base.plus(own - tuple.start))
    }

    /// What is claimed whatever the runs' places: named results, and a copy's source.
    pub fn fixed_claims(&self, at: usize, inst: &Inst, runs: &RegGroups) -> Claims {
        let apart = self.machine.is_early_clobber(inst);
        let mut claims = Claims { apart, is_call: matches!(inst.op, Op::Call(_)), ..Claims::default() };
        for operand in (0..inst.operand_count())
            .filter(|&operand| !runs.iter().any(|run| run.operands.iter().any(|held| held.0 == operand)))
        {
            let Some(place) =
                self.places.get(self.var_at(at, operand) as usize).filter(|place| !place.is_seated)
            else {
                continue;
            };
            let register =
                place.home.filter(|_| place.is_named).or(place.current.filter(|_| inst.op == Op::Mov));
            if operand < inst.defs.len() {
                claims.writes.extend(register.filter(|_| place.is_named));
            } else {
                claims.reads.extend(register.map(|reg| (reg, operand)));
            }
        }
        claims
    }

    /// Places the runs one by one, widest first. `None` if one finds no place.
    pub fn cheapest_bases(
        &mut self,
        at: usize,
        runs: &RegGroups,
        claims: &mut Claims,
    ) -> Option<SmallVec<[Reg; 4]>> {
        let machine = self.machine;
        let mut order: SmallVec<[usize; 4]> = (0..runs.len()).collect();
        let is_resident = |run: &RegGroup| {
            self.places
                .get(self.var_at(at, run.operands[0].0) as usize)
                .is_some_and(|place| place.current.is_some())
        };
        order.order_by(|&run| {
            (
                std::cmp::Reverse(runs[run].width),
                !runs[run].reads,
                machine.registers(runs[run].class).len(),
                !is_resident(&runs[run]),
            )
        });
        let mut bases = smallvec![Reg(0); runs.len()];
        for index in order {
            let run = &runs[index];
            let var = self.var_at(at, run.operands[0].0);
            let source = (self.code.function.body[at].op == Op::Mov)
                .then(|| claims.reads.first().map(|read| read.0))
                .flatten();
            let own = self
                .places
                .get(var as usize)
                .and_then(|place| place.current.filter(|_| run.reads).or_else(|| self.hint(var)).or(source));
            let hint = own.or_else(|| (!run.reads).then(|| self.place_in_tuple(var, at)).flatten());
            let has_room = self.registers.matching(run.class, |word| !word.taken).nth(run.width).is_some();
            let mut best = None;
            let hinted = hint.filter(|&base| machine.fits(run.class, base, run.width));
            for base in hinted
                .into_iter()
                .chain(machine.bases(run.class, run.width))
                .filter(|&base| run.fixed.is_none_or(|fixed| fixed == base))
            {
                let cost = self
                    .cost(at, run, base, claims, has_room)
                    .map(|cost| if Some(base) == hinted { cost & !3 } else { cost });
                if let Some(cost) = cost.filter(|&cost| best.is_none_or(|(least, _)| cost < least)) {
                    best = Some((cost, base));
                    if cost == 0 {
                        break;
                    }
                }
            }
            bases[index] = best?.1;
            claims.add(run, bases[index], self.code.defs(at).len());
        }
        Some(bases)
    }

    /// What a run at `base` costs, in sixteenths of a move. `None` if it cannot go there.
    fn cost(&mut self, at: usize, run: &RegGroup, base: Reg, claims: &Claims, has_room: bool) -> Option<u64> {
        const MOVE: u64 = 16;
        let (defs, mut cost) = (self.code.defs(at).len(), 0);
        for offset in 0..run.width {
            let reg = base.plus(offset);
            let holder = self.registers.holder(reg);
            let is_named = holder.is_some_and(|var| self.places[var as usize].is_named);
            let survives = holder.is_some_and(|var| !self.dies_at(at, var));
            let blocked_for_read = (run.reads || claims.apart) && (claims.is_read(reg) || is_named);
            if blocked_for_read
                || (run.writes || claims.apart) && (claims.writes.contains(&reg) || is_named && survives)
            {
                return None;
            }
            let wanted = run
                .operands
                .iter()
                .find(|held| held.0 >= defs && held.1 == offset)
                .map(|held| self.var_at(at, held.0));
            let is_in_place = holder.is_some() && holder == wanted;
            cost += if run.reads && !is_in_place { MOVE } else { 0 };
            if survives
                && (run.writes || !is_in_place)
                && !(claims.is_read(reg)
                    && !run.reads
                    && claims
                        .reads
                        .iter()
                        .any(|read| read.0 == reg && Some(self.var_at(at, read.1)) != holder))
            {
                cost +=
                    if has_room { MOVE } else { 4 * MOVE + (1 << 12) / (1 + self.remoteness(reg, at + 1)) };
            } else if !is_in_place {
                let (word, bit) = bit(reg);
                let word = self.registers.words[word];
                cost += u64::from(word.reserved & bit != 0)
                    + 2 * u64::from(word.being_read & bit != 0)
                    + 2 * MOVE * u64::from(word.cheap & bit == 0);
            }
        }
        Some(cost)
    }
}
