//! The figures of A and B, and their code side by side.

use regscope_ir::error::counted;
use regscope_view::compare::{CompareTask, Contrast, Row, Side};
use regscope_view::job::{Answer, Task};
use regscope_view::report::Figure;
use yew::prelude::*;

use super::setter;
use crate::code::code_text::code_text;
use crate::code::listing::{changes, listing};
use crate::code::{ROW, unanswered};
use crate::focus::use_focus;
use crate::hooks::use_viewport;
use crate::prose::prose;
use crate::shared::Shared;
use crate::state::StoreProps;
use crate::worker::use_answer;

#[component]
pub fn Diff(StoreProps { store }: &StoreProps) -> Html {
    let comparing = store.work.view.compare.clone().unwrap_or_default();
    let task = CompareTask::Code {
        kept: store.kept_settings(),
        text: store.kept_text().cloned(),
        ignore_names: !comparing.exact,
    };
    let (answer, busy) = use_answer(store.work.job(Task::Contrast(task)));
    let Some(Answer::Contrast(contrast)) = answer.as_deref() else { return unanswered(answer.as_deref()) };
    let is_same = contrast.sides.iter().all(|side| side.label.is_empty())
        && store.kept_text().is_none_or(|text| **text == *store.work.source);
    let differing = contrast.rows.iter().filter(|row| row.differs).count();
    let exact = setter(store, |comparing, _: Event| comparing.exact = !comparing.exact);
    let whole = setter(store, |comparing, _: Event| comparing.whole = !comparing.whole);
    let own =
        store.work.judged_code().filter(|_| !store.is_mir()).map(|_| store.work.code_title().to_lowercase());
    html! {
        <div class="contrast" aria-busy={busy.to_string()}>
            <div class="figures" tabindex="0" role="group" aria-label="Figures">
                if is_same && !store.has_allocators() {
                    <p>{"This text is kept as A. Now edit it, or paste another over it: that is B."}</p>
                } else if is_same {
                    <p>{"These settings are kept as A. Now change the allocator, the budget or anything else: that is B."}</p>
                }
                {figures(contrast)}
            </div>
            <div class="diff">
                <div class="toolbar">
                    <span>{if differing == 0 { "No line differs".to_owned() } else { counted(differing, "differing line") }}</span>
                    <label><input type="checkbox" checked={!comparing.exact} onchange={exact} />{"Ignore register names"}</label>
                    <label><input type="checkbox" checked={comparing.whole} onchange={whole} />{"All lines"}</label>
                </div>
                <div class="pair sides">{heading("A", None, &contrast.sides[0])}{heading("B", own, &contrast.sides[1])}</div>
                <Listing answer={answer.clone()} whole={comparing.whole || differing == 0} />
            </div>
        </div>
    }
}

fn heading(letter: &'static str, whose: Option<String>, side: &Side) -> Html {
    let label = whose.into_iter().chain(side.label.clone()).collect::<Vec<_>>().join(" ");
    html! { <h3 title={label.clone()}><strong>{letter}</strong>{" "}{label}</h3> }
}

fn figures(Contrast { sides, .. }: &Contrast) -> Html {
    let outcomes = sides.each_ref().map(|side| side.outcome.as_ref().ok());
    // Two targets have different figures.
    let mut nouns: Vec<&str> = Vec::new();
    for figure in outcomes.iter().flatten().flat_map(|outcome| &outcome.figures) {
        nouns.extend((!nouns.contains(&figure.noun.as_str())).then_some(figure.noun.as_str()));
    }
    // Wrong code can be as cheap as it likes.
    let is_ranked = outcomes.iter().flatten().all(|outcome| outcome.right);
    let row = |noun: &str| {
        let [a, b] = outcomes.map(|outcome| outcome?.figures.iter().find(|figure| figure.noun == noun));
        let cell = |figure: Option<&Figure>| {
            html! { <td title={figure.and_then(|figure| figure.note.clone())}>{figure.map(Figure::digits)}</td> }
        };
        html! {
            <tr>
                <th scope="row">{format!("{noun}s")}</th>
                {cell(a)}{cell(b)}
                <td>{a.zip(b).map(|(a, b)| change(a, b, is_ranked))}</td>
            </tr>
        }
    };
    let verdict = |side: &Side| match &side.outcome {
        Ok(outcome) if outcome.right => html! { <td>{"checked"}</td> },
        Ok(outcome) if outcome.partial => html! { <td>{"partial"}</td> },
        Ok(_) => html! { <td class="rose">{"wrong"}</td> },
        Err(_) => html! { <td class="rose">{"refused"}</td> },
    };
    let remark = |(letter, side): (&str, &Side)| {
        let text = match &side.outcome {
            Err(problem) => format!("{letter} is refused: {problem}"),
            Ok(outcome) if outcome.unforced => {
                format!("{letter} leaves out the forced decisions, which do not fit it.")
            }
            Ok(outcome) if !outcome.finished => format!("{letter}'s run met the step limit."),
            Ok(_) => return html! {},
        };
        html! { <p>{prose(&text)}</p> }
    };
    html! {
        <>
            <table>
                <thead>
                    <tr><td /><th scope="col">{"A"}</th><th scope="col">{"B"}</th><th scope="col">{"change"}</th></tr>
                </thead>
                <tbody>
                    {for nouns.into_iter().map(row)}
                    <tr><th scope="row">{"verdict"}</th>{for sides.iter().map(verdict)}<td /></tr>
                </tbody>
            </table>
            {for ["A", "B"].into_iter().zip(sides).map(remark)}
        </>
    }
}

fn change(a: &Figure, b: &Figure, is_ranked: bool) -> Html {
    if a.number == b.number || a.is_cut_off || b.is_cut_off {
        return html! {};
    }
    let text = format!("{}{}", if b.number > a.number { '+' } else { '−' }, a.number.abs_diff(b.number));
    let (class, title) =
        if b.is_best([a].into_iter()) { ("fell", "B is better") } else { ("rose", "B is worse") };
    html! { <span class={is_ranked.then_some(class)} title={is_ranked.then_some(title)}>{text}</span> }
}

#[derive(PartialEq, Properties)]
struct ListingProps {
    answer: Option<Shared<Answer>>,
    whole: bool,
}

#[component]
fn Listing(ListingProps { answer, whole }: &ListingProps) -> Html {
    let (focus, node) = (use_focus(), use_node_ref());
    let Some(Answer::Contrast(contrast)) = answer.as_deref() else { unreachable!("it is given a contrast") };
    let Contrast { sides, rows } = &**contrast;
    let shown = use_memo((answer.clone(), *whole), |_| changes(rows.len(), &|at| *whole || rows[at].differs));
    let in_view = use_viewport(&node).rows(ROW, shown.len());
    let half = |row: Row, side: usize| {
        let Some(line) = row.lines[side] else { return html! { <div class="line absent" /> } };
        let (class, sign) = [("removed", "−"), ("added", "+")][side];
        let text = &sides[side].code[line];
        html! {
            <div class={classes!("line", row.differs.then_some(class))} title={text.trim().to_owned()}>
                <span class="number">{sides[side].numbers.get(line).map_or(line + 1, |&number| number as usize)}</span>
                <span class="sign">{row.differs.then_some(sign)}</span>
                {code_text(&focus, text, &focus.report.instruction_tokens(None, text))}
            </div>
        }
    };
    let pair = |at: usize| html! { <div class="pair">{half(rows[at], 0)}{half(rows[at], 1)}</div> };
    html! {
        <div class="scroller" ref={node} tabindex="0" role="group" aria-label="The code of A and of B">
            {listing(shown.len(), rows.len().to_string().len(), in_view, &|at| shown[at].html(&pair))}
        </div>
    }
}
