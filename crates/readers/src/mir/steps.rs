//! Writes a function's two sides as one list of steps for the checker.

use regscope_ir::pairing::{AFTER, Action, BEFORE, Block, Edge, Pairing, Part, Place, Step};
use regscope_ir::{Class, Error, Origin, Reason, Span};
use rustc_hash::{FxHashMap, FxHashSet};

use super::align::{Aligner, MOST_DIFFERENCES, is_kill};
use super::folds::Likeness;
use super::lower::{Item, Lowered};
use super::parts::{Parts, share_a_place, size, slice, whole, without, zip};
use super::processor::Processor;
use super::syntax::{Kind, Operand};

/// How far on an allocated move is looked for that is the source's own.
const REACH: usize = 8;

/// What the two sides show before any value is followed.
#[derive(Default)]
pub struct Paired {
    pub pairing: Pairing,
    /// For each instruction of the allocated function.
    pub origins: Vec<Option<Origin>>,
    /// The instructions that have no counterpart, each with its side and the place in the allocated function.
    pub strays: Vec<(usize, Span, u32)>,
    /// The constraints that instructions break, as clauses.
    pub broken: Vec<(u32, String)>,
    /// Registers that hold values, and of which the target says nothing.
    pub vague: Vec<Error>,
}

struct Writer<'a, 'b> {
    processor: &'b Processor<'a>,
    before: &'b Lowered<'a>,
    masks: FxHashMap<&'a str, usize>,
    /// Those of the steps that are written now.
    inst: u32,
    moment: u32,
    done: Paired,
}

/// `None` if the two differ in their blocks, or in too much else.
pub fn pair<'a>(before: &Lowered<'a>, after: &Lowered<'a>, mut aligner: Aligner<'a, '_>) -> Option<Paired> {
    let successors = |own: &Lowered| -> Vec<Vec<usize>> {
        own.blocks.iter().map(|block| block.exits.iter().map(|exit| exit.0).collect()).collect()
    };
    if successors(before) != successors(after) {
        return None;
    }
    let done = Paired { origins: vec![None; after.function.body.len()], ..Paired::default() };
    let processor = aligner.roles.processor;
    let mut writer = Writer { processor, before, masks: FxHashMap::default(), inst: 0, moment: 0, done };
    // For each block, where its instructions may jump, and how many steps have run by then.
    let mut jumps = vec![Vec::new(); after.blocks.len()];
    for ((own, theirs), jumps) in before.blocks.iter().zip(&after.blocks).zip(&mut jumps) {
        let (first, mut next) = (writer.done.pairing.steps.len(), [0; 2]);
        writer.done.origins[theirs.insts.start as usize] =
            Some(Origin { inst: own.insts.start, reason: Reason::Source });
        (writer.inst, writer.moment) = (theirs.insts.start, 2 * own.insts.start + 1);
        for (span, parts) in &own.thrown {
            let named =
                theirs.thrown.iter().find(|other| other.1 == *parts).map_or(Span::default(), |other| other.0);
            parts.iter().for_each(|&part| writer.push(Action::Write([part; 2]), [*span, named]));
        }
        for (at, likeness) in aligner.pairs(&own.items, &theirs.items) {
            let items = [&own.items[at[0]], &theirs.items[at[1]]];
            writer.between(&own.items[next[0]..at[0]], &theirs.items[next[1]..at[1]], 2 * items[0].at);
            writer.matched(items, likeness);
            jumps.extend(items[1].targets.iter().map(|&target| (target, writer.done.pairing.steps.len())));
            next = at.map(|at| at + 1);
        }
        writer.between(&own.items[next[0]..], &theirs.items[next[1]..], 2 * own.insts.end - 1);
        let (steps, moments) =
            (first..writer.done.pairing.steps.len(), 2 * own.insts.start..2 * own.insts.end);
        writer.done.pairing.blocks.push(Block { steps, moments, preds: Vec::new() });
    }
    let Pairing { steps, blocks, .. } = &mut writer.done.pairing;
    for (block, own) in after.blocks.iter().enumerate() {
        let (mut jumps, mut named) = (std::mem::take(&mut jumps[block]), FxHashSet::default());
        let exits: FxHashMap<usize, Option<u32>> = own.exits.iter().copied().collect();
        jumps.retain(|own| exits.contains_key(&own.0));
        for (succ, end) in jumps {
            named.insert(succ);
            blocks[succ].preds.push(Edge { block, end, jump: exits[&succ] });
        }
        for &(succ, jump) in own.exits.iter().filter(|exit| exit.1.is_none() || !named.contains(&exit.0)) {
            let is_call = |at: &usize| matches!(steps[*at].action, Action::Call(_));
            let thrower = blocks[block]
                .steps
                .clone()
                .rev()
                .take_while(|_| after.blocks[succ].is_landing_pad)
                .find(is_call);
            let end = thrower.map_or(blocks[block].steps.end, |call| call + 1);
            blocks[succ].preds.push(Edge { block, end, jump });
        }
    }
    (aligner.differences <= MOST_DIFFERENCES).then_some(writer.done)
}

/// Whether an allocated move looks like what became of one of the source's. It only places the move in the views.
fn resembles(before: &Item, after: &Item) -> bool {
    let ends = |item: &Item| {
        let own = item.as_move.as_ref()?;
        Some([own.to.first()?.place, own.from.first()?.place])
    };
    match (ends(before), ends(after)) {
        (Some([Place::Var(_), Place::Var(_)]), Some([Place::Reg(_), Place::Reg(_)])) => true,
        (Some([to @ Place::Reg(_), _]), Some([theirs, _])) => to == theirs,
        (Some([_, from]), Some([_, theirs])) => from == theirs,
        _ => false,
    }
}

impl<'a> Writer<'a, '_> {
    fn push(&mut self, action: Action, spans: [Span; 2]) {
        self.done.pairing.steps.push(Step { action, spans, inst: self.inst, moment: self.moment });
    }

    fn fill(&mut self, side: usize, parts: &[Part], with: Place, span: Span) {
        for &to in parts {
            self.push(Action::Copy { side, to, from: Part { place: with, start: 0, ..to } }, [span; 2]);
        }
    }

    /// What `undef` on a subregister's result says of the rest.
    fn undefine_rest(&mut self, operand: &Operand, written: &[Part]) {
        if let Kind::Virtual { name, .. } = operand.kind
            && operand.is_undef
        {
            self.fill(BEFORE, &without(&self.before.values[name], written), Place::Undefined, operand.span);
        }
    }

    /// Where the processor does not keep the rest of a register, the source cannot count on it either.
    fn clear_rest(&mut self, side: usize, written: &[Part], span: Span) {
        for &part in written {
            let reg = match part.place {
                Place::Reg(reg) => reg,
                Place::Var(var) if side == BEFORE => {
                    self.processor.first_of(self.before.function.vars[var].class.unwrap_or(Class::MAIN))
                }
                _ => continue,
            };
            self.fill(side, self.processor.cleared_with(part, reg).as_slice(), Place::Undefined, span);
        }
    }

    /// The instructions between two pairs. `end` is the moment of the next.
    fn between(&mut self, before: &[Item], mut after: &[Item], end: u32) {
        for own in before {
            let twin = after.iter().take(REACH).position(|theirs| resembles(own, theirs));
            let passed = after.split_off(..twin.map_or(0, |twin| twin + 1)).unwrap_or_default();
            self.moment = 2 * own.at + 1;
            self.unpaired(BEFORE, own);
            for (at, item) in passed.iter().enumerate() {
                self.allocated(item, (Some(at) == twin).then_some(own));
            }
        }
        self.moment = end;
        after.iter().for_each(|item| self.allocated(item, None));
    }

    fn allocated(&mut self, item: &Item, twin: Option<&Item>) {
        let ends = item.as_move.iter().flat_map(|own| own.from.iter().chain(&own.to));
        let reason = match ends.map(|part| part.place).find(|place| !matches!(place, Place::Reg(_))) {
            _ if twin.is_some() || item.as_move.is_none() || is_kill(item) => Reason::Source,
            Some(Place::Slot(_)) => Reason::Spill,
            Some(_) => Reason::Remat,
            None => Reason::Split,
        };
        self.inst = item.at;
        self.done.origins[item.at as usize] = Some(Origin { inst: self.moment / 2, reason });
        if !is_kill(item) {
            self.unpaired(AFTER, item);
            if let Some(own) = item.as_move.as_ref().filter(|own| {
                twin.and_then(|twin| twin.as_move.as_ref()).is_none_or(|twin| twin.to != own.to)
            }) {
                self.check_reserved(&item.inst.operands[own.operands[0]], &own.to);
            }
        }
    }

    fn unpaired(&mut self, side: usize, item: &Item) {
        let results = || item.inst.operands.iter().zip(&item.parts).filter(|own| own.0.is_def);
        let Some(own) = &item.as_move else {
            // An allocator drops what has become dead. If it is not dead, a read will miss it.
            let is_idle = |operand: &Operand| matches!(operand.kind, Kind::Virtual { .. }) || operand.is_dead;

            let may_go = side == BEFORE
                && !item.inst.has_effect()
                && results().next().is_some()
                && results().all(|own| is_idle(own.0));
            self.done.strays.extend((!may_go && !is_kill(item)).then_some((side, item.inst.span, self.inst)));
            let with = if may_go { Place::Made(u32::MAX) } else { Place::Unknown };
            results().for_each(|(operand, parts)| self.fill(side, parts, with, operand.span));
            for operand in item.inst.operands.iter().filter(|_| !item.inst.loads() || item.inst.stores()) {
                if let Kind::Stack(slot) = operand.kind {
                    self.fill(side, &whole(Place::Slot(slot), u16::MAX), Place::Unknown, operand.span);
                }
            }
            return;
        };
        let [to, from] = own.operands.map(|at| &item.inst.operands[at]);
        if side == AFTER {
            self.note_unknown(to, &own.to);
        }
        let between = whole(Place::Between, size(&own.to).min(size(&own.from)));
        let legs = match own.to.len().max(own.from.len()) {
            0 | 1 => &[(&own.to, &own.from)][..],
            _ => &[(&between, &own.from), (&own.to, &between)],
        };
        for [target, source] in legs.iter().flat_map(|leg| zip(leg.0, leg.1)) {
            self.push(Action::Copy { side, to: target, from: source }, [from.span, to.span]);
        }
        self.fill(side, &slice(&own.to, size(&own.from), u16::MAX), Place::Undefined, to.span);
        self.clear_rest(side, &own.to, to.span);
        if side == BEFORE {
            self.undefine_rest(to, &own.to);
        }
        for (operand, parts) in results().filter(|own| own.0.is_implicit) {
            let is_read = |other: &Operand| !other.is_def && other.is_implicit && other.text == operand.text;
            let is_around = share_a_place(parts, &own.to);
            if !is_around || side == BEFORE && !item.inst.operands.iter().any(is_read) {
                self.fill(side, &without(parts, &own.to), Place::Undefined, operand.span);
            }
        }
    }

    fn note_unknown(&mut self, operand: &Operand, parts: &[Part]) {
        if parts.iter().any(|part| matches!(part.place, Place::Reg(reg) if self.processor.is_added(reg))) {
            let cause = format!("the target does not say what `{}` overlaps", operand.text);
            self.done.vague.push(Error::at(operand.span, cause));
        }
    }

    fn matched(&mut self, [before, after]: [&Item<'a>; 2], likeness: Likeness) {
        (self.inst, self.moment) = (after.at, 2 * before.at);
        self.done.origins[after.at as usize] = Some(Origin { inst: before.at, reason: Reason::Source });
        let (own, theirs) = (&before.inst.operands, &after.inst.operands);
        let explicit = [before, after].map(|item| item.inst.explicit());
        // Each operand from before with its bytes, and the same after.
        let mut pairs: Vec<(&Operand, &Parts, Span, &Parts)> = own
            .iter()
            .zip(&before.parts)
            .zip(&likeness.operands)
            .map(|((own, parts), (at, held))| (own, parts, theirs[*at].span, held))
            .collect();
        for (at, (operand, parts)) in own.iter().zip(&before.parts).enumerate().skip(explicit[0]) {
            let twin = at - explicit[0] + explicit[1];
            match (operand.kind, theirs.get(twin)) {
                (Kind::Physical(_), _) => {
                    let named = theirs[explicit[1]..].iter().find(|other| other.text == operand.text);
                    pairs.push((operand, parts, named.map_or(after.inst.span, |named| named.span), parts));
                }
                _ if before.parts[..explicit[0]].iter().any(|other| share_a_place(parts, other))
                    || parts.is_empty() => {}
                (_, Some(other)) if other.is_def == operand.is_def => {
                    pairs.push((operand, parts, other.span, &after.parts[twin]))
                }
                _ => self.done.strays.push((BEFORE, before.inst.span, after.at)),
            }
        }
        pairs.retain(|pair| pair.0.is_register());
        self.check_ties(after);

        let is_read = |text: &str| own.iter().any(|other| !other.is_def && other.text == text);
        // An early clobber may be written before the sources are read.
        for &(_, _, span, held) in pairs.iter().filter(|own| own.0.is_early_clobber && !is_read(own.0.text)) {
            self.fill(AFTER, held, Place::Undefined, span);
        }
        let mut reads: Vec<([Part; 2], [Span; 2])> = Vec::new();
        for &(operand, parts, span, held) in pairs.iter().filter(|own| !own.0.is_def && !own.0.is_undef) {
            reads.extend(zip(parts, held).into_iter().map(|parts| (parts, [operand.span, span])));
        }
        if likeness.may_be_turned
            && let [first, second, ..] = reads[..]
        {
            self.push(Action::ReadEither(Box::new([first.0, second.0])), [before.inst.span, after.inst.span]);
            reads.drain(..2);
        }
        reads.into_iter().for_each(|(parts, spans)| self.push(Action::Read(parts), spans));

        self.moment += 1;
        for mask in own.iter().filter(|operand| operand.kind == Kind::Mask) {
            let masks = &mut self.done.pairing.masks;
            let index = *self.masks.entry(mask.text).or_insert_with(|| {
                masks.push(self.processor.mask(mask.text));
                masks.len() - 1
            });
            self.push(Action::Call(index), [mask.span, after.inst.span]);
        }
        let results = || pairs.iter().filter(|own| own.0.is_def);
        for (operand, parts) in theirs.iter().zip(&after.parts).filter(|own| own.0.is_def) {
            if !results().any(|result| share_a_place(result.3, parts)) {
                self.fill(AFTER, parts, Place::Undefined, operand.span);
            }
        }
        // All of these come first, since two results may be parts of one value.
        for &(operand, parts, span, held) in results() {
            self.undefine_rest(operand, parts);
            self.clear_rest(BEFORE, parts, operand.span);
            self.clear_rest(AFTER, held, span);
        }
        for &(operand, parts, span, held) in results() {
            if let Some(theirs) = theirs.iter().find(|own| own.span == span).filter(|_| parts != held) {
                self.note_unknown(theirs, held);
                self.check_reserved(theirs, held);
            }
            zip(parts, held)
                .into_iter()
                .for_each(|parts| self.push(Action::Write(parts), [operand.span, span]));
            self.fill(BEFORE, &slice(parts, size(held), u16::MAX), Place::Undefined, operand.span);
            let is_register = !matches!(held[..], [Part { place: Place::Slot(_), .. }]);
            self.fill(
                AFTER,
                &slice(held, size(parts), u16::from(is_register) * u16::MAX),
                Place::Undefined,
                span,
            );
        }
    }

    fn check_reserved(&mut self, result: &Operand, parts: &[Part]) {
        if parts.iter().any(|part| matches!(part.place, Place::Reg(reg) if self.processor.is_reserved(reg))) {
            self.done.broken.push((self.inst, format!("{} is reserved", result.text)));
        }
    }

    fn check_ties(&mut self, item: &Item) {
        for operand in &item.inst.operands {
            let result = operand.tied_to.and_then(|at| item.inst.operands.get(usize::from(at)));
            if let Some(result) = result.filter(|own| own.is_def && own.text != operand.text) {
                self.done.broken.push((
                    item.at,
                    format!("{} is tied to {}, so they must be one register", result.text, operand.text),
                ));
            }
        }
    }
}
