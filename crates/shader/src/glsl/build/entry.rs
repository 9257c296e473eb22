//! The entry point. GLSL's inputs and results are globals, and naga's are arguments and a returned
//! structure, so it copies the inputs, gives the other globals their values, calls `main`, and collects.

use naga::{Binding, Expression, GlobalVariable, Handle, Interpolation, ShaderStage, Statement};
use regscope_ir::{Error, Result, Span};

use super::function::Parameter;
use super::global::Storage;
use super::types::{FLOAT, INT, Kind, Type};
use super::{Builder, predefined};
use crate::glsl::syntax::Qualifiers;

struct Connection {
    global: Handle<GlobalVariable>,
    binding: Binding,
    /// Where it starts within its location.
    component: i64,
    span: Span,
}

#[derive(Default)]
struct Side {
    connections: Vec<Connection>,
    next_location: u32,
}

#[derive(Default)]
pub struct Interface {
    inputs: Side,
    outputs: Side,
    workgroup_size: [Option<u32>; 3],
}

impl Builder {
    pub(super) fn connect(
        &mut self,
        global: Handle<GlobalVariable>,
        is_output: bool,
        qualifiers: &Qualifiers,
    ) -> Result<()> {
        let location =
            qualifiers.layout_value("location").map(|value| self.constant_integer(value)).transpose()?;
        let component =
            qualifiers.layout_value("component").map_or(Ok(0), |value| self.constant_integer(value))?;
        let built_in = self.module.global_variables[global].name.as_deref().and_then(predefined::meaning);
        let side = if is_output { &mut self.interface.outputs } else { &mut self.interface.inputs };
        let binding = built_in.map(Binding::BuiltIn).unwrap_or_else(|| {
            let location = location.map_or(side.next_location, |location| location as u32);
            side.next_location = location.saturating_add(1);
            let interpolation =
                Some(if qualifiers.has("flat") { Interpolation::Flat } else { Interpolation::Perspective });
            Binding::Location {
                location,
                interpolation,
                sampling: None,
                blend_src: None,
                per_primitive: false,
            }
        });
        side.connections.push(Connection { global, binding, component, span: self.span });
        Ok(())
    }

    /// `layout(…) in;` and the like. Only the size of a workgroup matters to the code.
    pub(super) fn stage_layout(&mut self, qualifiers: &Qualifiers) -> Result<()> {
        let is_for_primitives = |key: &str| {
            matches!(key, "max_vertices" | "vertices" | "triangles" | "points" | "lines" | "quads")
        };
        if let Some((key, _)) = qualifiers.layout.iter().find(|(key, _)| is_for_primitives(&key.text)) {
            return key.refuse(format!("`{key}`: geometry and tessellation shaders are not supported"));
        }
        for (axis, key) in ["local_size_x", "local_size_y", "local_size_z"].into_iter().enumerate() {
            let Some(size) = qualifiers.layout_value(key) else { continue };
            self.span = size.span;
            self.require_stage(ShaderStage::Compute, key)?;
            match u32::try_from(self.constant_integer(size)?) {
                Ok(size @ 1..) => self.interface.workgroup_size[axis] = Some(size),
                _ => return self.refuse("a workgroup's size must be positive"),
            }
        }
        Ok(())
    }

    pub(super) fn workgroup_size(&self) -> [u32; 3] {
        self.interface
            .workgroup_size
            .map(|size| size.unwrap_or(u32::from(self.stage == ShaderStage::Compute)))
    }

    pub(super) fn entry_point(&mut self) -> Result<()> {
        self.call_main()?;
        self.functions.check_calls()?;
        self.return_outputs();
        let rest = std::mem::take(&mut self.frame.function.body);
        self.copy_inputs();
        self.frame.function.body.extend_block(rest);
        let entry = naga::EntryPoint {
            name: "main".to_owned(),
            stage: self.stage,
            early_depth_test: None,
            workgroup_size: self.workgroup_size(),
            workgroup_size_overrides: None,
            function: std::mem::take(&mut self.frame.function),
            mesh_info: None,
            task_payload: None,
            incoming_ray_payload: None,
        };
        self.module.entry_points.push(entry);
        Ok(())
    }

    fn call_main(&mut self) -> Result<()> {
        if let Some(main) = self.functions.exact("main", &[]) {
            self.span = self.functions.signatures[main].name.span;
            self.invoke(main, Vec::new());
            return Ok(());
        }
        let (vec2, vec3, vec4) = (Kind::Float.vector(2), Kind::Float.vector(3), Kind::Float.vector(4));
        let shadertoy_mains = [
            ("mainImage", vec![vec4.clone(), vec2.clone()]),
            ("mainCubemap", vec![vec4, vec2, vec3.clone(), vec3]),
            ("mainSound", vec![INT, FLOAT]),
            ("mainSound", vec![FLOAT]),
        ];
        match shadertoy_mains.iter().find_map(|(name, types)| self.functions.exact(name, types)) {
            Some(main) => self.call_shadertoy(main),
            None => Err(Error::new(
                "the shader has neither `void main()` nor `void mainImage(out vec4, in vec2)`",
            )),
        }
    }

    /// The inputs and the colour take the names that the user gave the parameters.
    fn call_shadertoy(&mut self, main: usize) -> Result<()> {
        let signature = &self.functions.signatures[main];
        self.span = signature.name.span;
        let (mut arguments, plain) = (Vec::new(), Qualifiers::default());
        for Parameter { name, ty, writes, .. } in signature.parameters.clone() {
            let name = name.as_ref().map(|name| &*name.text);
            if writes != (ty == Kind::Float.vector(4)) {
                return self.refuse("in Shadertoy the colour is an `out` parameter, and no other is");
            }
            arguments.push(if writes {
                let colour = self.stored(name.or(Some("fragColor")), &ty, Storage::Output, &plain)?;
                self.append(Expression::GlobalVariable(colour))
            } else if ty == Kind::Float.vector(2) {
                let pixel = self.built_in_value("gl_FragCoord")?;
                let pixel = self.scalars(&pixel);
                self.vector(&pixel[..2]).handle
            } else {
                let input = self.stored(name, &ty, Storage::Input, &plain)?;
                let pointer = self.append(Expression::GlobalVariable(input));
                self.append(Expression::Load { pointer })
            });
        }
        let returned = self.invoke(main, arguments);
        if returned.ty != Type::Void {
            let sound = self.stored(Some("sound"), &returned.ty, Storage::Output, &plain)?;
            let pointer = self.append(Expression::GlobalVariable(sound));
            self.push(Statement::Store { pointer, value: returned.handle });
        }
        Ok(())
    }

    fn copy_inputs(&mut self) {
        for (position, Connection { global, binding, span, .. }) in
            (0..).zip(std::mem::take(&mut self.interface.inputs.connections))
        {
            self.span = span;
            let GlobalVariable { name, ty, .. } = self.module.global_variables[global].clone();
            self.frame.function.arguments.push(naga::FunctionArgument { name, ty, binding: Some(binding) });
            let pointer = self.append(Expression::GlobalVariable(global));
            let value = self.append(Expression::FunctionArgument(position));
            self.push(Statement::Store { pointer, value });
        }
    }

    fn return_outputs(&mut self) {
        let (mut members, mut components, mut offset) = (Vec::new(), Vec::new(), 0u32);
        let mut outputs = std::mem::take(&mut self.interface.outputs.connections);
        if self.stage == ShaderStage::Fragment {
            // The colour comes first, whatever the shader mentions first.
            outputs.sort_by_key(|output| match output.binding {
                Binding::Location { location, .. } => (location, output.component),
                Binding::BuiltIn(_) => (u32::MAX, 0),
            });
        }
        for Connection { global, binding, span, .. } in outputs {
            let GlobalVariable { name, ty, .. } = self.module.global_variables[global].clone();
            members.push(naga::StructMember { name, ty, binding: Some(binding), offset });
            offset = offset.saturating_add(self.module.types[ty].inner.size(self.module.to_ctx()));
            components.push(self.at(span, |builder| {
                let pointer = builder.append(Expression::GlobalVariable(global));
                builder.append(Expression::Load { pointer })
            }));
        }
        let value = (!members.is_empty()).then(|| {
            let inner = naga::TypeInner::Struct { members, span: offset };
            let ty = self.module.types.insert(naga::Type { name: None, inner }, naga::Span::UNDEFINED);
            self.frame.function.result = Some(naga::FunctionResult { ty, binding: None });
            self.append(Expression::Compose { ty, components })
        });
        self.push(Statement::Return { value });
    }
}
