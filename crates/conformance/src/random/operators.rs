//! The operators of random shaders. Each is defined for all operands, and has one right result.
//!
//! Floats are exact: a variable holds a multiple of 1/4 within ±64, each level of an expression at
//! most doubles that, and products are cut back at once. So nothing needs more than 24 bits, however
//! a compiler fuses or reorders, and results are compared bit for bit.

/// The operands, the GLSL, and the WGSL if it differs.
///
/// An operand is `t` for the result's type, `k` for that or a literal, `i`, `u` or `f` for a number
/// as wide as the result, `I`, `U` or `F` for a vector of three, and `b` for a bool. The types
/// `$T`, `$I` and `$U` are as wide as the result.
pub type Operator = (&'static str, &'static str, &'static str);

/// For every type of number.
pub const NUMBER: &[Operator] = &[
    ("tk", "($0 + $1)", ""),
    ("tk", "($0 - $1)", ""),
    ("kt", "($0 - $1)", ""),
    ("tk", "min($0, $1)", ""),
    ("tk", "max($0, $1)", ""),
    ("t", "clamp($0, $T(2), $T(40))", ""),
    ("bkk", "($0 ? $1 : $2)", "select($2, $1, $0)"),
    ("b", "$T($0)", "select($T(0), $T(1), $0)"),
];

/// For both types of integer.
pub const INTEGER: &[Operator] = &[
    ("tk", "($0 * $1)", ""),
    ("tkk", "($0 * $1 + $2)", ""),
    ("tk", "($0 & $1)", ""),
    ("tk", "($0 | $1)", ""),
    ("tk", "($0 ^ $1)", ""),
    ("t", "(~$0)", ""),
    ("tk", "($0 / (($1 & $T(15)) + $T(1)))", ""),
    ("tk", "(($0 & $T(2147483647)) % (($1 & $T(15)) + $T(1)))", ""),
    ("tk", "($0 << ($U($1 & $T(31))))", ""),
    ("tk", "($0 >> ($U($1 & $T(31))))", ""),
    ("t", "$T(bitCount($0))", "countOneBits($0)"),
    ("t", "$T(findLSB($0))", "firstTrailingBit($0)"),
    ("t", "$T(findMSB($0))", "firstLeadingBit($0)"),
    ("t", "bitfieldReverse($0)", "reverseBits($0)"),
    ("t", "bitfieldExtract($0, 1, 6)", "extractBits($0, 1u, 6u)"),
    ("tk", "bitfieldInsert($0, $1, 2, 9)", "insertBits($0, $1, 2u, 9u)"),
];

pub const INT: &[Operator] = &[
    ("t", "(-$0)", ""),
    ("t", "abs($0 >> $U(1))", ""),
    ("t", "sign($0)", ""),
    ("tk", "($0 / ($T(-2) - ($1 & $T(7))))", ""),
    ("u", "$T($0)", ""),
    ("f", "$T($0)", ""),
];

pub const UINT: &[Operator] = &[
    ("tk", "($0 / ($1 | $T(1)))", ""),
    ("tk", "($0 % ($1 | $T(1)))", ""),
    ("i", "$T($0)", ""),
    ("f", "$T(abs($0))", ""),
    // The offset keeps the sign of a zero out of the bits.
    ("f", "floatBitsToUint($0 + 0.125)", "bitcast<$T>($0 + 0.125)"),
];

pub const FLOAT: &[Operator] = &[
    ("t", "(-$0)", ""),
    ("t", "abs($0)", ""),
    ("t", "sign($0)", ""),
    ("t", "floor($0)", ""),
    ("t", "ceil($0)", ""),
    ("t", "trunc($0)", ""),
    ("t", "fract($0)", ""),
    ("t", "roundEven($0)", "round($0)"),
    ("tk", "step($1, $0)", ""),
    ("t", "floor($0 / 4.0)", ""),
    ("t", "mod($0, 8.0)", "(fract($0 / 8.0) * 8.0)"),
    ("tk", "floor(fract($0 * $1 / 64.0) * 64.0)", ""),
    ("tkk", "clamp(ceil($0 * $1 + $2), $T(-64), $T(64))", ""),
    ("tkk", "clamp(trunc($2 - $0 * $1), $T(-64), $T(64))", ""),
    ("tkk", "clamp(floor(fma($0, $1, $2)), $T(-64), $T(64))", ""),
    ("tkt", "floor(mix($0, $1, fract($2)))", ""),
    ("FF", "$T(floor(fract(dot($0, $1) / 64.0) * 64.0))", ""),
    ("i", "$T($0 >> $U(25))", ""),
    ("i", "($T($0 & $I(255)) * 0.25)", ""),
    ("u", "$T($0 & $U(63))", ""),
];

/// What brings a float back within ±64, before it is kept.
pub const FLOAT_LIMITS: &[&str] = &["clamp($0, $T(-64), $T(64))", "(fract($0 / 128.0) * 128.0 - 64.0)"];

/// Besides the comparisons of scalars.
pub const BOOL: &[Operator] = &[
    ("i", "(($0 & 1) == 0)", ""),
    ("u", "(($0 & 2u) != 0u)", ""),
    ("i", "bool($0 & 5)", ""),
    ("b", "(!$0)", ""),
    ("bb", "($0 && $1)", ""),
    ("bb", "($0 || $1)", ""),
    ("bb", "($0 ^^ $1)", "($0 != $1)"),
    ("bb", "($0 == $1)", ""),
    ("bbb", "($0 ? $1 : $2)", "select($2, $1, $0)"),
    ("II", "any(lessThan($0, $1))", "any(($0) < ($1))"),
    ("UU", "all(greaterThanEqual($0, $1))", "all($0 >= $1)"),
    ("FF", "any(equal($0, $1))", "any($0 == $1)"),
    ("II", "(($0 & 1) == ($1 & 1))", "all(($0 & vec3(1i)) == ($1 & vec3(1i)))"),
];

pub const COMPARISONS: &[&str] = &["<", "<=", ">", ">=", "==", "!="];
