//! A TGSI shader as it is written, with its control flow nested.

use std::collections::BTreeMap;
use std::fmt;

use regscope_ir::Span;
use smallvec::SmallVec;

use super::declarations::Declarations;
use super::opcodes::Operation;
use super::target::Target;

/// 0 to 3, for x to w.
pub type Channel = u8;
pub const CHANNEL_NAMES: [char; 4] = ['x', 'y', 'z', 'w'];

/// Bit `n` stands for channel `n`.
#[derive(Clone, Copy, Default)]
pub struct Mask(u8);

impl Mask {
    pub const ALL: Mask = Mask(0b1111);

    pub fn insert(&mut self, other: Mask) {
        self.0 |= other.0;
    }

    pub fn contains(self, channel: Channel) -> bool {
        self.0 & (1 << channel) != 0
    }

    pub fn channels(self) -> impl Iterator<Item = Channel> {
        (0..4).filter(move |&channel| self.contains(channel))
    }
}

/// The letters after a register: a swizzle or a write mask. None means `xyzw`.
#[derive(Clone, Default)]
pub struct Letters(pub SmallVec<[Channel; 4]>);

impl Letters {
    pub fn mask(&self) -> Mask {
        Mask((0..4).fold(0, |mask, channel| mask | 1 << self.select(channel)))
    }

    /// The register's channel that an instruction's `channel` reads.
    pub fn select(&self, channel: Channel) -> Channel {
        let letter = self.0.get(usize::from(channel)).or(self.0.last());
        letter.copied().unwrap_or(channel)
    }
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum File {
    Input,
    SystemValue,
    Output,
    Temporary,
    Address,
    Constant,
    Immediate,
    Sampler,
    SamplerView,
    Image,
    Buffer,
    Memory,
}

impl File {
    pub const NAMES: [(&str, File); 12] = [
        ("IN", File::Input),
        ("SV", File::SystemValue),
        ("OUT", File::Output),
        ("TEMP", File::Temporary),
        ("ADDR", File::Address),
        ("CONST", File::Constant),
        ("IMM", File::Immediate),
        ("SAMP", File::Sampler),
        ("SVIEW", File::SamplerView),
        ("IMAGE", File::Image),
        ("BUFFER", File::Buffer),
        ("MEMORY", File::Memory),
    ];

    pub fn name(self) -> &'static str {
        Self::NAMES[self as usize].0
    }

    pub fn is_writable(self) -> bool {
        matches!(self, File::Output | File::Temporary | File::Address)
    }

    pub fn may_have_vertices(self) -> bool {
        matches!(self, File::Input | File::Output)
    }

    pub fn holds_values(self) -> bool {
        self < File::Sampler
    }
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Register {
    pub file: File,
    /// The first of two indices: a constant buffer other than 0, or a vertex.
    pub outer: Option<u32>,
    pub index: u32,
}

impl Register {
    pub fn new(file: File, index: u32) -> Self {
        let outer = None;
        Register { file, outer, index }
    }

    /// The register as it is declared.
    pub fn without_vertex(self) -> Self {
        if self.file.may_have_vertices() { Register { outer: None, ..self } } else { self }
    }
}

impl fmt::Display for Register {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.file.name())?;
        let mut indices = self.outer.iter().chain([&self.index]);
        indices.try_for_each(|index| write!(f, "[{index}]"))
    }
}

/// The `[ADDR[0].x+2](1)` of an operand.
#[derive(Clone, Copy)]
pub struct Indirect {
    pub address: Register,
    pub channel: Channel,
    pub offset: i32,
    pub array: Option<u32>,
}

#[derive(Clone)]
pub struct Operand {
    /// With `indirect`, its index is 0.
    pub register: Register,
    pub indirect: Option<Indirect>,
    /// A computed vertex or constant buffer. The register then names the first.
    pub outer_indirect: Option<Indirect>,
    pub letters: Letters,
    pub absolute: bool,
    pub negated: bool,
    pub span: Span,
}

impl Operand {
    pub fn indices(&self) -> impl Iterator<Item = Indirect> {
        self.indirect.into_iter().chain(self.outer_indirect)
    }

    pub fn is_computed(&self) -> bool {
        self.indices().next().is_some()
    }

    /// The resource that a computed index counts from.
    pub fn first_named(&self) -> Register {
        let index = self.indirect.map_or(self.register.index, |at| at.offset.max(0).cast_unsigned());
        Register { index, ..self.register }
    }

    /// Whether it may be that register, or with `indirect` any register of that file.
    pub fn may_name(&self, register: Register, indirect: bool) -> bool {
        let is_unknown = indirect || self.is_computed();
        self.register == register || is_unknown && self.register.file == register.file
    }
}

pub struct Instruction {
    pub operation: Operation,
    pub saturate: bool,
    pub destination: Option<Operand>,
    pub sources: Vec<Operand>,
    pub texture: Option<Texture>,
}

/// What follows the sources of a texture instruction.
pub struct Texture {
    pub sampler: Operand,
    pub target: Target,
    pub offsets: Vec<Operand>,
}

pub struct Statement {
    pub kind: StatementKind,
    pub span: Span,
}

pub enum StatementKind {
    Instruction(Box<Instruction>),
    If(Box<If>),
    Loop { body: Vec<Statement>, end: Span },
    Switch(Box<Switch>),
    Break,
    Continue,
    Call(u32),
    Return,
}

pub struct If {
    pub condition: Operand,
    /// `IF` compares a float with zero, and `UIF` tests bits.
    pub is_float: bool,
    pub then: Vec<Statement>,
    pub otherwise: Vec<Statement>,
    pub else_span: Span,
}

pub struct Switch {
    pub selector: Operand,
    pub arms: Vec<Arm>,
    pub end: Span,
}

/// A run of `CASE` and `DEFAULT` lines, and the code under it.
#[derive(Default)]
pub struct Arm {
    pub values: Vec<Operand>,
    pub is_default: bool,
    pub body: Vec<Statement>,
    pub span: Span,
}

pub struct Shader {
    pub declarations: Declarations,
    pub main: Vec<Statement>,
    pub end: Span,
    /// By the number of their `BGNSUB` instruction.
    pub subroutines: BTreeMap<u32, Vec<Statement>>,
}
