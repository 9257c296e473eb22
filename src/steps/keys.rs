//! The ways to move through a walk, and the keys for them.

use web_sys::KeyboardEvent;

use crate::events::is_in;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Go {
    First,
    Back,
    Forward,
    Last,
    To(usize),
    PlayOrPause,
}

impl Go {
    /// The step that it leads to from `step`, which may lie past the `last`.
    pub fn from(self, step: usize, last: usize) -> usize {
        let step = step.min(last);
        let next = match self {
            Go::First => 0,
            Go::Back => step.saturating_sub(1),
            Go::Forward => step + 1,
            Go::Last => last,
            Go::To(step) => step,
            // Playing from the end starts again.
            Go::PlayOrPause if step == last => 0,
            Go::PlayOrPause => step,
        };
        next.min(last)
    }

    /// What a key does, unless it belongs to whatever has the keyboard.
    pub fn of_key(event: &KeyboardEvent) -> Option<Go> {
        let is_modified = event.alt_key() || event.ctrl_key() || event.meta_key();
        if is_modified
            || event.default_prevented()
            || is_in(event, ".editor, input:not(.scrubber), textarea, select, [popover]")
        {
            return None;
        }
        match event.key().as_str() {
            "ArrowLeft" | "," => Some(Go::Back),
            "ArrowRight" | "." => Some(Go::Forward),
            "Home" => Some(Go::First),
            "End" => Some(Go::Last),
            " " if !is_in(event, "button, a, summary") => Some(Go::PlayOrPause),
            _ => None,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_step_past_the_end_counts_as_the_last() {
        assert_eq!([Go::Back, Go::Forward, Go::PlayOrPause].map(|go| go.from(usize::MAX, 7)), [6, 7, 0]);
    }
}
