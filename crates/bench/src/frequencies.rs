//! How often each instruction runs, by the branch probabilities in a function's MIR.

use std::collections::BTreeMap;

use regscope_ir::{Function, Label, Op};

/// As LLVM does, a loop is taken to end at last. With this, the sums have settled after the rounds.
const GOES_ON: f64 = 0.9999;
const ROUNDS: usize = 3000;

/// For each block, its successors with their probabilities.
fn edges(mir: &str) -> Vec<(&str, Vec<(&str, f64)>)> {
    let name = |text| {
        let end = str::find(text, |c: char| !"b.".contains(c)).unwrap_or(0);
        let length = str::bytes(text).skip(end).take_while(u8::is_ascii_digit).count();
        str::split_at(text, end + length).0
    };
    let mut blocks = Vec::new();
    for line in mir.lines().map(str::trim) {
        if line.starts_with("bb.") {
            blocks.push((name(line), Vec::new()));
        } else if let (Some(list), Some(block)) = (line.strip_prefix("successors:"), blocks.last_mut()) {
            let chance = |entry: &str| u32::from_str_radix(entry.split_once("(0x")?.1.get(..8)?, 16).ok();
            let edge = |entry| (name(entry), f64::from(chance(entry).unwrap_or(0)) / f64::from(1u32 << 31));
            block.1 = list.split('%').skip(1).map(edge).collect();
        }
    }
    blocks
}

/// `code` is any allocation of `mir`. What stands after a block's first branch is on an edge.
pub fn of(code: &Function, mir: &str) -> Vec<f64> {
    let blocks = edges(mir);
    let places: BTreeMap<&str, usize> = blocks.iter().map(|block| block.0).zip(0..).collect();
    let mut preds = vec![Vec::new(); blocks.len()];
    for (from, block) in blocks.iter().enumerate() {
        block.1.iter().for_each(|&(to, chance)| preds[places[to]].push((from, chance)));
    }
    let mut times = vec![0.0; blocks.len()];
    for block in (0..ROUNDS).flat_map(|_| 0..blocks.len()) {
        let entered: f64 = preds[block].iter().map(|&(from, chance)| times[from] * chance).sum();
        times[block] = f64::from(block == 0) + GOES_ON * entered;
    }
    let place = |label: Label| places.get(code.labels[label].as_str()).copied();
    let named = |op: Op| if let Op::Label(label) = op { place(label) } else { None };
    let (mut block, mut has_branched) = (0, false);
    let weigh = |(at, inst): (usize, &regscope_ir::Inst)| {
        (block, has_branched) = named(inst.op).map_or((block, has_branched), |own| (own, false));
        let next =
            || code.body[at..].iter().find(|own| own.op.jump_target().is_some() || named(own.op).is_some());
        let to = has_branched.then(next).flatten().and_then(|own| match own.op {
            Op::Jump(label) | Op::Label(label) => place(label),
            _ => None,
        });
        has_branched |= matches!(inst.op, Op::Branch(..));
        let edge = to.and_then(|to| preds[to].iter().find(|edge| edge.0 == block));
        times[block] * edge.map_or(1.0, |edge| edge.1)
    };
    code.body.iter().enumerate().map(weigh).collect()
}
