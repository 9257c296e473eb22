//! Settings: the keys and values behind the page, the link, the `#!` line and the flags.
//!
//! [`Settings`] holds what the user said. [`Config`] is what that means for one source text, with
//! every default filled in. Later layers win: defaults, the preset, the `#!` line, the user.

mod interference;
mod language;
mod line;
mod moves;
mod options;
mod presets;

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use crate::error::{Error, ErrorKind, Result, Span, suggest};
use crate::program::{Program, Stage};
use crate::targets::{self, Machine, Target};
pub use interference::InterferenceRule;
pub use line::target_word;
pub use moves::{Answer, FORCING, Verb};
pub use options::*;
pub use presets::{PRESETS, Preset};

/// What the user set, as keys and values: `target`, `preset`, `regs`, `regs.FILE`, `hazards`, `entry`, and those
/// of [`OPTIONS`], such as `allocator`. `docs/settings.md` lists them. They are checked where they are used.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Settings(pub BTreeMap<String, String>);

const OTHER_KEYS: [&str; 5] = ["target", "preset", "regs", "hazards", "entry"];

impl Settings {
    /// The value of a key, if it is set.
    pub fn get(&self, key: &str) -> Option<&str> {
        self.0.get(key).map(String::as_str)
    }

    /// Sets a key, in place of any value that it has.
    pub fn set(&mut self, key: &str, value: impl ToString) {
        self.0.insert(key.to_owned(), value.to_string());
    }

    /// As [`Settings::set`], for a chain of calls.
    pub fn with(mut self, key: &str, value: impl ToString) -> Self {
        self.set(key, value);
        self
    }

    /// Reads `key=value` pairs that are separated by spaces.
    pub fn parse(pairs: &str) -> Result<Settings> {
        let joined = pairs.split('=').map(str::trim).collect::<Vec<_>>().join("=").replace(", ", ",");
        let mut settings = Settings::default();
        for pair in joined.split_whitespace() {
            let (key, value) = pair
                .split_once('=')
                .ok_or_else(|| Error::new(format!("write the setting `{pair}` as key=value")))?;
            settings.set(&key.to_lowercase(), value.trim_end_matches(','));
        }
        Ok(settings)
    }

    /// The settings on a source's `#!` lines, and where each key stands.
    pub fn of_source(source: &str) -> Result<(Settings, FxHashMap<String, Span>)> {
        let (mut settings, mut spans) = (Settings::default(), FxHashMap::default());
        for (at, _) in source.match_indices("#!") {
            let before = source[..at]
                .chars()
                .rev()
                .find(|&c| !(c.is_whitespace() || c == '\u{feff}') || c == '\n' || c == '\r');
            if !matches!(before, None | Some('\n' | '\r')) {
                continue;
            }
            let line = source[at + 2..].split(['\n', '\r', '#']).next().unwrap_or_default();
            let span = Span::new(at..at + 2 + line.len());
            let pairs = line.split("//").next().unwrap_or_default();
            for (key, value) in Settings::parse(pairs).map_err(|error| Error::at(span, error.message))?.0 {
                settings.set(&key, value);
                spans.insert(key, span);
            }
        }
        Ok((settings, spans))
    }
}

/// The value of `target` that leaves the choice to a listing's text.
pub const AUTO: &str = "auto";

/// How to tell from a text what its settings leave open.
#[derive(Clone, Copy)]
pub struct Detector {
    pub language: fn(&str) -> Language,
    /// The chips that a listing may be for, the likeliest first.
    pub chips: fn(&str, Language) -> Result<Vec<&'static str>>,
}

#[derive(Clone, Debug)]
pub struct Config {
    pub options: Options,
    pub target: Target,
    /// The value of the `target` setting: a name, or JSON.
    pub target_setting: String,
    /// The other chips that a listing may be for, where neither it nor the settings name one.
    pub other_chips: Vec<&'static str>,
    /// The budget of each file, where one was given.
    pub budgets: Vec<Option<u32>>,
    /// Whether each of the target's rules is on.
    pub rules: Vec<bool>,
    /// The function to start from, instead of the code outside any function.
    pub entry: Option<String>,
    /// What the user and the source set, which a target's defaults leave alone.
    given: Settings,
}

impl Config {
    /// What settings mean by themselves, for a program in IR unless they say otherwise.
    pub fn of(settings: &Settings) -> Result<Config> {
        Config::new("", settings, Detector { language: |_| Language::Ir, chips: |_, _| Ok(Vec::new()) })
    }

    /// What settings mean for a source.
    pub fn new(source: &str, user: &Settings, detector: Detector) -> Result<Config> {
        let (mut settings, mut spans) = Settings::of_source(source)?;
        spans.retain(|key, _| user.get(key).is_none());
        settings.0.extend(user.0.clone());
        let blame = |key: &str, error: Error| Error {
            kind: ErrorKind::Settings,
            span: spans.get(key).copied(),
            ..error
        };

        let mut options = Options::default();
        match settings.get("language") {
            Some(language) => options.set("language", language).map_err(|error| blame("language", error))?,
            // Much of MIPS reads the same as RISC-V, and then the target decides.
            None => match ((detector.language)(source), settings.get("target")) {
                (Language::Riscv, Some("mips")) => options.language = Language::Mips,
                (language, _) => options.language = language,
            },
        }
        let is_shader = options.language.is_shader();
        options.apply(options.language.defaults())?;
        if let Some(name) = settings.get("preset") {
            options.apply(Preset::named(name).map_err(|error| blame("preset", error))?.settings)?;
        }
        let is_other = |key: &str| OTHER_KEYS.contains(&key) || key.starts_with("regs.");
        for (key, value) in settings.0.iter().filter(|(key, _)| !is_other(key)) {
            options.set(key, value).map_err(|error| blame(key, error))?;
        }

        let mut other_chips = Vec::new();
        let target_setting = match settings.get("target").filter(|target| !target.eq_ignore_ascii_case(AUTO))
        {
            Some(target) => for_language(target, options.language),
            None if is_shader => "adreno",
            None => {
                other_chips = (detector.chips)(source, options.language)?;
                if other_chips.is_empty() { "textbook" } else { other_chips.remove(0) }
            }
        }
        .to_owned();
        let for_mir =
            (options.language == Language::Mir).then(|| targets::for_mir(&target_setting)).flatten();
        let mut target = Target::from_setting(for_mir.as_deref().unwrap_or(&target_setting))
            .map_err(|error| blame("target", error))?;
        if options.language == Language::Aco {
            target.add_bytes();
        }
        // A listing has its registers already, so what was set for an allocator is left aside.
        let is_listing = options.language.is_listing();
        if options.simd == Simd::Wide && !is_listing {
            let refusal =
                format!("`simd=16` pairs the registers, which {} does not allow; `gen6` does", target.name);
            target.widen().map_err(|_| blame("simd", Error::new(refusal).remedied_by("simd", 8)))?;
        }
        match options.registers_from {
            Base::Target => {}
            _ if is_listing => {}
            base => target.files[0].first = u32::from(base == Base::One),
        }
        let mut budgets = vec![None; target.files.len()];
        for (key, value) in settings
            .0
            .iter()
            .filter(|(key, _)| options.allocates() && (*key == "regs" || key.starts_with("regs.")))
        {
            let (file, budget) = read_budget(&target, key, value).map_err(|error| blame(key, error))?;
            budgets[file] = Some(budget);
        }
        let rules = read_rules(&target, settings.get("hazards").unwrap_or("all"))
            .map_err(|error| blame("hazards", error))?;
        let entry = settings.get("entry").map(str::to_owned);
        let mut config =
            Config { options, target, target_setting, other_chips, budgets, rules, entry, given: settings };
        config.adopt_stage(Stage::Auto);
        Ok(config)
    }

    /// Takes the target's capabilities for the stage that is set, or else for the one that was read.
    pub fn adopt_stage(&mut self, read: Stage) {
        let stage = if self.options.stage == Stage::Auto { read } else { self.options.stage };
        let defaults = self
            .target
            .capabilities
            .settings()
            .chain(self.target.stages.get(&stage).into_iter().flat_map(|own| own.settings()));
        for (key, value) in defaults.filter(|(key, _)| self.given.get(key).is_none()) {
            // The target was validated, so each value can be read.
            let _ = self.options.set(key, &value);
        }
    }

    /// Whether the language was told from the text, and not set.
    pub fn is_language_detected(&self) -> bool {
        self.given.get("language").is_none()
    }

    /// The machine. Where no budget is set, the program's `registers` line gives it.
    pub fn machine<Body>(&self, program: &Program<Body>) -> Machine {
        let budget = |file: usize| {
            let listed =
                program.listed_budget(&self.target, file).filter(|_| self.target.convention.is_none());
            self.budgets[file].or(listed).unwrap_or(self.target.files[file].budget)
        };
        let budgets = (0..self.target.files.len()).map(budget).collect();
        Machine::with_convention(self.target.clone(), budgets, program.convention.as_ref())
    }

    /// Whether the compiler inserts the remedy for the target's hazard at this index.
    pub fn guards(&self, hazard: usize) -> bool {
        let name = &self.target.hazards[hazard].name;
        self.target.rules.iter().zip(&self.rules).any(|(rule, &on)| on && rule.hazards.contains(name))
    }

    /// Whether the scheduler runs. Assembly must come back as it went in, so it never does on that.
    pub fn schedules(&self) -> bool {
        let Options { passes, schedule, language, .. } = self.options;
        passes && schedule != Schedule::Off && !language.is_listing() && !language.is_cpu_assembly()
    }

    /// Whether it also hides latency, of which a target without hazards has none.
    pub fn hides_latency(&self) -> bool {
        self.schedules() && self.options.schedule != Schedule::Pressure && self.target.has_hazards()
    }

    /// Every setting with its value, so that no later change of a default alters the result.
    pub fn spelled_out(&self, budgets: &[u32]) -> Settings {
        // A guess stays one, since the verdict may rest on that.
        let target = if self.other_chips.is_empty() { &self.target_setting } else { AUTO };
        let mut settings = self.options.spelled_out().with("target", target);
        settings.0.retain(|key, _| key != "reallocate" || self.options.language == Language::Mir);
        let is_allocated = |file: usize| self.target.files[file].budget > 0 && self.options.allocates();
        for (file, budget) in budgets.iter().enumerate().filter(|&(file, _)| is_allocated(file)) {
            settings.set(&self.target.budget_key(file), budget);
        }
        let rules = self.target.rules.iter().zip(&self.rules);
        let on: Vec<&str> = rules.filter(|(_, on)| **on).map(|(rule, _)| rule.name.as_str()).collect();
        let mut listed = if on.is_empty() { "none".to_owned() } else { on.join(",") };
        for (rule, &is_on) in self.target.rules.iter().zip(&self.rules) {
            if !is_on && rule.implied_by.as_deref().is_some_and(|other| on.contains(&other)) {
                listed += &format!(",-{}", rule.name);
            }
        }
        settings.set("hazards", if on.len() == self.rules.len() { "all".to_owned() } else { listed });
        if let Some(entry) = &self.entry {
            settings.set("entry", entry);
        }
        settings
    }
}

/// For a listing, a model of a family stands for that family's chip.
fn for_language(target: &str, language: Language) -> &str {
    let chips = [("gfx6", "gfx600"), ("gfx9", "gfx900"), ("adreno", "a6xx")];
    let chip = chips.iter().find(|pair| language.is_listing() && pair.0.eq_ignore_ascii_case(target));
    chip.map_or(target, |pair| pair.1)
}

fn read_budget(target: &Target, key: &str, value: &str) -> Result<(usize, u32)> {
    let name = key.strip_prefix("regs.").unwrap_or(&target.files[0].name);
    let names = || target.files.iter().map(|file| file.name.as_str());
    let file = names().position(|known| known.eq_ignore_ascii_case(name));
    let file = file.ok_or_else(|| {
        Error::new(format!("{} has no register file `{name}`{}", target.name, suggest(name, names())))
    })?;
    let capacity = target.files[file].capacity();
    match value.parse::<u32>() {
        Ok(budget) if budget <= capacity => Ok((file, budget)),
        Ok(_) => Err(Error::new(format!("`{key}` is {value}, but {} has only {capacity}", target.name))
            .remedied_by(key, capacity)),
        Err(_) => Err(Error::new(format!("`{key}` must be a number of registers, not `{value}`"))),
    }
}

fn read_rules(target: &Target, list: &str) -> Result<Vec<bool>> {
    let names = || target.rules.iter().map(|rule| rule.name.as_str());
    let mut rules = vec![false; target.rules.len()];
    for word in
        list.split(',').map(str::trim).filter(|word| !word.is_empty() && !word.eq_ignore_ascii_case("none"))
    {
        let (name, on) = word.strip_prefix('-').map_or((word, true), |name| (name, false));
        match names().position(|known| known.eq_ignore_ascii_case(name)) {
            Some(rule) => {
                rules[rule] = on;
                for (other, is_on) in target.rules.iter().zip(&mut rules) {
                    *is_on |= on && other.implied_by.as_ref() == Some(&target.rules[rule].name);
                }
            }
            None if word.eq_ignore_ascii_case("all") => rules.fill(true),
            None => {
                let known = suggest(name, names().chain(["all", "none"]));
                return Err(Error::new(format!("{} has no hazard rule `{name}`{known}", target.name)));
            }
        }
    }
    Ok(rules)
}
