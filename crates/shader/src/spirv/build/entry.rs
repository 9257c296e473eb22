//! Entry points. SPIR-V's inputs and results are variables, and naga's are arguments and a returned
//! struct, so each gets a function that copies the inputs, calls the module's own, and collects.

use std::collections::BTreeMap;

use naga::{
    Binding, BuiltIn, Expression, GlobalVariable, Handle, ShaderStage, Statement, StructMember, TypeInner,
};
use regscope_ir::{Error, Fragment, Result, Span};
use rspirv::spirv::{self, Decoration, ExecutionMode, ExecutionModel, Op};
use rustc_hash::{FxHashMap, FxHashSet};

use super::Builder;
use super::annotations::Target;
use crate::spirv::grammar::read_string;
use crate::spirv::{Id, Instruction};

pub struct Entry<'a> {
    stage: ShaderStage,
    pub function: Id,
    name: String,
    variables: &'a [Id],
    pub span: Span,
}

/// An input or output variable.
#[derive(Clone, Copy)]
struct Port {
    id: Id,
    global: Handle<GlobalVariable>,
    is_output: bool,
}

#[derive(Default)]
pub struct Interface {
    ports: BTreeMap<Id, Port>,
    /// The variables that code mentions, with the member if it picks one.
    used: FxHashSet<(Handle<GlobalVariable>, Option<u32>)>,
    /// The constant that is decorated as such. It outranks the execution modes.
    pub workgroup_size: Option<Vec<u32>>,
}

impl Interface {
    pub fn note(&mut self, id: Id, global: Handle<GlobalVariable>, is_output: bool) {
        self.ports.insert(id, Port { id, global, is_output });
    }

    pub fn note_use(&mut self, global: Handle<GlobalVariable>, member: Option<u32>) {
        self.used.insert((global, member));
    }
}

pub fn entries(instructions: &[Instruction]) -> Result<Vec<Entry<'_>>> {
    let mut entries = Vec::new();
    for &Instruction { ref words, span, .. } in instructions.iter().filter(|each| each.op == Op::EntryPoint) {
        let stage = match ExecutionModel::from_u32(words[0]) {
            Some(ExecutionModel::Vertex) => ShaderStage::Vertex,
            Some(ExecutionModel::Fragment) => ShaderStage::Fragment,
            Some(ExecutionModel::GLCompute) => ShaderStage::Compute,
            Some(model) => return Err(Error::at(span, format!("`{model:?}` shaders are not supported"))),
            None => return Err(Error::at(span, "this is no execution model")),
        };
        let (name, len) = read_string(&words[2..]);
        entries.push(Entry { stage, function: words[1], name, variables: &words[2 + len..], span });
    }
    if entries.is_empty() {
        return Err(Error::new("the module has no `OpEntryPoint`"));
    }
    Ok(entries)
}

/// Those that naga does not know pass as ordinary inputs and results.
fn naga_built_in(built_in: spirv::BuiltIn) -> Option<BuiltIn> {
    use spirv::BuiltIn::*;
    Some(match built_in {
        Position | FragCoord => BuiltIn::Position { invariant: false },
        PointSize => BuiltIn::PointSize,
        ClipDistance => BuiltIn::ClipDistances,
        CullDistance => BuiltIn::CullDistance,
        VertexIndex => BuiltIn::VertexIndex,
        InstanceIndex => BuiltIn::InstanceIndex,
        PointCoord => BuiltIn::PointCoord,
        FrontFacing => BuiltIn::FrontFacing,
        FragDepth => BuiltIn::FragDepth,
        PrimitiveId => BuiltIn::PrimitiveIndex,
        SampleId => BuiltIn::SampleIndex,
        SampleMask => BuiltIn::SampleMask,
        GlobalInvocationId => BuiltIn::GlobalInvocationId,
        LocalInvocationId => BuiltIn::LocalInvocationId,
        LocalInvocationIndex => BuiltIn::LocalInvocationIndex,
        WorkgroupId => BuiltIn::WorkGroupId,
        NumWorkgroups => BuiltIn::NumWorkGroups,
        NumSubgroups => BuiltIn::NumSubgroups,
        SubgroupId => BuiltIn::SubgroupId,
        SubgroupSize => BuiltIn::SubgroupSize,
        SubgroupLocalInvocationId => BuiltIn::SubgroupInvocationId,
        _ => return None,
    })
}

impl Builder<'_> {
    pub(super) fn entry_points(&mut self, entries: &[Entry]) -> Result<()> {
        // A variable that was added to the text and not to an entry point's list belongs to them all.
        let listed: FxHashSet<Id> = entries.iter().flat_map(|entry| entry.variables).copied().collect();
        let used: FxHashSet<_> = self.interface.used.iter().map(|&(global, _)| global).collect();
        let is_forgotten = |port: &&Port| used.contains(&port.global) && !listed.contains(&port.id);
        let forgotten: Vec<Id> =
            self.interface.ports.values().filter(is_forgotten).map(|port| port.id).collect();
        entries.iter().try_for_each(|entry| self.entry_point(entry, &forgotten))
    }

    fn entry_point(&mut self, entry: &Entry, forgotten: &[Id]) -> Result<()> {
        self.span = entry.span;
        let callee = self.callee(entry.function)?;
        if !callee.parameters.is_empty() || callee.result.is_some() {
            return self.misfit(entry.function, "a function without parameters or a result");
        }
        let mut listed = FxHashSet::default();
        let variables = entry.variables.iter().chain(forgotten).filter(|&&id| listed.insert(id));
        let ports = variables.filter_map(|id| self.interface.ports.get(id).copied());
        let (outputs, inputs): (Vec<Port>, Vec<Port>) = ports.partition(|port| port.is_output);
        for (port, position) in inputs.into_iter().zip(0..) {
            let (pointer, ty) = self.move_to(port);
            let (name, binding) = self.name_and_binding((port.id, None), position);
            self.frame.function.arguments.push(naga::FunctionArgument { name, ty, binding: Some(binding) });
            let value = self.append(Expression::FunctionArgument(position));
            self.push(Statement::Store { pointer, value });
        }
        self.span = entry.span;
        self.push(Statement::Call { function: callee.handle, arguments: Vec::new(), result: None });
        self.return_outputs(&outputs)?;
        self.require_room(0)?;
        self.module.entry_points.push(naga::EntryPoint {
            name: entry.name.clone(),
            stage: entry.stage,
            early_depth_test: None,
            workgroup_size: self.workgroup_size(entry),
            workgroup_size_overrides: None,
            function: std::mem::take(&mut self.frame).function,
            mesh_info: None,
            task_payload: None,
            incoming_ray_payload: None,
        });
        Ok(())
    }

    /// What follows belongs to the variable's declaration. It gives a pointer to it, and its type.
    fn move_to(&mut self, port: Port) -> (Handle<Expression>, Handle<naga::Type>) {
        let globals = &self.module.global_variables;
        let (span, ty) = (globals.get_span(port.global), globals[port.global].ty);
        self.span = span.to_range().map_or(self.span, Span::new);
        (self.append(Expression::GlobalVariable(port.global)), ty)
    }

    /// `position` stands in for a location that is missing.
    fn name_and_binding(&self, target: Target, position: u32) -> (Option<String>, Binding) {
        let name = self.annotations.name(target);
        let built_in =
            self.annotations.number(target, Decoration::BuiltIn).and_then(spirv::BuiltIn::from_u32);
        if let Some(known) = built_in.and_then(naga_built_in) {
            return (name, Binding::BuiltIn(known));
        }
        let location = self.annotations.number(target, Decoration::Location).unwrap_or(position);
        let binding = Binding::Location {
            location,
            interpolation: self
                .annotations
                .has(target, Decoration::Flat)
                .then_some(naga::Interpolation::Flat),
            sampling: None,
            blend_src: None,
            per_primitive: false,
        };
        (name.or_else(|| built_in.map(|built_in| format!("gl_{built_in:?}"))), binding)
    }

    fn return_outputs(&mut self, outputs: &[Port]) -> Result<()> {
        let (mut members, mut components) = (Vec::new(), Vec::new());
        for &port in outputs {
            let (pointer, ty) = self.move_to(port);
            let whole = self.emit(Expression::Load { pointer }, ty);
            let mut results = Vec::new();
            match self.struct_id(ty) {
                None => results.push(((port.id, None), whole)),
                Some(block) => {
                    self.require_room(self.part_count(ty))?;
                    for member in 0..self.part_count(ty) {
                        // `gl_PerVertex` declares all its members, whichever the shader has.
                        let is_used = |member| self.interface.used.contains(&(port.global, member));
                        let target = (block, Some(member));
                        if is_used(None)
                            || is_used(Some(member))
                            || !self.annotations.has(target, Decoration::BuiltIn)
                        {
                            results.push((target, self.part(whole, member)?));
                        }
                    }
                }
            }
            for (target, value) in results {
                let first = self.annotations.number((port.id, None), Decoration::Location);
                let position = first.zip(target.1).map(|(first, member)| first.saturating_add(member));
                let (name, binding) = self.name_and_binding(target, position.unwrap_or(members.len() as u32));
                members.push(StructMember { name, ty: value.ty, binding: Some(binding), offset: 0 });
                components.push(value);
            }
        }
        let mut value = None;
        if !members.is_empty() {
            let ty = self.intern(TypeInner::Struct { members, span: 0 });
            self.frame.function.result = Some(naga::FunctionResult { ty, binding: None });
            value = Some(self.compose(ty, &components).handle);
        }
        self.push(Statement::Return { value });
        Ok(())
    }

    /// Only OpenGL has the lower left origin, so the origin also tells which way y runs.
    pub(super) fn fragments(&self, entries: &[Entry]) -> FxHashMap<String, Fragment> {
        let mut fragments = FxHashMap::default();
        for entry in entries.iter().filter(|entry| entry.stage == ShaderStage::Fragment) {
            let has = |mode| self.annotations.mode(entry.function, mode).is_some();
            let mut fragment = if has(ExecutionMode::OriginLowerLeft) {
                Fragment::default()
            } else {
                Fragment::from_the_top()
            };
            fragment.has_integer_centres = has(ExecutionMode::PixelCenterInteger);
            fragments.insert(entry.name.clone(), fragment);
        }
        fragments
    }

    fn workgroup_size(&self, entry: &Entry) -> [u32; 3] {
        if entry.stage != ShaderStage::Compute {
            return [0; 3];
        }
        let mode = |mode| self.annotations.mode(entry.function, mode);
        let by_id = || mode(ExecutionMode::LocalSizeId)?.iter().map(|&id| self.known_integer(id)).collect();
        let size = self.interface.workgroup_size.clone().or_else(by_id);
        let size = size.as_deref().or(mode(ExecutionMode::LocalSize));
        size.and_then(|size| size.try_into().ok()).unwrap_or([1; 3])
    }
}
