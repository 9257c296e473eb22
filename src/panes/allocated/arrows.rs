//! An arrow from each wait to what it waits for, and from a stale read to its producer.

use std::ops::Range;

use regscope_core::order::Order;
use regscope_core::report::{Report, Subject, WaitKind};
use yew::prelude::*;

use crate::focus::{Focus, tag};
use crate::panes::ROW;
use crate::panes::lanes::{lane_count, pack};

const PITCH: f32 = 4.0;
/// Further lanes lie on top of these; selecting a wait sets its arrow apart.
const MOST_LANES: usize = 5;
/// The width of a character of a wait's label.
const CHARACTER: f32 = 7.3;

struct Arrow {
    subject: Subject,
    from: usize,
    to: Vec<usize>,
    /// Nearly every line has a delay, so their arrows show only when lit.
    is_delay: bool,
}

impl Arrow {
    fn extent(&self) -> [usize; 2] {
        self.to.iter().fold([self.from; 2], |[first, last], &line| [first.min(line), last.max(line)])
    }
}

pub struct Arrows {
    arrows: Vec<Arrow>,
    lanes: Vec<usize>,
    /// The width of the lanes, left of the waits.
    pub lanes_width: f32,
    /// The width of the waits' labels, left of the code.
    pub labels_width: f32,
}

impl Arrows {
    pub fn new(report: &Report) -> Self {
        let waits = report.waits.iter().enumerate().map(|(index, wait)| Arrow {
            subject: Subject::Wait(index),
            from: wait.line,
            to: wait.producers(),
            is_delay: wait.kind == WaitKind::Delay,
        });
        let faults = report.faults.iter().enumerate().filter_map(|(index, fault)| {
            Some(Arrow {
                subject: Subject::Fault(index),
                from: fault.line?,
                to: vec![fault.producer?],
                is_delay: false,
            })
        });
        let mut arrows: Vec<_> = waits.chain(faults).filter(|arrow| !arrow.to.is_empty()).collect();
        arrows.order_by(|arrow| arrow.is_delay);
        let always_drawn = arrows.iter().filter(|arrow| !arrow.is_delay);
        let mut lanes = pack(&always_drawn.map(Arrow::extent).collect::<Vec<_>>());
        lanes.resize(arrows.len(), 0);
        let labels = report
            .waits
            .chunk_by(|a, b| a.line == b.line)
            .filter(|waits| !report.code[waits[0].line].waits_follow);
        let longest = labels.map(|waits| waits.iter().map(|wait| wait.label.len()).sum()).max();
        Self {
            lanes_width: 10.0 + PITCH * lane_count(&lanes).min(MOST_LANES) as f32,
            labels_width: CHARACTER * longest.unwrap_or(0).clamp(1, 12) as f32 + 6.0,
            arrows,
            lanes,
        }
    }

    pub fn draw(&self, focus: &Focus, lines: &Range<usize>) -> Html {
        let y = |line: usize| {
            (line as f32 - lines.start as f32 + 0.5).clamp(-1.0, lines.len() as f32 + 1.0) * ROW
        };
        let in_view = self.arrows.iter().zip(&self.lanes).filter(|(arrow, _)| {
            let [first, last] = arrow.extent();
            first < lines.end && last >= lines.start && (!arrow.is_delay || focus.is_on(arrow.subject))
        });
        let draw = |(arrow, lane): (&Arrow, &usize)| {
            let x = self.lanes_width - 7.0 - PITCH * (lane % MOST_LANES) as f32;
            let mut path = format!("M{} {}H{x}", self.lanes_width - 1.0, y(arrow.from));
            for &line in &arrow.to {
                // Below the middle, to pass under a wait on the producer's own line.
                let tip = self.lanes_width + self.labels_width - 4.0;
                let waits_too = !focus.report.waits_on(line).is_empty();
                let end = y(line) + if waits_too { 9.0 } else { 0.0 };
                path += &format!("M{x} {}V{end}H{tip}m-4 -3l4 3l-4 3", y(arrow.from));
            }
            let class = classes!(
                "arrow",
                matches!(arrow.subject, Subject::Fault(_)).then_some("fault"),
                focus.is_on(arrow.subject).then_some("lit"),
            );
            html! { <path {class} d={path} data-subject={tag(arrow.subject)} /> }
        };
        in_view.map(draw).collect()
    }
}
