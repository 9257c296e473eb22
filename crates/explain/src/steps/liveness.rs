//! The liveness fixed point as a textbook finds it: passes over the instructions, up or down,
//! until one changes nothing. The compiler works on whole blocks, and ends at the same sets.

use regscope_backend::alloc::{Location, Segment, Segments};
use regscope_backend::analysis::LiveSet;
use regscope_core::pipeline::Compilation;
use regscope_ir::error::counted;
use regscope_ir::order::Order;
use regscope_ir::settings::LivenessOrder;
use regscope_ir::{Error, Result, Var, limits};
use regscope_view::report::{Edge, Place, Report, Stretch};
use regscope_view::steps::Moment;
use smallvec::smallvec;

use super::Script;
use super::table::{Points, Sets, names};
use super::words::{list, of_function, set};
use crate::report::{Scene, ValueIds};

/// Sets only grow, so a step keeps just what it adds.
#[derive(Default)]
struct Step {
    function: usize,
    inst: Option<usize>,
    gained_in: Vec<Var>,
    gained_out: Vec<Var>,
}

pub struct Player {
    goes_down: bool,
    functions: Vec<(Scene, Points)>,
    steps: Vec<Step>,
}

impl Player {
    pub fn new(compilation: &Compilation, source: &str, script: &mut Script) -> Result<Player> {
        let goes_down = compilation.config.options.liveness_order == LivenessOrder::TopDown;
        let mut player = Player { goes_down, functions: Vec::new(), steps: Vec::new() };
        for (function, scene) in Scene::of_input(compilation, source).into_iter().enumerate() {
            let points = Points::of(compilation, &scene);
            player.functions.push((scene, points));
            player.solve(function, &of_function(compilation, function), script)?;
        }
        Ok(player)
    }

    fn solve(&mut self, function: usize, of_function: &str, script: &mut Script) -> Result<()> {
        let (scene, points) = &self.functions[function];
        let body = &scene.function().body;
        let mut sets: Sets = vec![Default::default(); body.len()];
        let mut live = LiveSet::new(scene.function().vars.len());
        let (mut order, way) = (points.insts.clone(), if self.goes_down { "down" } else { "up" });
        if !self.goes_down {
            order.reverse();
        }
        for pass in 1.. {
            let mut changes = Vec::new();
            for &at in &order {
                let flowing_in = points.successors[at].iter().flat_map(|&next| &sets[next].0);
                live.assign(&flowing_in.copied().collect::<Vec<_>>());
                let mut after = live.vars().to_vec();
                after.order();
                // Going down, in comes first, and so is made from the last pass's out.
                if self.goes_down {
                    live.assign(&sets[at].1);
                }
                let before = live.before(&body[at]);
                let gained = |new: &[Var], old: &[Var]| -> Vec<Var> {
                    new.iter().copied().filter(|var| old.binary_search(var).is_err()).collect()
                };
                let (gained_in, gained_out) = (gained(&before, &sets[at].0), gained(&after, &sets[at].1));
                sets[at] = (before, after);
                // A later pass stops only where something changes.
                if pass == 1 || !gained_in.is_empty() || !gained_out.is_empty() {
                    let step = Step { function, inst: Some(at), gained_in, gained_out };
                    changes.push((tell(scene, points, &sets, at, &step, pass, self.goes_down), step));
                }
            }
            let is_last = pass > 1 && changes.is_empty();
            script.open(format!("Pass {pass}{of_function}"));
            script.sentences.push(match pass {
                1 => format!(
                    "Pass 1{of_function} starts with every set empty, and goes {way} through {}.",
                    counted(points.insts.len(), "instruction")
                ),
                _ if is_last => format!("Pass {pass}{of_function} changes no set: this is the fixed point."),
                _ => {
                    format!(
                        "Pass {pass}{of_function} goes {way} again, since a set that grew may feed another."
                    )
                }
            });
            self.steps.push(Step { function, ..Step::default() });
            for (sentence, step) in changes {
                script.sentences.push(sentence);
                self.steps.push(step);
            }
            if self.steps.len() > limits::LIVENESS_STEPS {
                let most = limits::LIVENESS_STEPS;
                return Err(Error::new(format!("the liveness of this program takes more than {most} steps")));
            }
            if is_last {
                break;
            }
        }
        Ok(())
    }

    pub fn show(&self, compilation: &Compilation, moment: &mut Moment) -> Report {
        let step = &self.steps[moment.step];
        let (scene, points) = &self.functions[step.function];
        let mut sets: Sets = vec![Default::default(); scene.function().body.len()];
        for earlier in self.steps[..=moment.step].iter().filter(|earlier| earlier.function == step.function) {
            if let Some(at) = earlier.inst {
                sets[at].0.extend(&earlier.gained_in);
                sets[at].1.extend(&earlier.gained_out);
            }
        }
        let undecided = Segments::with_default(smallvec![Segment { from: 0, location: Location::Constant }]);
        let (mut report, ids) = scene.report(compilation, undecided, &[]);
        moment.table = points.table(step.function, scene, &sets);
        if let Some(at) = step.inst {
            moment.row = Some(scene.bands[at].row);
            moment.table.current = points.insts.binary_search(&at).ok();
            moment.table.gained = [names(scene, &step.gained_in), names(scene, &step.gained_out)];
        }
        // At the fixed point the report is true as it stands.
        if self.steps.get(moment.step + 1).is_some_and(|next| next.function == step.function) {
            confine(&mut report, &ids, scene, points, &sets);
        }
        report
    }
}

fn tell(
    scene: &Scene,
    points: &Points,
    sets: &Sets,
    at: usize,
    step: &Step,
    pass: usize,
    goes_down: bool,
) -> String {
    let inst = &scene.function().body[at];
    let [live_in, live_out] = [&sets[at].0, &sets[at].1].map(|vars| set(names(scene, vars)));
    let [written, read] = [inst.def_vars().collect::<Vec<_>>(), inst.arg_vars().collect()]
        .map(|vars| list(names(scene, &vars)));
    let successors = list(points.successors[at].iter().map(|&next| format!("line {}", points.labels[next])));
    let out = match pass {
        _ if points.successors[at].is_empty() => "nothing follows, so out is {}".to_owned(),
        1 => format!("out is {live_out}, from {successors}"),
        _ if step.gained_out.is_empty() => format!("out stays {live_out}"),
        _ => format!("out gains {} from {successors}", list(names(scene, &step.gained_out))),
    };
    let verb = match pass {
        1 => "is",
        _ if step.gained_in.is_empty() => "stays",
        _ => "grows to",
    };
    let (label, text) = (&points.labels[at], &points.texts[at]);
    let inward = format!("it writes {written} and reads {read}, so in {verb} {live_in}");
    let [first, second] = if goes_down { [inward, out] } else { [out, inward] };
    format!("Line {label}, `{text}`: {first}; {second}.")
}

/// Cuts the bars, the pressure and the edges down to what the sets say so far.
fn confine(report: &mut Report, ids: &ValueIds, scene: &Scene, points: &Points, sets: &Sets) {
    let Report { values, rows, edges, .. } = report;
    values.iter_mut().for_each(|value| value.live.clear());
    rows.iter_mut().flat_map(|row| &mut row.pressures).for_each(|pressure| pressure.live = 0);
    let values_of = |vars: &[Var]| {
        let mut values: Vec<usize> = vars.iter().filter_map(|&var| ids[var]).collect();
        values.order();
        values
    };
    let (mut from_above, mut meeting) = (Vec::new(), vec![Vec::new(); rows.len()]);
    for &at in &points.insts {
        let (band, before, after) = (scene.bands[at], values_of(&sets[at].0), values_of(&sets[at].1));
        for &value in &before {
            let live = &mut values[value].live;
            match live.last_mut().filter(|_| from_above.binary_search(&value).is_ok()) {
                Some(last) => last[1] = band.access(false),
                None => live.push([band.at(0.0), band.access(false)]),
            }
        }
        for &value in &after {
            let live = &mut values[value].live;
            match live.last_mut().filter(|_| before.binary_search(&value).is_ok()) {
                Some(last) => last[1] = band.at(1.0),
                None => live.push([band.access(true), band.at(1.0)]),
            }
        }
        for (file, pressure) in rows[band.row].pressures.iter_mut().enumerate() {
            let count = |live: &[usize]| live.iter().filter(|&&value| values[value].file == file).count();
            pressure.live = pressure.live.max(count(&before)).max(count(&after));
        }
        meeting[band.row].extend([before, after.clone()]);
        from_above = after;
    }
    for value in values {
        value.hull = value.extent();
        value.stretches =
            value.live.iter().map(|&[from, to]| Stretch { place: Place::Open, from, to }).collect();
    }
    let is_known = |edge: &Edge| {
        meeting[edge.row].iter().any(|live| edge.values.iter().all(|value| live.binary_search(value).is_ok()))
    };
    edges.iter_mut().for_each(|edges| edges.retain(is_known));
    report.find_peaks();
}
