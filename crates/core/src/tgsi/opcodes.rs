//! TGSI's opcodes, other than control flow, and its texture targets.

use super::syntax::Channel;
use crate::ir::{Opcode, Type};

#[derive(Clone, Copy)]
pub enum Operation {
    Alu(Formula),
    Texture(Opcode, Extra),
    Load,
    Store,
    AtomicAdd,
    Barrier,
    Kill,
    KillIf,
    /// Appends the outputs to the results, as a geometry shader does for each vertex.
    Emit,
    /// Needs no instruction. The number counts its sources.
    Ignored(usize),
}

/// How a channel of an arithmetic instruction is computed.
#[derive(Clone, Copy)]
pub enum Formula {
    /// A copy, whose modifiers are of this type.
    Copy(Type),
    /// From the same channel of each source.
    Each(Opcode),
    /// From the x of each source, for every channel.
    FromX(Opcode),
    /// The dot product of this many channels, for every channel.
    Dot(Channel),
    Lerp,
    /// Rounds a float with this opcode and converts it to an integer.
    ToAddress(Opcode),
}

/// What a texture instruction takes besides its coordinates.
#[derive(Clone, Copy, PartialEq)]
pub enum Extra {
    None,
    /// The coordinates are divided by their w.
    Projector,
    /// A level, bias or sample number in the w of the coordinates.
    W,
    /// A level, bias, reference or component in the x of a second source.
    SecondSource,
    Gradients,
    /// A level in x, and no coordinates.
    LevelOnly,
}

impl Operation {
    pub fn has_destination(self) -> bool {
        use Operation::*;
        matches!(self, Alu(_) | Texture(..) | Load | Store | AtomicAdd)
    }

    /// A texture instruction's sampler is not counted.
    pub fn source_count(self) -> usize {
        use Operation::*;
        match self {
            Alu(Formula::Each(opcode) | Formula::FromX(opcode)) => opcode.info().args.len(),
            Alu(Formula::Lerp) | Texture(_, Extra::Gradients) | AtomicAdd => 3,
            Alu(Formula::Dot(_)) | Texture(_, Extra::SecondSource) | Load | Store => 2,
            Alu(Formula::Copy(_) | Formula::ToAddress(_)) | Texture(..) | KillIf | Emit => 1,
            Barrier | Kill => 0,
            Ignored(sources) => sources,
        }
    }
}

impl Formula {
    /// The channels of each source, before swizzling, that go into one channel of the result.
    pub fn reads(self, channel: Channel) -> std::ops::Range<Channel> {
        match self {
            Formula::FromX(_) => 0..1,
            Formula::Dot(length) => 0..length,
            _ => channel..channel + 1,
        }
    }
}

const fn each(opcode: Opcode) -> Operation {
    Operation::Alu(Formula::Each(opcode))
}

const fn from_x(opcode: Opcode) -> Operation {
    Operation::Alu(Formula::FromX(opcode))
}

pub const OPERATIONS: &[(&str, Operation)] = {
    use Opcode::*;
    use Operation::{Alu, Texture};
    &[
        ("MOV", Alu(Formula::Copy(Type::Any))),
        ("ADD", each(Fadd)),
        ("SUB", each(Fsub)),
        ("MUL", each(Fmul)),
        ("DIV", each(Fdiv)),
        ("MAD", each(Fmad)),
        ("FMA", each(Fmad)),
        ("MIN", each(Fmin)),
        ("MAX", each(Fmax)),
        ("ABS", each(Fabs)),
        ("LRP", Alu(Formula::Lerp)),
        ("CMP", each(SelectNeg)),
        ("UCMP", each(Select)),
        ("FLR", each(Floor)),
        ("CEIL", each(Ceil)),
        ("TRUNC", each(Trunc)),
        ("ROUND", each(Round)),
        ("FRC", each(Fract)),
        ("SSG", each(Fsign)),
        ("RCP", from_x(Rcp)),
        ("RSQ", from_x(Rsq)),
        ("SQRT", from_x(Sqrt)),
        ("EX2", from_x(Exp2)),
        ("LG2", from_x(Log2)),
        ("SIN", from_x(Sin)),
        ("COS", from_x(Cos)),
        ("POW", from_x(Pow)),
        ("DP2", Alu(Formula::Dot(2))),
        ("DP3", Alu(Formula::Dot(3))),
        ("DP4", Alu(Formula::Dot(4))),
        ("SLT", each(SetLt)),
        ("SLE", each(SetLe)),
        ("SGT", each(SetGt)),
        ("SGE", each(SetGe)),
        ("SEQ", each(SetEq)),
        ("SNE", each(SetNe)),
        ("FSLT", each(Fslt)),
        ("FSGE", each(Fsge)),
        ("FSEQ", each(Fseq)),
        ("FSNE", each(Fsne)),
        ("ISLT", each(Islt)),
        ("ISGE", each(Isge)),
        ("USLT", each(Uslt)),
        ("USGE", each(Usge)),
        ("USEQ", each(Useq)),
        ("USNE", each(Usne)),
        ("UADD", each(Add)),
        ("UMUL", each(Mul)),
        ("UMAD", each(Imad)),
        ("IMUL_HI", each(Imulhi)),
        ("UMUL_HI", each(Umulhi)),
        ("INEG", each(Ineg)),
        ("IABS", each(Iabs)),
        ("ISSG", each(Isign)),
        ("IMIN", each(Imin)),
        ("IMAX", each(Imax)),
        ("UMIN", each(Umin)),
        ("UMAX", each(Umax)),
        ("IDIV", each(Div)),
        ("UDIV", each(Udiv)),
        ("MOD", each(Rem)),
        ("UMOD", each(Urem)),
        ("AND", each(And)),
        ("OR", each(Or)),
        ("XOR", each(Xor)),
        ("NOT", each(Not)),
        ("SHL", each(Shl)),
        ("ISHR", each(Shr)),
        ("USHR", each(Ushr)),
        ("POPC", each(Popcount)),
        ("BREV", each(Brev)),
        ("F2I", each(F2i)),
        ("F2U", each(F2u)),
        ("I2F", each(I2f)),
        ("U2F", each(U2f)),
        ("ARL", Alu(Formula::ToAddress(Floor))),
        ("ARR", Alu(Formula::ToAddress(Round))),
        ("UARL", Alu(Formula::Copy(Type::I32))),
        ("DDX", each(Ddx)),
        ("DDY", each(Ddy)),
        ("DDX_FINE", each(Ddx)),
        ("DDY_FINE", each(Ddy)),
        ("TEX", Texture(Tex, Extra::None)),
        ("TEX2", Texture(Tex, Extra::SecondSource)),
        ("TEX_LZ", Texture(Txl, Extra::None)),
        ("TXP", Texture(Tex, Extra::Projector)),
        ("TXB", Texture(Txb, Extra::W)),
        ("TXB2", Texture(Txb, Extra::SecondSource)),
        ("TXL", Texture(Txl, Extra::W)),
        ("TXL2", Texture(Txl, Extra::SecondSource)),
        ("TXD", Texture(Txd, Extra::Gradients)),
        ("TXF", Texture(Txf, Extra::W)),
        ("TXF_LZ", Texture(Txf, Extra::None)),
        ("TXQ", Texture(Txq, Extra::LevelOnly)),
        ("TG4", Texture(Tg4, Extra::SecondSource)),
        ("LOAD", Operation::Load),
        ("STORE", Operation::Store),
        ("ATOMUADD", Operation::AtomicAdd),
        ("BARRIER", Operation::Barrier),
        ("MEMBAR", Operation::Ignored(1)),
        ("KILL", Operation::Kill),
        ("KILP", Operation::Kill),
        ("DEMOTE", Operation::Kill),
        ("KILL_IF", Operation::KillIf),
        ("KIL", Operation::KillIf),
        ("EMIT", Operation::Emit),
        ("ENDPRIM", Operation::Ignored(1)),
        ("NOP", Operation::Ignored(0)),
    ]
};

/// Where a texture instruction finds its coordinates.
#[derive(Clone, Copy)]
pub struct Target {
    /// The first channels are a position. Gradients and offsets have as many.
    pub dimensions: Channel,
    /// The position, then any array layer and depth reference.
    pub channels: &'static [Channel],
}

const fn target(dimensions: Channel, channels: &'static [Channel]) -> Target {
    Target { dimensions, channels }
}

pub const TARGETS: &[(&str, Target)] = &[
    ("BUFFER", target(1, &[0])),
    ("1D", target(1, &[0])),
    ("2D", target(2, &[0, 1])),
    ("3D", target(3, &[0, 1, 2])),
    ("CUBE", target(3, &[0, 1, 2])),
    ("RECT", target(2, &[0, 1])),
    ("SHADOW1D", target(1, &[0, 2])),
    ("SHADOW2D", target(2, &[0, 1, 2])),
    ("SHADOWRECT", target(2, &[0, 1, 2])),
    ("SHADOWCUBE", target(3, &[0, 1, 2, 3])),
    ("1D_ARRAY", target(1, &[0, 1])),
    ("2D_ARRAY", target(2, &[0, 1, 2])),
    ("CUBEARRAY", target(3, &[0, 1, 2, 3])),
    ("SHADOW1D_ARRAY", target(1, &[0, 1, 2])),
    ("SHADOW2D_ARRAY", target(2, &[0, 1, 2, 3])),
    ("SHADOWCUBEARRAY", target(3, &[0, 1, 2, 3])),
    ("2D_MSAA", target(2, &[0, 1])),
    ("2D_ARRAY_MSAA", target(2, &[0, 1, 2])),
];
