//! Checks a target once, so that every pass can trust it. Each error names its field.

use std::fmt::Display;

use super::{ComputeUnit, Dependency, File, Hazard, Remedy, Target, Wait, WaitStyle};
use crate::error::{Error, Result, suggest};
use crate::limits;
use crate::program::{Note, Opcode, Unit};

const FORMAT: u32 = 1;
/// The most entries in any of a target's lists of named things.
const ENTRIES: usize = 64;

pub fn fault(field: impl Display, problem: impl Display) -> Error {
    // serde cannot name a key that is an enum, and writes `?` for it.
    match field.to_string().trim_end_matches(".?") {
        "." | "?" => Error::new(format!("in the target: {problem}")),
        field => Error::new(format!("in the target's `{field}`: {problem}")),
    }
}

pub fn require(holds: bool, field: impl Display, problem: impl Display) -> Result<()> {
    if holds { Ok(()) } else { Err(fault(field, problem)) }
}

pub fn require_known<'a>(
    name: &str,
    known: impl Iterator<Item = &'a str>,
    field: impl Display,
) -> Result<()> {
    let known: Vec<&str> = known.collect();
    if known.contains(&name) {
        Ok(())
    } else {
        Err(fault(field, format!("`{name}` is not defined{}", suggest(name, known))))
    }
}

/// Names appear in code and in settings, so they are plain words.
fn require_names<'a>(names: impl Iterator<Item = &'a str>, list: &str) -> Result<()> {
    let names: Vec<&str> = names.collect();
    require(names.len() <= ENTRIES, list, format!("at most {ENTRIES} entries are allowed"))?;
    for (index, name) in names.iter().enumerate() {
        let is_word = name.starts_with(|c: char| c.is_ascii_alphabetic())
            && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_');
        require(
            is_word,
            list,
            format!("the name `{name}` must be a letter followed by letters, digits or `_`"),
        )?;
        require(!names[..index].contains(name), list, format!("the name `{name}` is used twice"))?;
    }
    Ok(())
}

pub fn target(target: &Target) -> Result<()> {
    require(target.format == FORMAT, "format", format!("this Regscope reads format {FORMAT}"))?;
    registers(target)?;
    super::validate_cpu::cpu(target)?;
    target.mir.iter().try_for_each(|table| table.validate(target))?;
    target.compute_unit.iter().try_for_each(compute_unit)?;
    for name in &target.early_clobbers {
        require_known(name, Opcode::ALL.iter().map(|opcode| opcode.name()), "distinct_results")?;
        let is_tied = Opcode::named(name).and_then(Opcode::tied_arg).is_some();
        require(!is_tied, "distinct_results", format!("the result of `{name}` is tied to a source"))?;
    }
    require(
        target.latencies.values().all(|&cycles| cycles <= 100_000),
        "latencies",
        "at most 100000 cycles are allowed",
    )?;
    require_names(target.waits.iter().map(|wait| wait.name.as_str()), "waits")?;
    for (index, wait) in target.waits.iter().enumerate() {
        let is_counter = wait.style == WaitStyle::Counter;
        require(
            (wait.max > 0) == is_counter,
            format!("waits[{index}].max"),
            "a counter needs one, and only a counter has one",
        )?;
        require(
            is_counter || wait.in_order.is_empty(),
            format!("waits[{index}].in_order"),
            "only a counter can use an order",
        )?;
        require(
            wait.also_in_order.iter().all(|unit| is_counter && !wait.in_order.contains(unit)),
            format!("waits[{index}].also_in_order"),
            "only a counter can use an order, and a unit is in one group",
        )?;
        require(
            wait.each_in_order.iter().all(|&unit| is_counter && wait.order_of(unit) >= Some(2))
                && 2 + wait.each_in_order.len() <= super::Wait::MOST_ORDERS,
            format!("waits[{index}].each_in_order"),
            "only a counter can use an order, and a unit is in one group",
        )?;
        require(
            is_counter || !wait.stalls_when_full,
            format!("waits[{index}].stalls_when_full"),
            "only a counter can be full",
        )?;
        let stem = wait.name.trim_end_matches(|c: char| c.is_ascii_digit());
        let is_taken =
            ["nop", "rpt", "wr", "rd"].contains(&stem) || Note::ALL.iter().any(|note| note.1 == wait.name);
        require(!is_taken, format!("waits[{index}].name"), "that name is another mark's")?;
    }
    require_names(target.hazards.iter().map(|hazard| hazard.name.as_str()), "hazards")?;
    for (index, entry) in target.hazards.iter().enumerate() {
        hazard(target, entry, &format!("hazards[{index}]"))?;
    }
    require_names(target.rules.iter().map(|rule| rule.name.as_str()), "rules")?;
    for (index, rule) in target.rules.iter().enumerate() {
        require(
            !["all", "none"].contains(&rule.name.as_str()),
            format!("rules[{index}].name"),
            "`all` and `none` are reserved",
        )?;
        if let Some(name) = &rule.implied_by {
            let others = target.rules.iter().filter(|other| other.implied_by.is_none());
            require_known(
                name,
                others.map(|other| other.name.as_str()),
                format!("rules[{index}].implied_by"),
            )?;
        }
        for name in &rule.hazards {
            require_known(
                name,
                target.hazards.iter().map(|hazard| hazard.name.as_str()),
                format!("rules[{index}].hazards"),
            )?;
        }
    }
    Ok(())
}

fn registers(target: &Target) -> Result<()> {
    require(!target.files.is_empty(), "files", "a target needs a register file")?;
    require_names(target.class_names(), "files and classes")?;
    let numbered = target.files.iter().filter(|file| file.names.is_empty());
    require(numbered.clone().all(|file| !file.prefix.is_empty()), "files[]", "missing field `prefix`")?;
    require_names(numbered.map(|file| file.prefix.as_str()), "files[].prefix")?;
    for (index, entry) in target.files.iter().enumerate() {
        file(entry, &format!("files[{index}]"), index == 0)?;
    }
    require(!target.files[0].per_wave, "files[0].per_wave", "the first file holds each lane's own values")?;
    let total: usize = target.files.iter().map(|file| file.size as usize).sum();
    require(
        total <= limits::REGISTERS,
        "files",
        format!("at most {} registers are allowed in all", limits::REGISTERS),
    )?;
    for (index, class) in target.classes.iter().enumerate() {
        let field = format!("classes[{index}].registers");
        let file_of = |name: &String| match target.register_named(name) {
            Some(reg) => Ok(target.locate(reg).0),
            None => Err(fault(&field, format!("`{name}` is not a register that can be allocated"))),
        };
        let files = class.registers.iter().map(file_of).collect::<Result<Vec<_>>>()?;
        require(
            !files.is_empty() && files.iter().all(|&file| file == files[0]),
            field,
            "list one or more registers of one file",
        )?;
    }
    if let Some(name) = &target.uniform_file {
        let per_wave = target.files.iter().filter(|file| file.per_wave);
        require_known(name, per_wave.map(|file| file.name.as_str()), "uniform_file (a per-wave file)")?;
    }
    if let Some(name) = &target.execution_mask {
        let is_mask = target.register_named(name).is_some_and(|reg| target.file_of(reg).per_wave);
        require(is_mask, "execution_mask", format!("`{name}` is not a per-wave register"))?;
    }
    if let Some(name) = &target.interpolation_class {
        require_known(name, target.class_names(), "interpolation_class")?;
    }
    Ok(())
}

fn compute_unit(unit: &ComputeUnit) -> Result<()> {
    for (name, count) in [
        ("wave_size", unit.wave_size),
        ("wave_granule", unit.wave_granule),
        ("simds", unit.simds),
        ("shared_granule", unit.shared_granule),
    ] {
        require(count > 0, format!("compute_unit.{name}"), "it must be at least 1")?;
    }
    Ok(())
}

fn file(file: &File, path: &str, is_main: bool) -> Result<()> {
    let field = |name: &str| format!("{path}.{name}");
    require(
        file.prefix.chars().all(|c| c.is_ascii_alphabetic()),
        field("prefix"),
        "only letters are allowed",
    )?;
    require(
        (1..=limits::REGISTERS as u32).contains(&file.size),
        field("size"),
        format!("it must be from 1 to {}", limits::REGISTERS),
    )?;
    require(file.first <= 1024, field("first"), "it must be at most 1024")?;
    require(file.reserved < file.size, field("reserved"), "it must leave a register")?;
    require(
        (1..=file.size - file.reserved).contains(&file.width),
        field("width"),
        "it must be at least 1 and fit the file",
    )?;
    require(
        (u32::from(is_main)..=file.capacity()).contains(&file.budget),
        field("budget"),
        format!("it must be from {} to {}", u32::from(is_main), file.capacity()),
    )?;
    require_names(file.names.iter().map(|name| name.strip_prefix('$').unwrap_or(name)), &field("names"))?;
    require(
        file.names.is_empty() || file.names.len() == file.capacity() as usize,
        field("names"),
        "list one for each register",
    )?;
    require(
        file.follows_main.is_none_or(|align| !is_main && align > 0),
        field("follows_main"),
        "it must be at least 1, and is not for the main file",
    )?;
    require(
        file.halves_of.is_none() || file.budget == 0,
        field("halves_of"),
        "only a file with a budget of 0 can overlap another",
    )?;
    require(
        file.align.iter().all(|align| align.is_power_of_two() && *align <= 16),
        field("align"),
        "each must be 1, 2, 4, 8 or 16",
    )?;
    require(file.align.is_sorted(), field("align"), "a wider tuple cannot need less alignment")?;
    require(
        file.occupancy.is_sorted_by(|a, b| a.0 < b.0 && a.1 > b.1),
        field("occupancy"),
        "registers must rise and waves must fall",
    )
}

fn hazard(target: &Target, hazard: &Hazard, path: &str) -> Result<()> {
    let field = |name: &str| format!("{path}.{name}");
    let is_control = |unit: &Unit| matches!(unit, Unit::Flow | Unit::End | Unit::Nop);
    require(!hazard.producers.is_empty(), field("producers"), "list at least one unit")?;
    require(
        !hazard.producers.iter().any(is_control),
        field("producers"),
        "flow, end and nop produce nothing",
    )?;
    let others = [Dependency::War, Dependency::Order, Dependency::Signal];
    require(
        usize::from(hazard.guards_results()) + others.iter().filter(|&&kind| hazard.has(kind)).count() == 1,
        field("dependencies"),
        "list raw or waw or both, or one of war, order and signal",
    )?;
    let is_delay = matches!(hazard.remedy, Remedy::Delay(_));
    require(is_delay || !hazard.has(Dependency::Signal), field("remedy"), "a signal needs a delay")?;
    require(hazard.has(Dependency::War) || !hazard.data_only, field("data_only"), "it is for war")?;
    require(
        hazard.has(Dependency::Waw) || !hazard.writes_in_order,
        field("writes_in_order"),
        "it is for waw",
    )?;
    let is_flag =
        |wait: &Wait| wait.style == WaitStyle::Flag && hazard.remedy == Remedy::Wait(wait.name.clone());
    require(
        !hazard.wait_on_nop || target.waits.iter().any(is_flag),
        field("wait_on_nop"),
        "it is for a flag",
    )?;
    if let Some(class) = &hazard.class {
        require_known(class, target.class_names(), field("class"))?;
    }
    let (tokens, others): (Vec<_>, Vec<_>) =
        target.waits.iter().partition(|wait| wait.style == WaitStyle::Token);
    match &hazard.remedy {
        Remedy::Wait(name) => {
            require_known(name, others.iter().map(|wait| wait.name.as_str()), field("remedy.wait"))
        }
        Remedy::Token => require(!tokens.is_empty(), field("remedy"), "`waits` lists no token"),
        Remedy::Delay(cycles) => {
            require((1..=32).contains(cycles), field("remedy.delay"), "it must be from 1 to 32")
        }
        Remedy::Interlock => Ok(()),
    }
}
