//! Statements and local variables.

use std::collections::BTreeSet;

use naga::{Block, ShaderStage, Statement as Naga, SwitchCase, SwitchValue};
use regscope_ir::{Error, Result};

use super::access::Place;
use super::types::{BOOL, INT, Type, UINT};
use super::{Builder, Symbol, Value};
use crate::glsl::syntax::{Case, Declaration, Declarator, Expr, Loop, Statement, StatementKind};
use crate::glsl::token::{Token, cover};

impl Builder {
    pub(super) fn statements(&mut self, statements: &[Statement]) -> Result<()> {
        statements.iter().try_for_each(|statement| self.statement(statement))
    }

    fn statement(&mut self, statement: &Statement) -> Result<()> {
        self.span = statement.span;
        match &statement.kind {
            StatementKind::Declaration(declaration) => self.locals(declaration),
            StatementKind::Prototype(function) => self.function(function),
            StatementKind::Expression(expr) => self.operand(expr).map(drop),
            StatementKind::Block(statements) => self.scoped(|builder| builder.statements(statements)),
            StatementKind::If { condition, then, otherwise } => {
                self.if_else(condition, then, otherwise.as_deref())
            }
            StatementKind::Switch { selector, cases } => self.switch(selector, cases),
            StatementKind::Loop(parts) => self.scoped(|builder| builder.looping(parts)),
            StatementKind::Return(value) => self.return_with(value.as_ref()),
            jump => self.jump(jump),
        }
    }

    fn jump(&mut self, kind: &StatementKind) -> Result<()> {
        let jump = match kind {
            StatementKind::Break if self.frame.in_loop || self.frame.in_switch => Naga::Break,
            StatementKind::Break => return self.refuse("`break` is outside any loop or `switch`"),
            StatementKind::Continue if self.frame.in_loop => Naga::Continue,
            StatementKind::Continue => return self.refuse("`continue` is outside any loop"),
            _ => self.require_stage(ShaderStage::Fragment, "discard").map(|()| Naga::Kill)?,
        };
        self.push(jump);
        Ok(())
    }

    fn return_with(&mut self, value: Option<&Expr>) -> Result<()> {
        let result = self.result_type();
        let value = match value {
            Some(expr) if result != Type::Void => Some(self.value_as(expr, &result)?.handle),
            Some(expr) if *self.operand(expr)?.ty() != Type::Void => {
                return self.refuse("a `void` function cannot return a value");
            }
            None if result != Type::Void => return self.refuse(format!("this must return a `{result}`")),
            _ => None,
        };
        self.push(Naga::Return { value });
        Ok(())
    }

    fn locals(&mut self, declaration: &Declaration) -> Result<()> {
        let storage = ["uniform", "in", "out", "attribute", "varying", "buffer", "shared"];
        if let Some(word) = storage.into_iter().find(|word| declaration.qualifiers.has(word)) {
            return self.refuse(format!("`{word}` variables must be declared outside functions"));
        }
        let base = self.written_type(&declaration.ty)?;
        for declarator in &declaration.declarators {
            let is_const = declaration.qualifiers.has("const");
            let (ty, value) = self.typed_initializer(&base, declarator, is_const)?;
            let name = &declarator.name;
            if ty.measure().has_textures {
                return name.refuse(format!("a `{ty}` must be a uniform or a parameter"));
            }
            if let Some(variable) = self.redeclare(name, &ty)? {
                let place = Place::whole(self.append(variable), ty);
                value.map(|value| self.store(&place, value)).transpose()?;
                continue;
            }
            let symbol =
                match value.as_ref().filter(|_| is_const).and_then(|value| self.constant(name, value)) {
                    Some(constant) => constant,
                    None => self.variable(name, ty, value, !is_const)?,
                };
            self.declare(name, symbol)?;
        }
        Ok(())
    }

    /// A declarator's type and first value. What is built next gets its span.
    pub(super) fn typed_initializer(
        &mut self,
        base: &Type,
        declarator: &Declarator,
        is_const: bool,
    ) -> Result<(Type, Option<Value>)> {
        let (name, ty) = (&declarator.name, self.declared_type(base, declarator)?);
        self.span = declarator.initializer.as_ref().map_or(name.span, |expr| cover(name.span, expr.span));
        match &declarator.initializer {
            Some(expr) => self.initializer(expr, &ty).map(|value| (value.ty.clone(), Some(value))),
            None if is_const => name.refuse(format!("the constant `{name}` needs a value")),
            None => self.require_inner_sizes(name, &ty).map(|()| (ty, None)),
        }
    }

    pub(super) fn variable(
        &mut self,
        name: &Token,
        ty: Type,
        value: Option<Value>,
        writable: bool,
    ) -> Result<Symbol> {
        let pointer = self.local(Some(&name.text), &ty);
        if let Some(value) = value {
            let place = Place::whole(self.append(pointer.clone()), ty.clone());
            self.store(&place, value)?;
        }
        Ok(Symbol::Variable { pointer, member: None, ty, writable })
    }

    fn body(&mut self, statement: &Statement) -> Result<Block> {
        let build = |builder: &mut Self| builder.scoped(|builder| builder.statement(statement));
        Ok(self.at(statement.span, |builder| builder.block(build))?.0)
    }

    fn if_else(&mut self, condition: &Expr, then: &Statement, otherwise: Option<&Statement>) -> Result<()> {
        let condition = self.value_as(condition, &BOOL)?;
        let (known, was_dead) = (self.evaluate(&condition), self.frame.is_dead);
        self.frame.is_dead = was_dead || known == Some(0);
        let accept = self.body(then)?;
        self.frame.is_dead = was_dead || known == Some(1);
        let reject = otherwise.map(|otherwise| self.body(otherwise)).transpose()?.unwrap_or_default();
        self.frame.is_dead = was_dead;
        self.push(Naga::If { condition: condition.handle, accept, reject });
        Ok(())
    }

    fn looping(&mut self, parts: &Loop) -> Result<()> {
        let head = self.span;
        self.statements(parts.start.as_slice())?;
        let (mut body, ()) =
            self.block(|builder| parts.condition.iter().try_for_each(|test| builder.leave_unless(test)))?;
        let outer = std::mem::replace(&mut self.frame.in_loop, true);
        body.extend_block(self.body(&parts.body)?);
        self.frame.in_loop = outer;
        self.span = head;
        let (continuing, break_if) = self.block(|builder| {
            if let Some(step) = &parts.step {
                builder.operand(step)?;
            }
            let Some(condition) = &parts.repeat_if else { return Ok(None) };
            let again = builder.value_as(condition, &BOOL)?;
            Ok(Some(builder.at(condition.span, |builder| builder.negation(again)).handle))
        })?;
        self.push(Naga::Loop { body, continuing, break_if });
        Ok(())
    }

    fn leave_unless(&mut self, test: &Statement) -> Result<()> {
        self.span = test.span;
        let holds = match &test.kind {
            StatementKind::Expression(expr) => self.value_as(expr, &BOOL)?,
            StatementKind::Declaration(declaration) if declaration.declarators.len() == 1 => {
                self.locals(declaration)?;
                let variable = self.named(&declaration.declarators[0].name)?;
                self.load(variable).and_then(|value| self.coerce(value, &BOOL))?
            }
            _ => return self.refuse("this is not a condition"),
        };
        let (reject, ()) = self.block(|builder| {
            builder.push(Naga::Break);
            Ok(())
        })?;
        self.push(Naga::If { condition: holds.handle, accept: Block::new(), reject });
        Ok(())
    }

    fn switch(&mut self, selector: &Expr, written: &[Case]) -> Result<()> {
        let (head, value) = (self.span, self.value(selector)?);
        if value.ty != INT && value.ty != UINT {
            return Err(Error::at(selector.span, format!("`switch` takes an integer, not `{}`", value.ty)));
        }
        let outer = std::mem::replace(&mut self.frame.in_switch, true);
        let mut seen = BTreeSet::new();
        let mut cases: Vec<SwitchCase> = self.scoped(|builder| {
            written.iter().map(|case| builder.case(case, value.ty == UINT, &mut seen)).collect::<Result<_>>()
        })?;
        self.frame.in_switch = outer;
        if let Some(last) = cases.last_mut() {
            last.fall_through = false;
        }
        if !seen.contains(&None) {
            cases.push(SwitchCase { value: SwitchValue::Default, body: Block::new(), fall_through: false });
        }
        self.span = head;
        self.push(Naga::Switch { selector: value.handle, cases });
        Ok(())
    }

    fn case(&mut self, case: &Case, unsigned: bool, seen: &mut BTreeSet<Option<u32>>) -> Result<SwitchCase> {
        let bits = case
            .value
            .as_ref()
            .map(|value| self.constant_integer(value))
            .transpose()?
            .map(|value| value as u32);
        if !seen.insert(bits) {
            return Err(Error::at(case.span, "the `switch` already has this case"));
        }
        let value = match bits {
            Some(bits) if unsigned => SwitchValue::U32(bits),
            Some(bits) => SwitchValue::I32(bits.cast_signed()),
            None => SwitchValue::Default,
        };
        let (mut body, ()) = self.block(|builder| builder.statements(&case.body))?;
        let fall_through = !body.last().is_some_and(Naga::is_terminator);
        if let Some(Naga::Break) = body.last() {
            body.cull(body.len() - 1..);
        }
        Ok(SwitchCase { value, body, fall_through })
    }
}
