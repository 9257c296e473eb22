//! Rematerialisation: the variables that can be made again where they are used, and so need no slot.

use cranelift_entity::{EntityRef, SecondaryMap};
use regscope_ir::settings::Options;
use regscope_ir::{Function, Op, Operand, Var};

#[derive(Clone, Copy, PartialEq)]
pub enum Recipe {
    /// Every definition gives it this literal.
    Literal(Operand),
    /// Its only definition, the instruction at this index, loads a uniform. Only `ssa` uses this.
    Load(u32),
}

#[derive(Default)]
pub struct Recipes(pub SecondaryMap<Var, Option<Recipe>>);

impl Recipes {
    /// There are none unless `remat` is on.
    pub fn of(function: &Function, options: &Options) -> Recipes {
        if !options.remat {
            return Recipes::default();
        }
        let mut recipes = SecondaryMap::with_capacity(function.vars.len());
        let (mut is_defined, mut passed) = (vec![false; function.vars.len()], Vec::new());
        for (inst, at) in function.body.iter().zip(0..) {
            let recipe = match inst.op {
                Op::Mov if inst.args[0].literal().is_some() => Some(Recipe::Literal(inst.args[0])),
                _ if inst.is_fixed_load() => Some(Recipe::Load(at)),
                _ => None,
            };
            for var in inst.def_vars() {
                let is_first = !std::mem::replace(&mut is_defined[var.index()], true);
                let info = &function.vars[var];
                let all_agree = is_first || recipes[var] == recipe;
                // A load may be unable to write a register of the variable's class.
                let is_confined_load = matches!(recipe, Some(Recipe::Load(_))) && info.class.is_some();
                recipes[var] =
                    if all_agree && info.register.is_none() && !is_confined_load { recipe } else { None };
            }
            if matches!(inst.op, Op::Call(_) | Op::Ret) {
                passed.extend(inst.arg_vars());
            }
        }
        // An argument or a result may have to be in a slot, where a literal can stand but no load.
        for var in passed {
            recipes[var].take_if(|recipe| matches!(recipe, Recipe::Load(_)));
        }
        Recipes(recipes)
    }

    pub fn literal(&self, var: Var) -> Option<Operand> {
        if let Some(Recipe::Literal(literal)) = self.0[var] { Some(literal) } else { None }
    }
}
