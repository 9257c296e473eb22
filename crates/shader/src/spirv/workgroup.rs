//! The size of each compute entry point's workgroup, which SPIR-V can give in three ways.

use rspirv::spirv::{BuiltIn, Decoration, ExecutionMode, Op};
use rustc_hash::FxHashMap;

use super::Module;
use super::grammar::read_string;

/// By the entry point's name. Specialisation constants must have taken their defaults.
pub fn sizes(module: &Module) -> FxHashMap<String, [u32; 3]> {
    let all = |op: Op| module.instructions.iter().filter(move |one| one.op == op).map(|one| &one.words[..]);
    let constants: FxHashMap<u32, u32> = all(Op::Constant).map(|words| (words[1], words[2])).collect();
    let by_ids = |ids: &[u32]| match ids {
        [x, y, z] => Some([*constants.get(x)?, *constants.get(y)?, *constants.get(z)?]),
        _ => None,
    };
    let mut of_function = FxHashMap::default();
    for words in all(Op::ExecutionMode).chain(all(Op::ExecutionModeId)) {
        let size = match ExecutionMode::from_u32(words[1]) {
            Some(ExecutionMode::LocalSize) => words[2..].try_into().ok(),
            Some(ExecutionMode::LocalSizeId) => by_ids(&words[2..]),
            _ => None,
        };
        of_function.extend(size.map(|size| (words[0], size)));
    }
    // A constant with this decoration overrides the execution modes.
    let built_in = all(Op::Decorate)
        .find(|words| words[1..] == [Decoration::BuiltIn as u32, BuiltIn::WorkgroupSize as u32])
        .and_then(|decoration| all(Op::ConstantComposite).find(|words| words[1] == decoration[0]))
        .and_then(|words| by_ids(&words[2..]));
    let of_entry = |words: &[u32]| {
        let size = built_in.or(of_function.get(&words[1]).copied())?;
        Some((read_string(&words[2..]).0, size))
    };
    all(Op::EntryPoint).filter_map(of_entry).collect()
}
