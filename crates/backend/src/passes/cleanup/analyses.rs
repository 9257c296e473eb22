//! The analyses that the clean-ups share: each is built when first needed, and kept until the code changes.

use regscope_ir::{Function, Result};

use crate::analysis::{Cfg, Liveness, Ssa};

/// They belong to one function.
#[derive(Debug, Default)]
pub struct Analyses {
    cfg: Option<Cfg>,
    ssa: Option<Ssa>,
}

impl Analyses {
    pub fn cfg(&mut self, function: &Function) -> &Cfg {
        self.cfg.get_or_insert_with(|| Cfg::of(function))
    }

    pub fn ssa(&mut self, function: &Function) -> Result<(&Cfg, &Ssa)> {
        let cfg = self.cfg.get_or_insert_with(|| Cfg::of(function));
        let ssa = match self.ssa.take() {
            Some(ssa) => ssa,
            None => Ssa::of(function, cfg, &Liveness::of(function, cfg)?),
        };
        Ok((cfg, self.ssa.insert(ssa)))
    }

    /// Forgets them if the code has changed, and hands that answer on.
    pub fn forget_if(&mut self, changed: bool) -> bool {
        if changed {
            *self = Analyses::default();
        }
        changed
    }
}

#[cfg(test)]
mod tests {
    use regscope_core::pipeline::{Request, compile_program};

    use super::*;
    use crate::passes::cleanup::{self, Pass, apply};

    const PASSES: [Pass; 5] = [
        cleanup::fold_constants,
        |function, _| cleanup::split_arrays(function),
        cleanup::merge_subexpressions,
        cleanup::propagate_copies,
        cleanup::remove_dead_code,
    ];

    const SOURCE: &str = "in a, n\narray t[2]\nt[1] = a\nk = 2 + 3\nif k < 0 { a = 0 }\nunused = a * a\n\
        while n > 0 { b = t[1]\nc = b + n\nd = b + n\na = a + c * d\nn = n - k }\nret a";

    #[test]
    fn analyses_outlive_a_pass_that_changes_nothing_and_are_never_stale() {
        let mut program =
            compile_program(SOURCE, &Default::default(), &Request::default()).unwrap().source.read;
        let (function, mut analyses) = (&mut program.functions[0], Analyses::default());
        let (mut changes, mut kept) = ([0; 5], [0; 5]);
        for _ in 0..4 {
            for (index, pass) in PASSES.into_iter().enumerate() {
                analyses.ssa(function).unwrap();
                let table = |analyses: &Analyses| analyses.ssa.as_ref().map(|ssa| ssa.phis.as_ptr());
                let before = table(&analyses);
                if apply(pass, function, &mut analyses).unwrap() {
                    changes[index] += 1;
                } else {
                    assert_eq!(table(&analyses), before, "pass {index} built them again");
                    kept[index] += 1;
                }
                let fresh = format!("{:?}", Analyses::default().ssa(function).unwrap());
                assert_eq!(format!("{:?}", analyses.ssa(function).unwrap()), fresh, "after pass {index}");
            }
        }
        assert!(!changes.contains(&0) && !kept.contains(&0), "{changes:?} {kept:?}");
    }
}
