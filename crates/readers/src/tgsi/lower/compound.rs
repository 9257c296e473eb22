//! The arithmetic instructions that take several of the IR's for one channel.

use regscope_ir::{Opcode, Operand, Type};

use super::Lowering;
use super::builder::Expr;
use crate::tgsi::opcodes::Compound;
use crate::tgsi::syntax::{self, Channel};

fn float(value: f32) -> Operand {
    Operand::Float(value.to_bits())
}

impl Lowering<'_> {
    pub(super) fn compound(
        &mut self,
        compound: Compound,
        sources: &[syntax::Operand],
        channel: Channel,
    ) -> Expr {
        use Opcode::*;
        let source = &sources[0];
        match (compound, channel) {
            (Compound::InsertBits, _) => {
                let [base, field, offset, count] =
                    [0, 1, 2, 3].map(|at| self.read(&sources[at], channel, Type::I32));
                let mask = self.code.folded(Bfm, [offset, count]);
                Expr::plain(Bfi, [mask, self.code.folded(Shl, [field, offset]), base])
            }
            (Compound::LowestBit, _) => {
                let word = self.read(source, channel, Type::I32);
                Expr::plain(Select, [word, self.code.compute(Ctz, [word]), Operand::Int(u32::MAX)])
            }
            (Compound::HighestBit { is_signed }, _) => {
                let mut word = self.read(source, channel, Type::I32);
                if is_signed {
                    let sign = self.code.compute(Shr, [word, Operand::Int(31)]);
                    word = self.code.compute(Xor, [word, sign]);
                }
                Expr::plain(Sub, [Operand::Int(31), self.code.compute(Clz, [word])])
            }
            (Compound::PackHalves, _) => {
                let [low, high] = [0, 1].map(|half| {
                    let value = self.read(source, half, Type::F32);
                    self.code.compute(F2h, [value])
                });
                Expr::plain(Or, [low, self.code.compute(Shl, [high, Operand::Int(16)])])
            }
            (Compound::UnpackHalves, 0 | 2) => Expr::plain(H2f, [self.read(source, 0, Type::I32)]),
            (Compound::UnpackHalves, _) => {
                let word = self.read(source, 0, Type::I32);
                Expr::plain(H2f, [self.code.compute(Ushr, [word, Operand::Int(16)])])
            }
            (Compound::Distance, 1) => {
                let factors = [0, 1].map(|at| self.read(&sources[at], 1, Type::F32));
                Expr::plain(if self.zero_wins() { Fmulz } else { Fmul }, factors)
            }
            (Compound::Distance, 2) => self.fetch(source, 2, Type::F32),
            (Compound::Distance, 3) => self.fetch(&sources[1], 3, Type::F32),
            (Compound::Light, 1) => Expr::plain(Fmax, [self.read(source, 0, Type::F32), float(0.0)]),
            (Compound::Light, 2) => self.specular(source),
            (Compound::Distance | Compound::Light, _) | (Compound::Exp | Compound::Log, 3) => {
                Expr::copy(float(1.0))
            }
            (Compound::Exp, _) => {
                let x = self.read(source, 0, Type::F32);
                match channel {
                    0 => Expr::plain(Exp2, [self.code.compute(Floor, [x])]),
                    1 => Expr::plain(Fract, [x]),
                    _ => Expr::plain(Exp2, [x]),
                }
            }
            (Compound::Log, _) => {
                let x = self.read(source, 0, Type::F32);
                let magnitude = self.code.compute(Fabs, [x]);
                let logarithm = self.code.compute(Log2, [magnitude]);
                if channel == 2 {
                    return Expr::copy(logarithm);
                }
                let exponent = self.code.compute(Floor, [logarithm]);
                if channel == 0 {
                    return Expr::copy(exponent);
                }
                let power = self.code.compute(Exp2, [exponent]);
                if self.zero_wins() {
                    return Expr::plain(Fmulz, [magnitude, self.code.compute(Rcp, [power])]);
                }
                Expr::plain(Fdiv, [magnitude, power])
            }
        }
    }

    /// The z of `LIT`: where x is above 0, y to the power of w, which is held within ±128.
    fn specular(&mut self, source: &syntax::Operand) -> Expr {
        use Opcode::*;
        let [x, y, w] = [0, 1, 3].map(|channel| self.read(source, channel, Type::F32));
        let base = self.code.folded(Fmax, [y, float(0.0)]);
        let exponent = self.code.folded(Fmin, [w, float(128.0)]);
        let exponent = self.code.folded(Fmax, [exponent, float(-128.0)]);
        let power = self.code.compute(Pow, [base, exponent]);
        Expr::plain(Select, [self.code.compute(Fgt, [x, float(0.0)]), power, float(0.0)])
    }
}
