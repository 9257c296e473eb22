//! Lowers `break`, `continue` and `ret` to flags and ifs.
//!
//! Where one arm of an if always leaves, the code after the if moves into the other arm and no flag
//! is needed. Elsewhere the jump sets a flag, and the code after it runs only while that is clear.

use std::vec::IntoIter;

use regscope_ir::settings::Options;
use regscope_ir::tree::{Function, Stmt};
use regscope_ir::{Inst, Op, Opcode, Operand, Reason, Result, Span, Var};

use super::{Variables, copy, is_loop_test, on_flag, restructure};

/// The kind of jump to lower.
#[derive(Clone, Copy)]
pub enum Exit<'a> {
    Break,
    Continue,
    /// Its operands go to these variables.
    Return(&'a [Var]),
    /// The entry's `ret`, whose operands become `out`s.
    Stop,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Leaves {
    Never,
    Sometimes,
    Always,
}

/// Statements that run to their end where `statements` would have jumped.
pub fn eliminate(
    exit: Exit,
    statements: Vec<Stmt>,
    variables: &mut Variables,
    options: &Options,
) -> Vec<Stmt> {
    let Some(span) = first_jump(exit, &statements) else { return statements };
    let flag = variables.add(match exit {
        Exit::Break => "broke",
        Exit::Continue => "continued",
        Exit::Return(_) | Exit::Stop => "returned",
    });
    let mut lowering = Lowering::new(exit, flag, span, options);
    let mut lowered = lowering.block(&mut statements.into_iter(), 0).0;
    if lowering.is_flag_read {
        lowered.insert(0, copy(flag, Operand::Int(0), span, Reason::Flag));
    } else {
        Stmt::retain(
            &mut lowered,
            &|statement| !matches!(statement, Stmt::Inst(inst) if inst.defs.first() == Some(&flag.into())),
        );
    }
    lowered
}

fn first_jump(exit: Exit, statements: &[Stmt]) -> Option<Span> {
    statements.iter().find_map(|statement| match (exit, statement) {
        (Exit::Break, Stmt::Break(span)) | (Exit::Continue, Stmt::Continue(span)) => Some(*span),
        (Exit::Return(_) | Exit::Stop, Stmt::Inst(Inst { op: Op::Ret, span, .. })) => Some(*span),
        (Exit::Return(_) | Exit::Stop, Stmt::Loop { body, .. }) => first_jump(exit, body),
        (_, Stmt::If { then, otherwise, .. }) => {
            first_jump(exit, then).or_else(|| first_jump(exit, otherwise))
        }
        _ => None,
    })
}

struct Lowering<'a> {
    exit: Exit<'a>,
    flag: Var,
    is_flag_read: bool,
    most_depth: usize,
    span: Span,
}

impl<'a> Lowering<'a> {
    fn new(exit: Exit<'a>, flag: Var, span: Span, options: &Options) -> Self {
        // Flattening keeps every enclosing condition live, so it is better off with flags.
        let most_depth = if options.flatten || options.no_ifs { 2 } else { 40 };
        Lowering { exit, flag, is_flag_read: false, most_depth, span }
    }

    fn block(&mut self, statements: &mut IntoIter<Stmt>, depth: usize) -> (Vec<Stmt>, Leaves) {
        let (mut lowered, mut stretch) = (Vec::new(), Vec::new());
        let mut leaves = Leaves::Never;
        while leaves != Leaves::Always
            && let Some(statement) = statements.next()
        {
            let now = self.statement(statement, statements, &mut stretch, depth);
            if now == Leaves::Never && statements.len() > 0 {
                continue;
            }
            if leaves == Leaves::Never {
                lowered.append(&mut stretch);
            } else {
                self.is_flag_read = true;
                lowered.push(on_flag(self.flag, false, std::mem::take(&mut stretch), self.span));
            }
            leaves = if now == Leaves::Never { leaves } else { now };
        }
        (lowered, leaves)
    }

    /// Lowers one statement into `out`. It may take in the `rest` of its block.
    fn statement(
        &mut self,
        mut statement: Stmt,
        rest: &mut IntoIter<Stmt>,
        out: &mut Vec<Stmt>,
        depth: usize,
    ) -> Leaves {
        let leaves = match &mut statement {
            Stmt::If { then, otherwise, .. } => {
                let [first, second] = [&mut *then, &mut *otherwise].map(|arm| {
                    let (lowered, leaves) = self.block(&mut std::mem::take(arm).into_iter(), depth + 1);
                    *arm = lowered;
                    leaves
                });
                match (first, second) {
                    (Leaves::Always, Leaves::Never) | (Leaves::Never, Leaves::Always)
                        if depth < self.most_depth =>
                    {
                        let (following, leaves) = self.block(rest, depth + 1);
                        if first == Leaves::Never { then } else { otherwise }.extend(following);
                        if leaves == Leaves::Always { leaves } else { Leaves::Sometimes }
                    }
                    _ if first == second => first,
                    _ => Leaves::Sometimes,
                }
            }
            Stmt::Loop { body, .. } => {
                if self.returns_to_breaks(body) {
                    Leaves::Sometimes
                } else {
                    Leaves::Never
                }
            }
            jump if first_jump(self.exit, std::slice::from_ref(jump)).is_some() => {
                self.leave(jump, out);
                return Leaves::Always;
            }
            _ => Leaves::Never,
        };
        out.push(statement);
        leaves
    }

    /// What a jump does besides jumping.
    fn leave(&self, jump: &Stmt, out: &mut Vec<Stmt>) {
        let span = jump.span();
        match (self.exit, jump) {
            (Exit::Return(results), Stmt::Inst(ret)) => out.extend(deliver(ret, results)),
            (Exit::Stop, Stmt::Inst(ret)) => out.extend(
                ret.args.iter().map(|&arg| Stmt::Inst(Inst::new(Op::Plain(Opcode::Out), [], [arg], span))),
            ),
            _ => {}
        }
        out.push(copy(self.flag, Operand::Int(1), span, Reason::Flag));
    }

    /// Within a loop, a return sets the flag and breaks out of each loop round it.
    fn returns_to_breaks(&mut self, statements: &mut Vec<Stmt>) -> bool {
        if matches!(self.exit, Exit::Break | Exit::Continue) {
            return false;
        }
        let mut found = false;
        for mut statement in std::mem::take(statements) {
            let span = statement.span();
            match &mut statement {
                Stmt::Inst(Inst { op: Op::Ret, .. }) => {
                    self.leave(&statement, statements);
                    (statement, found) = (Stmt::Break(span), true);
                }
                Stmt::If { then, otherwise, .. } => {
                    found |= self.returns_to_breaks(then) | self.returns_to_breaks(otherwise)
                }
                Stmt::Loop { body, .. } if first_jump(self.exit, body).is_some() => {
                    self.returns_to_breaks(body);
                    statements.push(statement);
                    (statement, found, self.is_flag_read) =
                        (on_flag(self.flag, true, vec![Stmt::Break(span)], span), true, true);
                }
                _ => {}
            }
            statements.push(statement);
        }
        found
    }
}

/// Copies a `ret`'s operands to the results. One that it lacks is 0.
pub fn deliver<'a>(ret: &'a Inst, results: &'a [Var]) -> impl Iterator<Item = Stmt> + 'a {
    let values = ret.args.iter().copied().chain(std::iter::repeat(Operand::Int(0)));
    results.iter().zip(values).map(|(&result, value)| copy(result, value, ret.span, Reason::Inline))
}

/// Lowers the jumps that the settings or the capabilities rule out.
pub fn lower_jumps(function: &mut Function, options: &Options) -> Result<()> {
    let all = options.lower_jumps || options.flatten || options.no_ifs;
    let is_entry = function.is_entry();
    restructure(function, |mut statements, variables| {
        if all || is_entry && options.no_main_return {
            statements = single_return(statements, is_entry, variables, options);
        }
        Stmt::each_loop(&mut statements, &mut |body| {
            if all || options.no_continue {
                *body = eliminate(Exit::Continue, std::mem::take(body), variables, options);
            }
            if all {
                *body = std::mem::take(body)
                    .into_iter()
                    .flat_map(|statement| surface_breaks(statement, variables, options))
                    .collect();
            }
        });
        statements
    });
    Stmt::check_limits(&function.body.statements)
}

/// Turns the breaks within one statement of a loop into a test of a flag after it.
fn surface_breaks(statement: Stmt, variables: &mut Variables, options: &Options) -> Vec<Stmt> {
    let is_nested = matches!(statement, Stmt::If { .. }) && !is_loop_test(&statement);
    let Some(span) = first_jump(Exit::Break, std::slice::from_ref(&statement)).filter(|_| is_nested) else {
        return vec![statement];
    };
    let flag = variables.add("broke");
    let lowered =
        Lowering::new(Exit::Break, flag, span, options).block(&mut vec![statement].into_iter(), 0).0;
    [copy(flag, Operand::Int(0), span, Reason::Flag)]
        .into_iter()
        .chain(lowered)
        .chain([on_flag(flag, true, vec![Stmt::Break(span)], span)])
        .collect()
}

/// Leaves at most one `ret`, as the last statement.
fn single_return(
    statements: Vec<Stmt>,
    is_entry: bool,
    variables: &mut Variables,
    options: &Options,
) -> Vec<Stmt> {
    let mut counts = Vec::new();
    Stmt::each_inst(&statements, &mut |inst| counts.extend((inst.op == Op::Ret).then_some(inst.args.len())));
    let last =
        statements.last().filter(|last| matches!(last, Stmt::Inst(Inst { op: Op::Ret, .. }))).map(Stmt::span);
    if counts.len() == usize::from(last.is_some()) {
        return statements;
    }
    // The entry's results are as many as the `ret` that is reached has.
    if is_entry && (last.is_none() || counts.iter().any(|&count| count != counts[0])) {
        return eliminate(Exit::Stop, statements, variables, options);
    }
    let results: Vec<Var> =
        (0..counts.into_iter().max().unwrap_or(0)).map(|_| variables.add("result")).collect();
    let span = statements.last().map(Stmt::span).unwrap_or_default();
    let mut lowered = eliminate(Exit::Return(&results), statements, variables, options);
    lowered.push(Stmt::Inst(Inst::new(Op::Ret, [], results.into_iter().map(Operand::Var), span)));
    lowered
}
