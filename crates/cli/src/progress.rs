//! One line on standard error that says what is going on. It shows only on a terminal, and only once
//! the work has taken a while.

use std::sync::{Mutex, MutexGuard, Once, PoisonError};
use std::thread;
use std::time::Duration;

use indicatif::{ProgressBar, ProgressDrawTarget, ProgressStyle};

const PATIENCE: Duration = Duration::from_millis(500);
const REDRAW: Duration = Duration::from_millis(100);

static LINE: Mutex<Option<ProgressBar>> = Mutex::new(None);

fn line() -> MutexGuard<'static, Option<ProgressBar>> {
    LINE.lock().unwrap_or_else(PoisonError::into_inner)
}

pub fn show(message: String) {
    static DRAWING: Once = Once::new();
    if ProgressDrawTarget::stderr().is_hidden() {
        return;
    }
    let style = || ProgressStyle::with_template("{elapsed:>3} {wide_msg}").expect("the template is right");
    line().get_or_insert_with(|| ProgressBar::hidden().with_style(style())).set_message(message);
    DRAWING.call_once(|| drop(thread::spawn(keep_drawing)));
}

fn keep_drawing() {
    loop {
        thread::sleep(REDRAW);
        if let Some(line) = line().as_ref().filter(|line| line.elapsed() >= PATIENCE) {
            if line.is_hidden() {
                line.set_draw_target(ProgressDrawTarget::stderr());
            }
            line.tick();
        }
    }
}

/// Makes way for other output.
pub fn clear() {
    if let Some(line) = line().take() {
        line.finish_and_clear();
    }
}
