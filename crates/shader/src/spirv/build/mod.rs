//! Checks the types of a module's instructions and builds its naga module, in one walk.
//!
//! The declarations are read in order, and then each function that an entry point calls. The result is as
//! well typed as the lowering needs, but keeps what SPIR-V allows and WebGPU does not.

mod annotations;
mod arithmetic;
mod atomic;
mod composite;
mod constant;
mod emit;
mod entry;
mod flow;
mod function;
mod image;
mod instruction;
mod math;
mod pointer;
mod sample;
mod scope;
mod switch;
mod types;

use naga::{Expression, GlobalVariable, Handle};
use regscope_ir::{Error, Result, Span};
use rspirv::spirv::Op;
use rustc_hash::FxHashMap;

use self::annotations::Annotations;
use self::function::{Frame, Functions};
use self::pointer::Pointer;
use self::types::{Type, Types};
use super::grammar::{GLSL_SET, read_string};
use super::{Id, Instruction, Module};
use crate::parsed::Parsed;

#[derive(Clone, Copy)]
struct Value {
    handle: Handle<Expression>,
    ty: Type,
}

/// What an id stands for, unless it is a type, a function or a label.
#[derive(Clone)]
enum Definition {
    Constant(Handle<naga::Constant>),
    Value(Value),
    /// Also a texture or a sampler, loaded or not.
    Pointer(Pointer),
    /// What `OpImageTexelPointer` gives.
    Texel {
        image: Id,
        coordinate: Id,
        sample: Id,
    },
}

struct Builder<'a> {
    text: &'a Module<'a>,
    module: naga::Module,
    annotations: Annotations<'a>,
    types: Types,
    /// The names of the extended instruction sets.
    sets: FxHashMap<Id, String>,
    /// The constants and the variables outside functions.
    globals: FxHashMap<Id, Definition>,
    known: FxHashMap<Id, constant::Known>,
    interface: entry::Interface,
    /// Samplers mean nothing to the back end, so every sample names one of these: the second if it compares.
    samplers: Vec<Handle<GlobalVariable>>,
    functions: Functions<'a>,
    frame: Frame<'a>,
    /// The instruction being read.
    span: Span,
    expression_count: usize,
}

pub fn module(text: &Module) -> Result<Parsed> {
    let has = |op| text.instructions.iter().any(|instruction| instruction.op == op);
    // naga has one statement for all three, and a kill must leave its loop.
    let demotes = has(Op::DemoteToHelperInvocation) && !has(Op::Kill) && !has(Op::TerminateInvocation);
    let mut builder = Builder {
        text,
        module: naga::Module::default(),
        annotations: Annotations::of(&text.instructions),
        types: Types::default(),
        sets: FxHashMap::default(),
        globals: FxHashMap::default(),
        known: FxHashMap::default(),
        interface: entry::Interface::default(),
        samplers: Vec::new(),
        functions: Functions::default(),
        frame: Frame::default(),
        span: Span::default(),
        expression_count: 0,
    };
    let entries = entry::entries(&text.instructions)?;
    builder.declare_samplers();
    builder.declarations()?;
    builder.module.global_expressions = std::mem::take(&mut builder.frame).function.expressions;
    for entry in &entries {
        builder.span = entry.span;
        builder.callee(entry.function)?;
    }
    builder.build_functions()?;
    builder.entry_points(&entries)?;
    let fragments = builder.fragments(&entries);
    Ok(Parsed {
        module: builder.module,
        layouts: builder.types.layouts,
        fragments,
        demotes,
        origin: Box::new(Some),
    })
}

impl Builder<'_> {
    /// Reads all that stands outside functions, and notes where the functions are.
    fn declarations(&mut self) -> Result<()> {
        let mut rest = &self.text.instructions[..];
        while let Some(instruction) = rest.first() {
            self.span = instruction.span;
            let mut len = 1;
            if instruction.op == Op::Function {
                let Some(end) = rest.iter().position(|last| last.op == Op::FunctionEnd) else {
                    return self.refuse("this function has no `OpFunctionEnd`");
                };
                self.functions.note(&rest[..end]);
                len += end;
            } else if !self.is_remark(instruction) {
                self.declaration(instruction)?;
            }
            rest = &rest[len..];
        }
        Ok(())
    }

    fn declaration(&mut self, &Instruction { op, ref words, .. }: &Instruction) -> Result<()> {
        match op {
            Op::Capability | Op::Extension | Op::MemoryModel | Op::EntryPoint => {}
            Op::ExtInstImport => _ = self.sets.insert(words[0], read_string(&words[1..]).0),
            Op::Variable => self.global_variable(words)?,
            _ if annotations::is_annotation(op) => {}
            _ if self.declare_type(op, words)? || self.declare_constant(op, words)? => {}
            _ => return self.unsupported(op),
        }
        Ok(())
    }

    /// Whether it is debug information or a hint, which changes no result.
    fn is_remark(&self, Instruction { op, words, .. }: &Instruction) -> bool {
        match op {
            Op::Nop | Op::Line | Op::NoLine | Op::String | Op::ModuleProcessed => true,
            Op::Source | Op::SourceContinued | Op::SourceExtension => true,
            Op::ExtInst | Op::ExtInstWithForwardRefsKHR => self
                .sets
                .get(&words[2])
                .is_some_and(|set| set.starts_with("NonSemantic.") || set.contains("DebugInfo")),
            _ => false,
        }
    }

    fn require_glsl_set(&self, set: Id) -> Result<()> {
        match self.sets.get(&set) {
            Some(name) if name == GLSL_SET => Ok(()),
            Some(name) => self.refuse(format!("the instruction set `{name}` is not supported")),
            None => self.misfit(set, "an instruction set"),
        }
    }

    fn refuse<T>(&self, message: impl Into<String>) -> Result<T> {
        Err(Error::at(self.span, message))
    }

    /// Refuses an operand that is not what the instruction takes.
    fn misfit<T>(&self, id: Id, wanted: &str) -> Result<T> {
        self.refuse(format!("`{}` must be {wanted}", self.spelling(id)))
    }

    fn spelling(&self, id: Id) -> &str {
        self.text.ids.get((id as usize).wrapping_sub(1)).unwrap_or(&"%?")
    }

    /// Refuses an instruction, by the name of its feature if that is one of the large ones.
    fn unsupported<T>(&self, op: Op) -> Result<T> {
        const FEATURES: [(&[&str], &str); 5] = [
            (&["GroupNonUniform", "Subgroup"], "subgroup operations"),
            (&["Cooperative"], "cooperative matrices"),
            (&["TypeRay", "RayQuery", "AccelerationStructure", "HitObject"], "ray tracing operations"),
            (&["Sparse"], "sparse textures"),
            (&["Ptr"], "operations on addresses"),
        ];
        let name = format!("{op:?}");
        self.refuse(match FEATURES.iter().find(|(parts, _)| parts.iter().any(|part| name.contains(part))) {
            Some((_, feature)) => format!("{feature} such as `Op{name}` are not supported"),
            None => format!("`Op{name}` is not supported here"),
        })
    }

    fn naga_span(&self) -> naga::Span {
        naga::Span::new(self.span.start, self.span.end)
    }
}
