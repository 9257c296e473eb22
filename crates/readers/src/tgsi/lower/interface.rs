//! What a program says about the shader's inputs and results.

use regscope_ir::tree::Program;
use regscope_ir::{Fragment, Workgroup};
use rustc_hash::FxHashSet;

use super::storage::{Storage, name};
use crate::tgsi::syntax::{File, Register};

impl Storage<'_> {
    pub fn describe_interface(&self, program: &mut Program) {
        let is_input = |register: &Register| matches!(register.file, File::Input | File::SystemValue);
        let read = self.vars.iter().filter(|((register, _), _)| is_input(register));
        let body = &mut program.functions[0].body;
        body.params = read.map(|(_, &var)| var.into()).collect();
        body.params_span = self.declarations.inputs_span.unwrap_or_default();

        program.result_names = self.outputs.iter().copied().map(name).collect();
        let loaded: FxHashSet<&String> = program.symbols.values().collect();
        program.unread_inputs = (self.declarations.registers.keys())
            .filter(|register| is_input(register) || register.file == File::Constant)
            .flat_map(|&register| self.instances(register))
            .flat_map(|register| (0..4).map(move |channel| (register, channel)))
            .filter(|component| !self.vars.contains_key(component))
            .map(name)
            .filter(|name| !loaded.contains(name))
            .collect();
        program.fragment = self.fragment();
        // TGSI does not say how much shared memory a workgroup has.
        let lanes = self.declarations.properties.workgroup_lanes;
        program.workgroup =
            lanes.filter(|&lanes| lanes > 0).map(|lanes| Workgroup { lanes, shared_bytes: 0 });
    }

    fn fragment(&self) -> Fragment {
        let (declarations, properties) = (self.declarations, &self.declarations.properties);
        let vector = |file, semantic| {
            declarations.with_semantic(file, semantic).map(|register| name((register, 0)).replace(".x", ""))
        };
        let position = vector(File::Input, "POSITION").or_else(|| vector(File::SystemValue, "POSITION"));
        let is_upper_left = !properties.origin_is_lower_left;
        Fragment {
            // A driver prints the origin only where there is a position. Others are drawn as OpenGL would.
            y_runs_down: position.is_some() && is_upper_left,
            position,
            is_upper_left,
            has_integer_centres: properties.has_integer_centres,
            helper: declarations
                .with_semantic(File::SystemValue, "HELPER_INVOCATION")
                .map(|register| name((register, 0))),
            colour: vector(File::Output, "COLOR"),
            ..Fragment::default()
        }
    }
}
