//! Takes statements out of a random shader for as long as it still fails.

use super::tree::{Block, Passing, Shader, Statement};

pub fn shrink(mut shader: Shader, still_fails: impl Fn(&Shader) -> bool) -> Shader {
    loop {
        let (mut edit, mut has_shrunk) = (0, false);
        while let Some(smaller) = edited(&shader, edit) {
            if still_fails(&smaller) {
                (shader, has_shrunk) = (smaller, true);
            } else {
                edit += 1;
            }
        }
        if !has_shrunk {
            return shader;
        }
    }
}

/// The shader after one of its possible edits, if it has that many.
fn edited(shader: &Shader, mut skipped: usize) -> Option<Shader> {
    let mut shader = shader.clone();
    let skipped = &mut skipped;
    // A body's last statement and the first values of `out` parameters keep its results defined.
    let is_edited = edit_block(&mut shader.main, 0, 1, skipped)
        || remove(&mut shader.functions, skipped)
        || shader.functions.iter_mut().any(|function| {
            let outs = function.parameters.iter().filter(|parameter| parameter.0 == Passing::Out).count();
            edit_block(&mut function.body, outs, 1, skipped)
        });
    is_edited.then_some(shader)
}

/// Whether the edit that is offered now is the one to make.
fn is_due(skipped: &mut usize) -> bool {
    let was = *skipped;
    *skipped = was.saturating_sub(1);
    was == 0
}

fn remove<T>(items: &mut Vec<T>, skipped: &mut usize) -> bool {
    (0..items.len()).find(|_| is_due(skipped)).map(|index| items.remove(index)).is_some()
}

/// Leaves the first `head` and the last `tail` statements alone.
fn edit_block(block: &mut Block, head: usize, tail: usize, skipped: &mut usize) -> bool {
    // From the end, so that uses go before their declarations.
    (head..block.len() - tail).rev().any(|index| {
        if is_due(skipped) {
            block.remove(index);
            return true;
        }
        match &mut block[index] {
            Statement::Simple(_) | Statement::Jump(_) => false,
            Statement::If(_, then, otherwise) => {
                edit_block(then, 0, 0, skipped) || edit_block(otherwise, 0, 0, skipped)
            }
            Statement::Loop { body, .. } => edit_block(body, 0, 0, skipped),
            Statement::Switch(_, cases) => {
                remove(cases, skipped)
                    || cases.iter_mut().any(|case| edit_block(&mut case.body, 0, 0, skipped))
            }
        }
    })
}
