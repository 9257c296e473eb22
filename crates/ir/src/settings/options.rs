//! The table of options. Parsing, help and the page's controls all come from it.

use serde::Serialize;

use super::{OTHER_KEYS, Settings};
use crate::choice::{Choice, choices};
use crate::error::{Error, Result, suggest};
use crate::program::Stage;

choices! {
    Language { Ir "ir", Tgsi "tgsi", Wgsl "wgsl", Glsl "glsl", Spirv "spirv", Graph "graph", Amdgpu "amdgpu", Aco "aco", Ir3 "ir3",
        X86 "x86", Riscv "riscv", Mips "mips", Iloc "iloc", Bril "bril", Llvm "llvm", C "c", Intervals "intervals", Mir "mir" }
    Allocator { Color "color", Linear "linear", Split "split", Ssa "ssa", Greedy "greedy", Merge "merge", Trivial "trivial" }
    Naming { Names "names", Webs "webs", Ssa "ssa", Vectors "vectors" }
    Phis { Keep "keep", Copies "copies" }
    Schedule { Off "off", Pressure "pressure", Latency "latency", Auto "auto" }
    Ties { Worklist "worklist", Alphabetical "alphabetical", Appearance "appearance", Degree "degree" }
    Overflow { Refuse "refuse", Spill "spill" }
    LivenessBy { Instruction "instruction", Block "block" }
    Conflicts { Definition "definition", Together "together", Overlap "overlap" }
    Ends { HalfOpen "half-open", Closed "closed" }
    Extent { Liveness "liveness", Loops "loops" }
    Expiry { Eager "eager", Lazy "lazy" }
    Pick { Lowest "lowest", RoundRobin "round-robin", Stack "stack" }
    Coalescing { None "none", Aggressive "aggressive", Briggs "briggs", George "george", Iterated "iterated", Thorough "thorough" }
    Simplify { Worklist "worklist", Sweep "sweep" }
    SpillChoice { Cost "cost", Degree "degree", Furthest "furthest" }
    Order { Saturation "dsatur", Cardinality "mcs" }
    Calls { Clobber "clobber", Uses "uses" }
    Arrays { Fit "fit", Registers "registers", Memory "memory" }
    M0 { Virtual "virtual", Physical "physical" }
    FirstLine { One "1", Zero "0" }
    LivenessOrder { BottomUp "bottom-up", TopDown "top-down" }
    Base { Target "target", Zero "0", One "1" }
    Simd { Narrow "8", Wide "16" }
    Scope { Dataflow "dataflow", Block "block", Eager "eager", Written "written" }
}

#[derive(Debug, Serialize)]
pub struct OptionInfo {
    pub key: &'static str,
    pub help: &'static str,
    /// Empty for a number or a list.
    pub choices: &'static [&'static str],
    pub is_list: bool,
    /// The allocators that it affects. Empty means all.
    pub allocators: &'static [&'static str],
}

macro_rules! options {
    ($($field:ident $key:literal: $ty:ty = $default:expr, [$($allocator:ident),*], $help:literal;)*) => {
        #[derive(Clone, Debug)]
        pub struct Options { $(#[doc = $help] pub $field: $ty),* }

        /// For each field of [`Options`], whether it affects the allocator in use.
        #[derive(Clone, Copy, Debug)]
        pub struct Applies { $(#[doc = $help] pub $field: bool),* }

        pub const OPTIONS: &[OptionInfo] =
            &[$(OptionInfo { key: $key, help: $help, choices: <$ty as Setting>::CHOICES, is_list: <$ty as Setting>::IS_LIST, allocators: &[$(Allocator::WORDS[Allocator::$allocator as usize]),*] }),*];

        impl Default for Options {
            fn default() -> Self {
                Options { $($field: $default),* }
            }
        }

        impl Options {
            pub fn set(&mut self, key: &str, word: &str) -> Result<()> {
                match key {
                    $($key => self.$field = Setting::parse(key, word)?,)*
                    _ => {
                        let keys = OPTIONS.iter().map(|option| option.key).chain(OTHER_KEYS);
                        return Err(Error::new(format!("there is no setting `{key}`{}", suggest(key, keys))));
                    }
                }
                Ok(())
            }

            /// Which options affect the allocator in use, as in `options.applies().moves`.
            #[inline]
            pub fn applies(&self) -> Applies {
                let affects = |only: &[Allocator]| only.is_empty() || only.contains(&self.allocator);
                Applies { $($field: affects(&[$(Allocator::$allocator),*])),* }
            }

            pub fn spelled_out(&self) -> Settings {
                Settings::default()$(.with($key, self.$field.text()))*
            }
        }
    };
}

options! {
    language "language": Language = Language::Ir, [], "What the source is written in. By default its content decides.";
    raw "raw": bool = false, [], "The IR was printed by a compiler, so no name is refused for its looks, and no type is inferred or checked beyond the operators' own.";
    allocator "allocator": Allocator = Allocator::Color, [], "The register allocator.";
    reallocate "reallocate": bool = false, [], "MIR gets its registers from the allocator, in place of those that LLVM gave it.";
    stage "stage": Stage = Stage::Auto, [], "A shader's stage. By default its content decides.";
    no_ifs "no-ifs": bool = false, [], "The hardware has no ifs, so they are flattened. A loop may still test for its exit.";
    no_loops "no-loops": bool = false, [], "The hardware has no loops, so they are unrolled.";
    no_functions "no-functions": bool = false, [], "The hardware has no functions, so calls are inlined.";
    no_continue "no-continue": bool = false, [], "The hardware has no `continue`, so it is lowered.";
    no_main_return "no-main-return": bool = false, [], "The hardware cannot leave the entry early, so such returns are lowered.";
    unroll_limit "unroll-limit": u32 = 32, [], "The most iterations that a loop may have and be unrolled.";
    unroll_size "unroll-size": u32 = 4096, [], "The most instructions that one loop may unroll to.";
    passes "passes": bool = true, [], "Run the passes. When off, allocated code is judged against the program as it is written, and an allocator adds only the copies that the target's registers need.";
    inline "inline": bool = false, [], "Inline every call that is not recursive.";
    unroll "unroll": bool = false, [], "Unroll the loops that have a constant bound within the limits.";
    lower_jumps "lower-jumps": bool = false, [], "Turn `continue`, early `ret` and nested `break` into flags and ifs.";
    flatten "flatten": bool = false, [], "Turn ifs into selects and predicated instructions.";
    fold_constants "fold-constants": bool = false, [], "Compute what depends only on literals, and drop the branches that this decides.";
    split_arrays "split-arrays": bool = false, [], "Turn an array whose indices are all literals into variables.";
    merge_subexpressions "cse": bool = false, [], "Use an earlier result instead of computing it again.";
    propagate_copies "propagate-copies": bool = false, [], "Read a copy's source instead of its destination.";
    remove_dead_code "dead-code": bool = false, [], "Remove dead code and dead writes.";
    naming "naming": Naming = Naming::Names, [],
        "What gets a register: each name, each web of connected definitions and uses, each definition, or each whole TGSI vec4.";
    phis "phis": Phis = Phis::Keep, [Color, Linear, Greedy, Merge, Trivial],
        "Phis stay until their values have registers, or first become copies on their edges.";
    schedule "schedule": Schedule = Schedule::Off, [],
        "Keep the order of the instructions, or choose it for low pressure, to hide latency, or to hide what fits the registers that cost no wave.";
    memory_operands "memory-operands": bool = false, [Color, Linear, Split, Greedy, Merge],
        "Let instructions use a spilled value in place, instead of reloading it into a register.";
    calls "calls": Calls = Calls::Clobber, [],
        "A call to a function that is not defined follows the convention, or is a plain use of its arguments, as in many exams.";
    spill_area "spill-area": Address = Address(None), [], "In allocated code that is checked, memory from this address up holds spills.";
    remat "remat": bool = false, [], "Make a spilled constant again where it is used, instead of storing it. `ssa` also loads a uniform again.";
    reuse_reloads "reuse-reloads": bool = true, [], "Skip a reload when a register of the same block still has the value.";
    arrays "arrays": Arrays = Arrays::Fit, [],
        "With relative addressing, put an array in registers if nothing then spills, whenever it can be done, or never.";
    m0 "m0": M0 = M0::Virtual, [], "Whether M0 is a virtual register, so that identical copies into it merge, or a physical one.";
    simd "simd": Simd = Simd::Narrow, [], "At 16, each value takes two hardware registers of the main file.";
    lines_from "lines-from": FirstLine = FirstLine::One, [], "Count the source's lines from 1 or from 0, in the panes and in the steps.";
    liveness_order "liveness-order": LivenessOrder = LivenessOrder::BottomUp, [],
        "The order in which the steps of liveness visit the code. Top-down takes more passes to reach the same sets.";
    liveness_by "liveness-by": LivenessBy = LivenessBy::Instruction, [],
        "The table of live sets, its steps and its exercises have a row for each instruction, or for each block.";
    registers_from "registers-from": Base = Base::Target, [], "Count the main file's registers as the target does, from 0, or from 1.";
    scope "scope": Scope = Scope::Dataflow, [],
        "Where waits go: where dataflow needs them, also at each block's start, after every slow instruction, or only where they are written.";
    hints "hints": bool = true, [Linear, Split, Ssa, Color, Greedy], "Prefer the register of a value that this one is copied from or to.";
    conflicts "interference": Conflicts = Conflicts::Definition, [Color, Greedy],
        "Edges join a definition to what is live after it, all that is live together, or overlapping intervals.";
    move_exception "move-exception": bool = true, [Color, Greedy], "A copy does not make its destination interfere with its source. It never holds in SSA form.";
    ends "intervals": Ends = Ends::HalfOpen, [Linear, Merge, Color, Greedy],
        "With half-open intervals a result may take the register of a source that dies; with closed ones it may not.";
    extent "extent": Extent = Extent::Liveness, [Linear, Color, Greedy],
        "An interval spans where its value is live, or widens to the outermost loop that mentions it.";
    expiry "expiry": Expiry = Expiry::Eager, [Linear], "Free the registers of ended intervals before each request, or only after one fails.";
    pick "pick": Pick = Pick::Lowest, [Linear, Color, Greedy],
        "Take the lowest free register, the next one round the file, or (in a scan) the one freed last.";
    optimistic "optimistic": bool = true, [Color], "Push a spill candidate and hope for a colour (Briggs), instead of spilling it at once (Chaitin).";
    coalescing "coalesce": Coalescing = Coalescing::Iterated, [Color],
        "Merge the ends of a copy: never, always, by Briggs's or George's test, iterated with simplify and freeze as Appel does, or iterated with both tests on every copy.";
    simplify "simplify": Simplify = Simplify::Worklist, [Color],
        "Simplify from a worklist, or in Mesa's sweeps from the highest node down, stacking what is left in rising order.";
    spill_choice "spill": SpillChoice = SpillChoice::Cost, [Color], "Spill the lowest cost over degree, the highest degree, or the furthest end.";
    doubling "doubling": bool = false, [Color], "Try 4, 8, 16… registers before the whole budget.";
    order "order": Order = Order::Saturation, [Greedy], "Colour in order of saturation (DSATUR) or of maximum cardinality search.";
    ties "ties": Ties = Ties::Worklist, [Color, Greedy, Linear],
        "Of equal candidates, take the allocator's next, the first in the alphabet, the first in the text, or go by degree and then by the alphabet.";
    overflow "overflow": Overflow = Overflow::Refuse, [Trivial],
        "With more values than registers, refuse, or keep those that are mentioned most and spill the rest.";
    force_order "force-order": Words = Words::default(), [Color, Greedy],
        "Names in the order in which to push them, or to colour them greedily. It holds for the first round.";
    force_spill "force-spill": Words = Words::default(), [Color, Linear, Split], "Names to choose when something must be spilled.";
    force_color "force-color": Words = Words::default(), [Color, Greedy, Linear, Split], "Registers for values, such as `a:r1,b:r3`.";
    moves "moves": Words = Words::default(), [Color, Greedy, Linear, Split],
        "The first decisions, one by one, such as `simplify:g,coalesce:c:d`.";
}

/// A list with commas, or `none`.
#[derive(Clone, Debug, Default)]
pub struct Words(pub Vec<String>);

impl Setting for Words {
    const CHOICES: &[&str] = &[];
    const IS_LIST: bool = true;

    fn parse(_: &str, list: &str) -> Result<Words> {
        let words = list.split([',', ' ']).filter(|word| !word.is_empty() && list != "none");
        Ok(Words(words.map(str::to_owned).collect()))
    }

    fn text(&self) -> String {
        if self.0.is_empty() { "none".to_owned() } else { self.0.join(",") }
    }
}

/// The value of an option: a choice, a number or a list.
trait Setting: Sized {
    const CHOICES: &[&str];
    const IS_LIST: bool = false;

    fn parse(key: &str, word: &str) -> Result<Self>;
    fn text(&self) -> String;
}

impl<T: Choice> Setting for T {
    const CHOICES: &[&str] = T::WORDS;

    fn parse(key: &str, word: &str) -> Result<T> {
        T::read(word).ok_or_else(|| {
            Error::new(format!("`{key}` cannot be `{word}`{}", suggest(word, T::WORDS.iter().copied())))
        })
    }

    fn text(&self) -> String {
        self.word().to_owned()
    }
}

impl Setting for u32 {
    const CHOICES: &[&str] = &[];

    fn parse(key: &str, word: &str) -> Result<u32> {
        let most = crate::limits::INSTRUCTIONS as u32;
        word.parse()
            .ok()
            .filter(|&number| number <= most)
            .ok_or_else(|| Error::new(format!("`{key}` must be a number from 0 to {most}, not `{word}`")))
    }

    fn text(&self) -> String {
        self.to_string()
    }
}

/// An address, or `none`.
#[derive(Clone, Copy, Debug, Default)]
pub struct Address(pub Option<u32>);

impl Setting for Address {
    const CHOICES: &[&str] = &[];

    fn parse(key: &str, word: &str) -> Result<Address> {
        let number =
            word.strip_prefix("0x").map_or_else(|| word.parse(), |hex| u32::from_str_radix(hex, 16)).ok();
        if number.is_none() && word != "none" {
            return Err(Error::new(format!("`{key}` must be an address or `none`, not `{word}`")));
        }
        Ok(Address(number))
    }

    fn text(&self) -> String {
        self.0.map_or("none".to_owned(), |address| address.to_string())
    }
}

impl Options {
    pub(super) fn apply(&mut self, pairs: &str) -> Result<()> {
        Settings::parse(pairs)?.0.iter().try_for_each(|(key, word)| self.set(key, word))
    }
}

impl FirstLine {
    pub fn number(self) -> usize {
        usize::from(self == FirstLine::One)
    }
}

impl Allocator {
    /// Whether it can do without code.
    pub fn colors_graphs(self) -> bool {
        matches!(self, Allocator::Color | Allocator::Greedy)
    }

    /// Its name for people, and a line on how it works.
    pub fn description(self) -> (&'static str, &'static str) {
        match self {
            Allocator::Color => (
                "Graph colouring",
                "Simplify, coalesce and select on the interference graph (Chaitin, Briggs).",
            ),
            Allocator::Linear => (
                "Linear scan",
                "One pass over intervals without holes; spills the furthest end (Poletto and Sarkar).",
            ),
            Allocator::Split => (
                "Splitting scan",
                "Linear scan that uses holes and splits intervals (Wimmer and Mössenböck).",
            ),
            Allocator::Ssa => (
                "SSA",
                "Spills the furthest next use and assigns in dominance order, as today's GPU compilers do (Braun and Hack).",
            ),
            Allocator::Greedy => {
                ("Greedy colouring", "Colours each node once, in saturation or maximum-cardinality order.")
            }
            Allocator::Merge => (
                "Interval merging",
                "Each value in turn absorbs those that start after it ends (Mesa before 2012).",
            ),
            Allocator::Trivial => ("Trivial", "A register for each value, for as long as they last."),
        }
    }
}
