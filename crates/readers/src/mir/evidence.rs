//! Tells MIR from other text, and which processor it is for.

use regscope_ir::targets::UNKNOWN;

use super::text::{block_number, trimmed_lines};

/// A line such as `%1:gpr = LD %0, 0` or `$x10 = COPY %1`: a register with a sigil, and an opcode with capitals.
pub fn is_instruction(line: &str) -> bool {
    let Some((results, rest)) = line.split_once(" = ") else { return false };
    let last = results.rsplit(' ').next().unwrap_or(results);
    let opcode =
        rest.split(' ').find(|word| !word.bytes().all(|byte| byte.is_ascii_lowercase())).unwrap_or_default();
    let has_register = rest.contains(" %") || rest.contains(" $");
    (last.starts_with('%') && last.contains(':') || last.starts_with('$') && has_register)
        && !rest.starts_with("Op")
        && opcode.bytes().filter(u8::is_ascii_uppercase).count() > 1
        && opcode.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_')
}

/// Whether it has what only a YAML file or a log of llc's has. Any amount of LLVM IR may come before that.
pub fn is_of_llc(source: &str) -> bool {
    source.contains("\ntracksRegLiveness:") || source.contains("# Machine code for function ")
}

pub fn is_mir(source: &str) -> bool {
    // This is asked of every text at every key, so most are spared a closer look.
    if !source.contains(['%', '$']) && !source.contains("bb.0") {
        return false;
    }
    let is_key = |line: &str| line.strip_prefix("body:").is_some_and(|rest| rest.trim() == "|");
    let mut has_block = false;
    trimmed_lines(source).any(|line| {
        has_block |= block_number(line).is_some();
        is_key(line)
            || is_instruction(line) && (has_block || line.contains("COPY") || line.split(' ').any(has_class))
    })
}

/// ACO's `%23:v[1]` has none.
fn has_class(word: &str) -> bool {
    word.starts_with('%')
        && word.split_once(':').is_some_and(|(_, class)| class.len() > 1 && !class.contains('['))
}

/// The built-in target that the triple names, or else that the code's words point to.
pub fn processor(source: &str) -> &'static str {
    let triples = [
        ("x86_64", "x86-64"),
        ("i386", "x86-64"),
        ("i686", "x86-64"),
        ("aarch64", "aarch64"),
        ("arm64", "aarch64"),
        ("riscv64", "riscv"),
        ("riscv32", "riscv32"),
        ("amdgcn", "amdgpu"),
    ];
    if let Some((_, triple)) =
        ["target triple = \"", "-mtriple="].iter().find_map(|key| source.split_once(key))
    {
        return triples.iter().find(|own| triple.starts_with(own.0)).map_or(UNKNOWN, |own| own.1);
    }
    let has = |words: &[&str]| words.iter().any(|word| source.contains(word));
    if has(&["$exec", "vgpr_32", "vreg_", "sreg_", "$vgpr", "$sgpr"]) {
        "amdgpu"
    } else if has(&["$eflags", "$rsp", "$eax", "$rax", "$rdi", "$edi", "$xmm", "gr64_", "MOV64", "MOV32r"]) {
        "x86-64"
    } else if has(&[
        "$nzcv",
        "RET_ReallyLR",
        "csr_aarch64",
        "gpr64common",
        "gpr64sp",
        "$wzr",
        "$xzr",
        "Xui ",
        "Wui ",
    ]) {
        "aarch64"
    } else if has(&["$x"])
        && has(&["PseudoRET", "PseudoCALL", "PseudoBR", "PseudoTAIL", "csr_ilp32", ":gpr "])
    {
        // On the narrow one, no spill of either is too short.
        let is_wide = source
            .split_ascii_whitespace()
            .any(|word| matches!(word, "LD" | "SD" | "LWU" | "ADDIW" | "ADDW"));
        let has_wide_slot = || {
            source.lines().any(|line| {
                line.contains("(s64)")
                    && line.contains("$x")
                    && line.contains("%stack.")
                    && !line.contains("$f")
            })
        };
        if is_wide || has_wide_slot() { "riscv" } else { "riscv32" }
    } else {
        UNKNOWN
    }
}
