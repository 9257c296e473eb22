//! GLSL.

use naga::ShaderStage;
use naga::front::glsl::{Frontend, Options};
use regscope_core::{Error, Result, Span};

use crate::parsed::Parsed;

pub fn parse(source: &str, stage: Option<ShaderStage>) -> Result<Parsed> {
    let options = Options::from(stage.unwrap_or(ShaderStage::Fragment));
    let module = Frontend::default().parse(&options, source).map_err(|errors| {
        let first = &errors.errors[0];
        Error { span: first.meta.to_range().map(Span::new), ..Error::new(first.kind.to_string()) }
    })?;
    Ok(Parsed { module, origin: Box::new(Some) })
}
