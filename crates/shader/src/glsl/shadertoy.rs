//! Shadertoy's dialect. Its channels have the type of whatever is plugged in, which the text does not say,
//! so each gets the first type with which the shader is well typed.

use regscope_ir::{Result, Span};

use super::token::Token;

const MAINS: [&str; 3] = ["mainImage", "mainCubemap", "mainSound"];
const CHANNELS: [&str; 4] = ["iChannel0", "iChannel1", "iChannel2", "iChannel3"];
const TYPES: [&str; 3] = ["sampler2D", "samplerCube", "sampler3D"];

pub fn is_main(token: &Token) -> bool {
    MAINS.contains(&&*token.text)
}

/// For each channel, an index into `TYPES`.
#[derive(Clone, Copy, Default)]
pub struct Channels([usize; 4]);

impl Channels {
    pub fn type_of(self, name: &str) -> Option<&'static str> {
        CHANNELS.iter().position(|channel| *channel == name).map(|channel| TYPES[self.0[channel]])
    }

    /// Every choice of types but the first, which is the default.
    fn others() -> impl Iterator<Item = Channels> {
        (1..TYPES.len().pow(4))
            .map(|count| Channels([0, 1, 2, 3].map(|at| count / TYPES.len().pow(at) % TYPES.len())))
    }
}

/// Builds with flat textures. While that fails in a statement that names channels, it tries other types for
/// those, and keeps a choice that gets further.
pub fn infer_channels<T>(tokens: &[Token], build: impl Fn(Channels) -> Result<T>) -> Result<T> {
    let (mut best, mut untried) = (Channels::default(), Channels::others().collect::<Vec<_>>());
    let mut outcome = build(best);
    while let Some(fault) = outcome.as_ref().err().and_then(|error| error.span) {
        let suspects = named_near(tokens, fault);
        let changes_only_suspects =
            |other: &Channels| (0..4).all(|at| suspects[at] || other.0[at] == best.0[at]);
        let Some(next) = untried.iter().position(changes_only_suspects) else { break };
        let channels = untried.remove(next);
        let attempt = build(channels);
        // Operands are checked before their operator, so the end of a fault says how far the build got.
        if !matches!(&attempt, Err(error) if error.span.is_some_and(|span| span.end <= fault.end)) {
            (best, outcome) = (channels, attempt);
        }
    }
    outcome
}

/// For each channel, whether a statement that `span` touches names it.
fn named_near(tokens: &[Token], span: Span) -> [bool; 4] {
    let touches = |token: &Token| token.span.start < span.end && span.start < token.span.end;
    let statements = tokens.split(|token| matches!(&*token.text, ";" | "{" | "}"));
    let near: Vec<&Token> = statements.filter(|statement| statement.iter().any(touches)).flatten().collect();
    CHANNELS.map(|channel| near.iter().any(|token| token.is(channel)))
}
