//! What a worker can be asked, and how it answers.

use std::cell::Cell;
use std::rc::Rc;

use regscope_core::compare::Contrast;
use regscope_core::compare::sweep::Measure;
use regscope_core::debug::{Position, Snapshot};
use regscope_core::exercise::{Exercise, Sheet};
use regscope_core::picture::{Input, Picture, Pixel, PixelRun, Setup};
use regscope_core::reduce::{Case, Progress, Property};
use regscope_core::report::{self, Block, Comparison, PassReport, Problem, Report};
use regscope_core::steps::{LiveTable, Moment};
use regscope_core::{Compilation, Config, Error, Request, Result, Settings, compile_if_basic, compile_with};
use serde::{Deserialize, Serialize};

use super::front_end;
use crate::compare::CompareTask;
use crate::lazy::{NOT_LOADED, NotLoaded, load};
use crate::reduce;
use crate::steps::{Pin, StepTask};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Task {
    Compile,
    /// Run every allocator.
    Compare,
    /// Find a budget of this file at which nothing spills.
    AvoidSpills {
        file: usize,
    },
    Passes,
    Blocks,
    LiveTable,
    Step(StepTask),
    Debug(Position),
    Contrast(CompareTask),
    /// Reduce a little further.
    Reduce {
        property: Property,
        slice: u32,
    },
    /// Draw two rows of the picture.
    Draw {
        setup: Setup,
        band: u32,
    },
    /// List the picture's inputs, and run one pixel.
    Inspect {
        setup: Setup,
        pixel: Option<[u32; 2]>,
    },
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Job {
    pub task: Task,
    pub source: Rc<str>,
    /// Code to judge in place of the allocator's.
    pub allocated: Option<Rc<str>>,
    pub settings: Settings,
    pub exercise: Option<Exercise>,
}

#[derive(Serialize, Deserialize)]
pub enum Answer {
    Report(Box<Report>),
    Allocators(Vec<Comparison>),
    Budget(Option<u32>),
    Passes(Vec<PassReport>),
    Blocks(Vec<Block>),
    LiveTable(LiveTable),
    Moment(Box<(Moment, Report)>),
    Snapshot(Box<Snapshot>),
    Contrast(Contrast),
    Budgets(Vec<u32>),
    Measures(Vec<Option<Measure>>),
    Reduced(Progress, Case),
    Band(Vec<Pixel>),
    Inspection(Vec<Input>, Option<PixelRun>),
    Refused(Problem),
}

type Answerer = fn(&Job) -> Result<Answer>;

thread_local! {
    /// The worker's last compilation, since a picture or a walk in the debugger is many jobs.
    static REUSED: Cell<Option<(Job, Rc<Compilation>)>> = const { Cell::new(None) };
}

impl Job {
    pub fn needs_front_end(&self) -> bool {
        Config::resolve(&self.source, &self.settings)
            .is_ok_and(|config| config.options.language.needs_front_end())
    }

    pub async fn run(&self) -> Answer {
        self.answer().await.unwrap_or_else(|error| Answer::Refused(Problem::new(error, &self.source)))
    }

    /// Only a basic compile is in the first download.
    async fn answer(&self) -> Result<Answer> {
        if self.allocated.as_ref().is_some_and(|text| text.trim().is_empty()) {
            return Err(Error::new("there is no allocated code to judge yet").in_allocated_code(""));
        }
        let answerer = match self.task {
            Task::Compile if self.exercise.is_none() => {
                if self.allocated.is_none()
                    && let Some(basic) = compile_if_basic(&self.source, &self.settings)?
                {
                    return Ok(self.report(basic));
                }
                load!(compiler, Answerer, |job| Ok(job.report(job.compile()?))).await
            }
            Task::Compile | Task::LiveTable | Task::Step(_) => load!(teaching, Answerer, Job::teach).await,
            _ => load!(tools, Answerer, Job::use_tool).await,
        };
        answerer.map_err(|NotLoaded| Error::new(NOT_LOADED))?(self)
    }

    fn report(&self, compilation: Compilation) -> Answer {
        let report = Report::new(&compilation, &self.source);
        // Freeing it takes a while, and can wait until the answer has gone.
        wasm_bindgen_futures::spawn_local(async move { drop(compilation) });
        Answer::Report(Box::new(report))
    }

    fn teach(&self) -> Result<Answer> {
        let Self { source, settings, .. } = self;
        Ok(match (&self.task, &self.exercise) {
            (Task::Compile, Some(exercise)) => {
                let compilation =
                    self.with_request(|request| compile_with(source, settings, &exercise.asking(request)))??;
                let sheet = Some(Sheet::new(&compilation, source, exercise)?);
                Answer::Report(Box::new(Report { sheet, ..Report::new(&compilation, source) }))
            }
            (Task::LiveTable, _) => Answer::LiveTable(LiveTable::of(&self.compile()?, source)?),
            (Task::Step(task), _) => task.answer(self, || {
                let ask = task.pin == Some(Pin::Question);
                self.with_request(|request| {
                    compile_with(
                        source,
                        settings,
                        &Request { trace: true, mend: true, ask, ..request.clone() },
                    )
                })?
            })?,
            _ => unreachable!("the task is not one of teaching"),
        })
    }

    fn use_tool(&self) -> Result<Answer> {
        let Self { source, settings, .. } = self;
        Ok(match &self.task {
            Task::Compile | Task::LiveTable | Task::Step(_) => unreachable!("the task is not a tool's"),
            Task::Compare => self.with_request(|request| {
                Answer::Allocators(report::compare_allocators(source, settings, request))
            })?,
            Task::AvoidSpills { file } => self.with_request(|request| {
                Answer::Budget(report::budget_without_spills(source, settings, request, *file))
            })?,
            Task::Passes => Answer::Passes(PassReport::all(&self.compile()?, source)),
            Task::Blocks => Answer::Blocks(Block::all(&self.compile()?, source)),
            Task::Debug(position) => crate::debugger::answer(self, &*self.reuse()?, position)?,
            Task::Contrast(task) => self.with_request(|request| task.answer(self, request))??,
            Task::Reduce { .. } if let Some(answer) = reduce::job::resume() => answer,
            Task::Reduce { property, .. } => {
                self.with_request(|request| reduce::job::start(self, request, *property))??
            }
            Task::Draw { setup, band } => Answer::Band(Picture::new(&*self.reuse()?, setup)?.band(*band)),
            Task::Inspect { setup, pixel } => {
                let compilation = &*self.reuse()?;
                // The inputs are listed even if one has a bad value, so that it can be mended.
                let picture = Picture::new(compilation, setup).ok();
                let run = picture.zip(*pixel).map(|(mut picture, pixel)| picture.pixel(pixel, source));
                Answer::Inspection(setup.inputs(compilation)?, run)
            }
        })
    }

    fn with_request<T>(&self, then: impl FnOnce(&Request) -> T) -> Result<T> {
        let tree = if self.needs_front_end() { front_end::read(&self.source, &self.settings)? } else { None };
        // These ask what the allocators would do, whoever's code is shown.
        let is_about_allocators =
            matches!(self.task, Task::Compare | Task::AvoidSpills { .. } | Task::Step(_));
        Ok(then(&Request {
            read: tree.as_ref(),
            allocated: self.allocated.as_deref().filter(|_| !is_about_allocators),
            passes: self.task == Task::Passes,
            ..Request::default()
        }))
    }

    fn compile(&self) -> Result<Compilation> {
        self.with_request(|request| compile_with(&self.source, &self.settings, request))?
    }

    fn reuse(&self) -> Result<Rc<Compilation>> {
        let job = Job { task: Task::Compile, ..self.clone() };
        let compilation = match REUSED.take().filter(|(last, _)| *last == job) {
            Some((_, compilation)) => compilation,
            None => Rc::new(self.compile()?),
        };
        REUSED.set(Some((job, compilation.clone())));
        Ok(compilation)
    }
}
