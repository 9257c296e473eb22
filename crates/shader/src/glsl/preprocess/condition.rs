//! The integer expressions of `#if`, `#elif` and `#line`.

use naga::Literal;
use regscope_ir::{Error, Result};

use super::macros::Macros;
use crate::glsl::parse;
use crate::glsl::syntax::{Binary, Expr, ExprKind, Unary};
use crate::glsl::token::{Kind, Token};

pub fn holds(macros: &mut Macros, directive: &Token, mut rest: &[Token]) -> Result<bool> {
    let mut tokens = Vec::new();
    while let [first, after @ ..] = rest {
        rest = after;
        if !first.is("defined") {
            tokens.push(first.clone());
            continue;
        }
        let name;
        (name, rest) = match after {
            [open, name, close, after @ ..] if open.is("(") && close.is(")") => (name, after),
            [name, after @ ..] if name.kind == Kind::Word => (name, after),
            _ => return first.refuse("`defined` needs a macro's name"),
        };
        tokens.push(Token::new(
            Kind::Number,
            if macros.is_defined(&name.text) { "1" } else { "0" },
            name.span,
        ));
    }
    Ok(integer(directive, macros.expand(tokens)?)? != 0)
}

/// The value of tokens whose macros have been expanded.
pub fn integer(directive: &Token, mut tokens: Vec<Token>) -> Result<i64> {
    tokens.push(Token::new(Kind::End, "", directive.span));
    value(&parse::lone_expression(&tokens)?)
}

fn value(expr: &Expr) -> Result<i64> {
    Ok(match &expr.kind {
        ExprKind::Literal(Literal::I32(number)) => i64::from(*number),
        ExprKind::Literal(Literal::U32(number)) => i64::from(*number),
        ExprKind::Literal(Literal::Bool(truth)) => i64::from(*truth),
        // As in C, a name that is not a macro counts as 0.
        ExprKind::Name(_) => 0,
        ExprKind::Unary(Unary::Plus, operand) => value(operand)?,
        ExprKind::Unary(Unary::Minus, operand) => value(operand)?.wrapping_neg(),
        ExprKind::Unary(Unary::Not, operand) => i64::from(value(operand)? == 0),
        ExprKind::Unary(Unary::Complement, operand) => !value(operand)?,
        ExprKind::Conditional(parts) => value(&parts[if value(&parts[0])? != 0 { 1 } else { 2 }])?,
        ExprKind::Chain(first, rest) => {
            rest.iter().try_fold(value(first)?, |left, (operator, right)| apply(left, *operator, right))?
        }
        _ => return Err(Error::at(expr.span, "`#if` takes only integers, macros and operators")),
    })
}

fn apply(a: i64, operator: Binary, right: &Expr) -> Result<i64> {
    if (operator == Binary::And && a == 0) || (operator == Binary::Or && a != 0) {
        return Ok(i64::from(a != 0));
    }
    let b = value(right)?;
    Ok(match operator {
        Binary::Divide | Binary::Remainder if b == 0 => {
            return Err(Error::at(right.span, "division by zero"));
        }
        Binary::Multiply => a.wrapping_mul(b),
        Binary::Divide => a.wrapping_div(b),
        Binary::Remainder => a.wrapping_rem(b),
        Binary::Add => a.wrapping_add(b),
        Binary::Subtract => a.wrapping_sub(b),
        Binary::ShiftLeft => a.wrapping_shl(b as u32),
        Binary::ShiftRight => a.wrapping_shr(b as u32),
        Binary::Less => i64::from(a < b),
        Binary::Greater => i64::from(a > b),
        Binary::LessEqual => i64::from(a <= b),
        Binary::GreaterEqual => i64::from(a >= b),
        Binary::Equal => i64::from(a == b),
        Binary::NotEqual => i64::from(a != b),
        Binary::BitAnd => a & b,
        Binary::BitXor => a ^ b,
        Binary::BitOr => a | b,
        Binary::And | Binary::Or => i64::from(b != 0),
        Binary::Xor => i64::from((a != 0) != (b != 0)),
    })
}
