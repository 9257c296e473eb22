//! naga's validator, without the rules that only matter to a graphics API.

use std::error::Error as _;

use naga::valid::{Capabilities, ValidationFlags, Validator};
use naga::{Scalar, TypeInner, VectorSize};
use regscope_ir::{Error, Result};

use crate::parsed::Parsed;

/// What passes is well typed, which the lowering relies on.
pub fn validate(parsed: &Parsed) -> Result<()> {
    let flags = ValidationFlags::EXPRESSIONS | ValidationFlags::BLOCKS | ValidationFlags::CONSTANTS;
    let Err(error) = Validator::new(flags, Capabilities::all()).validate(&parsed.module) else {
        return Ok(());
    };
    let spans: Vec<naga::Span> = error.spans().map(|context| context.0).collect();
    // The outer causes only say which function and expression, which the span does better.
    let causes = std::iter::successors(error.as_inner().source(), |cause| (*cause).source());
    let cause = causes.last().map_or_else(|| error.as_inner().to_string(), ToString::to_string);
    Err(Error {
        span: spans.into_iter().rev().find_map(|span| parsed.locate(span)),
        ..Error::new(format!("the shader is not valid: {}", with_short_types(without_handles(&cause))))
    })
}

/// naga's messages show types as Rust prints them for debugging. Here they become WGSL's.
fn with_short_types(mut message: String) -> String {
    const SIZES: [VectorSize; 3] = [VectorSize::Bi, VectorSize::Tri, VectorSize::Quad];
    for (scalar, name) in
        [(Scalar::F32, "f32"), (Scalar::I32, "i32"), (Scalar::U32, "u32"), (Scalar::BOOL, "bool")]
    {
        let mut shorten = |ty: TypeInner, short: String| {
            message = message.replace(&format!("{ty:?}"), &format!("`{short}`"))
        };
        shorten(TypeInner::Scalar(scalar), name.to_owned());
        for size in SIZES {
            shorten(TypeInner::Vector { size, scalar }, format!("vec{}<{name}>", size as u8));
            for rows in SIZES {
                shorten(
                    TypeInner::Matrix { columns: size, rows, scalar },
                    format!("mat{}x{}<{name}>", size as u8, rows as u8),
                );
            }
        }
    }
    message.replace("(of type `", "`").replace("`)", "`")
}

/// naga's messages name expressions and types by numbers such as `[12]`, which mean nothing to a user.
fn without_handles(message: &str) -> String {
    let is_handle = |word: &&str| {
        let inner =
            word.trim_end_matches([',', '.']).strip_prefix('[').and_then(|rest| rest.strip_suffix(']'));
        inner.is_some_and(|number| number.parse::<u32>().is_ok())
    };
    message.split(' ').filter(|word| !is_handle(word)).collect::<Vec<_>>().join(" ")
}
