//! Compiles a job's program.

use std::cell::{Cell, RefCell};

use regscope_core::pipeline::{Compiled, Listings, Request, compile_with};
use regscope_ir::settings::{Config, Language};
use regscope_ir::{Error, Result, Stage, tree};
use regscope_readers::configure;
use regscope_view::job::{Answer, Job, Task};
use wasm_bindgen::prelude::*;

#[wasm_bindgen]
extern "C" {
    /// In crates/shader-wasm. Only a worker that was started with the shader front end has it.
    #[wasm_bindgen(js_namespace = regscopeShaders, js_name = read)]
    fn read_shader(request: &[u8]) -> Vec<u8>;
}

type Reader = Box<dyn Fn(&str) -> Result<tree::Program>>;

thread_local! {
    /// The reader of the job in hand, unless the core reads its source itself.
    static READER: RefCell<Option<Reader>> = const { RefCell::new(None) };
    /// Freeing a compilation takes a while, and can wait until its report has gone.
    static SPENT: Cell<Option<Compiled>> = const { Cell::new(None) };
}

/// Comes before each job.
pub async fn choose_reader(job: &Job) -> Result<()> {
    let reader: Option<Reader> = match configure(&job.source, &job.settings) {
        Ok(Config { options, entry, .. }) if options.language == Language::Tgsi => {
            let read = load!(
                tgsi,
                fn(&str, Stage, Option<&str>) -> Result<tree::Program>,
                regscope_readers::tgsi::read_entry
            );
            Some(Box::new(move |source| read(source, options.stage, entry.as_deref())))
        }
        Ok(Config { options, entry, .. }) if options.language.needs_front_end() => {
            Some(Box::new(move |source| {
                let request = postcard::to_allocvec(&(source, options.language, options.stage, &entry));
                let answer = read_shader(&request.expect("a request is plain data"));
                postcard::from_bytes(&answer).expect("both modules are of one build")
            }))
        }
        Ok(Config { options, .. }) if options.language.is_listing() || options.language.is_course() => {
            load!(listings, Listings, Listings::LINKED).install();
            None
        }
        _ => None,
    };
    READER.set(reader);
    Ok(())
}

pub fn report(job: &Job) -> Result<Answer> {
    let compiled = compile(job)?;
    let report = regscope_explain::report::of(&compiled, &job.source);
    SPENT.set(Some(compiled));
    Ok(Answer::Report(Box::new(report)))
}

pub fn release() {
    SPENT.take();
}

pub fn compile(job: &Job) -> Result<Compiled> {
    with_request(job, |request| compile_with(&job.source, &job.settings, request))
}

/// Calls `then` with the request for a job, in which a shader has been read already.
pub fn with_request<T>(job: &Job, then: impl FnOnce(&Request) -> Result<T>) -> Result<T> {
    if job.allocated.as_ref().is_some_and(|text| text.trim().is_empty()) {
        return Err(Error::new("there is no allocated code to judge yet").in_allocated_code(""));
    }
    let tree = READER.with_borrow(|reader| reader.as_ref().map(|read| read(&job.source))).transpose()?;
    // These ask what the allocators would do, whoever's code is shown.
    let is_about_allocators = matches!(job.task, Task::AvoidSpills { .. } | Task::Step(_));
    then(&Request {
        read: tree.as_ref(),
        allocated: if is_about_allocators { None } else { job.allocated.as_deref() },
        passes: job.task == Task::Passes,
        ..Request::default()
    })
}
