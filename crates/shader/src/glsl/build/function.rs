//! The user's functions: signatures, bodies, and the checks on who calls whom.

use std::collections::BTreeMap;
use std::rc::Rc;

use naga::{Expression, Handle, Statement};
use regscope_ir::limits::NESTING;
use regscope_ir::{Error, Result, Span};

use super::types::Type;
use super::{Builder, Frame, Symbol};
use crate::glsl::syntax::{Declaration, Function};
use crate::glsl::token::Token;

#[derive(Clone)]
pub struct Parameter {
    pub name: Option<Token>,
    pub ty: Type,
    pub reads: bool,
    pub writes: bool,
}

pub struct Signature {
    pub name: Token,
    pub parameters: Vec<Parameter>,
    pub result: Type,
    pub handle: Handle<naga::Function>,
    is_defined: bool,
    calls: Vec<(usize, Span)>,
}

#[derive(Default)]
pub struct Functions {
    pub signatures: Vec<Signature>,
    overloads: BTreeMap<Rc<str>, Vec<usize>>,
    calls_from_entry: Vec<(usize, Span)>,
}

impl Functions {
    pub fn declares(&self, name: &str) -> bool {
        self.overloads.contains_key(name)
    }

    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.overloads.keys().map(|name| &**name)
    }

    pub fn overloads(&self, name: &str) -> impl Iterator<Item = (usize, &Signature)> {
        self.overloads.get(name).into_iter().flatten().map(|&index| (index, &self.signatures[index]))
    }

    pub fn exact(&self, name: &str, types: &[Type]) -> Option<usize> {
        let takes =
            |signature: &Signature| signature.parameters.iter().map(|parameter| &parameter.ty).eq(types);
        self.overloads(name).find(|(_, signature)| takes(signature)).map(|(index, _)| index)
    }

    pub fn record_call(&mut self, caller: Option<usize>, callee: usize, span: Span) {
        caller
            .map_or(&mut self.calls_from_entry, |caller| &mut self.signatures[caller].calls)
            .push((callee, span));
    }

    /// Refuses recursion, and calls of functions without a body, where the entry point can reach them.
    pub fn check_calls(&self) -> Result<()> {
        self.visit(&self.calls_from_entry, &mut Vec::new(), &mut vec![false; self.signatures.len()])
    }

    fn visit(&self, calls: &[(usize, Span)], callers: &mut Vec<usize>, checked: &mut [bool]) -> Result<()> {
        for &(callee, span) in calls {
            let Signature { name, is_defined, calls, .. } = &self.signatures[callee];
            let refuse = |message: String| Err(Error::at(span, message));
            if !is_defined {
                return refuse(format!("`{name}` is declared but never defined"));
            }
            if callers.contains(&callee) {
                return refuse(format!("`{name}` calls itself, and GLSL has no recursion"));
            }
            if callers.len() > NESTING {
                return refuse(format!("calls are nested more than {NESTING} deep"));
            }
            if !std::mem::replace(&mut checked[callee], true) {
                callers.push(callee);
                self.visit(calls, callers, checked)?;
                callers.pop();
            }
        }
        Ok(())
    }
}

impl Builder {
    pub(super) fn result_type(&self) -> Type {
        self.frame.signature.map_or(Type::Void, |index| self.functions.signatures[index].result.clone())
    }

    pub(super) fn function(&mut self, function: &Function) -> Result<()> {
        let name = &function.name;
        self.span = name.span;
        let result = self.written_type(&function.result)?;
        if (result != Type::Void && result.measure().has_textures) || matches!(result, Type::Array(_, None)) {
            return self.refuse(format!("a function cannot return `{result}`"));
        }
        self.require_inner_sizes(name, &result)?;
        let parameters = function.parameters.iter().map(|written| self.parameter(written));
        let parameters = parameters.collect::<Result<Vec<_>>>()?;
        let index = self.signature(name, &parameters, &result)?;
        let Some(body) = &function.body else { return Ok(()) };

        let signature = &mut self.functions.signatures[index];
        if std::mem::replace(&mut signature.is_defined, true) {
            return name.refuse(format!("`{name}` is already defined with these parameters"));
        }
        signature.parameters.clone_from(&parameters);
        let handle = signature.handle;
        let frame = Frame {
            function: self.head(name, &parameters, &result),
            signature: Some(index),
            ..Frame::default()
        };
        let entry = std::mem::replace(&mut self.frame, frame);
        self.scoped(|builder| {
            (0..).zip(&parameters).try_for_each(|(position, parameter)| builder.bind(position, parameter))?;
            builder.bind_inner_textures(&parameters)?;
            builder.scoped(|builder| builder.statements(body))
        })?;
        // Running off the end of a function gives zero.
        self.span = name.span;
        let ty = self.frame.function.result.as_ref().map(|result| result.ty);
        let value = ty.map(|ty| self.append(Expression::ZeroValue(ty)));
        self.push(Statement::Return { value });
        self.module.functions[handle] = std::mem::replace(&mut self.frame, entry).function;
        Ok(())
    }

    fn parameter(&mut self, written: &Declaration) -> Result<Parameter> {
        let base = self.written_type(&written.ty)?;
        let declarator = written.declarators.first();
        let ty = declarator.map_or(Ok(base.clone()), |declarator| self.declared_type(&base, declarator))?;
        let (only_out, both) = (written.qualifiers.has("out"), written.qualifiers.has("inout"));
        let writes = only_out || both;
        if matches!(ty, Type::Void | Type::Array(_, None)) || (writes && ty.measure().has_textures) {
            return written.ty.name.refuse(format!("this parameter cannot be a `{ty}`"));
        }
        self.require_inner_sizes(&written.ty.name, &ty)?;
        let reads = !only_out || written.qualifiers.has("in");
        Ok(Parameter { name: declarator.map(|declarator| declarator.name.clone()), ty, reads, writes })
    }

    /// Finds the function's prototype, or makes one.
    fn signature(&mut self, name: &Token, parameters: &[Parameter], result: &Type) -> Result<usize> {
        let types: Vec<Type> = parameters.iter().map(|parameter| parameter.ty.clone()).collect();
        if let Some(index) = self.functions.exact(&name.text, &types) {
            let earlier = &self.functions.signatures[index];
            let same_way = |(a, b): (&Parameter, &Parameter)| (a.reads, a.writes) == (b.reads, b.writes);
            if earlier.result != *result || !earlier.parameters.iter().zip(parameters).all(same_way) {
                return name.refuse(format!("`{name}` does not match its earlier declaration"));
            }
            return Ok(index);
        }
        let (head, span) = (self.head(name, parameters, result), self.naga_span());
        let index = self.functions.signatures.len();
        self.functions.signatures.push(Signature {
            name: name.clone(),
            parameters: parameters.to_vec(),
            result: result.clone(),
            handle: self.module.functions.append(head, span),
            is_defined: false,
            calls: Vec::new(),
        });
        self.functions.overloads.entry(name.text.clone()).or_default().push(index);
        Ok(index)
    }

    /// A function without a body yet. It takes `out` parameters as pointers, and last the textures in structures.
    fn head(&mut self, name: &Token, parameters: &[Parameter], result: &Type) -> naga::Function {
        let mut arguments = Vec::new();
        for parameter in parameters {
            let mut ty = self.intern(&parameter.ty);
            if parameter.writes {
                let inner = naga::TypeInner::Pointer { base: ty, space: naga::AddressSpace::Function };
                ty = self.module.types.insert(naga::Type { name: None, inner }, naga::Span::UNDEFINED);
            }
            arguments.push(naga::FunctionArgument {
                name: parameter.name.as_ref().map(Token::to_string),
                ty,
                binding: None,
            });
        }
        for (_, texture) in parameters.iter().flat_map(|parameter| parameter.ty.inner_textures()) {
            arguments.push(naga::FunctionArgument { name: None, ty: self.intern(&texture), binding: None });
        }
        let result =
            (*result != Type::Void).then(|| naga::FunctionResult { ty: self.intern(result), binding: None });
        naga::Function { name: Some(name.to_string()), arguments, result, ..naga::Function::default() }
    }

    fn bind_inner_textures(&mut self, parameters: &[Parameter]) -> Result<()> {
        let textures = parameters.iter().flat_map(|parameter| {
            parameter.ty.inner_textures().into_iter().map(|(steps, ty)| (&parameter.name, steps, ty))
        });
        for (position, (name, steps, ty)) in (parameters.len() as u32..).zip(textures) {
            let Some(name) = name else { continue };
            let path = Token { text: format!("{name}{steps}").into(), ..name.clone() };
            self.declare(&path, Symbol::Value(Expression::FunctionArgument(position), ty))?;
        }
        Ok(())
    }

    fn bind(&mut self, position: u32, parameter: &Parameter) -> Result<()> {
        let Some(name) = &parameter.name else { return Ok(()) };
        let (argument, ty) = (Expression::FunctionArgument(position), parameter.ty.clone());
        self.span = name.span;
        let symbol = if parameter.writes {
            Symbol::Variable { pointer: argument, member: None, ty, writable: true }
        } else if ty.is_opaque() {
            Symbol::Value(argument, ty)
        } else {
            let value = self.emit(argument, ty.clone());
            self.variable(name, ty, Some(value), true)?
        };
        self.declare(name, symbol)
    }
}
