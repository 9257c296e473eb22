//! The list of passes, how a pass learns where to edit, and the passes on settings and plain lines.

use std::ops::Range;

use regscope_ir::Inst;
use regscope_ir::order::SortedSet;
use rustc_hash::FxHashMap;

use super::draft::{Draft, Id, id};
use super::{flow, names, operands};

/// An edit need not be valid, or make the case smaller: such a candidate is just not kept.
type Pass = fn(&mut Draft, &mut Sites);

/// Those that remove the most come first, so that the others have few sites left.
pub const PASSES: &[(&str, Pass)] = &[
    ("dropping functions", flow::drop_functions),
    ("dropping instructions", flow::drop_instructions),
    ("dropping lines", drop_lines),
    ("dropping blocks", drop_blocks),
    ("dropping comments", drop_comments),
    ("unwrapping blocks", unwrap_blocks),
    ("dropping settings", drop_settings),
    ("switching rules on", switch_rules_on),
    ("lowering the budget", lower_budgets),
    ("dropping instructions", flow::drop_instructions),
    ("deciding branches", |draft, sites| flow::decide_branches(draft, sites, [true, true])),
    ("deciding branches", |draft, sites| flow::decide_branches(draft, sites, [false, false])),
    ("deciding branches", |draft, sites| flow::decide_branches(draft, sites, [true, false])),
    ("deciding branches", |draft, sites| flow::decide_branches(draft, sites, [false, true])),
    ("starting from a function", flow::start_from_function),
    ("dropping results and inputs", operands::drop_results),
    ("dropping arguments", operands::drop_arguments),
    ("bypassing instructions", |draft, sites| operands::bypass(draft, sites, 0)),
    ("bypassing instructions", |draft, sites| operands::bypass(draft, sites, 1)),
    ("making constants", operands::make_constants),
    ("using literals", operands::use_literals),
    ("making inputs", operands::make_inputs),
    ("simplifying opcodes", operands::simplify_to_copies),
    ("simplifying opcodes", operands::simplify_opcodes),
    ("dropping marks", operands::drop_marks),
    ("shortening arrays", names::shorten_arrays),
    ("merging values", names::merge_values),
    ("dropping types and classes", names::drop_annotations),
    ("renaming", names::rename_values),
    ("renaming", names::rename_symbols),
    ("renumbering registers", names::renumber_registers),
    ("renumbering registers", names::trim_registers),
    // Last, since a budget that is dropped can no longer be lowered.
    ("dropping settings", drop_budgets),
];

/// Numbers the places at which a pass could edit, in the order in which it asks.
pub struct Sites {
    chosen: Range<usize>,
    count: usize,
}

impl Sites {
    pub fn choosing(chosen: Range<usize>) -> Self {
        Sites { chosen, count: 0 }
    }

    pub fn count(&self) -> usize {
        self.count
    }

    /// Whether to edit the next site.
    pub fn take(&mut self) -> bool {
        self.count += 1;
        self.chosen.contains(&(self.count - 1))
    }

    /// Each item is a site.
    pub fn among<T: Ord>(&mut self, items: impl IntoIterator<Item = T>) -> SortedSet<T> {
        let mut items = SortedSet::from_iter(items);
        items.retain(|_| self.take());
        items
    }

    /// Each instruction that `suits` is a site, together with its partner in the other program.
    pub fn insts(&mut self, draft: &Draft, suits: fn(&Inst) -> bool) -> SortedSet<Id> {
        self.among(draft.insts().filter(|inst| suits(inst)).map(id))
    }

    /// The least chosen number below `limit`, so that halving the sites is a search for the least.
    pub fn below(&mut self, limit: u32) -> Option<u32> {
        self.among(1..limit).first().copied()
    }
}

fn drop_settings(draft: &mut Draft, sites: &mut Sites) {
    let stays = |key: &str| draft.fixed_keys.contains(&key) || is_budget(key);
    draft.settings.0.retain(|key, _| stays(key) || !sites.take());
}

fn is_budget(key: &str) -> bool {
    key == "regs" || key.starts_with("regs.")
}

fn drop_budgets(draft: &mut Draft, sites: &mut Sites) {
    draft.settings.0.retain(|key, _| !is_budget(key) || !sites.take());
}

fn switch_rules_on(draft: &mut Draft, sites: &mut Sites) {
    if let Some(list) = draft.settings.0.get_mut("hazards") {
        *list = list.split(',').filter(|word| *word == "all" || !sites.take()).collect::<Vec<_>>().join(",");
    }
}

fn lower_budgets(draft: &mut Draft, sites: &mut Sites) {
    for (_, budget) in draft.settings.0.iter_mut().filter(|(key, _)| is_budget(key)) {
        if let Some(lower) = sites.below(budget.parse().unwrap_or(0)) {
            *budget = lower.to_string();
        }
    }
}

fn drop_lines(draft: &mut Draft, sites: &mut Sites) {
    for lines in &mut draft.texts {
        // A line of MIR goes with its counterpart.
        let mut dropped = FxHashMap::default();
        lines.retain(|line| !*dropped.entry(line.0).or_insert_with(|| sites.take()));
    }
}

/// An instruction's encoding and address, and a reporter's remark.
fn drop_comments(draft: &mut Draft, sites: &mut Sites) {
    for (_, line) in draft.texts.iter_mut().flatten().filter(|_| draft.is_listing) {
        let code = [";", "//"].iter().fold(&**line, |line, mark| line.split(mark).next().unwrap_or(line));
        if code.trim().len() + 1 < line.len() && sites.take() {
            *line = format!("{}\n", code.trim());
        }
    }
}

fn drop_blocks(draft: &mut Draft, sites: &mut Sites) {
    edit_blocks(draft, sites, |block| block.iter_mut().for_each(|line| line.1.clear()));
}

fn unwrap_blocks(draft: &mut Draft, sites: &mut Sites) {
    edit_blocks(draft, sites, |block| [0, block.len() - 1].into_iter().for_each(|end| block[end].1.clear()));
}

/// A block runs from a line that opens a brace to the one that closes it. Lines that `edit` empties go.
fn edit_blocks(draft: &mut Draft, sites: &mut Sites, edit: fn(&mut [(Id, String)])) {
    for lines in &mut draft.texts {
        let mut open = Vec::new();
        for at in 0..lines.len() {
            let (opens, closes) = (lines[at].1.contains('{'), lines[at].1.contains('}'));
            if opens && !closes {
                open.push(at);
            } else if let Some(start) = open.pop_if(|_| closes && !opens).filter(|_| sites.take()) {
                edit(&mut lines[start..=at]);
            }
        }
        lines.retain(|line| !line.1.is_empty());
    }
}
