//! Steers the drivers round a bug in Mesa's GLSL compiler, so that our readers need not be spared it.
//!
//! In Mesa 22.3, a `continue` inside two switches repeats the outer switch instead of the loop. So
//! Mesa alone is given a flag and a `break` there.

use super::tree::{BOOL, Block, Shader, Statement, Text};

pub fn without_deep_continues(shader: &Shader) -> Shader {
    let mut shader = shader.clone();
    shader.globals.push(("continues".to_owned(), BOOL, Text::both("false", &[])));
    for body in shader.functions.iter_mut().map(|function| &mut function.body).chain([&mut shader.main]) {
        rewrite(body, 0);
    }
    shader
}

/// `switches` lie between the block and its loop. Returns whether the block may break with the flag set.
fn rewrite(block: &mut Block, switches: usize) -> bool {
    let mut sets_flag = false;
    for mut statement in std::mem::take(block) {
        let mut passes_on = false;
        match &mut statement {
            Statement::Jump(text) if text.glsl == "continue;" && switches > 1 => {
                text.glsl = "continues = true; break;".to_owned();
                sets_flag = true;
            }
            Statement::Simple(_) | Statement::Jump(_) => {}
            Statement::If(_, then, otherwise) => {
                sets_flag |= rewrite(then, switches) | rewrite(otherwise, switches)
            }
            Statement::Loop { body, .. } => _ = rewrite(body, 0),
            Statement::Switch(_, cases) => {
                for case in cases {
                    passes_on |= rewrite(&mut case.body, switches + 1);
                }
            }
        }
        block.push(statement);
        if passes_on {
            let exit = if switches > 1 { "break;" } else { "{ continues = false; continue; }" };
            block.push(Statement::Simple(Text::both(&format!("if (continues) {exit}"), &[])));
            sets_flag |= switches > 1;
        }
    }
    sets_flag
}
