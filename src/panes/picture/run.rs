//! What one pixel's run read, did and gave.

use regscope_ir::error::counted;
use regscope_view::picture::PixelRun;
use regscope_view::report::Subject;
use yew::prelude::*;

use crate::panes::why::chip;
use crate::state::Store;

/// The first stale values explain a pixel; the rest mostly follow from them.
const MOST_STALE: usize = 3;

pub fn pixel_run(store: &Store, [column, row]: [u32; 2], run: &PixelRun) -> Html {
    let stale = |(number, sentence): &(usize, String)| {
        let line = store.report.code.iter().position(|line| line.number == Some(*number));
        let onclick = store.view_setter(move |view, _| {
            (view.picture, view.selection) = (false, line.map(Subject::CodeLine));
        });
        html! {
            <p class="differs">
                {sentence}{" "}<button class="action" {onclick}>{"Show the line"}</button>
            </p>
        }
    };
    let line = |&(line, times): &(usize, u32)| {
        let label = if times == 1 { format!("{}", line + 1) } else { format!("{} ×{times}", line + 1) };
        chip(&label, Subject::SourceLine(line))
    };
    let flags = |title: &'static str, flags: [bool; 2]| {
        html! {
            if flags.contains(&true) {
                <tr><th scope="row">{title}</th>for flag in flags { <td>{if flag { "yes" } else { "no" }}</td> }</tr>
            }
        }
    };
    let inputs: Vec<_> = run.inputs.iter().map(|(name, value)| format!("{name} = {value}")).collect();
    html! {
        <section class="pixel-run" aria-label="The pixel's run">
            <h3>{format!("Column {column}, row {row}: {}", if run.differs { "differs" } else { "the same" })}</h3>
            <table>
                <thead>
                    <tr>for title in ["Result", "As read", "Final code"] { <th scope="col">{title}</th> }</tr>
                </thead>
                <tbody>
                    for result in &run.results {
                        <tr class={result.differs.then_some("differs")}>
                            <th scope="row">{&result.name}</th>
                            <td>{&result.values[0]}</td>
                            <td>{result.differs.then_some("≠ ")}{&result.values[1]}</td>
                        </tr>
                    }
                    {flags("discarded", run.discarded)}
                    {flags("cut short", run.finished.map(|finished| !finished))}
                </tbody>
            </table>
            {for run.stale.iter().take(MOST_STALE).map(stale)}
            if !inputs.is_empty() {
                <p>{"From "}<code class="quoted">{inputs.join(", ")}</code>{"."}</p>
            }
            <p>
                {format!(
                    "Its quad took {} and {}, through source lines ",
                    counted(run.instructions, "instruction"),
                    counted(run.cycles, "cycle")
                )}
                {for run.lines.iter().map(line)}
            </p>
        </section>
    }
}
