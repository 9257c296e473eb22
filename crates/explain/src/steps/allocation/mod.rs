//! An allocator's events as steps.

mod replay;
mod round;
mod show;
mod tell;

use std::rc::Rc;

use cranelift_entity::EntityRef;
use regscope_backend::alloc::Event;
use regscope_core::pipeline::Compiled;
use regscope_ir::decision::Question;
use regscope_ir::error::counted;
use regscope_ir::order::SortedSet;
use regscope_ir::settings::Verb;
use regscope_ir::{Class, Lines, Reg, Result};
use regscope_view::report::Report;
use regscope_view::steps::Moment;

use self::replay::Replay;
use self::round::{Opening, Round};
use super::Script;
use super::words::list;
use crate::report::Scene;

/// A file with more registers shows only those that are used, and its first few.
const FEW_REGISTERS: usize = 16;

struct Step {
    round: usize,
    /// The event that it tells.
    event: usize,
}

pub struct Player {
    rounds: Vec<Round>,
    steps: Vec<Step>,
    /// Those that the panes show, in rising order.
    registers: Vec<Reg>,
}

impl Player {
    pub fn new(compiled: &Compiled, source: &str, script: &mut Script) -> Result<Player> {
        let (rounds, mut steps) = (rounds(compiled, source)?, Vec::new());
        let mut registers = Vec::new();
        for (index, round) in rounds.iter().enumerate() {
            let end = rounds.get(index + 1).map_or(compiled.events().len(), |next| next.opened_by);
            script.open(round.title.clone());
            registers.extend(round.vars.values().filter_map(|var| var.register));
            let mut replay = Replay::new(compiled, round);
            for (event, told) in compiled.events().iter().enumerate().take(end).skip(round.opened_by) {
                if let Some(sentence) = replay.tell(told) {
                    script.sentences.push(sentence);
                    steps.push(Step { round: index, event });
                }
                if let Event::Assign { node, base } | Event::Fix { node, base, .. } = *told {
                    registers.extend((0..round.nodes[node.index()].len()).map(|offset| base.plus(offset)));
                }
                replay.apply(told);
            }
        }
        for file in 0..compiled.machine().budgets.len() {
            let all = compiled.machine().registers(Class(file as u8));
            registers.extend(if all.len() <= FEW_REGISTERS { all } else { &all[..FEW_REGISTERS / 2] });
        }
        script.open("Result".to_owned());
        script.sentences.push(result(compiled));
        Ok(Player { rounds, steps, registers: SortedSet::from_iter(registers).into_vec() })
    }

    pub fn before_event(&self, event: usize) -> usize {
        self.steps.partition_point(|step| step.event < event).saturating_sub(1)
    }

    /// The step that tells the hinted move, if that is what the allocator does next.
    pub fn step_of_hint(&self, compiled: &Compiled, question: &Question) -> Option<usize> {
        let Question { event, hint, offers, .. } = question;
        let offer = offers.iter().find(|offer| offer.answer == *hint)?;
        let (hinted, partner) = (offer.node, offer.partner.as_ref().map(|partner| partner.0));
        let step = self.steps.partition_point(|step| step.event < *event);
        let is_hinted = match (hint.verb, &compiled.events()[self.steps.get(step)?.event]) {
            (Verb::Simplify, &Event::Simplify { node, .. })
            | (Verb::Freeze, &Event::Freeze { node })
            | (Verb::Spill, &(Event::PotentialSpill { node, .. } | Event::Spill { node, .. })) => {
                node == hinted
            }
            (Verb::Coalesce, &Event::Coalesce { node, into, .. }) => {
                node == hinted && partner == Some(into) || into == hinted && partner == Some(node)
            }
            (Verb::Coalesce, &Event::Fix { node, base, .. })
            | (Verb::Color, &Event::Assign { node, base }) => {
                node == hinted && hint.other == Some(compiled.register_name(base))
            }
            _ => false,
        };
        is_hinted.then_some(step)
    }

    pub fn show(&self, compiled: &Compiled, source: &str, moment: &mut Moment) -> Report {
        let (step, events) = (&self.steps[moment.step], compiled.events());
        let round = &self.rounds[step.round];
        // The degrees that follow from a decision belong to its step.
        let sequels = events[step.event + 1..].iter().take_while(|event| matches!(event, Event::Degrees(_)));
        let mut replay = Replay::new(compiled, round);
        events[round.opened_by..=step.event].iter().chain(sequels).for_each(|event| replay.apply(event));
        replay.show(&events[step.event], source, &self.registers, moment)
    }
}

fn rounds(compiled: &Compiled, source: &str) -> Result<Vec<Round>> {
    let (mut openings, mut function) = (Vec::new(), 0);
    for (index, event) in compiled.events().iter().enumerate() {
        match *event {
            Event::Function(next) => function = next,
            Event::Round { number, ref nodes } => {
                openings.push(Opening { event: index, function, number, members: nodes });
            }
            _ => {}
        }
    }
    match compiled {
        Compiled::Program(program) => {
            let inputs: Vec<_> = Scene::of_input(program, source).into_iter().map(Rc::new).collect();
            let lines = Lines::new(source);
            let round =
                |opening: Opening| Round::of_program(program, &inputs[opening.function], &lines, opening);
            openings.into_iter().map(round).collect()
        }
        Compiled::Graph(coloring) => {
            Ok(openings.into_iter().map(|opening| Round::of_graph(&coloring.graph, opening)).collect())
        }
    }
}

fn result(compiled: &Compiled) -> String {
    if compiled.events().is_empty() {
        return "This is machine code already, so no allocator runs.".to_owned();
    }
    let (registers, spilled) = (counted(compiled.stats().registers, "register"), list(compiled.spilled()));
    format!("The result uses {registers}, with {spilled} spilled.")
}
