//! Random loops and switches.

use super::{Context, Generator, mark};
use crate::random::expression::{Storage, spell};
use crate::random::tree::{Case, INT, LoopKind, Scalar, Statement, Text, Type};

impl Generator {
    pub(super) fn repeat(&mut self, context: Context) -> Statement {
        let kind = match self.scope.below(6) {
            0 | 1 => LoopKind::For,
            2 => LoopKind::ForWith(mark(self.unique_word())),
            3 => LoopKind::While,
            4 => LoopKind::DoWhile,
            _ => LoopKind::Endless,
        };
        let (outer, counter) = (self.scope.variables.len(), self.name("k"));
        self.declare(&counter, INT, Storage::ReadOnly);
        let bound = if self.scope.one_in(2) {
            spell(Scalar::Int, self.scope.rng.u32(1..5))
        } else {
            Text::both("(($0 & 3) + 1)", &[self.scope.expression(INT, 0)])
        };
        let mut condition = Text::both(&format!("({counter} < $0)"), &[bound]);
        if self.scope.one_in(3) {
            let template = self.scope.pick(&["($0 && $1)", "($1 && $0)"]);
            condition = Text::both(template, &[condition, self.condition(1)]);
        }
        let body = self.block(Context { may_break: true, may_continue: true, ..context }, 10);
        self.scope.variables.truncate(outer);
        Statement::Loop { kind, counter, condition, body }
    }

    pub(super) fn switch(&mut self, context: Context) -> Statement {
        let (scalar, lowest) = self.scope.pick(&[(Scalar::Int, 0), (Scalar::Int, 2), (Scalar::Uint, 0)]);
        let (values, ty) = (self.scope.pick(&[4, 8]), Type::Vector(scalar, 1));
        let value = if self.scope.one_in(4) { self.effect(ty) } else { self.scope.expression(ty, 1) };
        let parts = [value, spell(scalar, values - 1), spell(scalar, lowest)];
        let selector = Text::both(if lowest == 0 { "($0 & $1)" } else { "(($0 & $1) - $2)" }, &parts);

        let mut labels: Vec<_> =
            (0..values).map(|value| Some(spell(scalar, value.wrapping_sub(lowest)))).collect();
        let mut chosen: Vec<_> =
            (0..self.scope.below(5)).map(|_| labels.remove(self.scope.below(labels.len()))).collect();
        if chosen.is_empty() || !self.scope.one_in(4) {
            chosen.insert(self.scope.below(chosen.len() + 1), None);
        }
        let mut cases = Vec::new();
        while !chosen.is_empty() {
            let shared = if self.scope.one_in(3) { chosen.len().min(2) } else { 1 };
            let mut body = self.block(Context { may_break: true, ..context }, 3);
            if body.is_empty() || !matches!(body.last(), Some(Statement::Jump(_))) && self.scope.one_in(3) {
                body.push(Statement::Jump(Text::both("break;", &[])));
            }
            cases.push(Case { labels: chosen.drain(..shared).collect(), body });
        }
        Statement::Switch(selector, cases)
    }
}
