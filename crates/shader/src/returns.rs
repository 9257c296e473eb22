//! naga ends each WGSL function with a bare `return`, even after a loop that only returns, and then
//! refuses it for lacking a value. This takes it out where WGSL's rules say that it cannot be reached.

use naga::{Block, Module, Span, Statement};

pub fn drop_unreachable(module: &mut Module) {
    let functions = module.functions.iter_mut().map(|(_, function)| function);
    for function in functions.chain(module.entry_points.iter_mut().map(|entry| &mut entry.function)) {
        if function.result.is_some() && !exits(&function.body).goes_on {
            drop_implied(&mut function.body);
        }
    }
}

fn is_implied(statement: &Statement, span: &Span) -> bool {
    matches!(statement, Statement::Return { value: None }) && !span.is_defined()
}

/// The ways in which code may end, besides `return` and `continue`.
#[derive(Clone, Copy, Default)]
struct Exits {
    goes_on: bool,
    breaks: bool,
}

fn exits(block: &Block) -> Exits {
    let mut breaks = false;
    for (statement, _) in block.span_iter().filter(|(statement, span)| !is_implied(statement, span)) {
        let own = match statement {
            Statement::Return { .. } | Statement::Continue => Exits::default(),
            Statement::Break => Exits { goes_on: false, breaks: true },
            Statement::Block(inner) => exits(inner),
            Statement::If { accept, reject, .. } => {
                let (a, b) = (exits(accept), exits(reject));
                Exits { goes_on: a.goes_on || b.goes_on, breaks: a.breaks || b.breaks }
            }
            Statement::Switch { cases, .. } => {
                let is_left = |case: &naga::SwitchCase| {
                    let own = exits(&case.body);
                    own.breaks || own.goes_on && !case.fall_through
                };
                Exits { goes_on: cases.iter().any(is_left), breaks: false }
            }
            Statement::Loop { body, break_if, .. } => {
                Exits { goes_on: break_if.is_some() || exits(body).breaks, breaks: false }
            }
            _ => continue,
        };
        breaks |= own.breaks;
        if !own.goes_on {
            return Exits { goes_on: false, breaks };
        }
    }
    Exits { goes_on: true, breaks }
}

fn drop_implied(block: &mut Block) {
    if block.span_iter().last().is_some_and(|(statement, span)| is_implied(statement, span)) {
        return block.cull(block.len() - 1..);
    }
    match block.last_mut() {
        Some(Statement::Block(inner)) => drop_implied(inner),
        Some(Statement::If { accept, reject, .. }) => [accept, reject].into_iter().for_each(drop_implied),
        Some(Statement::Switch { cases, .. }) => {
            cases.iter_mut().for_each(|case| drop_implied(&mut case.body))
        }
        _ => {}
    }
}
