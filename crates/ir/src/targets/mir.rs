//! What LLVM's MIR leaves unsaid of a processor: how registers overlap, and what calls keep.
//!
//! Lists of names are words with spaces between. `{a,b}` and `{0..3}` stand for each of their members.

use std::borrow::Cow;
use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::validate::{fault, require, require_known};
use super::{Chip, Target};
use crate::error::Result;
use crate::limits;

/// The targets for MIR, which have LLVM's names and all of a processor's register files.
pub const FOR_MIR: [&str; 6] = ["x86-64", "aarch64", "riscv", "riscv32", "amdgpu", UNKNOWN];
/// It takes its registers and classes from the text.
pub const UNKNOWN: &str = "unknown";
/// No register or value is longer.
pub const MOST_BYTES: u16 = 1024;

/// The file that a built-in target's name stands for when the source is MIR.
pub fn for_mir(name: &str) -> Option<Cow<'static, str>> {
    const RISCV: &str = include_str!("../../targets/mir/riscv.json");
    Some(match &*name.to_ascii_lowercase() {
        "x86-64" => include_str!("../../targets/mir/x86-64.json").into(),
        "aarch64" => include_str!("../../targets/mir/aarch64.json").into(),
        "riscv" => RISCV.into(),
        "riscv32" => RISCV.replace("\"gpr\": 8", "\"gpr\": 4").replace("\"riscv\"", "\"riscv32\"").into(),
        UNKNOWN => include_str!("../../targets/mir/unknown.json").into(),
        name if name == "amdgpu" || Chip::named(name).is_some() => {
            include_str!("../../targets/mir/amdgpu.json").into()
        }
        _ => return None,
    })
}

/// A target's `mir`. `docs/mir.md` describes the fields.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct MirTable {
    /// For a file, the size of its registers.
    pub bytes: BTreeMap<String, u16>,
    pub parts: Vec<PartRow>,
    pub subregisters: Vec<SubregisterRow>,
    /// The first row that fits a class is its own.
    pub classes: Vec<ClassRow>,
    /// For a file, the sizes of the low parts whose writing destroys the rest.
    pub clearing: BTreeMap<String, Vec<u16>>,
    /// The loads and stores whose size is that of their opcode, whatever their memory operand says.
    pub accesses: Vec<AccessRow>,
    pub masks: Vec<MaskRow>,
    /// The registers that always read as 0.
    pub zero: String,
    /// Those that an instruction may read and still give the same result anywhere.
    pub constant: String,
    /// The opcodes that give the same result anywhere, if they read no other register. `*` stands for any text.
    pub rematerializable: Option<String>,
    /// A sentence that goes with each verdict.
    pub unchecked: Option<String>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct PartRow {
    pub names: String,
    /// The register of which each is a part.
    pub of: String,
    pub bytes: u16,
    #[serde(default)]
    pub start: u16,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct SubregisterRow {
    pub names: String,
    pub bytes: u16,
    #[serde(default)]
    pub start: u16,
    /// How much later each starts than the one before it.
    #[serde(default)]
    pub step: u16,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ClassRow {
    /// `*` stands for any text.
    pub names: String,
    /// The target's file or class.
    pub class: String,
    /// What a value takes of each register. By default it is all.
    pub bytes: Option<u16>,
    /// By default one, or as many as a name such as `vreg_128` has bits for.
    pub registers: Option<u8>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct AccessRow {
    pub names: String,
    pub bytes: u16,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct MaskRow {
    pub name: String,
    /// How many names a log counts for it, by which one that is cut short is known.
    pub printed: Option<u32>,
    pub keeps: String,
}

/// The names of a list. Past the limit on registers it is cut off.
pub fn expand(list: &str) -> Vec<String> {
    let (mut names, mut pending) =
        (Vec::new(), Vec::from_iter(list.split_whitespace().rev().map(str::to_owned)));
    while let Some(word) = pending.pop().filter(|_| names.len() + pending.len() <= limits::REGISTERS) {
        let parts = word.split_once('{').and_then(|(head, rest)| Some((head, rest.split_once('}')?)));
        let Some((head, (inner, tail))) = parts else {
            names.push(word);
            continue;
        };
        let range =
            inner.split_once("..").and_then(|(low, high)| low.parse::<u16>().ok().zip(high.parse().ok()));
        match range {
            Some((low, high)) => {
                pending.extend((low..=high).rev().map(|number| format!("{head}{number}{tail}")))
            }
            None => pending.extend(inner.rsplit(',').map(|member| format!("{head}{member}{tail}"))),
        }
    }
    names
}

impl MirTable {
    /// Checks all but the lists, which the reader expands and checks.
    pub(super) fn validate(&self, target: &Target) -> Result<()> {
        /// The most rows of a kind, and the most characters in a list.
        const MOST: usize = 256;
        let rows = [
            self.parts.len(),
            self.subregisters.len(),
            self.classes.len(),
            self.masks.len(),
            self.accesses.len(),
        ];
        require(
            rows.iter().all(|&rows| rows <= MOST),
            "mir",
            format!("at most {MOST} rows of a kind are allowed"),
        )?;
        let lists =
            self.parts.iter().flat_map(|row| [&row.names, &row.of]).chain([&self.zero, &self.constant]);
        let lists = lists
            .chain(self.subregisters.iter().map(|row| &row.names))
            .chain(self.classes.iter().map(|row| &row.names));
        let mut lists = lists
            .chain(self.masks.iter().map(|row| &row.keeps))
            .chain(&self.rematerializable)
            .chain(self.accesses.iter().map(|row| &row.names));
        if lists.any(|list| list.split_whitespace().any(|word| word.len() > MOST)) {
            return Err(fault("mir", format!("a name may have at most {MOST} characters")));
        }
        for file in self.bytes.keys().chain(self.clearing.keys()) {
            require_known(file, target.files.iter().map(|file| file.name.as_str()), "mir")?;
        }
        for row in &self.classes {
            require_known(&row.class, target.class_names(), "mir.classes")?;
            require(
                row.registers.is_none_or(|count| (1..=32).contains(&count)),
                "mir.classes",
                "`registers` must be from 1 to 32",
            )?;
        }
        let parts = self.parts.iter().map(|row| (row.start, row.bytes));
        let sizes = self
            .bytes
            .values()
            .copied()
            .chain(self.classes.iter().filter_map(|row| row.bytes))
            .chain(self.accesses.iter().map(|row| row.bytes));
        let mut all = parts
            .chain(self.subregisters.iter().map(|row| (row.start, row.bytes)))
            .chain(sizes.map(|bytes| (0, bytes)));
        let fits = all.all(|(start, bytes)| bytes > 0 && start.saturating_add(bytes) <= MOST_BYTES);
        require(fits, "mir", format!("a size must be from 1 to {MOST_BYTES} bytes, and end within those"))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn lists_expand_in_order() {
        assert_eq!(expand("r{a,b}x x{9..10}{,_w} sp"), ["rax", "rbx", "x9", "x9_w", "x10", "x10_w", "sp"]);
        assert!(expand(&"{0..60000}".repeat(4)).len() <= limits::REGISTERS);
    }
}
