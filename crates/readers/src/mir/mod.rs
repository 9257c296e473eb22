//! Reads LLVM's MIR, alone or as a pair from before and after allocation. `docs/mir.md` is the manual.
//!
//! `text` finds the dumps, and `syntax` their instructions. `processor` gives each register its bytes, `roles`
//! tells the moves, and `lower` makes the function that is drawn and allocated. For a pair, `align` and `folds`
//! match the two sides, and `steps` writes them for the checker.

mod align;
mod evidence;
mod folds;
mod lower;
mod parts;
mod print;
mod processor;
mod roles;
mod steps;
mod syntax;
mod text;

use regscope_ir::error::suggest;
use regscope_ir::targets::Target;
use regscope_ir::{Error, Function, Program, Result, Span, limits};
use rustc_hash::FxHashMap;

use self::align::Aligner;
pub use self::evidence::{is_mir, is_of_llc, processor};
use self::lower::{Lowered, lower};
use self::processor::Processor;
pub use self::processor::sigilled;
use self::roles::{Frame, Roles};
pub use self::steps::Paired;
pub use self::text::without_slot_index;
use self::text::{Dump, Found};

/// The functions of one text or two.
pub struct Module<'a> {
    source: &'a str,
    processor: Processor<'a>,
    pub functions: Vec<MachineFunction<'a>>,
    /// It has the names of all functions, and none of their code.
    pub blank: Program,
    /// The functions that are left out, since others have both sides and they have one.
    pub lone: Vec<&'a str>,
}

pub struct MachineFunction<'a> {
    pub before: Lowered<'a>,
    pub after: Option<Lowered<'a>>,
    /// `None` too if the two sides cannot be matched.
    pub paired: Option<Paired>,
    /// The text of each side, if there are both.
    pub extents: Option<[Span; 2]>,
    pub is_of_log: bool,
    /// Whether `before` has values, and whether `after` has any left.
    pub has_values: [bool; 2],
}

/// `allocated` is the code after allocation, unless the source has both. With an `entry`, only the function of
/// that name is read.
pub fn read<'a>(
    source: &'a str,
    allocated: Option<&'a str>,
    target: &Target,
    entry: Option<&str>,
) -> Result<Module<'a>> {
    let (mut found, mut lone) = find(source, allocated)?;
    let entry_points = found.iter().map(|own| own.0.name.to_owned()).collect();
    let mut blank =
        Program { entry_points, entry_point: entry.unwrap_or_default().to_owned(), ..Program::default() };
    if let Some(entry) = entry {
        found.retain(|own| own.0.name == entry);
        lone.clear();
        if found.is_empty() {
            let known = suggest(entry, blank.entry_points.iter().map(String::as_str));
            return Err(Error::new(format!("there is no function `{entry}`{known}")));
        }
    } else if found.iter().any(|own| own.1.is_some()) {
        lone.extend(found.extract_if(.., |own| own.1.is_none()).map(|own| own.0.name));
    }
    if let Some(&(_, span)) = found.iter().flat_map(|own| &own.0.lines).nth(limits::INSTRUCTIONS) {
        return Err(limits::too_many_instructions(span));
    }
    let texts = [source, allocated.unwrap_or(source)];
    let parse = |(before, after): &Found<'a>| {
        (syntax::blocks(before, texts[0]), after.as_ref().map(|after| syntax::blocks(after, texts[1])))
    };
    let parsed: Vec<_> = found.iter().map(parse).collect();
    let blocks = parsed.iter().flat_map(|(before, after)| before.iter().chain(after.iter().flatten()));
    let processor = Processor::new(target, blocks)?;
    let callee = blank.symbols.push(String::new());

    let is_i386 =
        target.name == "x86-64" && ["$esp", "triple = \"i"].iter().any(|word| source.contains(word));
    let mut functions = Vec::new();
    for ((own, theirs), (before, after)) in found.iter().zip(parsed) {
        let has_values =
            [Some(own), theirs.as_ref()].map(|dump| dump.is_some_and(Dump::has_virtual_registers));
        let mut frame = Frame::of(&before, has_values[0] || after.is_some());
        let name = Some(blank.symbols.push(own.name.to_owned()));
        let side = |frame: &mut Frame<'a>, dump: &Dump<'a>, blocks, text, head: Option<Span>| {
            let first = dump.lines.first().map(|line| line.1).or(dump.head).unwrap_or_default();
            let head = head.unwrap_or(Span { end: first.start, ..first });
            let mut lowered =
                lower(blocks, Roles { processor: &processor, frame, pool: &dump.pool }, text, head, callee);
            lowered.function.name = name;
            lowered
        };
        let mut before = side(&mut frame, own, before, texts[0], None);
        if is_i386 {
            before.obstacle = Some(Error::new("i386 has fewer registers than the target"));
        }
        let own_constants = frame.constant_count();
        let after = theirs
            .as_ref()
            .zip(after)
            .map(|(dump, blocks)| side(&mut frame, dump, blocks, texts[1], dump.head));
        let paired =
            theirs.as_ref().zip(after.as_ref()).filter(|_| !before.has_phis()).and_then(|(dump, after)| {
                let roles = Roles { processor: &processor, frame: &mut frame, pool: &dump.pool };
                steps::pair(&before, after, Aligner { roles, own_constants, differences: 0 })
            });
        functions.push(MachineFunction {
            before,
            extents: theirs.as_ref().map(|theirs| [own.extent(), theirs.extent()]),
            after,
            paired,
            is_of_log: own.is_of_log,
            has_values,
        });
    }
    Ok(Module { source, processor, functions, blank, lone })
}

/// Also gives the functions that only the allocated text has.
fn find<'a>(source: &'a str, allocated: Option<&'a str>) -> Result<(Vec<Found<'a>>, Vec<&'a str>)> {
    let in_text = |text| {
        let found = text::pairs(text::dumps(text));
        let has_code = found.iter().any(|own| !own.0.lines.is_empty());
        has_code.then_some(found).ok_or_else(|| Error::new("there is no function in MIR here"))
    };
    let mut found = in_text(source)?;
    let Some(text) = allocated else { return Ok((found, Vec::new())) };
    let theirs = in_text(text).map_err(|error| error.in_allocated_code(text))?;
    let mut theirs: Vec<Option<Dump>> = theirs.into_iter().map(|own| Some(own.1.unwrap_or(own.0))).collect();
    let places: FxHashMap<&str, usize> = theirs.iter().flatten().map(|dump| dump.name).zip(0..).collect();
    let is_only = found.len() == 1 && theirs.len() == 1;
    for (before, after) in &mut found {
        // A fragment has no name.
        let place = places.get(before.name).copied();
        let is_nameless = || before.head.is_none() || theirs.iter().flatten().any(|dump| dump.head.is_none());
        *after =
            place.or_else(|| (is_only && is_nameless()).then_some(0)).and_then(|place| theirs[place].take());
    }
    let has_values = |own: &Found| {
        [own.0.has_virtual_registers(), own.1.as_ref().is_some_and(Dump::has_virtual_registers)]
    };
    let problem = if found.iter().all(|own| own.1.is_none()) {
        "no function here has the name of one in the source"
    } else if found.iter().any(|own| has_values(own) == [false, true]) {
        "this has virtual registers and the source has none; give the code from before allocation first"
    } else {
        return Ok((found, theirs.into_iter().flatten().map(|dump| dump.name).collect()));
    };
    Err(Error::new(problem).in_allocated_code(text))
}

impl Lowered<'_> {
    fn has_phis(&self) -> bool {
        self.blocks.iter().flat_map(|block| &block.items).any(|item| item.inst.is_phi())
    }
}

impl Module<'_> {
    /// With the classes and the registers that it lacked.
    pub fn target(&self) -> &Target {
        &self.processor.target
    }

    /// The names of registers' parts, each with that of the whole, in order.
    pub fn aliases(&self) -> Vec<(String, String)> {
        self.processor.aliases()
    }

    /// The text of what an allocator made of each function. Each instruction's span is then of that text.
    pub fn print(&self, code: &mut [Function]) -> String {
        let mut output = String::new();
        for (own, code) in self.functions.iter().zip(code) {
            let name = own.before.function.name.map_or("", |name| &self.blank.symbols[name]);
            print::function(name, self.source, &own.before, code, &self.processor, &mut output);
        }
        output
    }
}
