//! Loads, stores and atomics on buffers, memory and images. TGSI addresses by byte, and the IR by word.

use regscope_ir::{Atomic, Inst, Op, Opcode, Operand, Space, Type};

use super::Lowering;
use super::builder::Expr;
use crate::tgsi::syntax::{self, Channel, File, Register};
use crate::tgsi::target::Target;

/// The buffers lie in the one global memory, 2 to this power words apart.
const BUFFER_BITS: u32 = 24;
/// A byte address reaches 2 to this power words, so that is how far apart the kinds of `MEMORY` lie.
const MEMORY_BITS: u32 = 30;

impl Lowering<'_> {
    pub(super) fn load(&mut self, to: &syntax::Operand, sources: &[syntax::Operand]) {
        let inst = match sources[0].register.file {
            File::Constant => return self.load_constants(to, &sources[0], &sources[1]),
            File::Image => self.texel_access(Opcode::Txf, &sources[0], &sources[1], Vec::new()),
            _ => {
                let (space, word, base) = self.word_address(&sources[0], &sources[1]);
                Inst::new(Op::Load(space), [], [word, Operand::Int(base)], self.code.span)
            }
        };
        self.receive_tuple(inst, to, false);
    }

    pub(super) fn store(&mut self, to: &syntax::Operand, sources: &[syntax::Operand]) {
        let channels: Vec<Channel> = to.letters.mask().channels().collect();
        if to.register.file == File::Image {
            let texel = self.tuple(&sources[1], &channels, Type::Any);
            let inst = self.texel_access(Opcode::Txs, to, &sources[0], texel);
            return self.code.push(inst);
        }
        let (space, word, base) = self.word_address(to, &sources[0]);
        for run in channels.chunk_by(|a, b| a + 1 == *b) {
            let offset = Operand::Int(base.wrapping_add(run[0].into()));
            let mut inst = Inst::new(Op::Store(space), [], [word, offset], self.code.span);
            inst.push_tuple(self.tuple(&sources[1], run, Type::Any));
            self.code.push(inst);
        }
    }

    pub(super) fn atomic(&mut self, atomic: Atomic, to: &syntax::Operand, sources: &[syntax::Operand]) {
        let operands: Vec<Operand> =
            sources[2..].iter().map(|source| self.read(source, 0, atomic.operand_type())).collect();
        let channels: Vec<Channel> = to.letters.mask().channels().collect();
        if sources[0].register.file == File::Image {
            let old = self.change_texel(atomic, &sources[0], &sources[1], &operands);
            return self.write(to, &channels, Expr::copy(old));
        }
        let (space, word, base) = self.word_address(&sources[0], &sources[1]);
        let args = [word, Operand::Int(base)].into_iter().chain(operands);
        self.write(to, &channels, Expr::new(Op::Atomic(atomic, space), args));
    }

    /// `txa` gives no result, so this fetches the old texel and stores the new. A lane has its own image.
    fn change_texel(
        &mut self,
        atomic: Atomic,
        image: &syntax::Operand,
        position: &syntax::Operand,
        operands: &[Operand],
    ) -> Operand {
        let old = Operand::Var(self.code.temporary());
        let mut fetch = self.texel_access(Opcode::Txf, image, position, Vec::new());
        fetch.defs.push(old);
        self.code.push(fetch);
        let new = match atomic {
            Atomic::Apply(opcode) => self.code.compute(opcode, [old, operands[0]]),
            Atomic::Exchange => operands[0],
            Atomic::CompareExchange => {
                let is_equal = self.code.compute(Opcode::Eq, [old, operands[0]]);
                self.code.compute(Opcode::Select, [is_equal, operands[1], old])
            }
        };
        let store = self.texel_access(Opcode::Txs, image, position, vec![new]);
        self.code.push(store);
        old
    }

    fn texel_access(
        &mut self,
        opcode: Opcode,
        image: &syntax::Operand,
        position: &syntax::Operand,
        value: Vec<Operand>,
    ) -> Inst {
        let declared = self.shader.declarations.semantic(image.first_named());
        let target = Target::named(declared).expect("an image is declared with its target");
        let mut channels = target.channels.to_vec();
        if target.has_samples {
            channels.push(3);
        }
        let tuples = vec![self.tuple(position, &channels, Type::I32), value];
        self.on_resource(opcode, image, tuples)
    }

    fn word(&mut self, address: &syntax::Operand) -> Operand {
        let bytes = self.read(address, 0, Type::I32);
        self.code.folded(Opcode::Ushr, [bytes, Operand::Int(2)])
    }

    fn word_address(&mut self, memory: &syntax::Operand, address: &syntax::Operand) -> (Space, Operand, u32) {
        let (mut word, first) = (self.word(address), memory.first_named());
        if let Some(indirect) = memory.indirect {
            let buffer = self.storage.address(&mut self.code, indirect);
            let start = self.code.folded(Opcode::Shl, [buffer, Operand::Int(BUFFER_BITS)]);
            word = self.code.folded(Opcode::Add, [start, word]);
        }
        let declarations = &self.shader.declarations;
        let (space, base) = match (first.file, declarations.semantic(first)) {
            (File::Buffer, _) => (Space::Global, first.index << BUFFER_BITS),
            (_, "SHARED") => (Space::Shared, 0),
            (_, "PRIVATE") => (Space::Global, 2 << MEMORY_BITS),
            (_, "INPUT") => (Space::Global, 3 << MEMORY_BITS),
            _ => {
                (Space::Global, u32::from(declarations.in_file(File::Buffer).next().is_some()) << MEMORY_BITS)
            }
        };
        (space, word, base)
    }

    /// Words of a constant buffer, which are the same uniforms as `CONST` names.
    fn load_constants(&mut self, to: &syntax::Operand, buffer: &syntax::Operand, address: &syntax::Operand) {
        let word = self.word(address);
        let mut values = Vec::new();
        for channel in to.letters.mask().channels() {
            let value = match word.literal() {
                Some(word) => {
                    let word = word + u32::from(channel);
                    let component = (Register { index: word / 4, ..buffer.register }, (word % 4) as Channel);
                    self.storage.in_buffer(&mut self.code, buffer, component, Type::Any, None)
                }
                None => self.constant_at(buffer, word, channel),
            };
            values.push((channel, value));
        }
        // The address may be among the channels that are written.
        if word.literal().is_none() || buffer.is_computed() {
            values.iter_mut().for_each(|(_, value)| *value = Expr::copy(self.code.value(value.clone())));
        }
        for (channel, value) in values {
            self.write(to, &[channel], value);
        }
    }

    /// Four words in a row hold one x, y, z and w, so it loads those and picks by the address's low bits.
    fn constant_at(&mut self, buffer: &syntax::Operand, word: Operand, channel: Channel) -> Expr {
        let [a, b, c, d] = [0, 1, 2, 3].map(|step| {
            let component = (channel + step) % 4;
            let last = self.code.folded(Opcode::Add, [word, Operand::Int((3 - component).into())]);
            let index = self.code.compute(Opcode::Ushr, [last, Operand::Int(2)]);
            let load = self.storage.in_buffer(
                &mut self.code,
                buffer,
                (buffer.register, component),
                Type::Any,
                Some(index),
            );
            self.code.value(load)
        });
        let [is_odd, is_high] = [1, 2].map(|bit| self.code.compute(Opcode::And, [word, Operand::Int(bit)]));
        let [low, high] =
            [[b, a], [d, c]].map(|[odd, even]| self.code.compute(Opcode::Select, [is_odd, odd, even]));
        Expr::plain(Opcode::Select, [is_high, high, low])
    }
}
