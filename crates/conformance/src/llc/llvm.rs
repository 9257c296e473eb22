//! Asks llc which waits and nops it wants in sequences of MIR.

use std::fmt::Write;

use anyhow::{Context, Result, ensure};
use xshell::{Shell, cmd};

use super::sequence::Step;
use super::{Chip, Guard};

const HEAD: &str = "machineFunctionInfo:\n  isEntryFunction: true\nbody: |\n  bb.0:";

/// What llc puts before each step of each sequence.
pub fn guards(chip: &Chip, sequences: &[Vec<Step>]) -> Result<Vec<Vec<Guard>>> {
    let shell = Shell::new()?;
    cmd!(shell, "llc-19 --version").read().context("cannot run llc-19; install Debian's llvm-19")?;
    let mut mir = String::new();
    for (index, steps) in sequences.iter().enumerate() {
        writeln!(mir, "---\nname: f{index}\n{HEAD}")?;
        for step in steps {
            writeln!(mir, "    {}", step.mir)?;
        }
        writeln!(mir, "    S_ENDPGM 0\n...")?;
    }
    // XNACK, which replays faulting accesses, has nops of its own. The targets do not model it.
    let (cpu, xnack) = (chip.cpu, (!chip.is_gfx6).then_some("-mattr=-xnack"));
    let passes = "si-insert-waitcnts,post-RA-hazard-rec";
    let llc = cmd!(shell, "llc-19 -x mir -mtriple=amdgcn -mcpu={cpu} {xnack...} -run-pass={passes} -o -");
    let output = llc.stdin(mir).read().context("llc-19 refused the sequences")?;

    let bodies: Vec<&str> = output.split("bb.0:\n").skip(1).collect();
    ensure!(bodies.len() == sequences.len(), "llc-19 gave {} of {} functions", bodies.len(), sequences.len());
    bodies.into_iter().zip(sequences).map(|(body, steps)| read_body(chip, body, steps.len())).collect()
}

fn read_body(chip: &Chip, body: &str, steps: usize) -> Result<Vec<Guard>> {
    let (mut guards, mut guard) = (Vec::new(), Guard::default());
    for line in body.lines().map(str::trim).take_while(|line| !line.starts_with("S_ENDPGM")) {
        if let Some(immediate) = line.strip_prefix("S_WAITCNT ") {
            let bits: u16 = immediate.parse::<i32>()? as u16;
            let counts = [bits & 15 | bits >> 14 << 4, bits >> 8 & 15, bits >> 4 & 7];
            for (counter, count) in counts.into_iter().enumerate() {
                guard.counts[counter] = Some(count as u8).filter(|&count| count < chip.most[counter]);
            }
        } else if let Some(repeats) = line.strip_prefix("S_NOP ") {
            guard.nops += 1 + repeats.parse::<u8>()?;
        } else {
            guards.push(std::mem::take(&mut guard));
        }
    }
    ensure!(guards.len() == steps && guard == Guard::default(), "llc-19 gave other code:\n{body}");
    Ok(guards)
}
