//! The stated limits. Input past one is refused at once.

use crate::error::{Error, Result, Span};

/// Bytes of source text, also after inflating a link.
pub const SOURCE_BYTES: usize = 4 << 20;
/// Bytes of a file: a source at its limit in UTF-16 with a byte-order mark, or a saved case.
pub const FILE_BYTES: usize = 2 * SOURCE_BYTES + 2;
/// Depth of nested blocks and expressions.
pub const NESTING: usize = 256;
/// A stack that is enough for any nesting within the limit, even in an unoptimised build.
pub const STACK_BYTES: usize = 32 << 20;
/// Instructions in a whole program.
pub const INSTRUCTIONS: usize = 500_000;
/// Values in one tuple.
pub const TUPLE_WIDTH: usize = 16;
/// Operands of an operation other than a call, `in` or `ret`.
pub const OPERANDS: usize = 256;
/// Elements in all the arrays of one function.
pub const ARRAY_ELEMENTS: u32 = 65_536;
/// Registers in all the files of a target.
pub const REGISTERS: usize = 8192;
/// Registers that a TGSI shader declares, in all its files.
pub const TGSI_REGISTERS: usize = 100_000;
/// The highest spill slot that code may name.
pub const SLOT: u32 = 1_000_000;
/// Values live at block boundaries, summed over a function's blocks.
pub const LIVE_FACTS: usize = 30_000_000;
/// Conflicts between values that an interference graph is built from.
pub const CONFLICTS: usize = 20_000_000;
/// Nodes and edges of a graph that comes without code.
pub const GRAPH_NODES: usize = 100_000;
pub const GRAPH_EDGES: usize = 1_000_000;
/// Simulator steps on each compile.
pub const COMPILE_STEPS: u64 = 50_000;
/// Simulator steps under `run`.
pub const RUN_STEPS: u64 = 10_000_000;
/// Results, words of memory and texels that a run keeps, beyond what straight code of its size can give.
pub const RUN_WORDS: usize = 1 << 21;
/// Simulator steps in the debugger.
pub const DEBUG_STEPS: usize = 100_000;
/// Instructions, and values, of a program that is walked through step by step.
pub const STEPPED: usize = 2000;
/// Steps of the walk to the liveness fixed point.
pub const LIVENESS_STEPS: usize = 50_000;

/// Refuses a text of more than [`SOURCE_BYTES`].
pub fn check_size(text: &str) -> Result<()> {
    if text.len() > SOURCE_BYTES {
        let (bytes, limit) = (text.len(), SOURCE_BYTES >> 20);
        return Err(Error::new(format!("the text has {bytes} bytes, and the limit is {limit} MiB")));
    }
    Ok(())
}

/// Refuses a program that is too large for steps or for a table of live sets.
pub fn check_stepped(instructions: usize, values: usize) -> Result<()> {
    for (count, noun) in [(instructions, "instructions"), (values, "values")] {
        if count > STEPPED {
            return Err(Error::new(format!(
                "steps and the table of live sets stop at {} {noun}, and this program has {count}",
                STEPPED
            )));
        }
    }
    Ok(())
}

/// The refusal of the first level past [`NESTING`].
pub fn too_deep(span: Span) -> Error {
    Error::at(span, format!("this is nested more than {NESTING} deep"))
}

/// The refusal of the first instruction past [`INSTRUCTIONS`].
pub fn too_many_instructions(span: Span) -> Error {
    Error::at(span, format!("a program may have at most {INSTRUCTIONS} instructions"))
}

/// The refusal of a function that passes [`LIVE_FACTS`].
pub fn too_many_live_values(span: Span) -> Error {
    Error::at(
        span,
        format!("too many values live across too many blocks: the limit is {LIVE_FACTS} such pairs"),
    )
}

/// The refusal of a shader that passes [`INSTRUCTIONS`] as a front end expands it.
pub fn shader_too_large() -> String {
    format!(
        "as scalar code with its calls inlined, this shader has more than the limit of {INSTRUCTIONS} instructions"
    )
}
