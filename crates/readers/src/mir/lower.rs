//! Makes a function of opaque instructions of one dump. A variable is a whole register's worth of a value.

use cranelift_entity::{EntityRef, SecondaryMap};
use regscope_ir::pairing::{Part, Place};
use regscope_ir::{
    Class, Cond, Effect, Error, Function, Inst, Label, Linkage, Op, Opaque, Operand, Reg, Span, Symbol, Test,
    Unit, Var, VarInfo,
};
use rustc_hash::{FxHashMap, FxHashSet};

use super::parts::Parts;
use super::processor::{Processor, sigilled};
use super::roles::{Move, Roles};
use super::syntax::{self, Block, Instruction, Kind};
use crate::assembly::paste::span_in;

/// An instruction, with what its operands are.
pub struct Item<'a> {
    pub inst: Instruction<'a>,
    /// For each operand. Only registers have any.
    pub parts: Vec<Parts>,
    pub as_move: Option<Move>,
    /// Its index in the function.
    pub at: u32,
    /// The blocks that it may jump to.
    pub targets: Vec<usize>,
}

pub struct LoweredBlock<'a> {
    pub items: Vec<Item<'a>>,
    pub insts: std::ops::Range<u32>,
    pub is_landing_pad: bool,
    /// The registers that the unwinder sets for it.
    pub thrown: Vec<(Span, Parts)>,
    /// Each successor, and the jump that leads there.
    pub exits: Vec<(usize, Option<u32>)>,
}

#[derive(Default)]
pub struct Lowered<'a> {
    pub function: Function,
    pub blocks: Vec<LoweredBlock<'a>>,
    /// All the bytes of each virtual register.
    pub values: FxHashMap<&'a str, Parts>,
    /// For each constant that a `Mov` has, the instruction that makes it, from its opcode on.
    pub recipes: Vec<&'a str>,
    /// What is not understood, so that a fault may be none.
    pub vague: Vec<Error>,
    /// Why Regscope's allocators cannot take it.
    pub obstacle: Option<Error>,
}

struct Lowering<'a, 'b> {
    roles: Roles<'a, 'b>,
    text: &'a str,
    callee: Symbol,
    /// A virtual register's class may be written at one mention only.
    classes: FxHashMap<&'a str, &'a str>,
    labels: FxHashMap<u32, usize>,
    registers: FxHashMap<Reg, Var>,
    constants: FxHashMap<&'a str, u32>,
    sizes: SecondaryMap<Var, u16>,
    masks: Vec<(&'a str, Span)>,
    done: Lowered<'a>,
}

/// Every call names `callee`. `head` is the text that stands for the function's start.
pub fn lower<'a>(
    blocks: Vec<Block<'a>>,
    roles: Roles<'a, '_>,
    text: &'a str,
    head: Span,
    callee: Symbol,
) -> Lowered<'a> {
    let operands = blocks.iter().flat_map(|block| &block.instructions).flat_map(|inst| &inst.operands);
    let class = |operand: &syntax::Operand<'a>| match operand.kind {
        Kind::Virtual { name, class, .. } if !class.is_empty() => Some((name, class)),
        _ => None,
    };
    let (classes, labels) =
        (operands.filter_map(class).collect(), blocks.iter().map(|block| block.number).zip(0..).collect());
    let (registers, constants, sizes, masks, done) = Default::default();
    let mut own = Lowering { roles, text, callee, classes, labels, registers, constants, sizes, masks, done };
    let mut phi_reads = vec![Vec::new(); blocks.len()];
    for block in &blocks {
        own.done
            .function
            .labels
            .push(format!("bb.{}", if block.number == u32::MAX { 0 } else { block.number }));
        for phi in block.instructions.iter().filter(|inst| inst.is_phi()) {
            own.refuse(phi.span, "it has a PHI, so it is from before the passes that lead to allocation");
            for pair in phi.operands.get(1..).unwrap_or_default().chunks_exact(2) {
                if let Kind::Block(number) = pair[1].kind
                    && let Some(&pred) = own.labels.get(&number)
                {
                    phi_reads[pred].push(pair[0]);
                }
            }
        }
    }
    own.push(Op::Params, head);
    let last = blocks.last().map_or(head, |block| block.span);
    for (block, reads) in blocks.into_iter().zip(phi_reads) {
        own.block(block, &reads);
    }
    own.check_masks();
    if own.done.blocks.is_empty() {
        own.push(END, Span { start: last.end, ..last });
    }
    own.done
}

const END: Op = Op::Opaque(Opaque::on(Unit::End).with(Effect::Ends));

impl<'a> Lowering<'a, '_> {
    fn processor(&self) -> &Processor<'a> {
        self.roles.processor
    }

    fn refuse(&mut self, span: Span, cause: &str) {
        self.done.obstacle.get_or_insert_with(|| Error::at(span, cause));
    }

    fn doubt(&mut self, span: Span, cause: String) {
        self.refuse(span, &cause);
        self.done.vague.push(Error::at(span, cause));
    }

    /// The allocators know one convention, and would trust it with any value of these files.
    fn check_masks(&mut self) {
        let (processor, mut seen) = (self.roles.processor, FxHashSet::default());
        let file = |reg: Reg| processor.target.locate(reg).0;
        let values = self.done.function.vars.values().filter(|info| info.register.is_none());
        let files: FxHashSet<usize> =
            values.map(|info| file(processor.first_of(info.class.unwrap_or(Class::MAIN)))).collect();
        let mut trusted = processor.target.own_convention().map(|own| own.callee_saved);
        trusted.iter_mut().for_each(|all| all.retain(|&reg| files.contains(&file(reg))));
        let keeps_less = |text: &str| {
            let kept = processor.mask(text).kept;
            trusted.as_ref().is_none_or(|all| all.iter().any(|reg| kept[reg.index()] == 0))
        };
        if let Some(&(_, span)) = self.masks.iter().find(|mask| seen.insert(mask.0) && keeps_less(mask.0)) {
            self.refuse(span, "this call does not follow the target's convention");
        }
    }

    fn push(&mut self, op: Op, span: Span) -> u32 {
        self.add(Inst::new(op, [], [], span))
    }

    fn add(&mut self, mut inst: Inst) -> u32 {
        let at = self.done.function.body.len() as u32;
        (inst.linkage, inst.origin.inst) = (Linkage::Placed, at);
        self.done.function.body.push(inst);
        at
    }

    fn block(&mut self, block: Block<'a>, phi_reads: &[syntax::Operand<'a>]) {
        let index = self.done.blocks.len();
        let start = self.push(Op::Label(Label::new(index)), block.span);
        if block.is_landing_pad {
            self.refuse(block.span, "it has a landing pad, on whose edges no code can go");
        }
        let thrown = block
            .thrown
            .iter()
            .filter(|own| matches!(own.kind, Kind::Physical(_)))
            .map(|own| (own.span, self.parts(own)))
            .collect();
        let mut open = Vec::new();
        for number in block.successors {
            match self.labels.get(&number) {
                Some(&succ) => open.push(succ),
                None => self.doubt(block.span, format!("its successor `bb.{number}` is not here")),
            }
        }
        let last = block.instructions.last().map_or(block.span, |last| last.span);
        let end = Span { start: last.end, ..last };
        let target = |inst: &Instruction| {
            let is_plain = inst.targets().count() == 1 && !inst.operands.iter().any(|operand| operand.is_def);
            self.labels
                .get(&inst.targets().next().filter(|_| is_plain)?)
                .copied()
                .filter(|succ| open.contains(succ))
        };
        let mut targets: Vec<usize> = block.instructions.iter().rev().map_while(target).collect();
        open.retain(|succ| !targets.contains(succ));
        let (mut items, mut exits) = (Vec::with_capacity(block.instructions.len()), Vec::new());
        let mut insts = block.instructions.into_iter();
        while insts.len() > targets.len()
            && let Some(inst) = insts.next()
        {
            items.push(self.item(inst, None));
        }
        if !phi_reads.is_empty() {
            let here = items.last().map_or(block.span, |item: &Item| item.inst.span);
            let parts: Parts =
                phi_reads.iter().filter(|own| !own.is_undef).flat_map(|own| self.parts(own)).collect();
            let args: Vec<Operand> = parts.into_iter().filter_map(|part| self.operand(part)).collect();
            self.add(Inst::new(
                Op::Opaque(Opaque::on(Unit::Alu)),
                [],
                args,
                Span { start: here.end, ..here },
            ));
        }
        let branch = |succ: usize| Op::Branch(Test::new(Cond::Opaque), Label::new(succ));
        for inst in insts {
            let succ = targets.pop().expect("each has a target");
            let is_last = targets.is_empty() && open.is_empty();
            let is_jump = is_last && !inst.operands.iter().any(syntax::Operand::is_register);
            let item = self.item(inst, Some(if is_jump { Op::Jump(Label::new(succ)) } else { branch(succ) }));
            exits.push((succ, Some(item.at)));
            open.extend((is_last && !is_jump).then_some(succ));
            items.push(item);
        }
        let runs_on = open.contains(&(index + 1));
        open.retain(|&succ| succ != index + 1);
        for (place, &succ) in open.iter().enumerate() {
            let is_jump = place + 1 == open.len() && !runs_on;
            exits.push((
                succ,
                Some(self.push(if is_jump { Op::Jump(Label::new(succ)) } else { branch(succ) }, end)),
            ));
        }
        exits.extend(runs_on.then_some((index + 1, None)));
        if exits.is_empty() {
            self.push(END, end);
        }
        let insts = start..self.done.function.body.len() as u32;
        self.done.blocks.push(LoweredBlock {
            items,
            insts,
            is_landing_pad: block.is_landing_pad,
            thrown,
            exits,
        });
    }

    fn value(&mut self, name: &'a str, span: Span) -> Parts {
        if let Some(parts) = self.done.values.get(name) {
            return parts.clone();
        }
        let class = self.classes.get(name).copied().unwrap_or_default();
        let shape = self.processor().shape(class);
        if shape.registers > 1 {
            self.refuse(span, &format!("`%{name}` takes several registers"));
        } else if self.processor().is_added(self.processor().first_of(shape.class)) {
            self.refuse(span, &format!("the target does not say which registers the class `{class}` has"));
        }
        let part = |member: u16| {
            let name = if shape.registers == 1 { format!("%{name}") } else { format!("%{name}.{member}") };
            let class = Some(shape.class).filter(|&class| class != Class::MAIN);
            let var = self.done.function.vars.push(VarInfo { class, ..VarInfo::named(name) });
            self.sizes[var] = shape.bytes;
            Part { place: Place::Var(var), start: 0, bytes: shape.bytes }
        };
        let parts: Parts = (0..shape.registers).map(part).collect();
        self.done.values.insert(name, parts.clone());
        parts
    }

    fn parts(&mut self, operand: &syntax::Operand<'a>) -> Parts {
        match operand.kind {
            Kind::Virtual { name, subregister: "", .. } => self.value(name, operand.span),
            Kind::Virtual { name, subregister, .. } => {
                let all = self.value(name, operand.span);
                self.processor().subregister(&all, subregister).unwrap_or_else(|| {
                    self.doubt(
                        operand.span,
                        format!("the target does not say which part `{subregister}` is"),
                    );
                    all
                })
            }
            Kind::Physical(name) => self.processor().register(name),
            _ => Parts::new(),
        }
    }

    /// Flags and stack pointers are checked, but take no part in allocation.
    fn operand(&mut self, part: Part) -> Option<Operand> {
        match part.place {
            Place::Var(var) => Some(var.into()),
            Place::Slot(slot) => Some(Operand::Slot(slot)),
            Place::Reg(reg) if !self.processor().is_special(reg) => {
                let target = &self.roles.processor.target;
                let info = || VarInfo { register: Some(reg), ..VarInfo::named(sigilled(target, reg)) };
                Some(
                    (*self.registers.entry(reg).or_insert_with(|| self.done.function.vars.push(info())))
                        .into(),
                )
            }
            _ => None,
        }
    }

    /// `jump` is its operation, if it leads to a block.
    fn item(&mut self, inst: Instruction<'a>, jump: Option<Op>) -> Item<'a> {
        if inst.opcode.is_empty() {
            self.doubt(inst.span, "this line is not understood".to_owned());
        }
        let parts: Vec<Parts> = inst.operands.iter().map(|operand| self.parts(operand)).collect();
        let as_move = self.roles.as_move(&inst, &parts);
        let mut lowered = self.opaque(&inst, &parts);
        if let Some(op) = jump {
            lowered.op = op;
        } else if let Some(mov) = as_move.as_ref().and_then(|own| self.mov(&inst, own, &lowered)) {
            lowered = mov;
        }
        if lowered.operands().any(|operand| operand.slot().is_some()) {
            self.refuse(inst.span, "it has spill code already");
        }
        self.masks.extend(
            inst.operands.iter().filter(|own| own.kind == Kind::Mask).map(|own| (own.text, own.span)),
        );
        let jumps =
            inst.opcode == "INLINEASM_BR" || !inst.operands.iter().any(|own| own.is_def && !own.is_implicit);
        let targets =
            inst.targets().filter(|_| jumps).filter_map(|number| self.labels.get(&number).copied()).collect();
        Item { at: self.add(lowered), targets, inst, parts, as_move }
    }

    fn opaque(&mut self, inst: &Instruction<'a>, parts: &[Parts]) -> Inst {
        let mut lowered = Inst::new(Op::Nop, [], [], inst.span);
        for (operand, parts) in inst.operands.iter().zip(parts) {
            let (mut written, mut read) = (Parts::new(), Parts::new());
            match operand.kind {
                Kind::Stack(_) if let Some(slot) = self.roles.frame.spill_slot(inst, operand) => {
                    lowered.defs.extend(inst.stores().then_some(Operand::Slot(slot)));
                    lowered.args.extend((inst.loads() || !inst.stores()).then_some(Operand::Slot(slot)));
                }
                Kind::Virtual { name, .. } if operand.is_def && operand.is_undef => {
                    written = self.value(name, operand.span)
                }
                // What a subregister's result leaves as it was must be there.
                Kind::Virtual { name, subregister, .. } if operand.is_def && !subregister.is_empty() => {
                    let is_known =
                        self.processor().subregister(&self.done.values[name], subregister).is_some();
                    let is_whole = |part: &Part| {
                        is_known && matches!(part.place, Place::Var(var) if self.sizes[var] == part.bytes)
                    };
                    (written, read) =
                        (parts.clone(), parts.iter().copied().filter(|part| !is_whole(part)).collect());
                }
                _ if operand.is_def => written = parts.clone(),
                _ if !operand.is_undef && !inst.is_phi() => read = parts.clone(),
                _ => {}
            }
            for def in written.into_iter().filter_map(|part| self.operand(part)) {
                if !lowered.defs.contains(&def) {
                    lowered.defs.push(def);
                }
            }
            lowered.args.extend(read.into_iter().filter_map(|part| self.operand(part)));
        }
        // Only logs show ties. After the two-address pass, both ends of one are the same value.
        let is_value =
            |own: &Operand| own.var().is_some_and(|var| self.done.function.vars[var].register.is_none());
        let mut ties = lowered.defs.iter().enumerate().filter(|own| is_value(own.1));
        let mut next_tie =
            || ties.find_map(|(def, own)| Some((def, lowered.args.iter().position(|arg| arg == own)?)));
        let (tie, has_more) = (next_tie(), next_tie().is_some());
        if has_more {
            self.refuse(inst.span, "this instruction has two tied results");
        }
        tie.into_iter().for_each(|(def, _)| lowered.defs.swap(0, def));
        let is_early = tie.is_none() && inst.operands.iter().any(|operand| operand.is_early_clobber);
        if is_early && lowered.defs.iter().any(|def| lowered.args.contains(def)) {
            self.refuse(inst.span, "only some of this instruction's results are early clobbers");
        }
        let opaque =
            Opaque { tied: tie.and_then(|tie| u8::try_from(tie.1).ok()), is_early, ..Opaque::on(Unit::Alu) };

        lowered.op = if inst.is_call() && self.processor().target.convention.is_some() {
            Op::Call(self.callee)
        } else {
            Op::Opaque(opaque)
        };
        lowered
    }

    /// The same as a copy that an allocator may drop, or a constant that it may make again.
    fn mov(&mut self, inst: &Instruction<'a>, own: &Move, opaque: &Inst) -> Option<Inst> {
        let (&[to], &[from], &[def]) = (&own.to[..], &own.from[..], &opaque.defs[..]) else { return None };
        let is_tied = matches!(opaque.op, Op::Opaque(Opaque { tied: Some(_), .. })) && to.place != from.place;
        if is_tied || to.start > 0 || from.start > 0 || self.operand(to) != Some(def) {
            return None;
        }
        let source = match from.place {
            Place::Number(_) | Place::Constant(_) | Place::Undefined => {
                let recipe = &self.text[span_in(self.text, inst.opcode).to(inst.span).bytes()];
                let number = *self.constants.entry(recipe).or_insert(self.done.recipes.len() as u32);
                self.done.recipes.extend((number as usize == self.done.recipes.len()).then_some(recipe));
                Operand::Int(number)
            }
            _ => self.operand(from)?,
        };
        let file = |operand: Operand| {
            let info = &self.done.function.vars[operand.var()?];
            let first = || self.processor().first_of(info.class.unwrap_or(Class::MAIN));
            Some(self.processor().target.locate(info.register.unwrap_or_else(first)).0)
        };
        let is_plain =
            file(def).zip(file(source)).is_none_or(|(to, from)| to == from && inst.opcode == "COPY");
        // A register that keeps a part of itself stays live.
        (is_plain && opaque.args.iter().all(|&arg| arg == source))
            .then(|| Inst::new(Op::Mov, [def], [source], inst.span))
    }
}
