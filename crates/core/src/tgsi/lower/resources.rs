//! Texture and memory instructions, whose operands are tuples.

use super::Lowering;
use super::builder::Expr;
use super::storage::Place;
use crate::ir::{Atomic, Inst, Op, Opcode, Operand, Space, Type};
use crate::tgsi::opcodes::Extra;
use crate::tgsi::syntax::{self, Channel, File, Instruction, Texture};

const W: Channel = 3;
/// The buffers lie in the one global memory, this many words apart.
const BUFFER_WORDS: u32 = 1 << 24;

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
        let Texture { sampler, .. } = texture;
        let index = sampler.indirect.map_or(sampler.register.index, |at| at.offset.max(0) as u32);
        let symbol = self.code.symbol(format!("samp{index}"));
        let mut inst = Inst::new(Op::Resource(opcode, symbol), [], [], self.code.span);
        for tuple in self.texture_arguments(opcode.arg_type(0), extra, &instruction.sources, texture) {
            inst.push_tuple(tuple);
        }
        self.receive_tuple(inst, to, instruction.saturate);
    }

    fn texture_arguments(
        &mut self,
        ty: Type,
        extra: Extra,
        sources: &[syntax::Operand],
        texture: &Texture,
    ) -> Vec<Vec<Operand>> {
        let channels = match extra {
            Extra::LevelOnly => &[0],
            _ => texture.target.channels,
        };
        let position = &[0, 1, 2][..usize::from(texture.target.dimensions)];
        let mut tuples = vec![self.tuple(&sources[0], channels, ty)];
        match extra {
            Extra::None | Extra::LevelOnly => {}
            Extra::Projector => {
                let w = self.read(&sources[0], W, ty);
                let scale = self.code.compute(Opcode::Rcp, [w]);
                for coordinate in &mut tuples[0] {
                    *coordinate = self.code.compute(Opcode::Fmul, [*coordinate, scale]);
                }
            }
            Extra::W => tuples.push(self.tuple(&sources[0], &[W], ty)),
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
        if let Some(indirect) = texture.sampler.indirect {
            tuples.push(vec![self.storage.address(&mut self.code, indirect)]);
        }
        tuples
    }

    fn tuple(&mut self, source: &syntax::Operand, channels: &[Channel], ty: Type) -> Vec<Operand> {
        let read = |&channel| self.read(source, channel, ty);
        channels.iter().map(read).collect()
    }

    /// Emits an instruction that gives its channels from x on, as many as the write mask needs.
    fn receive_tuple(&mut self, mut inst: Inst, to: &syntax::Operand, saturate: bool) {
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

    pub(super) fn load(&mut self, to: &syntax::Operand, sources: &[syntax::Operand]) {
        let (space, word, base) = self.word_address(&sources[0], &sources[1]);
        let args = [word, Operand::Int(base)];
        let inst = Inst::new(Op::Load(space), [], args, self.code.span);
        self.receive_tuple(inst, to, false);
    }

    pub(super) fn store(&mut self, to: &syntax::Operand, sources: &[syntax::Operand]) {
        let (space, word, base) = self.word_address(to, &sources[0]);
        let channels: Vec<Channel> = to.letters.mask().channels().collect();
        for run in channels.chunk_by(|a, b| a + 1 == *b) {
            let offset = Operand::Int(base.wrapping_add(run[0].into()));
            let mut inst = Inst::new(Op::Store(space), [], [word, offset], self.code.span);
            inst.push_tuple(self.tuple(&sources[1], run, Type::Any));
            self.code.push(inst);
        }
    }

    pub(super) fn atomic_add(&mut self, to: &syntax::Operand, sources: &[syntax::Operand]) {
        let (space, word, base) = self.word_address(&sources[0], &sources[1]);
        let args = [word, Operand::Int(base), self.read(&sources[2], 0, Type::I32)];
        let channels: Vec<Channel> = to.letters.mask().channels().collect();
        self.write(to, &channels, Expr::new(Op::Atomic(Atomic::ADD, space), args));
    }

    /// TGSI addresses memory by byte, and the IR by word.
    fn word_address(&mut self, memory: &syntax::Operand, address: &syntax::Operand) -> (Space, Operand, u32) {
        let bytes = self.read(address, 0, Type::I32);
        let word = match bytes.literal() {
            Some(bytes) => Operand::Int(bytes / 4),
            None => self.code.compute(Opcode::Ushr, [bytes, Operand::Int(2)]),
        };
        let space = match memory.register.file {
            File::Memory => Space::Shared,
            _ => Space::Global,
        };
        (space, word, memory.register.index.wrapping_mul(BUFFER_WORDS))
    }
}
