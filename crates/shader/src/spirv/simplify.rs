//! Drops what means nothing to a back end, and spells out the instructions that naga lacks.

use regscope_core::limits::{INSTRUCTIONS, NESTING, too_deep};
use regscope_core::{Error, Result};
use rspirv::spirv::{Decoration, ExecutionModel, FunctionControl, Op};
use rustc_hash::FxHashMap;

use super::grammar::{GLSL_SET, read_string, string_words};
use super::{Instruction, Module};

/// naga refuses many of these outright, whether or not the code needs them.
pub fn drop_remarks(module: &mut Module) -> Result<()> {
    use Decoration::*;
    // `layout` has noted those that place a member.
    let is_needed = |decoration: u32| {
        let needed = [BuiltIn, Location, DescriptorSet, Binding, BufferBlock, ArrayStride, NonWritable];
        needed.iter().any(|&needed| needed as u32 == decoration)
    };
    let (mut sets, mut kept) = (FxHashMap::default(), Vec::new());
    for instruction in std::mem::take(&mut module.instructions) {
        let Instruction { op, ref words, span } = instruction;
        let is_kept = match op {
            Op::Capability | Op::Extension | Op::ExecutionMode | Op::ExecutionModeId | Op::Nop => false,
            Op::Source | Op::SourceContinued | Op::SourceExtension | Op::String | Op::ModuleProcessed => {
                false
            }
            Op::Line | Op::NoLine | Op::DecorateId | Op::DecorateString | Op::MemberDecorateString => false,
            Op::Decorate => is_needed(words[1]),
            Op::MemberDecorate => is_needed(words[2]),
            Op::ExtInstImport => sets.entry(words[0]).or_insert(read_string(&words[1..]).0) == GLSL_SET,
            Op::ExtInst => match sets.get(&words[2]).map_or("", String::as_str) {
                GLSL_SET => true,
                set if set.starts_with("NonSemantic.") || set.contains("DebugInfo") => false,
                set => return Err(Error::at(span, format!("the instruction set `{set}` is not supported"))),
            },
            Op::EntryPoint => match ExecutionModel::from_u32(words[0]) {
                Some(ExecutionModel::Vertex | ExecutionModel::Fragment | ExecutionModel::GLCompute)
                | None => true,
                Some(model) => return Err(Error::at(span, format!("`{model:?}` shaders are not supported"))),
            },
            _ => true,
        };
        kept.extend(is_kept.then_some(instruction));
    }
    module.instructions = kept;
    Ok(())
}

/// DXC's names, such as `in.var.TEXCOORD0` and `$Globals`, become those that the HLSL has.
pub fn shorten_names(module: &mut Module) {
    for Instruction { words, .. } in
        module.instructions.iter_mut().filter(|instruction| instruction.op == Op::Name)
    {
        let name = read_string(&words[1..]).0;
        let short = ["in.var.", "out.var.", "param.var.", "$Globals"]
            .iter()
            .find_map(|prefix| name.strip_prefix(prefix));
        // glslang appends a function's signature.
        let short = short.unwrap_or(&name).split('(').next().unwrap_or_default();
        words.splice(1.., string_words(short));
    }
}

/// naga recurses into each structured construct.
pub fn check_nesting(module: &Module) -> Result<()> {
    let mut merges = Vec::new();
    for Instruction { op, words, span } in &module.instructions {
        match op {
            Op::SelectionMerge | Op::LoopMerge if merges.len() == NESTING => {
                return Err(too_deep(*span));
            }
            Op::SelectionMerge | Op::LoopMerge => merges.push(words[0]),
            Op::Label => merges.retain(|&merge| merge != words[0]),
            _ => {}
        }
    }
    Ok(())
}

/// A demotion is a `discard` that does not end its block, so it becomes a call to one that does.
pub fn unify_discards(module: &mut Module) {
    let void = module
        .instructions
        .iter()
        .find(|instruction| instruction.op == Op::TypeVoid)
        .map_or(0, |void| void.words[0]);
    let [signature, function, label] = std::array::from_fn(|_| module.new_id());
    let mut is_called = false;
    for index in 0..module.instructions.len() {
        let (op, words) = match module.instructions[index].op {
            Op::TerminateInvocation => (Op::Kill, Vec::new()),
            Op::DemoteToHelperInvocation => (Op::FunctionCall, vec![void, module.new_id(), function]),
            _ => continue,
        };
        is_called |= op == Op::FunctionCall;
        module.instructions[index] = Instruction { op, words, span: module.instructions[index].span };
    }
    if is_called {
        let definition = [
            (Op::TypeFunction, vec![signature, void]),
            (Op::Function, vec![void, function, FunctionControl::NONE.bits(), signature]),
            (Op::Label, vec![label]),
            (Op::Kill, Vec::new()),
            (Op::FunctionEnd, Vec::new()),
        ];
        module.insert_before(|op| op == Op::Function, definition.map(Instruction::added));
    }
}

/// `OpCopyLogical` converts between types that differ only in layout, as DXC and Slang do for every
/// struct that they take from a buffer. It becomes a copy of each part.
pub fn expand_logical_copies(module: &mut Module) -> Result<()> {
    if !module.instructions.iter().any(|instruction| instruction.op == Op::CopyLogical) {
        return Ok(());
    }
    // Each aggregate type's parts, as a list and a count: an array's list has one type.
    let mut parts: FxHashMap<u32, (Vec<u32>, u32)> = FxHashMap::default();
    let (mut types, mut constants) = (FxHashMap::default(), FxHashMap::default());
    for instruction in std::mem::take(&mut module.instructions) {
        let Instruction { op, ref words, span } = instruction;
        match (op, &words[..]) {
            (Op::Constant, &[_, id, value]) => _ = constants.insert(id, value),
            (Op::TypeStruct, [id, members @ ..]) => {
                _ = parts.insert(*id, (members.to_vec(), members.len() as u32))
            }
            (Op::TypeArray, &[id, element, len]) => {
                _ = parts.insert(id, (vec![element], constants.get(&len).copied().unwrap_or(0)))
            }
            (_, &[ty, id, ..]) if parts.contains_key(&ty) => _ = types.insert(id, ty),
            _ => {}
        }
        let (Op::CopyLogical, &[to, result, source]) = (op, &words[..]) else {
            module.instructions.push(instruction);
            continue;
        };
        // Made backwards: a whole comes after its parts, which come after what they are taken from.
        let (mut extracts, mut constructs) = (Vec::new(), Vec::new());
        let mut pending = vec![(to, result, types.get(&source).copied().unwrap_or(to), source)];
        while let Some((to, result, from, source)) = pending.pop() {
            let (Some((new_types, count)), Some((old_types, _))) =
                (parts.get(&to), parts.get(&from).filter(|_| from != to))
            else {
                constructs.push((Op::CopyObject, vec![to, result, source]));
                continue;
            };
            if module.instructions.len() + extracts.len() + *count as usize > INSTRUCTIONS
                || old_types.is_empty() && *count > 0
            {
                return Err(Error::at(span, "this copy is too large, or its types do not match"));
            }
            let mut construct = vec![to, result];
            for index in 0..*count {
                let part = |types: &[u32]| types[index as usize % types.len()];
                let (old, new) = (module.new_id(), module.new_id());
                extracts.push((Op::CompositeExtract, vec![part(old_types), old, source, index]));
                pending.push((part(new_types), new, part(old_types), old));
                construct.push(new);
            }
            constructs.push((Op::CompositeConstruct, construct));
        }
        let steps = extracts.into_iter().chain(constructs.into_iter().rev());
        module.instructions.extend(steps.map(|(op, words)| Instruction { op, words, span }));
    }
    Ok(())
}
