//! An allocator's events as steps.

mod replay;
mod show;
mod tell;

use std::rc::Rc;

use cranelift_entity::{EntityRef, SecondaryMap};
use regscope_backend::alloc::{Event, Member, RoundRecord};
use regscope_backend::analysis::{Intervals, Position, Range};
use regscope_core::Compilation;
use regscope_core::chooser::{line_numbers, node_names};
use regscope_ir::decision::{NodeId, Question};
use regscope_ir::error::counted;
use regscope_ir::order::SortedSet;
use regscope_ir::settings::{Allocator, Verb};
use regscope_ir::{Class, Function, Lines, Reg, Result, Var};
use regscope_view::report::Report;
use regscope_view::steps::Moment;

use self::replay::Replay;
use super::Script;
use super::words::{list, of_function, register};
use crate::report::Scene;

/// A file with more registers shows only those that are used, and its first few.
const FEW_REGISTERS: usize = 16;

/// What stays the same through one round.
pub struct Round {
    function: usize,
    number: u32,
    /// The index of its `Round` event.
    opened_by: usize,
    input: Rc<Scene>,
    scene: Rc<Scene>,
    nodes: Vec<Vec<Var>>,
    names: Vec<String>,
    /// The node of each variable that has one.
    node_of: SecondaryMap<Var, Option<NodeId>>,
    intervals: Intervals,
    hulls: SecondaryMap<Var, Option<Range>>,
    neighbours: SecondaryMap<Var, Vec<Var>>,
    edges: usize,
    /// For `ssa`, the positions at which each variable is written.
    definitions: SecondaryMap<Var, Vec<u32>>,
}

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
    pub fn new(compilation: &Compilation, source: &str, script: &mut Script) -> Result<Player> {
        let inputs: Vec<_> = Scene::of_input(compilation, source).into_iter().map(Rc::new).collect();
        let (mut rounds, mut steps, mut function) = (Vec::new(), Vec::new(), 0);
        let lines = Lines::new(source);
        for (index, event) in compilation.events.iter().enumerate() {
            match event {
                Event::Function(next) => function = *next,
                Event::Round { number, nodes } => {
                    rounds.push(Round::new(
                        compilation,
                        &inputs[function],
                        &lines,
                        function,
                        *number,
                        index,
                        nodes,
                    )?);
                }
                _ => {}
            }
        }
        let mut registers = Vec::new();
        for (index, round) in rounds.iter().enumerate() {
            let end = rounds.get(index + 1).map_or(compilation.events.len(), |next| next.opened_by);
            script.open(format!("Round {}{}", round.number, of_function(compilation, round.function)));
            registers.extend(round.code().vars.values().filter_map(|var| var.register));
            let mut replay = Replay::new(compilation, round);
            for (event, told) in compilation.events.iter().enumerate().take(end).skip(round.opened_by) {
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
        for file in 0..compilation.machine.budgets.len() {
            let all = compilation.machine.registers(Class(file as u8));
            registers.extend(if all.len() <= FEW_REGISTERS { all } else { &all[..FEW_REGISTERS / 2] });
        }
        script.open("Result".to_owned());
        script.sentences.push(result(compilation));
        Ok(Player { rounds, steps, registers: SortedSet::from_iter(registers).into_vec() })
    }

    pub fn before_event(&self, event: usize) -> usize {
        self.steps.partition_point(|step| step.event < event).saturating_sub(1)
    }

    /// The step that tells the hinted move, if that is what the allocator does next.
    pub fn step_of_hint(&self, compilation: &Compilation, question: &Question) -> Option<usize> {
        let Question { event, hint, offers, .. } = question;
        let offer = offers.iter().find(|offer| offer.answer == *hint)?;
        let (hinted, partner) = (offer.node, offer.partner.as_ref().map(|partner| partner.0));
        let step = self.steps.partition_point(|step| step.event < *event);
        let is_hinted = match (hint.verb, &compilation.events[self.steps.get(step)?.event]) {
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
                node == hinted && hint.other == Some(register(compilation, base))
            }
            _ => false,
        };
        is_hinted.then_some(step)
    }

    pub fn show(&self, compilation: &Compilation, moment: &mut Moment) -> Report {
        let (step, events) = (&self.steps[moment.step], &compilation.events);
        let round = &self.rounds[step.round];
        // The degrees that follow from a decision belong to its step.
        let sequels = events[step.event + 1..].iter().take_while(|event| matches!(event, Event::Degrees(_)));
        let mut replay = Replay::new(compilation, round);
        events[round.opened_by..=step.event].iter().chain(sequels).for_each(|event| replay.apply(event));
        replay.show(&events[step.event], &self.registers, moment)
    }
}

fn result(compilation: &Compilation) -> String {
    if compilation.events.is_empty() {
        return "This is machine code already, so no allocator runs.".to_owned();
    }
    let (registers, spilled) =
        (counted(compilation.stats.registers, "register"), list(compilation.spilled()));
    format!("The result uses {registers}, with {spilled} spilled.")
}

impl Round {
    fn new(
        compilation: &Compilation,
        input: &Rc<Scene>,
        lines: &Lines,
        function: usize,
        number: u32,
        opened_by: usize,
        members: &[Vec<Member>],
    ) -> Result<Round> {
        let original = input.function();
        let lines = line_numbers(original, lines, &compilation.config.options);
        let named = |nodes: &[Vec<Member>]| node_names(nodes, &|var| original.name_of(var), &lines);
        let mut names = named(members);
        // `ssa` and a graph alone keep no record, and their nodes are the input's variables.
        let record = compilation.allocations[function].rounds.get(number as usize - 1);
        let own =
            || members.iter().map(|node| node.iter().filter_map(|member| member.var).collect()).collect();
        let nodes: Vec<Vec<Var>> = record.map_or_else(own, |record| record.nodes.clone());
        let scene = match record {
            Some(RoundRecord { rewritten: Some((code, stand_for)), .. }) => {
                let mut code = code.clone();
                for (info, member) in code.vars.values_mut().zip(stand_for) {
                    info.name = named(&[vec![*member]]).remove(0);
                    // Temporaries spell out even the default class, which would print as `a@1@r`.
                    info.class = info.class.filter(|&class| class != Class(0));
                }
                for (vars, name) in nodes.iter().zip(&names).filter(|(vars, _)| vars.len() == 1) {
                    code.vars[vars[0]].name.clone_from(name);
                }
                Rc::new(input.rewritten(compilation, code)?)
            }
            _ => input.clone(),
        };
        let (code, interference) = (scene.function(), compilation.interference());
        let (mut node_of, mut neighbours) = (SecondaryMap::new(), SecondaryMap::<Var, Vec<Var>>::new());
        for (node, vars) in nodes.iter().enumerate() {
            vars.iter().for_each(|&var| node_of[var] = Some(NodeId::new(node)));
            if vars.len() > 1 {
                names[node] =
                    format!("({})", vars.iter().map(|&var| code.name_of(var)).collect::<Vec<_>>().join(", "));
            }
        }
        let edges = if Rc::ptr_eq(&scene, input) {
            compilation.edges(function)
        } else {
            interference.edges(code, &scene.flow)
        }?;
        for edge in &edges {
            neighbours[edge.a].push(edge.b);
            neighbours[edge.b].push(edge.a);
        }
        let (intervals, edges, input) =
            (interference.intervals(code, &scene.flow), edges.len(), input.clone());
        let hulls = intervals
            .hulls(code, &scene.flow, |var| interference.widened && input.function().vars.is_valid(var));
        let mut definitions = SecondaryMap::<Var, Vec<u32>>::new();
        for (at, inst) in
            code.body.iter().enumerate().filter(|_| compilation.config.options.allocator == Allocator::Ssa)
        {
            inst.def_vars().for_each(|var| definitions[var].push(Position::write(at)));
        }
        Ok(Round {
            definitions,
            hulls,
            function,
            number,
            opened_by,
            input,
            scene,
            nodes,
            names,
            node_of,
            intervals,
            neighbours,
            edges,
        })
    }

    fn code(&self) -> &Function {
        self.scene.function()
    }
}
