//! Draws the picture a band at a time, in as many workers as there are cores to spare.

use std::rc::Rc;

use regscope_view::job::{Answer, Job, Task};
use regscope_view::picture::{Pixel, Setup};
use yew::prelude::*;

use crate::shared::Shared;
use crate::state::Store;
use crate::worker::use_worker;

const MOST_WORKERS: usize = 4;

/// The bands that have come back for one program and setup.
#[derive(Clone, Default, PartialEq)]
pub struct Painting {
    /// The job of its first band, by which it is known.
    of: Option<Job>,
    pub bands: Vec<Option<Shared<Vec<Pixel>>>>,
    pub refusal: Option<String>,
}

fn band_job(job: &Job, setup: &Setup, band: usize) -> Job {
    Job { task: Task::Draw { setup: setup.clone(), band: band as u32 }, ..job.clone() }
}

impl Painting {
    fn blank(job: &Job, setup: &Setup) -> Self {
        Self {
            of: Some(band_job(job, setup, 0)),
            bands: vec![None; setup.size() as usize / 2],
            refusal: None,
        }
    }

    pub fn pixels(&self) -> impl Iterator<Item = &Pixel> {
        self.bands.iter().flatten().flat_map(|band| band.iter())
    }

    pub fn is_done(&self) -> bool {
        self.refusal.is_some() || self.bands.iter().all(Option::is_some)
    }
}

impl Reducible for Painting {
    type Action = (Job, Answer);

    fn reduce(self: Rc<Self>, (job, answer): Self::Action) -> Rc<Self> {
        let Task::Draw { setup, band } = &job.task else { return self };
        let blank = Painting::blank(&job, setup);
        let mut painting = if self.of == blank.of { (*self).clone() } else { blank };
        match answer {
            Answer::Band(pixels) => painting.bands[*band as usize] = Some(Shared::new(pixels)),
            Answer::Refused(problem) => painting.refusal = Some(problem.to_string()),
            _ => unreachable!("the task was to draw"),
        }
        Rc::new(painting)
    }
}

/// The painting so far, and the painters, which work while they are mounted.
#[hook]
pub fn use_painting(store: &Store) -> (Painting, Html) {
    let kept = use_reducer(Painting::default);
    let (job, setup) = (store.job_on_report(Task::Compile), &store.work.view.setup);
    let blank = Painting::blank(&job, setup);
    let painting = if kept.of == blank.of { (*kept).clone() } else { blank };

    let workers = (gloo::utils::window().navigator().hardware_concurrency() as usize).clamp(1, MOST_WORKERS);
    let painter = |worker: usize| {
        let own = || (worker..painting.bands.len()).step_by(workers);
        // With nothing left, its job stays the one that it has done.
        let band = own().find(|&band| painting.bands[band].is_none()).or(own().next_back()).unwrap_or(0);
        let dispatcher = kept.dispatcher();
        let ondone = Callback::from(move |done| dispatcher.dispatch(done));
        html! { <Painter job={band_job(&job, setup, band)} {ondone} /> }
    };
    // An edit ends the workers that are drawing. Idle ones stay for the next picture.
    let is_wanted = painting.is_done() || store.settled && store.error.is_none();
    let painters = (0..workers).filter(|_| is_wanted).map(painter).collect();
    (painting, painters)
}

#[derive(PartialEq, Properties)]
struct PainterProps {
    job: Job,
    ondone: Callback<(Job, Answer)>,
}

#[component]
fn Painter(props: &PainterProps) -> Html {
    let (wanted, ondone) = (props.job.clone(), props.ondone.clone());
    use_worker(props.job.clone(), move |job, answer| {
        if job == wanted {
            ondone.emit((job, answer));
        }
    });
    html! {}
}
