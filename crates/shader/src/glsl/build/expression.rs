//! Expressions, from left to right, each part exactly once.

use naga::{Block, Statement};
use regscope_ir::Result;
use regscope_ir::limits::INSTRUCTIONS;

use super::access::{Operand, Place};
use super::types::{BOOL, Kind, Type};
use super::{Builder, Value, math};
use crate::glsl::syntax::{Binary, Expr, ExprKind};
use crate::glsl::token::cover;

/// Most naga expressions only pick a part, and become no instruction.
const EXPRESSION_LIMIT: usize = 8 * INSTRUCTIONS;

impl Builder {
    pub(super) fn value(&mut self, expr: &Expr) -> Result<Value> {
        let operand = self.operand(expr)?;
        self.at(expr.span, |builder| builder.load(operand))
    }

    pub(super) fn value_as(&mut self, expr: &Expr, ty: &Type) -> Result<Value> {
        let value = self.value(expr)?;
        self.at(expr.span, |builder| builder.coerce(value, ty))
    }

    pub(super) fn place(&mut self, expr: &Expr) -> Result<Place> {
        self.operand(expr)?.writable(expr)
    }

    pub(super) fn operand(&mut self, expr: &Expr) -> Result<Operand> {
        self.at(expr.span, |builder| match &expr.kind {
            _ if builder.expression_count > EXPRESSION_LIMIT => {
                builder.refuse(format!("the shader has more than {EXPRESSION_LIMIT} operations"))
            }
            ExprKind::Name(name) => builder.named(name),
            ExprKind::Field(whole, name) => {
                builder.operand(whole).and_then(|whole| builder.field(whole, name))
            }
            ExprKind::Index(whole, index) => {
                builder.operand(whole).and_then(|whole| builder.element(whole, index))
            }
            ExprKind::Sequence(parts) => builder.sequence(parts),
            kind => builder.computed(kind).map(Operand::Value),
        })
    }

    fn computed(&mut self, kind: &ExprKind) -> Result<Value> {
        match kind {
            ExprKind::Literal(literal) => Ok(self.literal(*literal)),
            ExprKind::Call { name, sizes, arguments } => self.call(name, sizes, arguments),
            ExprKind::Length(whole) => self.operand(whole).and_then(|whole| self.length(&whole)),
            ExprKind::Unary(operator, operand) => {
                self.value(operand).and_then(|value| self.unary(*operator, value))
            }
            ExprKind::Step { target, operator, postfix } => self.step(target, *operator, *postfix),
            ExprKind::Chain(first, rest) => self.chain(first, rest),
            ExprKind::Assign { target, operator, value } => self.assign(target, *operator, value),
            ExprKind::Conditional(parts) => self.conditional(parts),
            _ => self.refuse("braces can only give a variable its first value"),
        }
    }

    fn sequence(&mut self, parts: &[Expr]) -> Result<Operand> {
        let last = parts.len() - 1;
        for part in &parts[..last] {
            self.operand(part)?;
        }
        self.operand(&parts[last])
    }

    fn step(&mut self, target: &Expr, operator: Binary, postfix: bool) -> Result<Value> {
        let place = self.place(target)?;
        let before = self.load(Operand::Place(place.clone()))?;
        let one = self.number(place.ty.shape().map_or(Kind::Int, |shape| shape.kind), 1);
        let after = self.operate(operator, before.clone(), one)?;
        let after = self.store(&place, after)?;
        Ok(if postfix { before } else { after })
    }

    fn assign(&mut self, target: &Expr, operator: Option<Binary>, source: &Expr) -> Result<Value> {
        let place = self.place(target)?;
        let mut value = self.value(source)?;
        if let Some(operator) = operator {
            let before = self.load(Operand::Place(place.clone()))?;
            value = self.operate(operator, before, value)?;
        }
        self.store(&place, value)
    }

    fn chain(&mut self, first: &Expr, rest: &[(Binary, Expr)]) -> Result<Value> {
        let mut left = self.value(first)?;
        for (operator, right) in rest {
            self.span = cover(first.span, right.span);
            left = if matches!(operator, Binary::And | Binary::Or) && !self.is_arithmetic(right) {
                self.short_circuit(*operator, left, right)?
            } else {
                self.value(right).and_then(|right| self.operate(*operator, left, right))?
            };
        }
        Ok(left)
    }

    /// Whether it has no effects and samples no texture, so that it may as well be computed as branched around.
    fn is_arithmetic(&self, expr: &Expr) -> bool {
        !expr.contains(&|part| match &part.kind {
            ExprKind::Assign { .. } | ExprKind::Step { .. } => true,
            ExprKind::Call { name, .. } => {
                let constructs = self.type_named(&name.text).is_some_and(|ty| !ty.is_opaque());
                self.functions.declares(&name.text)
                    || !(constructs || math::names().any(|known| name.is(known)))
            }
            _ => false,
        })
    }

    fn short_circuit(&mut self, operator: Binary, left: Value, right: &Expr) -> Result<Value> {
        let left = self.coerce(left, &BOOL)?;
        let undecided = self.block(|builder| builder.value_as(right, &BOOL))?;
        let decided = (Block::new(), self.number(Kind::Bool, u8::from(operator == Binary::Or)));
        self.branch(&left, if operator == Binary::And { [undecided, decided] } else { [decided, undecided] })
    }

    fn conditional(&mut self, [condition, then, otherwise]: &[Expr; 3]) -> Result<Value> {
        let condition = self.value_as(condition, &BOOL)?;
        if !self.is_arithmetic(then) || !self.is_arithmetic(otherwise) {
            let arms = [self.arm(then)?, self.arm(otherwise)?];
            return self.branch(&condition, arms);
        }
        let arms = [self.value(then)?, self.value(otherwise)?];
        self.choose(&condition, arms)
    }

    fn arm(&mut self, expr: &Expr) -> Result<(Block, Value)> {
        self.block(|builder| match builder.operand(expr)? {
            // Both arms may be calls that give nothing.
            Operand::Value(value) => Ok(value),
            place => builder.load(place),
        })
    }

    fn common_type(&self, a: &Type, b: &Type) -> Result<Type> {
        match [(a, b), (b, a)].into_iter().find(|(from, to)| from.converts_to(to)) {
            Some((_, to)) if to.is_opaque() => self.refuse("`?:` cannot choose between textures"),
            Some((_, to)) => Ok(to.clone()),
            None => self.refuse(format!("the two sides of `:` are `{a}` and `{b}`")),
        }
    }

    fn choose(&mut self, condition: &Value, [then, otherwise]: [Value; 2]) -> Result<Value> {
        let ty = self.common_type(&then.ty, &otherwise.ty)?;
        if ty.shape().is_none_or(|shape| shape.is_matrix()) {
            return self.branch(condition, [(Block::new(), then), (Block::new(), otherwise)]);
        }
        let (then, otherwise) = (self.coerce(then, &ty)?, self.coerce(otherwise, &ty)?);
        Ok(self.select(condition, &then, &otherwise))
    }

    /// Runs one of two blocks, and gives its value.
    fn branch(&mut self, condition: &Value, [then, otherwise]: [(Block, Value); 2]) -> Result<Value> {
        let ty = self.common_type(&then.1.ty, &otherwise.1.ty)?;
        if ty == Type::Void {
            self.push(Statement::If { condition: condition.handle, accept: then.0, reject: otherwise.0 });
            return Ok(then.1);
        }
        let variable = self.local(None, &ty);
        let result = Place::whole(self.append(variable), ty);
        let (accept, _) = self.extend_block(then.0, |builder| builder.store(&result, then.1))?;
        let (reject, _) = self.extend_block(otherwise.0, |builder| builder.store(&result, otherwise.1))?;
        self.push(Statement::If { condition: condition.handle, accept, reject });
        self.load(Operand::Place(result))
    }
}
