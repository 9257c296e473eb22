//! Tells the instructions that an allocator may add, drop or move: copies, constants, spills and reloads.

use regscope_ir::pairing::{Part, Place};
use regscope_ir::targets::MOST_BYTES;
use rustc_hash::{FxHashMap, FxHashSet};

use super::parts::{Parts, share_a_place, slice, whole};
use super::processor::Processor;
use super::syntax::{Block, Instruction, Kind, Operand};
use crate::assembly::table::matches_any;

/// They move bits and do nothing else that MIR shows. x86 folds them into plain loads and stores.
const MOVES: &str = "MOV{8,16,32,64}rr MOV8rr_NOREX WWM_COPY \
                     MOV{64toSD,SDto64,DI2SS,SS2DI,APS,APD,DQA}rr VMOV{64toSD,SDto64,DI2SS,SS2DI,APS,APD,DQA}rr";
const PLAIN_LOADS: &str =
    "MOV{8,16,32,64}rm MOV{SS,SD,APS,APD,UPS,UPD,DQA,DQU}rm* VMOV{SS,SD,APS,APD,UPS,UPD,DQA,DQU}*";
const NUMBERS: [(&str, i64); 3] = [
    ("MOV32r0 V_SET0 AVX*_SET0 FsFLD0S{H,S,D} AVX512_FsFLD0S*", 0),
    ("MOV32r1", 1),
    ("MOV32r_1 *_SETALLONES", -1),
];

/// An instruction that only moves bytes.
#[derive(Clone, Debug)]
pub struct Move {
    pub to: Parts,
    pub from: Parts,
    /// The operands that they are, or that they start at.
    pub operands: [usize; 2],
}

/// What the two sides of a function share.
#[derive(Default)]
pub struct Frame<'a> {
    /// The stack objects of the code before allocation. All others are spill slots. Without that code, a spill
    /// slot is one that an access names in place of a variable of the IR.
    objects: Option<FxHashSet<u32>>,
    overwrites_arguments: bool,
    /// The incoming arguments whose address is taken.
    changing: FxHashSet<&'a str>,
    constants: FxHashMap<String, u32>,
}

impl<'a> Frame<'a> {
    pub fn of(before: &[Block<'a>], is_unallocated: bool) -> Self {
        let (mut frame, mut objects) = (Frame::default(), FxHashSet::default());
        for inst in before.iter().flat_map(|block| &block.instructions) {
            for operand in &inst.operands {
                if let Kind::Stack(number) = operand.kind {
                    objects.insert(number);
                } else if operand.text.starts_with("%fixed-stack.") && !inst.loads() {
                    frame.changing.insert(operand.text);
                }
            }
        }
        // Objects may overlap, as where a tail call stores its own arguments.
        let is_fixed = |operand: &Operand| operand.text.starts_with("%fixed-stack.");
        let mut insts = before.iter().flat_map(|block| &block.instructions);
        let overwrites_arguments = insts.any(|inst| inst.stores() && inst.operands.iter().any(is_fixed));
        Frame { overwrites_arguments, objects: is_unallocated.then_some(objects), ..frame }
    }

    pub fn spill_slot(&self, inst: &Instruction, operand: &Operand) -> Option<u32> {
        let Kind::Stack(number) = operand.kind else { return None };
        let is_slot =
            self.objects.as_ref().map_or(inst.memory.contains("%stack."), |own| !own.contains(&number));
        is_slot.then_some(number)
    }

    fn constant(&mut self, key: String) -> Place {
        let next = self.constants.len() as u32;
        Place::Constant(*self.constants.entry(key).or_insert(next))
    }

    pub fn constant_count(&self) -> u32 {
        self.constants.len() as u32
    }

    /// Whether it loads, and what it loads never changes.
    fn loads_a_constant(&self, inst: &Instruction) -> bool {
        let is_argument = |own: &Operand| {
            own.text.starts_with("%fixed-stack.")
                && !self.overwrites_arguments
                && !self.changing.contains(own.text)
        };
        // A vector of zeros or ones that is folded into a load comes without an access.
        let is_of_pool =
            inst.memory.is_empty() && inst.operands.iter().any(|own| own.text.starts_with("%const."));
        let is_fixed = ["invariant", "from got", "from constant-pool", "from jump-table"]
            .iter()
            .any(|own| inst.memory.contains(own));
        !inst.stores()
            && !inst.memory.contains("volatile")
            && (is_fixed || inst.operands.iter().any(is_argument) || is_of_pool)
    }
}

/// Reads the instructions of one side.
pub struct Roles<'a, 'b> {
    pub processor: &'b Processor<'a>,
    pub frame: &'b mut Frame<'a>,
    pub pool: &'b FxHashMap<&'a str, &'a str>,
}

fn key(head: &str, operands: &[Operand]) -> String {
    operands.iter().fold(head.to_owned(), |key, operand| key + " " + operand.text)
}

/// Where x86's five operands for an address start, if that has no register which is allocated.
pub fn x86_address(inst: &Instruction) -> Option<usize> {
    inst.operands[..inst.explicit()].windows(5).position(|own| {
        let has_base = !own[0].is_register() || own[0].text == "$rip";
        has_base
            && own[0].text.starts_with(['%', '$'])
            && [own[1].text, own[2].text, own[4].text] == ["1", "$noreg", "$noreg"]
    })
}

impl Roles<'_, '_> {
    /// `parts` has an entry for each operand.
    pub fn as_move(&mut self, inst: &Instruction, parts: &[Parts]) -> Option<Move> {
        let operands = &inst.operands[..inst.explicit()];
        let has_result = operands.first().is_some_and(|first| first.is_def);
        let into_first =
            |from: Parts, at: usize| Some(Move { to: parts[0].clone(), from, operands: [0, at] });
        let undefined = || whole(Place::Undefined, MOST_BYTES);
        match operands {
            [_] if has_result && inst.opcode == "IMPLICIT_DEF" => into_first(undefined(), 0),
            [_, source]
                if has_result
                    && source.is_register()
                    && (matches!(inst.opcode, "COPY" | "KILL") || matches_any(MOVES, inst.opcode)) =>
            {
                into_first(if source.is_undef { undefined() } else { parts[1].clone() }, 1)
            }
            _ if operands.iter().any(|own| self.frame.spill_slot(inst, own).is_some()) => {
                self.as_spill_code(inst, parts)
            }
            _ if has_result => {
                let constant = self.as_constant(inst, parts)?;
                into_first(whole(constant, self.processor.access(inst.opcode).unwrap_or(MOST_BYTES)), 0)
            }
            _ => None,
        }
    }

    /// The bytes of a spill slot or a constant, whose address starts at an operand.
    pub fn memory(&mut self, inst: &Instruction, at: usize) -> Option<Parts> {
        let (bytes, is_x86) = (inst.memory_bytes().unwrap_or(MOST_BYTES), x86_address(inst) == Some(at));
        let Some(slot) = self.frame.spill_slot(inst, &inst.operands[at]) else {
            let is_constant = is_x86 && self.frame.loads_a_constant(inst);
            return is_constant
                .then(|| whole(self.at_address(&inst.operands[at..at + 5]), bytes.min(MOST_BYTES)));
        };
        let offset =
            inst.operands.get(at + if is_x86 { 3 } else { 1 }).and_then(|own| own.text.parse::<i64>().ok());
        // Elsewhere an offset may be scaled.
        let start = u16::try_from(offset.unwrap_or(0))
            .ok()
            .filter(|&start| start == 0 || is_x86 && start < MOST_BYTES)?;
        Some([Part { place: Place::Slot(slot), start, bytes: bytes.min(MOST_BYTES) }].into())
    }

    fn at_address(&mut self, address: &[Operand]) -> Place {
        let entry = address[3].text.strip_prefix("%const.").and_then(|number| self.pool.get(number));
        let is_all = |value: &str, word: &str| {
            let members = value.rsplit('<').next().unwrap_or(value);
            members.split(',').all(|member| member.trim_end_matches(['>', ')']).ends_with(word))
        };
        match entry {
            Some(value) if value.ends_with("zeroinitializer") || is_all(value, " 0.000000e+00") => {
                Place::Number(0)
            }
            Some(value) if is_all(value, " -1") => Place::Number(-1),
            _ => self.frame.constant(key("", address)),
        }
    }

    fn immediate(&mut self, operand: &Operand) -> Place {
        operand.text.parse().map_or_else(|_| self.frame.constant(operand.text.to_owned()), Place::Number)
    }

    fn as_spill_code(&mut self, inst: &Instruction, parts: &[Parts]) -> Option<Move> {
        let operands = &inst.operands[..inst.explicit()];
        let at = operands.iter().position(|own| matches!(own.kind, Kind::Stack(_)))?;
        let is_x86 = x86_address(inst).is_some();
        if is_x86 && !matches_any("{,V,K,MMX_}MOV* {LD,ST}_Fp*", inst.opcode) || inst.loads() && inst.stores()
        {
            return None;
        }
        let mut slot = self.memory(inst, at)?;
        match self.processor.access(inst.opcode) {
            Some(bytes) => slot[0].bytes = bytes,
            None if inst.memory.is_empty() => return None,
            None => {}
        }
        // AMDGPU's name the stack pointer too.
        let most = if inst.opcode.starts_with("SI_SPILL") { 1 } else { usize::MAX };
        let mut registers = (0..operands.len()).filter(|&index| operands[index].is_register()).take(most);
        match (registers.next(), registers.next()) {
            (Some(data), None) => {
                let own = &parts[data];
                // Where the table has no sizes, a slot holds the whole register.
                if own.iter().any(|part| part.bytes == MOST_BYTES) {
                    slot[0].bytes = MOST_BYTES;
                }
                let stored = || {
                    if operands[data].is_undef { whole(Place::Undefined, MOST_BYTES) } else { own.clone() }
                };
                Some(match operands[data].is_def {
                    true => Move { to: own.clone(), from: slot, operands: [data, at] },
                    false => Move {
                        to: slice(&slot, 0, super::parts::size(own)),
                        from: stored(),
                        operands: [at, data],
                    },
                })
            }
            (None, _) if is_x86 && operands.len() == 6 => Some(Move {
                to: slot,
                from: whole(self.immediate(&operands[5]), MOST_BYTES),
                operands: [at, 5],
            }),
            _ => None,
        }
    }

    fn as_constant(&mut self, inst: &Instruction, parts: &[Parts]) -> Option<Place> {
        let is_harmless = |(operand, own): (&Operand, &Parts)| match operand.kind {
            Kind::Block(_) | Kind::Mask => false,
            _ if !operand.is_register() || operand.is_implicit && share_a_place(own, &parts[0]) => true,
            _ if operand.is_def => operand.is_implicit && operand.is_dead,
            _ => own.iter().all(|part| self.processor.is_constant(part.place)),
        };
        let may_move = || match inst.memory {
            "" => self.processor.is_rematerializable(inst.opcode),
            _ => self.frame.loads_a_constant(inst),
        };
        if !inst.operands.iter().zip(parts).skip(1).all(is_harmless) || !may_move() {
            return None;
        }
        Some(match &inst.operands[1..inst.explicit()] {
            [] if let Some(own) = NUMBERS.iter().find(|own| matches_any(own.0, inst.opcode)) => {
                Place::Number(own.1)
            }
            [value] if matches_any("MOV{8,16,32,64}ri* MOV{32,64}ImmSExti8", inst.opcode) => {
                self.immediate(value)
            }
            address @ [_, _, _, _, _] if matches_any(PLAIN_LOADS, inst.opcode) => self.at_address(address),
            operands => self.frame.constant(key(inst.opcode, operands)),
        })
    }
}
