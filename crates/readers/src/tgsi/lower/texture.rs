//! Texture instructions, whose operands are tuples.

use regscope_ir::{INDEXED, Inst, Op, Opcode, Operand, Type};

use super::Lowering;
use super::builder::Expr;
use super::storage::Place;
use crate::tgsi::opcodes::Extra;
use crate::tgsi::syntax::{self, Channel, File, Instruction, Texture};

const W: Channel = 3;

impl Lowering<'_> {
    pub(super) fn sample(
        &mut self,
        opcode: Opcode,
        extra: Extra,
        to: &syntax::Operand,
        instruction: &Instruction,
    ) {
        let Some(texture) = &instruction.texture else {
            return;
        };
        let tuples = self.texture_arguments(opcode, extra, &instruction.sources, texture);
        let mut inst = self.on_resource(opcode, &texture.sampler, tuples);
        if extra != Extra::Samples {
            return self.receive_tuple(inst, to, instruction.saturate);
        }
        // `txq` counts the samples in its last channel.
        inst.defs.extend([(); 3].map(|()| Operand::Var(self.code.fresh("unused"))));
        let samples = self.code.temporary();
        inst.defs.push(samples.into());
        self.code.push(inst);
        self.write(to, &to.letters.mask().channels().collect::<Vec<_>>(), Expr::copy(samples));
    }

    /// The size of an image or a buffer.
    pub(super) fn size(&mut self, to: &syntax::Operand, resource: &syntax::Operand) {
        let inst = self.on_resource(Opcode::Resinfo, resource, vec![vec![Operand::Int(0)]]);
        self.receive_tuple(inst, to, false);
    }

    /// An instruction without its results. A computed index into the resources is its last operand.
    pub(super) fn on_resource(
        &mut self,
        opcode: Opcode,
        resource: &syntax::Operand,
        mut tuples: Vec<Vec<Operand>>,
    ) -> Inst {
        let first = resource.first_named();
        let stem = match first.file {
            File::Image => "image",
            File::Buffer => "buffer",
            _ => "samp",
        };
        let ending = if resource.indirect.is_some() { INDEXED } else { "" };
        let symbol = self.code.symbol(format!("{stem}{}{ending}", first.index));
        if let Some(indirect) = resource.indirect {
            let mut index = self.storage.address(&mut self.code, indirect);
            // The name holds the offset, unless that is negative.
            if indirect.offset < 0 {
                index = self.code.folded(Opcode::Add, [index, Operand::Int(indirect.offset.cast_unsigned())]);
            }
            tuples.push(vec![index]);
        }
        let mut inst = Inst::new(Op::Resource(opcode, symbol), [], [], self.code.span);
        for tuple in tuples.into_iter().filter(|tuple| !tuple.is_empty()) {
            inst.push_tuple(tuple);
        }
        inst
    }

    fn texture_arguments(
        &mut self,
        opcode: Opcode,
        extra: Extra,
        sources: &[syntax::Operand],
        texture: &Texture,
    ) -> Vec<Vec<Operand>> {
        let (ty, target) = (opcode.arg_type(0), texture.target);
        let position = &[0, 1, 2][..usize::from(target.dimensions)];
        let mut tuples = vec![match extra {
            Extra::LevelOnly if target.has_levels => self.tuple(&sources[0], &[0], ty),
            Extra::LevelOnly | Extra::Samples => vec![Operand::Int(0)],
            Extra::PositionOnly => self.tuple(&sources[0], position, ty),
            _ => self.tuple(&sources[0], target.channels, ty),
        }];
        match extra {
            Extra::None | Extra::LevelOnly | Extra::PositionOnly | Extra::Samples => {}
            Extra::W if opcode == Opcode::Txf && !target.has_levels && !target.has_samples => {}
            Extra::Projector => {
                let w = self.read(&sources[0], W, ty);
                let scale = self.code.compute(Opcode::Rcp, [w]);
                for coordinate in &mut tuples[0] {
                    *coordinate = self.code.compute(Opcode::Fmul, [*coordinate, scale]);
                }
            }
            Extra::W => tuples.push(self.tuple(&sources[0], &[W], ty)),
            // Its reference does not fit among the coordinates, and comes before the level or bias.
            Extra::SecondSource if target.is_overfull && matches!(opcode, Opcode::Txb | Opcode::Txl) => {
                tuples.extend([0, 1].map(|channel| self.tuple(&sources[1], &[channel], ty)));
            }
            Extra::SecondSource => tuples.push(self.tuple(&sources[1], &[0], ty)),
            Extra::Gradients => {
                tuples.extend(sources[1..].iter().map(|by| self.tuple(by, position, ty)));
            }
        }
        // Literal offsets are fields of the instruction, so they form no tuple.
        for offset in &texture.offsets {
            let values = self.tuple(offset, position, Type::I32);
            tuples.extend(values.into_iter().map(|value| vec![value]));
        }
        tuples
    }

    pub(super) fn tuple(&mut self, source: &syntax::Operand, channels: &[Channel], ty: Type) -> Vec<Operand> {
        let read = |&channel| self.read(source, channel, ty);
        channels.iter().map(read).collect()
    }

    /// Emits an instruction that gives its channels from x on, as many as the write mask needs.
    pub(super) fn receive_tuple(&mut self, mut inst: Inst, to: &syntax::Operand, saturate: bool) {
        let mask = to.letters.mask();
        let mut unfinished = Vec::new();
        for channel in 0..=mask.channels().last().unwrap_or(0) {
            let var = match mask.contains(channel).then(|| self.place(to, channel)) {
                None => self.code.fresh("unused"),
                Some(Place::Var(var)) if !saturate => var,
                Some(place) => {
                    let var = self.code.temporary();
                    unfinished.push((place, Expr::copy(var)));
                    var
                }
            };
            inst.defs.push(var.into());
        }
        self.code.push(inst);
        for (place, mut expr) in unfinished {
            if saturate {
                expr = self.code.modified(expr, Opcode::Sat);
            }
            place.assign(&mut self.code, expr);
        }
    }
}
