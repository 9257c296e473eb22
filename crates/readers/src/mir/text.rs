//! Finds the functions in a YAML file, a log or a fragment, and those that are one before and after allocation.

use regscope_ir::Span;
use rustc_hash::FxHashMap;

use crate::assembly::paste::span_in;

/// One printing of a function.
#[derive(Default)]
pub struct Dump<'a> {
    pub name: &'a str,
    /// The line that names it, if one does.
    pub head: Option<Span>,
    /// In a log, what follows "IR Dump".
    title: &'a str,
    pub is_of_log: bool,
    /// Whether a log says so.
    is_allocated: bool,
    /// Without slot indices and indentation.
    pub lines: Vec<(&'a str, Span)>,
    /// The classes that a YAML file lists, by their virtual registers.
    pub classes: FxHashMap<&'a str, &'a str>,
    /// The entries of the constant pool, by their numbers.
    pub pool: FxHashMap<&'a str, &'a str>,
}

/// A log has one before each instruction.
pub fn without_slot_index(line: &str) -> &str {
    let rest = line.trim_start_matches(|c: char| c.is_ascii_digit());
    let code = rest.strip_prefix('B').filter(|code| rest.len() < line.len() && code.starts_with([' ', '\t']));
    code.unwrap_or(line).trim_start()
}

pub fn trimmed_lines(text: &str) -> impl Iterator<Item = &str> {
    text.trim_start_matches('\u{feff}').split(['\n', '\r']).map(|line| without_slot_index(line.trim()))
}

/// The number of a line such as `bb.3.loop (%ir-block.7):`.
pub fn block_number(line: &str) -> Option<u32> {
    let code = line.strip_prefix("bb.")?;
    let digits = code.find(|c: char| !c.is_ascii_digit())?;
    code[digits..].contains(':').then(|| code[..digits].parse().ok())?
}

/// The value of a key in a line such as `- { id: 0, class: gpr }`.
fn field<'a>(line: &'a str, key: &str) -> Option<&'a str> {
    Some(line.split_once(key)?.1.split([',', '}']).next()?.trim())
}

pub fn dumps(text: &str) -> Vec<Dump<'_>> {
    #[derive(PartialEq)]
    enum In {
        Nothing,
        Head,
        Body,
    }
    let (mut dumps, mut state) = (Vec::<Dump>::new(), In::Nothing);
    let (mut title, mut last_id) = ("", "");
    for line in trimmed_lines(text).filter(|line| !line.is_empty()) {
        if let Some(head) = line.strip_prefix("# Machine code for function ") {
            let (name, properties) = head.rsplit_once(':').unwrap_or((head, ""));
            let (title, is_allocated) = (std::mem::take(&mut title), properties.contains("NoVRegs"));
            dumps.push(Dump {
                name,
                head: Some(span_in(text, &line[..line.len() - head.len() + name.len()])),
                title,
                is_allocated,
                is_of_log: true,
                ..Dump::default()
            });
            state = In::Head;
        } else if let Some(name) = line.strip_prefix("name:").filter(|name| !name.ends_with([',', '}'])) {
            dumps.push(Dump {
                name: name.trim().trim_matches(['\'', '"']),
                head: Some(span_in(text, line)),
                ..Dump::default()
            });
            state = In::Head;
        } else if let Some(rest) = line.trim_start_matches(['#', ';', ' ']).strip_prefix("*** IR Dump ") {
            (title, state) = (rest, In::Nothing);
        } else if ["# End machine code", "---", "```"].iter().any(|end| line.starts_with(end))
            || line == "..."
        {
            state = In::Nothing;
        } else if !line.starts_with(['#', ';']) {
            let starts_code =
                state != In::Body && (block_number(line).is_some() || super::evidence::is_instruction(line));
            if starts_code && state == In::Nothing {
                dumps.push(Dump { name: "code", title: std::mem::take(&mut title), ..Dump::default() });
            }
            state = if starts_code { In::Body } else { state };
            let Some(dump) = dumps.last_mut().filter(|_| state != In::Nothing) else { continue };
            if state == In::Body {
                dump.lines.push((line, span_in(text, line)));
            } else if line.starts_with("body:") {
                state = In::Body;
            } else if let Some((number, value)) =
                line.strip_prefix("cp#").and_then(|rest| rest.split_once(": "))
            {
                dump.pool.insert(number, value.rsplit_once(", align").map_or(value, |parts| parts.0));
            } else if let Some(value) = line.strip_prefix("value:") {
                dump.pool.insert(last_id, value.trim().trim_matches('\''));
            } else if let Some(id) = field(line, " id:") {
                last_id = id;
                dump.classes.extend(field(line, "class:").map(|class| (id, class)));
            }
        }
    }
    dumps
}

impl Dump<'_> {
    pub fn extent(&self) -> Span {
        let mut spans = self.head.into_iter().chain(self.lines.iter().map(|line| line.1));
        let first = spans.next().unwrap_or_default();
        first.to(spans.last().unwrap_or(first))
    }

    pub fn has_virtual_registers(&self) -> bool {
        let is_named = |rest: &str| !super::syntax::is_other_reference(rest);
        let has_one = |line: &str| line.split(" :: ").next().unwrap_or(line).split('%').skip(1).any(is_named);
        let mut code = self.lines.iter().map(|line| line.0).filter(|line| !line.starts_with("successors:"));
        !self.is_allocated && code.any(|line| has_one(line) && !line.contains('"'))
    }

    /// Whether an allocator has added to it what the rewriter has yet to give registers.
    fn is_under_way(&self) -> bool {
        let is_after = |pass: &str| self.title.starts_with("After") && self.title.contains(pass);
        is_after("Register Allocator") || self.title.starts_with("Before Virtual Register Rewriter")
    }
}

/// A function's dumps before and after allocation, or else only its last.
pub type Found<'a> = (Dump<'a>, Option<Dump<'a>>);

/// For each function, in the order of first mention.
pub fn pairs(dumps: Vec<Dump<'_>>) -> Vec<Found<'_>> {
    let (mut places, mut functions) = (FxHashMap::default(), Vec::<Vec<Dump>>::new());
    for dump in dumps {
        let place = *places.entry(dump.name).or_insert(functions.len());
        functions.resize_with(functions.len().max(place + 1), Vec::new);
        functions[place].push(dump);
    }
    functions.into_iter().filter_map(pair).collect()
}

fn pair(mut dumps: Vec<Dump>) -> Option<Found> {
    let is_done =
        |dump: &Dump| if dump.is_of_log { dump.is_allocated } else { !dump.has_virtual_registers() };
    if dumps.len() == 2 && is_done(&dumps[0]) && !is_done(&dumps[1]) {
        dumps.swap(0, 1);
    }
    let after = (1..dumps.len()).find(|&at| is_done(&dumps[at]));
    let before = after.and_then(|after| dumps[..after].iter().rposition(|dump| !dump.is_under_way()));
    match before.zip(after) {
        Some((before, after)) => {
            let after = dumps.swap_remove(after);
            Some((dumps.swap_remove(before), Some(after)))
        }
        None => Some((dumps.pop()?, None)),
    }
}
