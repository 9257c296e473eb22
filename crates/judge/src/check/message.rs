//! Tells a fault in the user's terms.

use regscope_ir::targets::{Dependency, Remedy, Target, WaitStyle};
use regscope_ir::text::{Printer, mark_text, spell_operand, wait_text};
use regscope_ir::{Function, Mark, Op, Program};

use super::{Doubt, Fault, FaultKind, Held, Hop, Trail, counterpart};

/// A longer trail is told by its ends.
const MOST_COPIES: usize = 4;

pub struct Explainer<'a> {
    pub source: &'a Program,
    pub code: &'a Program,
    pub target: &'a Target,
    /// For each function of the code, the line on which each instruction is shown.
    pub lines: &'a [Vec<u32>],
}

impl Explainer<'_> {
    pub fn sentence(&self, fault: &Fault) -> String {
        let code = &self.code.functions[fault.function];
        let source = &self.source.functions[counterpart(self.source, self.code, fault.function).unwrap_or(0)];
        let line_of = |inst: usize| self.lines[fault.function][inst];
        let line = line_of(fault.inst);
        let text = |inst: usize| Printer::instruction_text(self.code, self.target, code, &code.body[inst]);
        let by_way_of = |path: &[usize]| {
            let jumps: Vec<String> = path.iter().map(|&jump| line_of(jump).to_string()).collect();
            match jumps.len() {
                0 => String::new(),
                1 => format!(", by way of the jump on line {}", jumps[0]),
                _ => format!(", by way of the jumps on lines {}", jumps.join(", ")),
            }
        };
        match &fault.kind {
            FaultKind::Constraint(sentence) => format!("Line {line}: {sentence}."),
            FaultKind::Told(told) => told.sentence.clone(),
            FaultKind::MissingFunction(name) => {
                format!("Only one of the source and the allocated code defines the function `{name}`.")
            }
            FaultKind::Mismatch { expected: Some(0) } => {
                format!(
                    "The code has {} inputs where its source has {}; they match by position.",
                    code.params().len(),
                    source.params().len()
                )
            }
            FaultKind::Mismatch { expected } => {
                let wanted = expected.map(|inst| {
                    Printer::instruction_text(self.source, self.target, source, &source.body[inst])
                });
                let next = wanted.map_or("the source has nothing left to do".to_owned(), |wanted| {
                    format!("the source goes on with `{wanted}`")
                });
                format!(
                    "The code cannot be matched with its source at line {line}, `{}`: {next}.",
                    text(fault.inst)
                )
            }
            FaultKind::ReversedBranch { expected } => {
                let wanted =
                    Printer::instruction_text(self.source, self.target, source, &source.body[*expected]);
                format!(
                    "Line {line}, `{}`, branches the wrong way: the source has `{wanted}`.",
                    text(fault.inst)
                )
            }
            FaultKind::LanesApart => format!(
                "Line {line}, `{}`, needs the whole quad for a derivative. The lanes at the earliest line run \
                 first, and with the blocks in this order other lanes may be here together than in the source.",
                text(fault.inst)
            ),
            FaultKind::WrongValue { inst, operand, trail: Some(trail), .. } => {
                let found = spell_operand(code, &code.body[fault.inst], fault.operand.unwrap_or(*operand));
                let wanted = spell_operand(source, &source.body[*inst], *operand);
                let story = story(trail, [source, code], &wanted, &self.lines[fault.function]);
                format!("Line {line} reads {found} expecting `{wanted}`, but {story}.")
            }
            FaultKind::WrongValue { inst, operand, holds, writer, reload, path, trail: None } => {
                let (reader, index) = (&code.body[fault.inst], fault.operand.unwrap_or(*operand));
                let (read, found) = (reader.operand(index), spell_operand(code, reader, index));
                let wanted = spell_operand(source, &source.body[*inst], *operand);
                let register = read.var().and_then(|var| code.vars[var].register);
                let is_per_wave = register.is_some_and(|reg| self.target.file_of(reg).per_wave);
                let constant = writer
                    .map(|at| &code.body[at])
                    .filter(|inst| inst.op == Op::Mov && inst.args[0].literal().is_some());
                let instead = match (holds.map(|var| source.name_of(var)), writer.map(line_of)) {
                    (other, Some(writer)) if let Some(reload) = *reload => {
                        let other = other.map_or("something else".to_owned(), |other| format!("`{other}`"));
                        let slot = spell_operand(code, &code.body[reload], 1);
                        format!(
                            "line {writer} overwrote {slot} with {other} before line {} reloaded it",
                            line_of(reload)
                        )
                    }
                    (Some(same), Some(writer)) if same == wanted && is_per_wave => {
                        format!(
                            "the wave has only one {found}, and line {writer} may put another lane's there"
                        )
                    }
                    (Some(same), Some(writer)) if same == wanted => {
                        format!("on some path the one from line {writer} is out of date")
                    }
                    (Some(other), Some(writer)) => format!("line {writer} put `{other}` there"),
                    (None, Some(line))
                        if writer.is_some_and(|at| matches!(code.body[at].op, Op::Call(_))) =>
                    {
                        format!("the call on line {line} may overwrite it")
                    }
                    (None, Some(writer)) if let Some(inst) = constant => {
                        format!("line {writer} put {} there", spell_operand(code, inst, 1))
                    }
                    (None, Some(writer)) => format!("line {writer} put something else there"),
                    (_, None) if !code.body[1..].iter().any(|inst| inst.defs.contains(&read)) => {
                        "nothing puts it there".to_owned()
                    }
                    (_, None) if is_per_wave => {
                        "on some path of the wave, which runs both arms of a branch, it is not there"
                            .to_owned()
                    }
                    (_, None) => "on some path that value is not there".to_owned(),
                };
                let when = match writer {
                    Some(writer) if *writer >= reload.unwrap_or(fault.inst) => {
                        ", on the second trip round the loop".to_owned()
                    }
                    _ => by_way_of(path),
                };
                match read.literal() {
                    Some(_) => format!("Line {line} has {found} where the source has `{wanted}`."),
                    None => format!("Line {line} reads {found} expecting `{wanted}`, but {instead}{when}."),
                }
            }
            FaultKind::NotRestored(reg) => {
                format!(
                    "Line {line} returns without the caller's value in {}, which is callee-saved.",
                    self.code.register_name(*reg, self.target)
                )
            }
            FaultKind::OpenHazard { hazard, dependency, register, producer, path, since, doubt } => {
                let hazard = &self.target.hazards[*hazard];
                let register =
                    register.map(|reg| self.code.register_name(reg, self.target)).unwrap_or_default();
                let is_about_sources = *dependency == Some(Dependency::War);
                let token = code.body[*producer].marks.iter().find_map(|mark| match *mark {
                    Mark::Signal { queue, sources } if sources == is_about_sources => Some(queue),
                    _ => None,
                });
                let producer = format!("line {}, `{}`,", line_of(*producer), text(*producer));
                let what = match dependency {
                    Some(Dependency::Raw) => format!("reads {register} before {producer} has written it"),
                    Some(Dependency::Waw) => {
                        format!("writes {register}, and {producer} may then overwrite it")
                    }
                    Some(Dependency::War) => format!("overwrites {register} before {producer} has read it"),
                    Some(Dependency::Order) => format!("runs before {producer} has finished"),
                    Some(Dependency::Signal) => format!("waits on a token before {producer} has set it"),
                    None => format!("leaves the function before {producer} has finished"),
                };
                let by_way_of = by_way_of(path);
                let remedy = match &hazard.remedy {
                    Remedy::Wait(name) => match self.target.queue_named(name) {
                        Some(queue) if self.target.wait(queue).style == WaitStyle::Counter => {
                            let count = (*since).min(u32::from(self.target.wait(queue).max) - 1) as u8;
                            format!("`{}`", wait_text(queue, count, self.target, self.code.listing.is_some()))
                        }
                        _ => format!("a wait on {name}"),
                    },
                    Remedy::Delay(cycles) => {
                        let has = if *since > 0 { format!(", and has {since}") } else { String::new() };
                        format!("{} between the two{has}", regscope_ir::error::counted(cycles, "cycle"))
                    }
                    _ => token.map_or("a token to wait on".to_owned(), |queue| {
                        format!("the wait {}", mark_text(Mark::Wait { queue, count: 0 }, self.target))
                    }),
                };
                let rule = self
                    .target
                    .rule_for(hazard)
                    .map_or(format!("no rule covers `{}`", hazard.name), |rule| {
                        format!("rule `{}`", rule.name)
                    });
                let condition = match doubt {
                    None => "It".to_owned(),
                    Some(Doubt::Gap) => "Unless the lines between that were not read have a wait, it".to_owned(),
                    Some(Doubt::Lanes) => "If the two have a lane in common, which cannot be told, it".to_owned(),
                    Some(Doubt::OtherLanes) => {
                        "The two have no lane in common, but on this chip a late result may spoil other lanes. If so, it".to_owned()
                    }
                    Some(Doubt::Condition) => format!("If {}, it", hazard.only_if.as_deref().unwrap_or_default()),
                };
                format!("Line {line} {what}{by_way_of}. {condition} needs {remedy} ({rule}).")
            }
        }
    }
}

/// What an operand holds in place of `wanted`, and how that got there.
fn story(trail: &Trail, [source, code]: [&Function; 2], wanted: &str, lines: &[u32]) -> String {
    let (maker, line) = (&code.body[trail.maker], lines[trail.maker]);
    let made =
        if maker.op == Op::Params { "it is an input".to_owned() } else { format!("line {line} makes it") };
    let (what, start) = match trail.held {
        Held::Result { var, remade } => {
            let name = var.map(|var| source.name_of(var));
            let what = match (name, remade) {
                (Some(name), Some(at)) => format!("the `{name}` from before line {} changed it", lines[at]),
                (Some(name), None) if name == wanted => format!("an old `{name}`"),
                (Some(name), None) => format!("`{name}`"),
                (None, _) => "something else".to_owned(),
            };
            (what, made)
        }
        Held::Constant => (spell_operand(code, maker, 1).to_string(), made),
        Held::Clobbered => {
            ("anything".to_owned(), format!("the call on line {line} may overwrite its register"))
        }
        Held::Nothing => {
            let first = trail.hops.iter().find_map(|hop| match *hop {
                Hop::Copy { inst, def } => Some((&code.body[inst], def)),
                Hop::Jump(_) => None,
            });
            let place = first.map(|(inst, def)| spell_operand(code, inst, inst.defs.len() + def));
            ("anything".to_owned(), format!("nothing has written {} yet", place.unwrap_or_default()))
        }
    };
    let (mut clauses, mut jump) = (vec![start], None);
    let after = |jump: Option<usize>| jump.map(|at| format!("after the jump on line {}, ", lines[at]));
    for &hop in &trail.hops {
        let Hop::Copy { inst: at, def } = hop else {
            jump = Some(hop.inst());
            continue;
        };
        let inst = &code.body[at];
        let to = spell_operand(code, inst, def);
        let does = match (inst.defs[def].slot(), inst.args[0].slot()) {
            _ if inst.op == Op::Swap => format!("swaps it into {to}"),
            (Some(_), _) => format!("stores it in {to}"),
            (None, Some(_)) => "reloads it".to_owned(),
            (None, None) => format!("copies it to {to}"),
        };
        clauses.push(format!("{}line {} {does}", after(jump.take()).unwrap_or_default(), lines[at]));
    }
    let copies = clauses.len() - 1;
    if copies > MOST_COPIES {
        clauses.splice(3..copies, [format!("{} more lines pass it on", copies - 3)]);
    }
    clauses.extend(jump.map(|at| format!("the jump on line {} leads here", lines[at])));
    let holds = if trail.jumps().is_empty() && what != "anything" { "holds" } else { "can hold" };
    format!("it {holds} {what}: {}", clauses.join("; "))
}
