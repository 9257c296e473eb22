//! Reads the lines of a dump into blocks, instructions and operands. It knows no processor.

use regscope_ir::Span;

use super::text::{Dump, block_number};
use crate::assembly::paste::span_in;

/// Each operand of an instruction is held against the others.
const MOST_OPERANDS: usize = 1024;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind<'a> {
    Virtual { name: &'a str, subregister: &'a str, class: &'a str },
    Physical(&'a str),
    Block(u32),
    Stack(u32),
    Mask,
    Other,
}

#[derive(Clone, Copy, Debug)]
pub struct Operand<'a> {
    pub kind: Kind<'a>,
    /// A register's is without its flags and its class.
    pub text: &'a str,
    pub span: Span,
    /// With them.
    pub whole: Span,
    pub is_def: bool,
    pub is_implicit: bool,
    pub is_undef: bool,
    pub is_dead: bool,
    pub is_early_clobber: bool,
    /// The index of the result that must have its register. Only logs print it for all.
    pub tied_to: Option<u8>,
}

impl Operand<'_> {
    pub fn is_register(&self) -> bool {
        matches!(self.kind, Kind::Virtual { .. } | Kind::Physical(_))
    }
}

#[derive(Debug)]
pub struct Instruction<'a> {
    /// Empty for a line that is not understood.
    pub opcode: &'a str,
    pub operands: Vec<Operand<'a>>,
    /// What follows `::`.
    pub memory: &'a str,
    pub span: Span,
}

impl<'a> Instruction<'a> {
    /// Their number. They come first.
    pub fn explicit(&self) -> usize {
        self.operands.iter().position(|operand| operand.is_implicit).unwrap_or(self.operands.len())
    }

    fn accesses(&self, word: &str) -> bool {
        self.memory.split(['(', ' ']).any(|own| own == word)
    }

    pub fn loads(&self) -> bool {
        self.accesses("load")
    }

    /// A push stores to none of its operands.
    pub fn stores(&self) -> bool {
        self.accesses("store") && !self.opcode.starts_with("PUSH")
    }

    /// The size of its first access, from a type such as `(s64)` or `(<4 x s32>)`, or an old `load 8`.
    pub fn memory_bytes(&self) -> Option<u16> {
        let (_, rest) = self.memory.split_once("load ").or_else(|| self.memory.split_once("store "))?;
        let Some(inner) = rest.strip_prefix('(') else { return rest.split(' ').next()?.parse().ok() };
        let mut factors = inner.split(')').next()?.trim_matches(['<', '>']).split(" x ");
        let bits =
            factors.try_fold(1u16, |bits, own| bits.checked_mul(own.trim_start_matches('s').parse().ok()?));
        bits.map(|bits| bits.div_ceil(8)).filter(|&bytes| bytes > 0)
    }

    pub fn targets(&self) -> impl Iterator<Item = u32> {
        let operands = self.operands.iter().filter(|_| !self.is_phi());
        operands
            .filter_map(|operand| if let Kind::Block(number) = operand.kind { Some(number) } else { None })
    }

    pub fn is_call(&self) -> bool {
        self.operands.iter().any(|operand| operand.kind == Kind::Mask)
    }

    /// Whether it matters that it runs, even if nothing reads its results.
    pub fn has_effect(&self) -> bool {
        let is_ordered =
            ["volatile", "monotonic", "acquire", "seq_cst"].iter().any(|word| self.accesses(word));
        is_ordered
            || self.stores()
            || self.is_call()
            || self.targets().next().is_some()
            || self.opcode.starts_with("INLINEASM")
    }

    pub fn is_phi(&self) -> bool {
        matches!(self.opcode, "PHI" | "G_PHI")
    }
}

#[derive(Debug, Default)]
pub struct Block<'a> {
    pub number: u32,
    pub span: Span,
    pub is_landing_pad: bool,
    /// The registers that the unwinder sets for it.
    pub thrown: Vec<Operand<'a>>,
    /// By their numbers.
    pub successors: Vec<u32>,
    pub instructions: Vec<Instruction<'a>>,
}

pub fn blocks<'a>(dump: &Dump<'a>, text: &'a str) -> Vec<Block<'a>> {
    let (mut blocks, mut are_listed) = (Vec::<Block>::new(), Vec::new());
    for &(line, span) in &dump.lines {
        let number = block_number(line);
        if number.is_some() || blocks.is_empty() {
            let span = if number.is_some() { span } else { Span { end: span.start, ..span } };
            let is_landing_pad = number.is_some() && line.contains("landing-pad");
            blocks.push(Block {
                number: number.unwrap_or(u32::MAX),
                span,
                is_landing_pad,
                ..Block::default()
            });
            are_listed.push(dump.is_of_log);
        }
        let last = blocks.len() - 1;
        if let Some(list) = line.strip_prefix("successors:") {
            let list = list.split(';').next().unwrap_or(list);
            blocks[last].successors.extend(list.split("%bb.").skip(1).filter_map(leading_number));
            are_listed[last] = true;
        } else if let Some(list) = line.strip_prefix("liveins:") {
            let names = list.split(',').filter(|_| blocks[last].is_landing_pad);
            blocks[last].thrown = names.map(|name| operand(name.trim(), true, text, dump)).collect();
        } else if number.is_none() && line != "}" {
            let inst = instruction(line.trim_start_matches(['*', ' ']), text, dump);
            let is_remark =
                inst.opcode.starts_with("DBG_") || matches!(inst.opcode, "BUNDLE" | "CFI_INSTRUCTION");
            blocks[last].instructions.extend((!is_remark).then_some(inst));
        }
    }
    for index in (0..blocks.len()).filter(|&index| !are_listed[index]) {
        let own = &blocks[index].instructions;
        let runs_on = !own.last().is_some_and(|last| is_barrier(last.opcode));
        let next = blocks.get(index + 1).filter(|_| runs_on).map(|next| next.number);
        blocks[index].successors = own.iter().flat_map(Instruction::targets).chain(next).collect();
    }
    blocks
}

/// Whether control never runs on, as far as its name tells. This matters only where successors are left out.
fn is_barrier(opcode: &str) -> bool {
    let upper = opcode.to_ascii_uppercase();
    ["RET", "TAIL", "JMP", "ENDPGM", "BRIND"].iter().any(|word| upper.contains(word))
        || matches!(
            &*upper,
            "B" | "BR" | "TB" | "T2B" | "J" | "BRA" | "RTS" | "PSEUDOBR" | "S_BRANCH" | "G_BR"
        )
}

fn leading_number(text: &str) -> Option<u32> {
    text[..text.find(|c: char| !c.is_ascii_digit()).unwrap_or(text.len())].parse().ok()
}

/// Whether what follows a `%` is anything but a virtual register.
pub fn is_other_reference(name: &str) -> bool {
    let kinds = ["bb.", "stack.", "fixed-stack.", "const.", "jump-table.", "ir-block.", "ir.", "subreg."];
    kinds.iter().any(|kind| name.starts_with(kind)) || !name.starts_with(|c: char| c.is_ascii_alphanumeric())
}

/// Calls `visit` for each byte outside brackets, quotes and comments, up to the first for which it says so or a `;`.
fn scan(line: &str, mut visit: impl FnMut(usize, u8) -> bool) -> usize {
    let (bytes, mut depth, mut at) = (line.as_bytes(), 0u32, 0);
    while let Some(&byte) = bytes.get(at) {
        match byte {
            b'"' => at += line[at + 1..].find('"').map_or(0, |length| length + 1),
            b'/' if line[at..].starts_with("/*") => {
                at += line[at..].find("*/").map_or(line.len(), |length| length + 1)
            }
            b'(' | b'[' | b'<' => depth += 1,
            b')' | b']' | b'>' => depth = depth.saturating_sub(1),
            _ if depth == 0 && (byte == b';' || visit(at, byte)) => return at,
            _ => {}
        }
        at += 1;
    }
    line.len()
}

pub fn instruction<'a>(line: &'a str, text: &'a str, dump: &Dump<'a>) -> Instruction<'a> {
    let (mut commas, mut equals) = (smallvec::SmallVec::<[usize; 12]>::new(), None);
    let end = scan(line, |at, byte| {
        match byte {
            b',' => commas.push(at),
            b'=' if equals.is_none() => equals = Some(at),
            _ => {}
        }
        byte == b':' && line[at..].starts_with("::")
    });
    let memory =
        line[end..].strip_prefix("::").map_or("", |rest| rest.split(';').next().unwrap_or(rest).trim());
    let code = line[..end].trim_end_matches(['{', ' ', '\t']);
    let span = span_in(text, code);
    let unread = || Instruction { opcode: "", operands: Vec::new(), memory: "", span: span_in(text, line) };

    // Flags such as `nsw` have no capital.
    let start = equals.map_or(0, |at| at + 1);
    let mut words = code.get(start..).unwrap_or_default().split_ascii_whitespace();
    let is_flag = |word: &str| word.bytes().all(|byte| byte.is_ascii_lowercase() || byte == b'-');
    let opcode = words.find(|word| !is_flag(word)).unwrap_or_default();
    if commas.len() > MOST_OPERANDS
        || opcode.is_empty()
        || !opcode.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_')
    {
        return unread();
    }
    let rest = span_in(line, opcode).end as usize;
    let mut operands = Vec::with_capacity(commas.len() + 2);
    for (range, is_def) in [(0..start.saturating_sub(1), true), (rest..code.len(), false)] {
        let mut from = range.start;
        for to in commas.iter().copied().filter(|at| range.contains(at)).chain([range.end]) {
            let word = line[from..to].trim();
            from = to + 1;
            let notes =
                ["debug-", "pcsections", "mmra", "cfi-type", "heap-alloc", "pre-instr", "post-instr", "!"];
            if !word.is_empty() && !notes.iter().any(|note| word.starts_with(note)) {
                operands.push(operand(word, is_def, text, dump));
            }
        }
    }
    if operands.iter().any(|operand| operand.is_def && !operand.is_register() && operand.text != "$noreg") {
        return unread();
    }
    Instruction { opcode, operands, memory, span }
}

fn operand<'a>(word: &'a str, is_def: bool, text: &'a str, dump: &Dump<'a>) -> Operand<'a> {
    let whole = span_in(text, word);
    let mut operand = Operand {
        kind: Kind::Other,
        text: word,
        span: whole,
        whole,
        is_def,
        is_implicit: false,
        is_undef: false,
        is_dead: false,
        is_early_clobber: false,
        tied_to: None,
    };
    while let Some((flag, rest)) = operand.text.split_once(' ') {
        match flag {
            "implicit" => operand.is_implicit = true,
            "implicit-def" => (operand.is_implicit, operand.is_def) = (true, true),
            "def" => operand.is_def = true,
            "undef" => operand.is_undef = true,
            "dead" => operand.is_dead = true,
            "early-clobber" => operand.is_early_clobber = true,
            "killed" | "renamable" | "internal" | "debug-use" => {}
            _ => break,
        }
        operand.text = rest.trim_start();
    }
    let word = operand.text;
    let (name, rest) = word.split_at(word.find([':', '(', ' ']).unwrap_or(word.len()));
    operand.kind = match (name.strip_prefix('%'), name.strip_prefix('$')) {
        (Some(own), _) if let Some(number) = own.strip_prefix("bb.").and_then(leading_number) => {
            Kind::Block(number)
        }
        (Some(own), _) if let Some(number) = own.strip_prefix("stack.").and_then(leading_number) => {
            Kind::Stack(number)
        }
        (Some(own), _) if !is_other_reference(own) => {
            let (name, subregister) = own.split_once('.').unwrap_or((own, ""));
            let written = rest.strip_prefix(':').and_then(|rest| rest.split('(').next());
            let class = written.or_else(|| dump.classes.get(name).copied()).unwrap_or_default();
            Kind::Virtual { name, subregister, class }
        }
        (_, Some(own)) if own != "noreg" && own.starts_with(char::is_alphabetic) => Kind::Physical(own),
        _ if word.starts_with("<regmask")
            || word.starts_with("CustomRegMask")
            || word.starts_with("csr_") =>
        {
            Kind::Mask
        }
        _ if word.starts_with("amdgpu_") && word.ends_with("regs") => Kind::Mask,
        _ => Kind::Other,
    };
    if operand.is_register() {
        operand.text = name;
        operand.tied_to =
            rest.split_once("tied-def ").and_then(|tie| u8::try_from(leading_number(tie.1)?).ok());
    }
    operand.span = span_in(text, operand.text);
    operand
}
