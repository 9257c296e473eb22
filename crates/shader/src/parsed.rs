//! What each language hands to the lowering.

use regscope_core::{Error, Span};

/// A module that is well typed.
///
/// Its names are the user's. The members of a uniform or buffer without a name go by their own
/// names, as do those of a struct of inputs or results, and a texture's sampler is never named.
pub struct Parsed {
    pub module: naga::Module,
    /// Maps a range of the text that naga read to the user's text.
    pub origin: Box<dyn Fn(Span) -> Option<Span>>,
}

impl Parsed {
    pub fn locate(&self, span: naga::Span) -> Option<Span> {
        (self.origin)(Span::new(span.to_range()?))
    }

    pub fn error(&self, span: naga::Span, message: impl Into<String>) -> Error {
        Error { span: self.locate(span), ..Error::new(message) }
    }
}
