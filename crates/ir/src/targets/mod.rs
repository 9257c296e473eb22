//! Targets: machines described as data, read from JSON. No pass asks for a target's name.

mod access;
mod adreno;
mod chips;
mod compute_unit;
mod forms;
mod hazard;
mod kernel;
mod machine;
mod mir;
mod names;
mod template;
mod units;
mod validate;
mod validate_cpu;
mod wave;

use std::borrow::Cow;
use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::error::{Error, Result, suggest};
use crate::order::SortedSet;
use crate::program::{Convention, Note, Stage, Unit};
use crate::{Class, Reg};
pub use access::{Access, OTHER_SIZE};
pub use adreno::{ADRENOS, adreno_generation};
pub use chips::Chip;
pub use compute_unit::ComputeUnit;
pub use forms::{Form, FormDef, InMemory};
pub use hazard::{Dependency, Hazard, Nops, Remedy, Rule, Wait, WaitStyle};
pub use machine::Machine;
pub use mir::{FOR_MIR, MOST_BYTES, MaskRow, MirTable, UNKNOWN, expand, for_mir};
pub use units::Units;
pub use wave::WavePath;

/// The built-in targets' names and files.
pub const BUILT_IN: &[(&str, &str)] = &[
    ("textbook", include_str!("../../targets/textbook.json")),
    ("x86-64", include_str!("../../targets/x86-64.json")),
    ("riscv", include_str!("../../targets/riscv.json")),
    ("mips", include_str!("../../targets/mips.json")),
    ("aarch64", include_str!("../../targets/aarch64.json")),
    ("adreno", include_str!("../../targets/adreno.json")),
    ("gfx6", include_str!("../../targets/gfx6.json")),
    ("gfx9", include_str!("../../targets/gfx9.json")),
    ("gen6", include_str!("../../targets/gen6.json")),
    ("scoreboard", include_str!("../../targets/scoreboard.json")),
    ("tgsi", include_str!("../../targets/tgsi.json")),
    ("flat", include_str!("../../targets/flat.json")),
];

/// The file of the built-in target or the chip of this name, in any case.
pub fn built_in(name: &str) -> Option<Cow<'static, str>> {
    let listed = BUILT_IN.iter().find(|(known, _)| known.eq_ignore_ascii_case(name));
    let made =
        || Chip::named(name).map(|chip| chip.json()).or_else(|| adreno_generation(name).map(adreno::json));
    listed.map(|&(_, json)| json.into()).or_else(|| made().map(Cow::from))
}

/// Whether [`built_in`] has a file for this name.
pub fn is_built_in(name: &str) -> bool {
    BUILT_IN.iter().any(|known| known.0.eq_ignore_ascii_case(name))
        || Chip::named(name).is_some()
        || adreno_generation(name).is_some()
}

fn one() -> u32 {
    1
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct File {
    /// Also the name of the class of all its registers.
    pub name: String,
    pub title: String,
    /// A register's name is this and a number.
    #[serde(default)]
    pub prefix: String,
    #[serde(default)]
    pub first: u32,
    /// Hardware registers, the reserved ones included.
    pub size: u32,
    /// The default budget. With 0, only assembly uses the file.
    pub budget: u32,
    /// Hardware registers at the start that hold the thread's payload and are never allocated.
    #[serde(default)]
    pub reserved: u32,
    /// Hardware registers that one value takes.
    #[serde(default = "one")]
    pub width: u32,
    /// Whether a register is shared by all lanes and ignores the execution mask.
    #[serde(default)]
    pub per_wave: bool,
    /// The alignment of tuples of 2, 3, … values. The last one repeats.
    #[serde(default)]
    pub align: Vec<u32>,
    /// Pairs of the most registers in use and the waves that then fit, by rising registers.
    #[serde(default)]
    pub occupancy: Vec<(u32, u32)>,
    /// Set if it shares the main file's storage: it starts at the next multiple of this after the main file's span.
    #[serde(default)]
    pub follows_main: Option<u32>,
    /// The file of whose register n its registers 2n and 2n + 1 are the halves.
    #[serde(default)]
    pub halves_of: Option<String>,
    /// The registers' names, in place of the prefix and a number.
    #[serde(default)]
    pub names: Vec<String>,
}

impl File {
    /// How many values the file can hold.
    pub fn capacity(&self) -> u32 {
        (self.size - self.reserved) / self.width
    }

    /// Whether its use is a figure worth telling. That of a lone or a special register is not.
    pub fn is_counted(&self) -> bool {
        self.capacity() > 1 && (self.names.is_empty() || self.budget > 0)
    }

    /// How many registers cost no more waves than `used` do. Without steps of occupancy, the default budget.
    pub fn free_registers(&self, used: u32) -> u32 {
        let step = self.occupancy.iter().map(|step| step.0).find(|&step| step >= used);
        step.unwrap_or(self.budget).min(self.capacity()).max(used)
    }

    pub fn alignment(&self, tuple_width: usize) -> usize {
        let listed = tuple_width.checked_sub(2).and_then(|index| self.align.get(index).or(self.align.last()));
        listed.map_or(1, |&align| align as usize)
    }

    pub fn waves(&self, registers: u32) -> Option<u32> {
        self.occupancy.iter().find(|step| registers <= step.0).or(self.occupancy.last()).map(|step| step.1)
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ClassDef {
    pub name: String,
    /// Names of registers, all of one file.
    pub registers: Vec<String>,
}

/// Defaults for the settings of the same names.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct Capabilities {
    pub no_ifs: Option<bool>,
    pub no_loops: Option<bool>,
    pub no_functions: Option<bool>,
    pub no_continue: Option<bool>,
    pub no_main_return: Option<bool>,
    pub unroll_limit: Option<u16>,
}

impl Capabilities {
    pub fn settings(&self) -> impl Iterator<Item = (&'static str, String)> + use<> {
        let switches = [
            ("no-ifs", self.no_ifs),
            ("no-loops", self.no_loops),
            ("no-functions", self.no_functions),
            ("no-continue", self.no_continue),
            ("no-main-return", self.no_main_return),
        ];
        let switches = switches.into_iter().filter_map(|(key, value)| Some((key, value?.to_string())));
        switches.chain(self.unroll_limit.map(|limit| ("unroll-limit", limit.to_string())))
    }
}

/// A machine as data: its registers, hazards and capabilities. `docs/targets.md` describes the format.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Target {
    /// The version of this format.
    pub format: u32,
    /// What messages call it.
    pub name: String,
    /// A sentence for the list of targets.
    #[serde(default)]
    pub description: String,
    /// The chip whose assembly it reads.
    #[serde(default)]
    pub isa: Option<String>,
    /// The register whose bits say which lanes are active, in assembly.
    #[serde(default)]
    pub execution_mask: Option<String>,
    /// Its register files. The first is the main one.
    pub files: Vec<File>,
    /// Parts of files that a value may be confined to.
    #[serde(default)]
    pub classes: Vec<ClassDef>,
    /// For a register, the names of its parts from the widest down.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub parts: BTreeMap<String, Vec<String>>,
    /// For a register, its other names.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub aliases: BTreeMap<String, Vec<String>>,
    /// Without one, the convention scales with the budget.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub convention: Option<Convention<String>>,
    /// What LLVM's MIR leaves unsaid of the processor.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub mir: Option<MirTable>,
    /// What opcodes ask of their operands.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub instructions: Vec<FormDef>,
    /// Without one, only registers limit occupancy.
    #[serde(default)]
    pub compute_unit: Option<ComputeUnit>,
    /// The per-wave file that takes uniform values. Calls leave it alone.
    #[serde(default)]
    pub uniform_file: Option<String>,
    /// The class from which interpolation reads its primitive. With one, `interp` is expanded.
    #[serde(default)]
    pub interpolation_class: Option<String>,
    /// Whether a fragment shader interpolates its own inputs, rather than finding them in registers.
    #[serde(default)]
    pub interpolates_inputs: bool,
    /// Whether a unit of its own computes and loads on per-wave registers, and only on those.
    #[serde(default)]
    pub scalar_unit: bool,
    /// Which unit runs an opcode, where that is not the usual one.
    #[serde(default)]
    pub units: Units,
    /// Whether hazards that concern the whole wave follow it from one arm of a branch into the other.
    #[serde(default)]
    pub runs_both_arms: bool,
    /// Opcodes whose results may not share a register with a source.
    #[serde(default, rename = "distinct_results")]
    pub early_clobbers: Vec<String>,
    /// Whether an array may live in a run of registers.
    #[serde(default)]
    pub relative_addressing: bool,
    /// Whether it has a call stack.
    #[serde(default)]
    pub recursion: bool,
    /// The control flow that it cannot run.
    #[serde(default)]
    pub capabilities: Capabilities,
    /// Where a shader stage differs from `capabilities`.
    #[serde(default)]
    pub stages: BTreeMap<Stage, Capabilities>,
    /// Cycles until a unit's result lands, or its late sources are read. The default is 1.
    #[serde(default)]
    pub latencies: BTreeMap<Unit, u32>,
    /// What code can wait on.
    #[serde(default)]
    pub waits: Vec<Wait>,
    /// What the machine does.
    #[serde(default)]
    pub hazards: Vec<Hazard>,
    /// What the compiler does about it.
    #[serde(default)]
    pub rules: Vec<Rule>,
    /// How it spends idle cycles.
    #[serde(default)]
    pub nops: Nops,
    /// Marks that the final code carries.
    #[serde(default)]
    pub notes: Vec<Note>,
    /// Whether it is a fault to fetch a varying after `(ei)`.
    #[serde(default)]
    pub ei_frees_varyings: bool,
}

impl Target {
    /// Reads the value of the `target` setting: a built-in target's name, or JSON.
    pub fn from_setting(value: &str) -> Result<Target> {
        match built_in(value) {
            Some(json) => Target::from_json(&json),
            None if value.contains('{') => Target::from_json(value),
            None => Err(Error::new(format!(
                "there is no target `{value}`{}",
                suggest(value, BUILT_IN.iter().map(|t| t.0).chain(Chip::names()).chain(ADRENOS))
            ))),
        }
    }

    /// Reads and validates a description.
    pub fn from_json(json: &str) -> Result<Target> {
        let mut reader = serde_json::Deserializer::from_str(json.trim_start_matches('\u{feff}'));
        let target: Target = serde_path_to_error::deserialize(&mut reader)
            .map_err(|error| validate::fault(error.path(), error.inner()))?;
        reader.end().map_err(|error| validate::fault(".", error))?;
        validate::target(&target)?;
        Ok(target)
    }

    /// Makes each value of the main file take twice as many hardware registers, as in SIMD16.
    pub fn widen(&mut self) -> Result<()> {
        let file = &mut self.files[0];
        file.width *= 2;
        file.budget = file.budget.min(file.capacity());
        validate::target(self)
    }

    /// Adds a last file with a register for each byte of the main file, for values that are less than a register.
    pub fn add_bytes(&mut self) {
        let main = &self.files[0];
        let name = |byte: u32| format!("{}{}[{}:{}]", main.prefix, byte / 4, byte % 4 * 8, byte % 4 * 8 + 8);
        let (size, names) = (4 * main.capacity(), (0..4 * main.capacity()).map(name).collect());
        let [name, title, prefix] = ["bytes", "Bytes", "byte"].map(str::to_owned);
        self.files.push(File { name, title, prefix, size, names, width: 1, ..File::default() });
    }

    /// The numbers of a file's registers.
    pub fn file_range(&self, file: usize) -> std::ops::Range<u16> {
        let start: u32 = self.files[..file].iter().map(File::capacity).sum();
        start as u16..(start + self.files[file].capacity()) as u16
    }

    /// The registers of all files together.
    pub fn register_count(&self) -> usize {
        self.file_range(self.files.len() - 1).end.into()
    }

    /// The file that holds a register, and the register's index in it.
    pub fn locate(&self, reg: Reg) -> (usize, u32) {
        let mut index = u32::from(reg.0);
        let mut file = 0;
        while index >= self.files[file].capacity() {
            index -= self.files[file].capacity();
            file += 1;
        }
        (file, index)
    }

    /// The halves of a register, or the register of which it is one.
    pub fn overlapping(&self, reg: Reg) -> impl Iterator<Item = Reg> + use<> {
        let (own, index) = self.locate(reg);
        let (own, index) = (&self.files[own], index as usize);
        let overlap = self.files.iter().enumerate().find_map(|(place, file)| match &file.halves_of {
            Some(whole) if *whole == own.name => Some((self.file_range(place), 2 * index, 2)),
            _ => (own.halves_of.as_ref() == Some(&file.name)).then(|| (self.file_range(place), index / 2, 1)),
        });
        overlap.into_iter().flat_map(|(file, first, count)| file.skip(first).take(count).map(Reg))
    }

    /// The file that a register is in.
    pub fn file_of(&self, reg: Reg) -> &File {
        &self.files[self.locate(reg).0]
    }

    /// The target's own name for a register.
    pub fn register_name(&self, reg: Reg) -> String {
        let (file, index) = self.locate(reg);
        let File { prefix, first, reserved, width, names, .. } = &self.files[file];
        names
            .get(index as usize)
            .cloned()
            .unwrap_or_else(|| format!("{prefix}{}", first + reserved + index * width))
    }

    /// The register that has this name, or a part of which has.
    pub fn register_named(&self, name: &str) -> Option<Reg> {
        let whole = self
            .parts
            .iter()
            .chain(&self.aliases)
            .find(|(_, others)| others.iter().any(|other| other == name));
        let name = whole.map_or(name, |(whole, _)| whole);
        self.files.iter().enumerate().find_map(|(position, file)| {
            if let Some(index) = file.names.iter().position(|own| own == name) {
                return Some(Reg(self.file_range(position).start + index as u16));
            }
            let number: u32 = name.strip_prefix(&file.prefix)?.parse().ok()?;
            let index = number.checked_sub(file.first + file.reserved)? / file.width;
            let reg =
                (index < file.capacity()).then(|| Reg(self.file_range(position).start + index as u16))?;
            (self.register_name(reg) == name).then_some(reg)
        })
    }

    /// Its own convention, if it has one.
    pub fn own_convention(&self) -> Option<Convention> {
        let Convention { arguments, results, callee_saved, reserved, return_address } =
            self.convention.as_ref()?;
        let [arguments, results, callee_saved, reserved] = [arguments, results, callee_saved, reserved]
            .map(|names| names.iter().filter_map(|name| self.register_named(name)).collect());
        let return_address = return_address.as_ref().and_then(|name| self.register_named(name));
        Some(Convention { arguments, results, callee_saved, reserved, return_address })
    }

    /// The names of the classes, in their order.
    pub fn class_names(&self) -> impl Iterator<Item = &str> {
        let files = self.files.iter().map(|file| file.name.as_str());
        files.chain(self.classes.iter().map(|class| class.name.as_str()))
    }

    /// The name of a class.
    pub fn class_name(&self, class: Class) -> &str {
        self.class_names().nth(class.index()).unwrap_or_default()
    }

    /// The class with this name.
    pub fn class_named(&self, name: &str) -> Option<Class> {
        self.class_names().position(|known| known == name).map(|index| Class(index as u8))
    }

    /// All the registers of a class, whatever the budget, in rising order.
    pub fn class_members(&self, class: Class) -> Vec<Reg> {
        let Some(listed) = class.index().checked_sub(self.files.len()) else {
            return self.file_range(class.index()).map(Reg).collect();
        };
        let names = &self.classes[listed].registers;
        let members: SortedSet<Reg> = names.iter().filter_map(|name| self.register_named(name)).collect();
        members.into_vec()
    }

    pub fn has_per_wave_file(&self) -> bool {
        self.files.iter().any(|file| file.per_wave)
    }

    /// The class of `uniform_file`.
    pub fn uniform_class(&self) -> Option<Class> {
        self.uniform_file.as_deref().and_then(|name| self.class_named(name))
    }

    /// Whether code can be wrong for its timing. If not, waits, nops and stalls mean nothing here.
    pub fn has_hazards(&self) -> bool {
        !self.hazards.is_empty()
    }

    /// Whether it says how many waves fit.
    pub fn has_occupancy(&self) -> bool {
        self.files.iter().any(|file| !file.occupancy.is_empty())
    }

    pub fn latency(&self, unit: Unit) -> u32 {
        self.latencies.get(&unit).copied().unwrap_or(1)
    }

    /// The key of the setting that holds a file's budget.
    pub fn budget_key(&self, file: usize) -> String {
        if file == 0 { "regs".to_owned() } else { format!("regs.{}", self.files[file].name) }
    }
}
