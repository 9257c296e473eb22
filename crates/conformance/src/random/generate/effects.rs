//! Random expressions with side effects. They stand only where both languages fix their order.

use super::Generator;
use crate::random::expression::{DEPTH, Storage, holds};
use crate::random::operators::COMPARISONS;
use crate::random::tree::{BOOL, FLOAT, Function, INT, Passing, Text, Type, UINT};

impl Generator {
    /// A bool, perhaps with side effects that a short circuit skips.
    pub(super) fn condition(&mut self, depth: u32) -> Text {
        match self.scope.below(10) {
            0..3 if depth > 0 => {
                let template = self.scope.pick(&["($0 && $1)", "($0 || $1)", "(!($0 && $1))"]);
                Text::both(template, &[self.condition(depth - 1), self.condition(depth - 1)])
            }
            3 => Text::both("(($0 & 4u) != 0u)", &[self.effect(UINT)]),
            4 => {
                let (ty, comparison) = (self.scope.pick(&[INT, FLOAT]), self.scope.pick(COMPARISONS));
                Text::both(&format!("($0 {comparison} $1)"), &[self.effect(ty), self.scope.literal(ty)])
            }
            5 => self.effect(BOOL),
            _ => self.scope.expression(BOOL, DEPTH),
        }
    }

    /// A value with a side effect, where one of this type is to be had.
    pub(super) fn effect(&mut self, ty: Type) -> Text {
        if let Some((call, _)) = self.call(Some(ty)) {
            return call;
        }
        match ty {
            UINT => Text::of("(trace = trace * 31u + $0)", "mark($0)", &[self.unique_word()]),
            INT if let Some(place) = self.reference(INT, &mut Vec::new()) => {
                Text::of("($0++)", "post_increment(&$0)", &[place])
            }
            _ => self.scope.value(ty, 1),
        }
    }

    pub(super) fn call(&mut self, wanted: Option<Type>) -> Option<(Text, Option<Type>)> {
        let fits = |&index: &usize| wanted.is_none() || self.functions[index].result == wanted;
        let callees: Vec<usize> = (0..self.functions.len()).filter(fits).collect();
        if self.calls == 0 || callees.is_empty() {
            return None;
        }
        let Function { name, parameters, result, .. } = self.functions[self.scope.pick(&callees)].clone();
        let (mut arguments, mut taken) = (Vec::new(), Vec::new());
        for (passing, ty, _) in parameters {
            arguments.push(match passing {
                Passing::In => self.scope.value(ty, 1),
                Passing::Out | Passing::InOut => Text::of("$0", "&$0", &[self.reference(ty, &mut taken)?]),
            });
        }
        self.calls -= 1;
        Some((Text::both(&format!("{name}($0)"), &[Text::list(&arguments)]), result))
    }

    /// A part of a local that is not yet `taken`, so that no two references overlap.
    fn reference(&mut self, ty: Type, taken: &mut Vec<usize>) -> Option<Text> {
        let variables = &self.scope.variables;
        let is_free = |index: &usize| {
            let variable = &variables[*index];
            variable.storage == Storage::Local && holds(variable.ty, ty, false) && !taken.contains(index)
        };
        let free: Vec<usize> = (0..variables.len()).filter(is_free).collect();
        if free.is_empty() {
            return None;
        }
        let index = self.scope.pick(&free);
        taken.push(index);
        let variable = self.scope.variables[index].clone();
        Some(self.scope.part(&variable, ty, false, 1))
    }
}
