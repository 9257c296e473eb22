//! Constants, which are uniforms that each instruction loads for itself.

use regscope_ir::{Op, Opcode, Operand, Type};

use super::builder::{Builder, Expr};
use super::storage::{Component, Storage, name};
use crate::tgsi::syntax::{self, Channel, Register};

impl Storage<'_> {
    pub fn read_constant(
        &mut self,
        code: &mut Builder,
        source: &syntax::Operand,
        channel: Channel,
        ty: Type,
    ) -> Expr {
        let mut address = None;
        if let Some(indirect) = source.indirect {
            // The offset becomes part of the uniform's name, which cannot hold a sign.
            let index = self.address(code, indirect);
            address =
                Some(code.folded(Opcode::Add, [index, Operand::Int(indirect.offset.min(0).cast_unsigned())]));
        }
        self.in_buffer(code, source, (source.first_named(), channel), ty, address)
    }

    /// A constant of the buffer that `source` names. If that is computed, it picks among those that are declared.
    pub fn in_buffer(
        &mut self,
        code: &mut Builder,
        source: &syntax::Operand,
        (register, channel): Component,
        ty: Type,
        address: Option<Operand>,
    ) -> Expr {
        let mut picked = None;
        if let Some(indirect) = source.outer_indirect {
            let (index, declarations) = (self.address(code, indirect), self.declarations);
            for buffer in declarations.constant_buffers(indirect.offset.max(0).cast_unsigned()) {
                let register = Register { outer: (buffer != 0).then_some(buffer), ..register };
                let mut value = self.constant(code, (register, channel), ty, address);
                if let Some(other) = picked {
                    let wanted = Operand::Int(buffer.wrapping_sub(indirect.offset.cast_unsigned()));
                    let args =
                        [code.compute(Opcode::Eq, [index, wanted]), code.value(value), code.value(other)];
                    value = Expr::plain(Opcode::Select, args);
                }
                picked = Some(value);
            }
        }
        picked.unwrap_or_else(|| self.constant(code, (register, channel), ty, address))
    }

    pub fn constant(
        &mut self,
        code: &mut Builder,
        component: Component,
        ty: Type,
        address: Option<Operand>,
    ) -> Expr {
        let opcode = match self.settle_type(component, ty) {
            Type::I32 => Opcode::Ldc,
            _ => Opcode::Fldc,
        };
        Expr::new(Op::Resource(opcode, code.symbol(name(component))), address)
    }
}
