//! What a worker keeps from one job to the next, since a walk or a picture is many jobs.

use std::cell::Cell;
use std::rc::Rc;

use regscope_ir::Result;
use regscope_view::job::{Job, Task};

/// The last value that was made, and the job that it was made for.
pub struct Kept<T>(Cell<Option<(Job, Rc<T>)>>);

impl<T> Kept<T> {
    pub const fn new() -> Self {
        Self(Cell::new(None))
    }

    /// The value for `job`'s program and `task`, which is made unless it was the last one.
    pub fn get(&self, job: &Job, task: Task, make: impl FnOnce() -> Result<T>) -> Result<Rc<T>> {
        let key = Job { task, ..job.clone() };
        let value = match self.0.take().filter(|(last, _)| *last == key) {
            Some((_, value)) => value,
            None => Rc::new(make()?),
        };
        self.0.set(Some((key, value.clone())));
        Ok(value)
    }
}
