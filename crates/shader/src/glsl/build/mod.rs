//! Checks the types of a syntax tree and builds its naga module, in one walk.
//!
//! The module is well typed, but keeps what GLSL allows and WebGPU does not, such as `bool` uniforms and
//! matrices as inputs.

mod access;
mod buffer;
mod call;
mod constant;
mod constructor;
mod emit;
mod entry;
mod expression;
mod function;
mod global;
mod intrinsic;
mod math;
mod open_array;
mod operator;
mod predefined;
mod statement;
mod texture;
mod texture_type;
mod type_name;
mod types;
mod unknown;

use std::collections::BTreeMap;
use std::rc::Rc;

use naga::{Expression, GlobalVariable, Handle, ShaderStage};
use regscope_ir::error::suggest;
use regscope_ir::{Error, Result, Span};

use super::shadertoy::Channels;
use super::syntax::Item;
use super::token::Token;
use crate::parsed::MemberLayouts;
pub use predefined::only_stage_with;
use types::Type;

#[derive(Clone)]
struct Value {
    handle: Handle<Expression>,
    ty: Type,
}

/// What a name stands for. Each use adds its own copy of the expression, with its own span.
#[derive(Clone)]
enum Symbol {
    /// `member` picks from a block that has no name of its own.
    Variable {
        pointer: Expression,
        member: Option<u32>,
        ty: Type,
        writable: bool,
    },
    /// A constant, a texture, or a parameter that cannot change.
    Value(Expression, Type),
    Type(Type),
}

/// The function being built. Outside the user's functions it is the entry point.
#[derive(Default)]
struct Frame {
    function: naga::Function,
    /// Its index among the signatures.
    signature: Option<usize>,
    in_loop: bool,
    in_switch: bool,
    /// Whether a constant condition rules out the code being built.
    is_dead: bool,
}

struct Builder {
    module: naga::Module,
    stage: ShaderStage,
    frame: Frame,
    /// The global scope first.
    scopes: Vec<BTreeMap<Rc<str>, Symbol>>,
    functions: function::Functions,
    interface: entry::Interface,
    buffers: buffer::Buffers,
    /// Textures and samplers that no declaration made, by name and type.
    implied: BTreeMap<(String, Handle<naga::Type>), Handle<GlobalVariable>>,
    /// The number after `#version`.
    version: u32,
    /// Only Shadertoy's shaders have them.
    channels: Option<Channels>,
    /// Where the code being built comes from.
    span: Span,
    expression_count: usize,
}

pub fn module(
    items: &[Item],
    stage: ShaderStage,
    version: u32,
    channels: Option<Channels>,
) -> Result<(naga::Module, MemberLayouts)> {
    let mut builder = Builder {
        module: naga::Module::default(),
        stage,
        frame: Frame::default(),
        scopes: vec![BTreeMap::new()],
        functions: function::Functions::default(),
        interface: entry::Interface::default(),
        buffers: buffer::Buffers::default(),
        implied: BTreeMap::new(),
        version,
        channels,
        span: Span::default(),
        expression_count: 0,
    };
    for item in items {
        builder.item(item)?;
    }
    builder.entry_point()?;
    Ok((builder.module, builder.buffers.layouts))
}

impl Builder {
    fn item(&mut self, item: &Item) -> Result<()> {
        match item {
            Item::Declaration(declaration) => self.globals(declaration),
            Item::Function(function) => self.function(function),
            Item::Block(block) => self.interface_block(block),
            Item::Defaults(qualifiers) if qualifiers.has("buffer") => {
                self.buffers.set_defaults(qualifiers);
                Ok(())
            }
            Item::Defaults(qualifiers) => self.stage_layout(qualifiers),
        }
    }

    fn refuse<T>(&self, message: impl Into<String>) -> Result<T> {
        Err(Error::at(self.span, message))
    }

    fn naga_span(&self) -> naga::Span {
        naga::Span::new(self.span.start, self.span.end)
    }

    fn at<T>(&mut self, span: Span, build: impl FnOnce(&mut Self) -> T) -> T {
        let outer = std::mem::replace(&mut self.span, span);
        let result = build(self);
        self.span = outer;
        result
    }

    fn scoped<T>(&mut self, build: impl FnOnce(&mut Self) -> T) -> T {
        self.scopes.push(BTreeMap::new());
        let result = build(self);
        self.scopes.pop();
        result
    }

    fn declare(&mut self, name: &Token, symbol: Symbol) -> Result<()> {
        match self.scopes.last_mut().and_then(|scope| scope.insert(name.text.clone(), symbol)) {
            Some(_) => name.refuse(format!("`{name}` is already declared")),
            None => Ok(()),
        }
    }

    fn symbol(&self, name: &str) -> Option<&Symbol> {
        self.scopes.iter().rev().find_map(|scope| scope.get(name))
    }

    /// Also declares a built-in variable on its first use.
    fn resolve(&mut self, name: &Token) -> Result<Symbol> {
        self.predefine(name)?;
        self.symbol(&name.text).cloned().ok_or_else(|| {
            let declared = self.scopes.iter().flat_map(|scope| scope.keys().map(|name| &**name));
            let hint = suggest(&name.text, declared.chain(predefined::names()));
            self.unknown(name, "declared", &hint)
        })
    }

    fn require_stage(&self, stage: ShaderStage, what: &str) -> Result<()> {
        if self.stage == stage { Ok(()) } else { self.refuse_in_this_stage(what) }
    }

    fn refuse_in_this_stage(&self, what: &str) -> Result<()> {
        let stage = format!("{:?}", self.stage).to_lowercase();
        self.refuse(format!("`{what}` does not exist in a {stage} shader"))
    }
}
