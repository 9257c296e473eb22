//! Refuses what the hardware cannot do and no pass could remove. Each capability has its own test.

use regscope_ir::settings::Options;
use regscope_ir::tree::{Function, Program, Stmt};
use regscope_ir::{Error, Inst, Op, Result};

use super::{first_goto, is_loop_test};

pub fn check(program: &Program, options: &Options) -> Result<()> {
    let callees = program.callees();
    for function in &program.functions {
        let statements = &function.body.statements;
        let last = statements.last();
        let mut seen_labels = cranelift_entity::SecondaryMap::new();
        let forbidden = Stmt::find(statements, &mut |statement| {
            let is_last = last.is_some_and(|last| std::ptr::eq(last, statement));
            let (what, key) = match statement {
                Stmt::Inst(Inst { op: Op::Label(label), .. }) => {
                    seen_labels[*label] = true;
                    return None;
                }
                Stmt::Inst(inst) => match inst.op {
                    Op::Call(name) if options.no_functions && callees[name].is_some() => {
                        ("call", "no-functions")
                    }
                    Op::Ret if options.no_main_return && function.is_entry() && !is_last => {
                        ("return", "no-main-return")
                    }
                    Op::Jump(label) | Op::Branch(_, label) if options.no_loops && seen_labels[label] => {
                        ("jump back", "no-loops")
                    }
                    Op::Jump(label) | Op::Branch(_, label) if options.no_ifs && !seen_labels[label] => {
                        ("jump forward", "no-ifs")
                    }
                    _ => return None,
                },
                Stmt::If { .. } if options.no_ifs && !is_loop_test(statement) => ("if", "no-ifs"),
                Stmt::Loop { .. } if options.no_loops => ("loop", "no-loops"),
                Stmt::Continue(_) if options.no_continue => ("`continue`", "no-continue"),
                _ => return None,
            };
            Some(refusal(statement, function, what, key))
        });
        forbidden.map_or(Ok(()), Err)?;
    }
    Ok(())
}

fn refusal(statement: &Stmt, function: &Function, what: &str, key: &str) -> Error {
    let reason = match first_goto(function) {
        _ if key == "no-functions" => "it leads to recursion, so it cannot be inlined; write it as a loop",
        Some(goto) if goto == statement.span() => "gotos cannot be lowered; write it with `if` and `loop`",
        _ => "its function has gotos, so nothing in it can be lowered; write them with `if` and `loop`",
    };
    Error::at(statement.span(), format!("`{key}` rules out this {what}, and {reason}"))
        .remedied_by(key, "off")
}
