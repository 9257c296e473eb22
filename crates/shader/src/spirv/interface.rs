//! Makes the inputs, results and uniforms of Vulkan and OpenGL modules into what naga reads.

use naga::{Expression, Statement, StructMember, Type, TypeInner};
use rspirv::spirv::{BuiltIn, Decoration, Op, StorageClass};
use rustc_hash::{FxHashMap, FxHashSet};

use super::grammar::{read_string, string_words};
use super::{Instruction, Module};

/// Built-ins that naga does not know, or only as inputs. They pass as ordinary variables.
fn is_unknown_to_naga(built_in: u32) -> bool {
    use BuiltIn::*;
    let unknown = [
        VertexId,
        InstanceId,
        Layer,
        ViewportIndex,
        SamplePosition,
        HelperInvocation,
        DeviceIndex,
        FragStencilRefEXT,
    ];
    unknown.iter().any(|&unknown| unknown as u32 == built_in)
}

/// Gives a location to each input and result that has none, since naga drops or refuses those.
pub fn locate_all(module: &mut Module) {
    let (mut located, mut member_counts, mut pointees) =
        (FxHashSet::default(), FxHashMap::default(), FxHashMap::default());
    let location = Decoration::Location as u32;
    let mut added = Vec::new();
    for Instruction { op, words, .. } in &mut module.instructions {
        match (*op, &mut words[..]) {
            (Op::Decorate | Op::MemberDecorate, [target @ .., decoration, value])
                if *decoration == location || *decoration == Decoration::BuiltIn as u32 =>
            {
                if *decoration != location && is_unknown_to_naga(*value) {
                    *decoration = location;
                }
                located.insert(target.to_vec());
            }
            (Op::TypeStruct, [id, members @ ..]) => _ = member_counts.insert(*id, members.len() as u32),
            (Op::TypePointer, &mut [id, _, pointee]) => _ = pointees.insert(id, pointee),
            (Op::Variable, &mut [ty, id, class, ..])
                if class == StorageClass::Input as u32 || class == StorageClass::Output as u32 =>
            {
                let block =
                    pointees.get(&ty).and_then(|pointee| Some((*pointee, *member_counts.get(pointee)?)));
                let targets = match block.filter(|_| class == StorageClass::Output as u32) {
                    Some((block, members)) => (0..members).map(|member| vec![block, member]).collect(),
                    None => vec![vec![id]],
                };
                added.extend(targets.into_iter().filter(|target| located.insert(target.clone())));
            }
            _ => {}
        }
    }
    module.declare(added.into_iter().zip(0..).map(|(target, number)| {
        (
            if target.len() == 1 { Op::Decorate } else { Op::MemberDecorate },
            [target, vec![location, number]].concat(),
        )
    }));
}

/// OpenGL's loose uniforms share a storage class with textures, which naga keeps to textures.
pub fn reclassify_loose_uniforms(module: &mut Module) {
    let mut opaque = FxHashSet::default();
    let loose = StorageClass::UniformConstant as u32;
    for Instruction { op, words, .. } in &mut module.instructions {
        match (*op, &mut words[..]) {
            (Op::TypeImage | Op::TypeSampler | Op::TypeSampledImage, [id, ..]) => _ = opaque.insert(*id),
            (Op::TypeArray | Op::TypeRuntimeArray, [id, inner, ..]) | (Op::TypePointer, [id, _, inner])
                if opaque.contains(inner) =>
            {
                opaque.insert(*id);
            }
            (Op::TypePointer, [_, class, _]) if *class == loose => *class = StorageClass::Uniform as u32,
            (Op::Variable, [ty, _, class, ..]) if *class == loose && !opaque.contains(ty) => {
                *class = StorageClass::Uniform as u32;
                // Only the host sets a uniform.
                words.truncate(3);
            }
            _ => {}
        }
    }
}

/// naga can only sample from an array of textures, so one at a constant index becomes a variable.
/// Textures are all that is left in their storage class.
pub fn split_texture_arrays(module: &mut Module) {
    let (mut names, mut constants, mut arrays) =
        (FxHashMap::default(), FxHashMap::default(), FxHashSet::default());
    let (class, mut variables, mut new_names) =
        (StorageClass::UniformConstant as u32, Vec::new(), Vec::new());
    module.instructions.retain(|&Instruction { op, ref words, span }| {
        match (op, &words[..]) {
            (Op::Name, [id, name @ ..]) => _ = names.insert(*id, read_string(name).0),
            (Op::Constant, &[_, id, value]) => _ = constants.insert(id, value),
            (Op::Variable, &[_, id, own]) if own == class => _ = arrays.insert(id),
            (Op::AccessChain, &[ty, id, array, index])
                if arrays.contains(&array)
                    && let Some(index) = constants.get(&index) =>
            {
                let stem = names.get(&array).cloned().unwrap_or_else(|| format!("textures{array}"));
                new_names.push(Instruction {
                    op: Op::Name,
                    words: [vec![id], string_words(&format!("{stem}.{index}"))].concat(),
                    span,
                });
                variables.push(Instruction { op: Op::Variable, words: vec![ty, id, class], span });
                return false;
            }
            _ => {}
        }
        true
    });
    module.insert_before(|op| op == Op::Function, variables);
    module.insert_before(|op| !matches!(op, Op::ExtInstImport | Op::MemoryModel | Op::EntryPoint), new_names);
}

/// naga's entry points return the output variables without their names. This puts those back.
pub fn name_results(module: &mut naga::Module) {
    let span = naga::Span::UNDEFINED;
    for function in module.entry_points.iter_mut().map(|entry| &mut entry.function) {
        let (Some(result), Some(&Statement::Return { value: Some(value) })) =
            (&mut function.result, function.body.last())
        else {
            continue;
        };
        let (mut members, components) = match (&module.types[result.ty].inner, &function.expressions[value]) {
            (TypeInner::Struct { members, .. }, Expression::Compose { components, .. }) => {
                (members.clone(), components.clone())
            }
            _ => (
                vec![StructMember { name: None, ty: result.ty, binding: result.binding.clone(), offset: 0 }],
                vec![value],
            ),
        };
        for (member, &component) in members.iter_mut().zip(&components) {
            if let Expression::Load { pointer } = function.expressions[component]
                && let Expression::GlobalVariable(global) = function.expressions[pointer]
            {
                member.name.clone_from(&module.global_variables[global].name);
            }
        }
        let ty =
            module.types.insert(Type { name: None, inner: TypeInner::Struct { members, span: 0 } }, span);
        *result = naga::FunctionResult { ty, binding: None };
        let named = function.expressions.append(Expression::Compose { ty, components }, span);
        function.body.cull(function.body.len() - 1..);
        function.body.push(Statement::Emit(naga::Range::new_from_bounds(named, named)), span);
        function.body.push(Statement::Return { value: Some(named) }, span);
    }
}
