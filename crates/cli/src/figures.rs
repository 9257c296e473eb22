//! A compilation's figures as comment lines.

use std::fmt::{self, Write};

use regscope_core::pipeline::Compiled;
use regscope_core::stats::{FileStats, Stats};
use regscope_ir::error::counted;

pub fn write(text: &mut String, compiled: &Compiled) -> fmt::Result {
    let (stats, spilled) = (compiled.stats(), compiled.spilled());
    let Stats { instructions, stores, reloads, moves, waits, nops, cycles, stalls, .. } = stats;
    if let Compiled::Graph(_) = compiled {
        let (used, budget) = (stats.registers, stats.files[0].budget);
        return writeln!(
            text,
            "# {used} of {budget} registers, spilled values {}, moves {moves}",
            spilled.len()
        );
    }
    if !stats.functions.is_empty() {
        return write_listing(text, compiled);
    }
    write!(text, "# instructions {instructions}, ")?;
    // Machine code has no values but its registers.
    if !compiled.is_machine_code() {
        write!(text, "spilled values {}, ", spilled.len())?;
    }
    write!(text, "stores {stores}, reloads {reloads}, ")?;
    if stats.memory_operands > 0 {
        write!(text, "memory operands {}, ", stats.memory_operands)?;
    }
    writeln!(text, "moves {moves}, waits {waits}, nops {nops}")?;
    let (more, ending) = if stats.cut_off { ("+", " before it was cut off") } else { ("", "") };
    writeln!(
        text,
        "# cycles {cycles}{more} ({stalls} stalled); the run reached {} of {}{ending}",
        stats.instructions_run,
        counted(instructions, "instruction")
    )?;
    stats
        .files
        .iter()
        .filter(|file| file.budget > 0 || file.registers > 0)
        .try_for_each(|file| write_file(text, file))?;
    write_waves(text, stats)?;
    if !spilled.is_empty() {
        writeln!(text, "# spilled: {}", spilled.join(", "))?;
    }
    Ok(())
}

fn write_listing(text: &mut String, compiled: &Compiled) -> fmt::Result {
    let (Stats { instructions, waits, nops, functions, .. }, config) = (compiled.stats(), compiled.config());
    let (language, target) = (config.options.language.title(), &config.target);
    write!(text, "# {language} for {}", target.name)?;
    let Stats { stores, reloads, memory_operands, moves, spill_cost, .. } = compiled.stats();
    if let Some(cost) = spill_cost {
        write!(
            text,
            ": stores {stores}, reloads {reloads}, memory operands {memory_operands}, moves {moves}, cost {cost}"
        )?;
    } else if !config.options.language.has_named_values() {
        write!(text, ": instructions {instructions}, waits {waits}, nops {nops}")?;
    }
    writeln!(text)?;
    for function in functions {
        let mut parts = Vec::new();
        let files = function
            .files
            .iter()
            .zip(&target.files)
            .filter(|(file, described)| file.span + file.max_live > 0 && described.is_counted());
        for (file, described) in files {
            parts.push(format!(" {} {} (peak pressure {})", described.title, file.span, file.max_live));
        }
        let lanes = function.wave_size.map_or(String::new(), |lanes| format!(" of {lanes} lanes"));
        parts.extend(function.waves.map(|waves| format!(" waves {waves}{lanes}")));
        parts.extend(
            function.waves_limited_by.map(|_| format!(" limited by {}", function.limit_words(target))),
        );
        writeln!(text, "# {}:{}", function.name, parts.join(","))?;
    }
    Ok(())
}

fn write_file(text: &mut String, file: &FileStats) -> fmt::Result {
    write!(text, "# {}: {} of {} registers", file.name, file.registers, file.budget)?;
    if file.span > file.registers {
        write!(text, " (spanning {})", file.span)?;
    }
    writeln!(text, ", peak pressure {}", file.max_live)
}

fn write_waves(text: &mut String, stats: &Stats) -> fmt::Result {
    let Some(waves) = stats.waves else { return Ok(()) };
    write!(text, "# waves {waves}")?;
    if let Some(limit) = stats.waves_limited_by {
        write!(text, ", limited by {}", limit.words())?;
    }
    for file in &stats.files {
        if let Some(fewer) = file.to_gain_a_wave {
            write!(text, " (more with a budget of {} for {})", file.span - fewer, file.name)?;
        }
    }
    if let Some(group) = stats.workgroup {
        let (lanes, bytes) = (counted(group.lanes, "lane"), counted(group.shared_bytes, "byte"));
        write!(text, "; a workgroup has {lanes} and shares {bytes}")?;
    }
    writeln!(text)
}
