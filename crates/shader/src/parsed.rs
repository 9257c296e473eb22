//! What each language hands to the lowering.

use regscope_ir::{Error, Fragment, Span};
use rustc_hash::FxHashMap;

/// What naga's types cannot say about where a member of a struct lies in a buffer. Distances are in bytes.
#[derive(Clone, Copy, Default)]
pub struct MemberLayout {
    /// Of a matrix or an array of them: from column to column, or from row to row.
    pub matrix_stride: Option<u32>,
    pub is_row_major: bool,
}

/// By struct and index of the member.
pub type MemberLayouts = FxHashMap<(naga::Handle<naga::Type>, usize), MemberLayout>;

/// A module that is well typed.
///
/// Its names are the user's. The members of a uniform or buffer without a name go by their own
/// names, as do those of a struct of inputs or results, and a texture's sampler is never named.
pub struct Parsed {
    pub module: naga::Module,
    pub layouts: MemberLayouts,
    /// How the entry points lie on the screen, by name. One that is not here lies as in WebGPU.
    pub fragments: FxHashMap<String, Fragment>,
    /// Whether a discarded lane stays in its loops, to serve its neighbours' derivatives there too.
    pub demotes: bool,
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
