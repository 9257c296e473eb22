//! WGSL, which naga reads as it is.

use regscope_core::{Error, Result, Span};

use crate::parsed::Parsed;

pub fn parse(source: &str) -> Result<Parsed> {
    let module = naga::front::wgsl::parse_str(source).map_err(|error| Error {
        span: error.labels().find_map(|(span, _)| span.to_range()).map(Span::new),
        ..Error::new(error.message())
    })?;
    Ok(Parsed { module, origin: Box::new(Some) })
}
