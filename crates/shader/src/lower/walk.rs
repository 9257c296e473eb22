//! Visits a tree's statements in the order in which they are written.

use regscope_ir::tree::Stmt;

pub fn inner_blocks(statement: &mut Stmt) -> impl Iterator<Item = &mut Vec<Stmt>> {
    match statement {
        Stmt::If { then, otherwise, .. } => [Some(then), Some(otherwise)],
        Stmt::Loop { body, .. } => [Some(body), None],
        _ => [None, None],
    }
    .into_iter()
    .flatten()
}

pub fn visit_mut(statements: &mut [Stmt], each: &mut impl FnMut(&mut Stmt)) {
    for statement in statements {
        each(statement);
        inner_blocks(statement).for_each(|block| visit_mut(block, each));
    }
}
