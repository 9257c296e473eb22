//! What the assembler and the disassembler share: which operand comes next, and the enumerants.

use rspirv::dr::Operand;
use rspirv::grammar::{
    INSTRUCTION_TABLE, LogicalOperand, OperandKind as Kind, OperandQuantifier as Quantifier,
};
use rspirv::spirv::{self, Op};

pub const GLSL_SET: &str = "GLSL.std.450";

/// The operands that an instruction has yet to get, the next one last.
pub struct Expected(Vec<LogicalOperand>);

impl Expected {
    pub fn of(operands: &[LogicalOperand]) -> Expected {
        Expected(operands.iter().rev().cloned().collect())
    }

    pub fn take(&mut self) -> Option<Kind> {
        let operand = self.0.pop()?;
        if operand.quantifier == Quantifier::ZeroOrMore {
            self.0.push(operand.clone());
        }
        let (first, second) = match operand.kind {
            Kind::PairLiteralIntegerIdRef => (Kind::LiteralInteger, Kind::IdRef),
            Kind::PairIdRefLiteralInteger => (Kind::IdRef, Kind::LiteralInteger),
            Kind::PairIdRefIdRef => (Kind::IdRef, Kind::IdRef),
            kind => return Some(kind),
        };
        self.0.push(LogicalOperand { kind: second, quantifier: Quantifier::One });
        Some(first)
    }

    /// Some values bring operands of their own: `Location 2`.
    pub fn saw(&mut self, kind: Kind, value: u32) {
        let added = match kind {
            Kind::Decoration => spirv::Decoration::from_u32(value).map(Operand::Decoration),
            Kind::ExecutionMode => spirv::ExecutionMode::from_u32(value).map(Operand::ExecutionMode),
            Kind::ImageOperands => spirv::ImageOperands::from_bits(value).map(Operand::ImageOperands),
            Kind::LoopControl => spirv::LoopControl::from_bits(value).map(Operand::LoopControl),
            Kind::MemoryAccess => spirv::MemoryAccess::from_bits(value).map(Operand::MemoryAccess),
            _ => None,
        };
        self.0.extend(added.iter().flat_map(Operand::additional_operands).rev());
        if kind == Kind::LiteralSpecConstantOpInteger
            && let Some(operation) = INSTRUCTION_TABLE.lookup_opcode(value)
        {
            self.0.extend(operation.operands.iter().skip(2).rev().cloned());
        }
    }

    pub fn is_satisfied(&self) -> bool {
        self.0.iter().all(|operand| operand.quantifier != Quantifier::One)
    }
}

pub fn is_id(kind: Kind) -> bool {
    matches!(
        kind,
        Kind::IdResultType | Kind::IdResult | Kind::IdRef | Kind::IdScope | Kind::IdMemorySemantics
    )
}

/// How the constants of a type are written.
#[derive(Clone, Copy)]
pub struct NumberType {
    pub is_float: bool,
    pub is_signed: bool,
    pub width: u32,
}

impl NumberType {
    /// The type that an instruction declares, with its id.
    pub fn declared(op: Op, words: &[u32]) -> Option<(u32, NumberType)> {
        match (op, words) {
            (Op::TypeInt, &[id, width, sign]) => {
                Some((id, NumberType { is_float: false, is_signed: sign != 0, width }))
            }
            (Op::TypeFloat, &[id, width, ..]) => {
                Some((id, NumberType { is_float: true, is_signed: true, width }))
            }
            _ => None,
        }
    }
}

/// `CONST_OFFSET` is written `ConstOffset`.
fn flag_name(constant: &str) -> String {
    constant.split('_').map(|word| word[..1].to_owned() + &word[1..].to_lowercase()).collect()
}

fn print_flags<F: bitflags::Flags<Bits = u32>>(bits: u32) -> Option<String> {
    let names: Vec<String> = F::from_bits(bits)?.iter_names().map(|(name, _)| flag_name(name)).collect();
    Some(if names.is_empty() { "None".to_owned() } else { names.join("|") })
}

fn parse_flags<F: bitflags::Flags<Bits = u32>>(text: &str) -> Option<u32> {
    let flag = |word: &str| F::FLAGS.iter().find(|flag| flag_name(flag.name()).eq_ignore_ascii_case(word));
    text.split('|').try_fold(0, |bits, word| Some(bits | flag(word)?.value().bits()))
}

macro_rules! enumerants {
    (values: $($value:ident),*; flags: $($flags:ident),*) => {
        /// The name of an enumerant. The kinds that shaders do not use have none.
        pub fn print_enumerant(kind: Kind, value: u32) -> Option<String> {
            match kind {
                $(Kind::$value => spirv::$value::from_u32(value).map(|known| format!("{known:?}")),)*
                $(Kind::$flags => print_flags::<spirv::$flags>(value),)*
                Kind::Dim => spirv::Dim::from_u32(value).map(|dim| format!("{dim:?}").replace("Dim", "")),
                Kind::LiteralSpecConstantOpInteger => INSTRUCTION_TABLE.lookup_opcode(value).map(|known| known.opname.to_owned()),
                _ => None,
            }
        }

        pub fn parse_enumerant(kind: Kind, text: &str) -> Option<u32> {
            match kind {
                $(Kind::$value => text.parse::<spirv::$value>().ok().map(|known| known as u32),)*
                $(Kind::$flags => parse_flags::<spirv::$flags>(text),)*
                Kind::Dim => format!("Dim{text}").parse::<spirv::Dim>().ok().map(|dim| dim as u32),
                Kind::LiteralSpecConstantOpInteger => INSTRUCTION_TABLE.iter().find(|known| known.opname == text).map(|known| known.opcode as u32),
                _ => None,
            }
        }
    };
}

enumerants! {
    values: SourceLanguage, ExecutionModel, AddressingModel, MemoryModel, ExecutionMode, StorageClass, ImageFormat,
        FPRoundingMode, LinkageType, AccessQualifier, Decoration, BuiltIn, GroupOperation, Capability;
    flags: ImageOperands, FPFastMathMode, SelectionControl, LoopControl, FunctionControl, MemoryAccess
}

pub fn string_words(text: &str) -> Vec<u32> {
    let mut bytes = text.as_bytes().to_vec();
    bytes.resize((bytes.len() / 4 + 1) * 4, 0);
    bytes.as_chunks().0.iter().copied().map(u32::from_le_bytes).collect()
}

/// The string that `words` start with, and the number of words that it takes.
pub fn read_string(words: &[u32]) -> (String, usize) {
    let bytes: Vec<u8> =
        words.iter().flat_map(|word| word.to_le_bytes()).take_while(|&byte| byte != 0).collect();
    (String::from_utf8_lossy(&bytes).into_owned(), (bytes.len() / 4 + 1).min(words.len()))
}
