//! TGSI's opcodes, other than control flow.

use regscope_ir::{Atomic, Opcode, Type};

use super::syntax::Channel;

#[derive(Clone, Copy)]
pub enum Operation {
    Alu(Formula),
    Texture(Opcode, Extra),
    Load,
    Store,
    Atomic(Atomic),
    /// The size of an image or a buffer.
    Size,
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
    /// An input at another place in its pixel, which is the input as it is. The number counts its sources.
    Interpolated(usize),
    Compound(Compound),
}

/// A formula of several steps.
#[derive(Clone, Copy)]
pub enum Compound {
    InsertBits,
    /// The number of a bit, or -1 if there is none.
    LowestBit,
    HighestBit {
        is_signed: bool,
    },
    PackHalves,
    UnpackHalves,
    /// `LIT`, `DST`, `EXP` and `LOG` of the ARB programs, whose channels each mean something else.
    Light,
    Distance,
    Exp,
    Log,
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
    /// No layer or reference.
    PositionOnly,
    /// No sources: it counts the texture's samples.
    Samples,
}

impl Operation {
    pub fn has_destination(self) -> bool {
        use Operation::*;
        matches!(self, Alu(_) | Texture(..) | Load | Store | Atomic(_) | Size)
    }

    /// A texture instruction's sampler is not counted.
    pub fn source_count(self) -> usize {
        use Operation::*;
        match self {
            Alu(Formula::Each(opcode) | Formula::FromX(opcode)) => opcode.info().args.len(),
            Alu(Formula::Compound(Compound::InsertBits)) => 4,
            Alu(Formula::Lerp) | Texture(_, Extra::Gradients) => 3,
            Alu(Formula::Dot(_) | Formula::Compound(Compound::Distance)) => 2,
            Texture(_, Extra::SecondSource) | Load | Store => 2,
            Texture(_, Extra::Samples) => 0,
            Alu(Formula::Copy(_) | Formula::ToAddress(_) | Formula::Compound(_)) => 1,
            Texture(..) | KillIf | Emit | Size => 1,
            Atomic(atomic) => 2 + atomic.operand_count(),
            Barrier | Kill => 0,
            Alu(Formula::Interpolated(sources)) | Ignored(sources) => sources,
        }
    }
}

impl Formula {
    /// The channels of each source, before swizzling, that go into one channel of the result.
    pub fn reads(self, channel: Channel) -> std::ops::Range<Channel> {
        match self {
            Formula::FromX(_) | Formula::Compound(Compound::UnpackHalves | Compound::Exp | Compound::Log) => {
                0..1
            }
            Formula::Compound(Compound::PackHalves) => 0..2,
            Formula::Compound(Compound::Light) => 0..4,
            Formula::Dot(length) => 0..length,
            _ => channel..channel + 1,
        }
    }

    /// Whether two channels that read the same components get the same value.
    pub fn treats_alike(self, a: Channel, b: Channel) -> bool {
        match self {
            Formula::Compound(Compound::UnpackHalves) => a % 2 == b % 2,
            Formula::Compound(Compound::Light | Compound::Distance | Compound::Exp | Compound::Log) => a == b,
            _ => true,
        }
    }
}

const fn each(opcode: Opcode) -> Operation {
    Operation::Alu(Formula::Each(opcode))
}

const fn from_x(opcode: Opcode) -> Operation {
    Operation::Alu(Formula::FromX(opcode))
}

const fn compound(compound: Compound) -> Operation {
    Operation::Alu(Formula::Compound(compound))
}

const fn atomic(opcode: Opcode) -> Operation {
    Operation::Atomic(Atomic::Apply(opcode))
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
        ("LDEXP", each(Ldexp)),
        ("LIT", compound(Compound::Light)),
        ("DST", compound(Compound::Distance)),
        ("EXP", compound(Compound::Exp)),
        ("LOG", compound(Compound::Log)),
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
        ("IBFE", each(Ibfe)),
        ("UBFE", each(Ubfe)),
        ("BFI", compound(Compound::InsertBits)),
        ("LSB", compound(Compound::LowestBit)),
        ("IMSB", compound(Compound::HighestBit { is_signed: true })),
        ("UMSB", compound(Compound::HighestBit { is_signed: false })),
        ("PK2H", compound(Compound::PackHalves)),
        ("UP2H", compound(Compound::UnpackHalves)),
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
        ("INTERP_CENTROID", Alu(Formula::Interpolated(1))),
        ("INTERP_SAMPLE", Alu(Formula::Interpolated(2))),
        ("INTERP_OFFSET", Alu(Formula::Interpolated(2))),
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
        ("TXQS", Texture(Txq, Extra::Samples)),
        ("LODQ", Texture(Lodq, Extra::PositionOnly)),
        ("RESQ", Operation::Size),
        ("LOAD", Operation::Load),
        ("STORE", Operation::Store),
        ("ATOMUADD", atomic(Add)),
        ("ATOMFADD", atomic(Fadd)),
        ("ATOMAND", atomic(And)),
        ("ATOMOR", atomic(Or)),
        ("ATOMXOR", atomic(Xor)),
        ("ATOMIMIN", atomic(Imin)),
        ("ATOMIMAX", atomic(Imax)),
        ("ATOMUMIN", atomic(Umin)),
        ("ATOMUMAX", atomic(Umax)),
        ("ATOMXCHG", Operation::Atomic(Atomic::Exchange)),
        ("ATOMCAS", Operation::Atomic(Atomic::CompareExchange)),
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

/// What an opcode that Mesa has and this reader lacks is about.
pub fn unsupported_family(name: &str) -> Option<&'static str> {
    let is_double = ["F2D", "I2D", "U2D", "D2F", "D2I", "D2U"].contains(&name)
        || name.strip_prefix('D').is_some_and(|rest| {
            ["FRAC", "FRACEXP", "NEG"].contains(&rest) || OPERATIONS.iter().any(|known| known.0 == rest)
        });
    match name {
        _ if is_double || name.contains("64") => Some("64-bit values"),
        "VOTE_ANY" | "VOTE_ALL" | "VOTE_EQ" | "BALLOT" | "READ_INVOC" | "READ_FIRST" | "READ_HELPER" => {
            Some("subgroup operations")
        }
        "IMG2HND" | "SAMP2HND" => Some("bindless handles"),
        "FBFETCH" => Some("reads of the framebuffer"),
        "CLOCK" => Some("clocks"),
        _ => None,
    }
}
