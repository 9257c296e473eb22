//! The worker for steps, exercises, comparisons, pictures, the debugger and the reducer.

fn main() {
    regscope_worker::serve(regscope_worker::answer);
}
