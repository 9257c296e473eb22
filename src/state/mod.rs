//! The page's one reducer.

mod comparing;
pub mod course;
mod edit;
mod likeness;
mod listings;
mod naming;
mod own_code;
mod practice;
mod stepping;
mod store;
mod targets;
mod variables;
mod veil;
mod view;
mod work;

use std::rc::Rc;

use regscope_ir::settings::{Config, Settings};
use regscope_readers::configure;
use regscope_view::exercise::Answers;
use regscope_view::job::{Answer, Job, Task};
use regscope_view::lesson::text_for_link;
use regscope_view::link::Link;
use regscope_view::report::{Problem, Report};
use yew::prelude::*;

use crate::shared::Shared;
pub use comparing::Comparing;
pub use listings::{LLVM, choose_allocator};
pub use own_code::{Author, CodeChange};
pub use stepping::{Stepper, Stepping};
pub use store::{OpenProps, Store, StoreProps};
pub use veil::Veil;
pub use view::{InputTab, Pane, View, share, with_share};
pub use work::{UNTITLED, Work};

#[derive(Clone)]
pub struct State {
    pub work: Work,
    /// Counts the works opened, so that the editor knows when to take a new text.
    pub opened: u32,
    /// Counts the turns from one allocated code to another, each of which Back undoes.
    pub turns: u32,
    /// Counts the edits that put another program in the work's place, and keeps the latest that they replaced.
    pub replacements: u32,
    replaced: Vec<Rc<Work>>,
    /// What the settings mean, or last meant while they cannot be read.
    pub config: Shared<Config>,
    /// The last good result.
    pub report: Shared<Report>,
    /// The job that gave it.
    reported: Job,
    /// Whether `report` is of an earlier work, so that the selection does not refer to it.
    report_is_foreign: bool,
    pub error: Option<Problem>,
    /// Whether `report` or `error` is about the work as it now is.
    pub settled: bool,
    pub notice: Option<String>,
    pub stepper: Stepper,
    /// A new exercise that is being made. Opening anything else cancels it.
    pub ordered: Option<Task>,
    /// What the panes draw while registers are withheld.
    unplaced: Option<Shared<Report>>,
    /// Hears of every change as it is made. A render may come late, or not at all.
    observer: Rc<dyn Fn(&State)>,
}

/// A work to show, and anything to tell the user about how it was found.
pub type Found = (Work, Option<String>);

pub enum Action {
    Open(Box<Found>),
    Edit(String),
    Code(CodeChange),
    Configure(Box<dyn FnOnce(&mut Settings)>),
    /// An edit of the target's JSON.
    TypeTarget(String),
    View(Box<dyn FnOnce(&mut View)>),
    /// Changes what goes with the program, such as its title, and not the program.
    Annotate(Box<dyn FnOnce(&mut Work)>),
    Compiled(Box<Job>, Answer),
    Stepped(Answer),
    Answer(Answers),
    Order(Option<Task>),
    Shared(String),
    Notice(Option<String>),
}

const LOCKED: &str = "The program and its settings are locked until you leave the exercise.";
const OUTPUT_DIFFERS: &str = "This version of Regscope gives other output than the link's author saw.";

impl State {
    pub fn new((work, notice): Found, observer: impl Fn(&State) + 'static) -> Self {
        let config = configure(&work.source, &work.settings_in_force())
            .or_else(|_| Config::of(&Settings::default()))
            .expect("the defaults are valid");
        Self {
            work,
            opened: 0,
            turns: 0,
            replacements: 0,
            replaced: Vec::new(),
            observer: Rc::new(observer),
            config: Shared::new(config),
            report: Shared::default(),
            reported: Work::default().job(Task::Compile),
            report_is_foreign: true,
            error: None,
            settled: false,
            stepper: Stepper::default(),
            ordered: None,
            unplaced: None,
            notice,
        }
    }

    /// The budget of a register file, as set or else as the last compile found it.
    pub fn budget(&self, file: usize) -> u32 {
        let described = &self.config.target.files[file];
        let compiled = self.report.files.get(file).filter(|found| found.name == described.name);
        let compiled = compiled.filter(|_| !self.report_is_foreign).map(|found| found.budget as u32);
        self.config.budgets[file].or(compiled).unwrap_or(described.budget)
    }

    /// The pane whose editor is empty, and without which there is nothing to judge.
    pub fn awaited_text(&self) -> Option<Pane> {
        if self.work.source.trim().is_empty() {
            return Some(Pane::Input);
        }
        self.work.judged_code().is_some_and(|code| code.trim().is_empty()).then_some(Pane::Allocated)
    }

    /// Whether the open work has been compiled yet.
    pub fn has_own_report(&self) -> bool {
        !self.report_is_foreign
    }

    /// A job on the program that `report` is about, so that what it finds goes with the other panes.
    pub fn job_on_report(&self, task: Task) -> Job {
        Job { task, ..self.reported.clone() }
    }

    /// Code that is not the allocator's is always pinned.
    pub fn link(&self) -> Link {
        self.link_with(false)
    }

    pub fn link_with(&self, pin: bool) -> Link {
        let (work, report) = (&self.work, &self.report);
        let compiled = self.settled && self.error.is_none();
        let mut link = self.unpinned_link();
        if work.allocated.as_ref() != work.judged_code() {
            link.fingerprint = None;
        }
        if link.allocated.is_some() || pin && compiled {
            let is_wrong = compiled && report.is_wrong() && work.view.steps.is_none();
            link.pin(report.input.clone().filter(|_| compiled), &report.output, is_wrong);
        }
        if let Some(original) = work.original.as_ref().filter(|_| link.pinned.is_some() && compiled) {
            link.source = original.source.to_string();
            link.settings.0.retain(|key, _| !["passes", "language", "raw"].contains(&key.as_str()));
            link.settings.0.extend(original.settings.0.clone());
        }
        link
    }

    fn unpinned_link(&self) -> Link {
        let Work { source, settings, view, .. } = &self.work;
        let compiled = self.settled && self.error.is_none();
        let budgets = self.report.files.iter().map(|file| file.budget as u32).filter(|_| compiled);
        let mut spelled =
            self.resolve().map(|config| config.spelled_out(&budgets.collect::<Vec<_>>())).unwrap_or_default();
        spelled.0.extend(settings.0.clone());
        Link {
            source: source.to_string(),
            allocated: self.work.allocated.as_deref().map(str::to_owned),
            pinned: None,
            settings: spelled,
            view: serde_json::to_value(view).expect("a view is plain data"),
            fingerprint: (compiled && !self.is_practising()).then(|| self.report.fingerprint.clone()),
            title: self.work.title.clone(),
            note: self.work.note.clone(),
            lesson: self.work.lesson.as_deref().map(|text| text_for_link(text, view.bookmark)),
            exercise: self.work.exercise.clone(),
            answers: Some(self.work.answers.clone()).filter(|answers| *answers != Answers::default()),
        }
    }

    fn changed(&mut self, before: &Work) {
        self.settled &= before.job(Task::Compile) == self.work.job(Task::Compile);
        self.refresh_config();
    }

    /// A target's capabilities can depend on the stage, which only compiling finds out.
    fn resolve(&self) -> regscope_ir::Result<Config> {
        let mut config = configure(&self.work.source, &self.work.settings_in_force())?;
        config.adopt_stage(self.report.stage);
        Ok(config)
    }

    fn refresh_config(&mut self) {
        if let Ok(config) = self.resolve() {
            self.config = Shared::new(config);
        }
    }

    fn compiled(&mut self, job: &Job, answer: Answer) {
        self.settled = *job == self.work.job(Task::Compile);
        if self.report_is_foreign && !self.settled {
            return;
        }
        let input = if let Answer::Report(report) = &answer { report.input.as_deref() } else { None };
        if self.settled && self.turn_to_pinned_input(input) {
            return;
        }
        match answer {
            Answer::Report(report) => {
                let is_mid_walk = self.is_mid_walk();
                let selection = &mut self.work.view.selection;
                *selection = match self.report_is_foreign {
                    // It refers to the moment's report.
                    _ if is_mid_walk => *selection,
                    true => selection.filter(|subject| report.has(*subject)),
                    false => selection.and_then(|subject| subject.carried(&self.report, &report)),
                };
                let is_new_stage = report.stage != self.report.stage;
                (self.report, self.reported) = (Shared::new(*report), job.clone());
                self.error = None;
                if is_new_stage {
                    self.refresh_config();
                }
            }
            Answer::Refused(problem) => {
                if self.report_is_foreign {
                    (self.report, self.reported) = (Shared::default(), job.clone());
                }
                self.error = Some(Problem { lines_from: self.config.options.lines_from, ..problem });
            }
            _ => unreachable!("the task was to compile"),
        }
        self.report_is_foreign = false;
        self.compare_with_link();
    }

    fn compare_with_link(&mut self) {
        // A refusal that blames no line and no setting may be a failed download, which says nothing of the output.
        let differs = |seen: &String| match &self.error {
            Some(error) => error.place.is_some() || error.remedy.is_some(),
            None => *seen != self.report.fingerprint,
        };
        if self.settled && self.work.fingerprint.as_ref().is_some_and(differs) {
            self.notice = Some(OUTPUT_DIFFERS.to_owned());
        }
    }
}

impl Reducible for State {
    type Action = Action;

    fn reduce(self: Rc<Self>, action: Action) -> Rc<Self> {
        let mut state = (*self).clone();
        match action {
            Action::Open(found) => {
                (state.work, state.notice) = *found;
                state.opened += 1;
                state.ordered = None;
                state.changed(&self.work);
                state.report_is_foreign = !state.settled;
                if state.settled {
                    state.turn_to_pinned_input(self.report.input.as_deref().filter(|_| self.error.is_none()));
                } else {
                    state.error = None;
                }
                state.compare_with_link();
            }
            Action::Edit(_) | Action::Code(_) | Action::Configure(_) | Action::TypeTarget(_)
                if state.is_practising() =>
            {
                state.notice = Some(LOCKED.to_owned())
            }
            Action::Answer(answers) => state.answer(answers),
            Action::Edit(source) => {
                state.edit(&source);
                state.changed(&self.work);
            }
            Action::Configure(change) => {
                let mut settings = state.work.settings.clone();
                change(&mut settings);
                state.work.configure(settings);
                state.changed(&self.work);
            }
            Action::TypeTarget(json) => {
                state.work.type_target(json);
                state.changed(&self.work);
            }
            Action::Code(change) => {
                state.change_code(change);
                state.changed(&self.work);
            }
            Action::View(change) => {
                change(&mut state.work.view);
                // The steps have opened or closed over the user's code.
                if state.work.judged_code() != self.work.judged_code() {
                    state.work.fingerprint = None;
                    state.changed(&self.work);
                }
            }
            Action::Annotate(change) => {
                change(&mut state.work);
                (state.work.own, state.work.fragment) = (true, None);
            }
            Action::Compiled(job, answer) => state.compiled(&job, answer),
            Action::Stepped(answer) => state.stepped(answer),
            Action::Order(task) => state.ordered = task,
            Action::Shared(fragment) => state.work.fragment = Some(fragment),
            Action::Notice(notice) => state.notice = notice,
        }
        state.fit_listing();
        state.follow_steps(&self);
        state.follow_veil(&self);
        if !state.report_is_foreign {
            state.work.view.fit(state.report.is_graph());
        }
        (state.observer)(&state);
        Rc::new(state)
    }
}
