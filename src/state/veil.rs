//! Hidden answers: which panes are covered, and who may uncover them.

use super::{Pane, State, View};

/// Why a pane is covered.
#[derive(Clone, Copy, PartialEq)]
pub enum Veil {
    /// It would answer an open part of an exercise.
    UntilSolved,
    /// The presenter covered it, and a button reveals it.
    UntilRevealed,
}

impl Pane {
    /// The panes that hold answers.
    pub const RESULTS: [Self; 3] = [Self::Intervals, Self::Interference, Self::Allocated];
}

impl State {
    pub fn veil(&self, pane: Pane) -> Option<Veil> {
        if pane == Pane::Input {
            return None;
        }
        if self.is_unsolved(pane) {
            return Some(Veil::UntilSolved);
        }
        self.work.view.veiled.contains(&pane).then_some(Veil::UntilRevealed)
    }

    /// A veiled pane shows a cover, and none of its content is in the document.
    pub fn is_veiled(&self, pane: Pane) -> bool {
        self.veil(pane).is_some()
    }

    /// While any pane is veiled, nothing outside the panes gives an answer away.
    pub fn hides_answers(&self) -> bool {
        Pane::RESULTS.into_iter().any(|pane| self.is_veiled(pane))
    }
}

impl View {
    /// While the final code is covered, the other panes have no registers, unless the steps give them out.
    pub fn withholds_places(&self) -> bool {
        self.veiled.contains(&Pane::Allocated) && self.steps.is_none()
    }

    /// Uncovers a pane. The panes that are out of sight go with the last one in sight.
    pub fn reveal(&mut self, pane: Pane) {
        self.veiled.retain(|veiled| *veiled != pane);
        if self.next_veiled().is_none() {
            self.veiled.clear();
        }
    }

    /// The leftmost pane in sight that the presenter has yet to reveal.
    pub fn next_veiled(&self) -> Option<Pane> {
        self.shown().into_iter().find(|pane| *pane != Pane::Input && self.veiled.contains(pane))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_pane_out_of_sight_does_not_keep_the_answers_hidden() {
        let mut view =
            View { veiled: Pane::RESULTS.to_vec(), hidden: vec![Pane::Interference], ..View::default() };
        view.reveal(Pane::Intervals);
        assert_eq!(view.next_veiled(), Some(Pane::Allocated));
        view.reveal(Pane::Allocated);
        assert_eq!(view.veiled, []);
    }
}
