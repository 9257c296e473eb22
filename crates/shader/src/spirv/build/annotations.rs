//! The names, decorations and execution modes, which come before what they describe.

use rspirv::spirv::{Decoration, ExecutionMode, Op};
use rustc_hash::FxHashMap;

use crate::spirv::grammar::read_string;
use crate::spirv::{Id, Instruction};

/// An id, or a member of the struct type with that id.
pub type Target = (Id, Option<u32>);

#[derive(Default)]
pub struct Annotations<'a> {
    names: FxHashMap<Target, &'a [u32]>,
    decorations: FxHashMap<(Target, u32), &'a [u32]>,
    /// By the entry point's function and the mode.
    modes: FxHashMap<(Id, u32), &'a [u32]>,
}

pub fn is_annotation(op: Op) -> bool {
    use Op::*;
    matches!(op, Name | MemberName | ExecutionMode | ExecutionModeId)
        || matches!(op, Decorate | DecorateId | DecorateString | MemberDecorate | MemberDecorateString)
}

impl<'a> Annotations<'a> {
    pub fn of(instructions: &'a [Instruction]) -> Self {
        let mut all = Annotations::default();
        for Instruction { op, words, .. } in instructions {
            match (op, &words[..]) {
                (Op::Name, [id, name @ ..]) => all.names.insert((*id, None), name),
                (Op::MemberName, [id, member, name @ ..]) => all.names.insert((*id, Some(*member)), name),
                (Op::Decorate, [id, kind, rest @ ..]) => all.decorations.insert(((*id, None), *kind), rest),
                (Op::MemberDecorate, [id, member, kind, rest @ ..]) => {
                    all.decorations.insert(((*id, Some(*member)), *kind), rest)
                }
                (Op::ExecutionMode | Op::ExecutionModeId, [id, mode, rest @ ..]) => {
                    all.modes.insert((*id, *mode), rest)
                }
                _ => None,
            };
        }
        all
    }

    /// DXC's names, such as `in.var.TEXCOORD0` and `$Globals`, become those that the HLSL has.
    pub fn name(&self, target: Target) -> Option<String> {
        let name = read_string(self.names.get(&target)?).0;
        let prefixes = ["in.var.", "out.var.", "param.var.", "$Globals"];
        let short = prefixes.iter().find_map(|prefix| name.strip_prefix(prefix)).unwrap_or(&name);
        // glslang appends a function's signature.
        short.split('(').next().filter(|stem| !stem.is_empty()).map(str::to_owned)
    }

    pub fn has(&self, target: Target, decoration: Decoration) -> bool {
        self.decorations.contains_key(&(target, decoration as u32))
    }

    /// The operand of a decoration such as `Location 2`.
    pub fn number(&self, target: Target, decoration: Decoration) -> Option<u32> {
        self.decorations.get(&(target, decoration as u32))?.first().copied()
    }

    /// The operands of an execution mode, if the entry point has it.
    pub fn mode(&self, function: Id, mode: ExecutionMode) -> Option<&'a [u32]> {
        self.modes.get(&(function, mode as u32)).copied()
    }
}
