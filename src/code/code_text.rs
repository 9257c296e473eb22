//! Highlights a line of code and links its names, in the same way in every pane.

use regscope_view::report::{Token, TokenKind};
use yew::prelude::*;

use crate::focus::{Focus, tag};

pub fn token_classes(focus: &Focus, token: &Token) -> Classes {
    match token.kind {
        TokenKind::Comment => classes!("comment"),
        TokenKind::Keyword => classes!("keyword"),
        TokenKind::Operand(operand) => classes!(
            "name",
            match (operand.register, operand.value) {
                (None, Some(value)) if focus.report.values[value].is_open() => "open",
                (register, _) => focus.colour(register),
            },
            focus.lights_operand(operand).then_some("lit"),
            operand.faulty.then_some("faulty"),
        ),
    }
}

pub fn code_text(focus: &Focus, text: &str, tokens: &[Token]) -> Html {
    let mut done = 0;
    let mut pieces = Vec::new();
    for token in tokens {
        pieces.push(html! { {&text[done..token.range.start]} });
        pieces.push(html! {
            <span class={token_classes(focus, token)} data-subject={token.subject().map(tag)}>
                {&text[token.range.clone()]}
            </span>
        });
        done = token.range.end;
    }
    html! { <code>{for pieces}{&text[done..]}</code> }
}
