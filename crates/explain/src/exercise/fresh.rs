//! Makes a new exercise from a number: a small program such as a lecturer would write.
//!
//! Programs are drawn until one has the promised property. None has dead code, and the goal is
//! what the allocator itself reaches, so it can always be met.

use fastrand::Rng;
use regscope_core::pipeline::{Request, compile_with};
use regscope_ir::settings::Settings;
use regscope_view::exercise::{Exercise, Goal, Kind, Recipe, Score, Size};
use regscope_view::link::Link;

use super::score;

/// The same recipe gives the same exercise everywhere.
pub fn fresh(recipe: Recipe) -> Link {
    let mut rng =
        Rng::with_seed(u64::from(recipe.number) << 8 | (recipe.kind as u64) << 4 | recipe.size as u64);
    loop {
        if let Some(link) = exercise_of(recipe, Writer::program(&mut rng, recipe)) {
            return link;
        }
    }
}

fn exercise_of(recipe: Recipe, source: String) -> Option<Link> {
    // Most drafts are thrown away, so none is run.
    let compile = |settings: &Settings| {
        compile_with(&source, settings, &Request { steps: Some(0), ..Request::default() }).ok()
    };
    let pressure = compile(&Settings::default().with("allocator", "linear"))?.stats().max_live;

    let budget = if recipe.kind == Kind::Coalesce { pressure } else { pressure - 1 };
    [2..=3, 4..=5, 4..=6][recipe.size as usize].contains(&budget).then_some(())?;
    let mut settings = Settings::default().with("regs", budget);
    if recipe.kind == Kind::Scan {
        // As in Poletto and Sarkar's paper, where one pass is the whole of it.
        settings = settings.with("allocator", "linear").with("memory-operands", "on");
    }
    let compiled = compile(&settings)?;
    let Score { spills, copies, .. } = score(&compiled);
    let mut goal = Goal { spills: Some(spills), ..Goal::default() };
    let is_fit = if recipe.kind == Kind::Coalesce {
        goal.copies = Some(copies);
        let plain = compile(&settings.with("coalesce", "none").with("hints", "off"))?;
        spills == 0 && copies < plain.stats().moves
    } else {
        spills == 1 || spills == 2 && recipe.size != Size::Small
    };
    let usual = Exercise::usual(&compiled.config().options, 0, 0);
    let exercise = Some(Exercise { goal, recipe: Some(recipe), ..usual });
    is_fit.then(|| Link { source, settings: compiled.settings(), exercise, ..Link::default() })
}

/// Writes a program forward, reading each value at least once.
struct Writer<'a> {
    rng: &'a mut Rng,
    text: String,
    names: std::str::Chars<'static>,
    /// The values that have been written on every path to here, and those of them yet to be read.
    known: Vec<char>,
    unread: Vec<char>,
    /// How many more copies it may write.
    copies: u32,
    /// The operands of each statement so far. A repeat would look like a mistake.
    read: Vec<[char; 2]>,
}

impl Writer<'_> {
    fn program(rng: &mut Rng, Recipe { kind, size, .. }: Recipe) -> String {
        let (inputs, copies) = (vec!['a', 'b'], if kind == Kind::Coalesce { 2 } else { 0 });
        let names = "cdefghjkmpqtuvwxyz".chars();
        let mut writer = Writer {
            rng,
            text: String::new(),
            names,
            known: inputs.clone(),
            unread: inputs,
            copies,
            read: Vec::new(),
        };
        match size {
            Size::Small => writer.straight(),
            _ => writer.looping(size == Size::Large),
        }
        writer.text
    }

    fn straight(&mut self) {
        self.text += "in a, b\n";
        self.statements(3 + usize::from(self.copies > 0));
        let result = self.gather();
        self.text += &format!("ret {result}\n");
    }

    /// Sums something in `s` as `n` counts down.
    fn looping(&mut self, has_branch: bool) {
        self.text += "in a, b, n\n";
        self.statements(1 + usize::from(has_branch || self.copies > 0));
        self.text += "s = 0\nL1:\n";
        let outside = self.known.len();
        // What the loop does not read is kept for the result.
        let mut waiting = std::mem::take(&mut self.unread);
        let body = self.text.len();
        // The loop begins with its counter, so that each turn computes something new.
        let (first, operator) = (self.operand(), self.operator());
        self.define(&format!("{first} {operator} n"));
        self.statements(1);
        if has_branch {
            let (tested, bound, inside) = (self.gather(), self.rng.u32(1..10), self.known.len());
            self.text += &format!("if {tested} < {bound} goto L2\n");
            self.unread.clear();
            self.statements(1);
            let term = self.gather();
            self.text += &format!("s = s - {term}\nL2:\n");
            self.known.truncate(inside);
            self.unread = vec![tested];
            self.statements(1);
        }
        let term = self.gather();
        self.text += &format!("s = s + {term}\nn = n - 1\nif n > 0 goto L1\n");
        waiting.retain(|name| !self.text[body..].split([' ', '\n']).any(|word| word.chars().eq([*name])));
        self.known.truncate(outside);
        self.unread = waiting;
        self.unread.push('s');
        let result = self.gather();
        self.text += &format!("ret {result}\n");
    }

    fn statements(&mut self, count: usize) {
        for _ in 0..count {
            let first = self.operand();
            let second = self.any_known();
            let pair = [first.min(second), first.max(second)];
            let is_new = first != second && !self.read.contains(&pair);
            let value = match self.rng.u32(..10) {
                0..4 if self.copies > 0 => {
                    self.copies -= 1;
                    first.to_string()
                }
                ..8 if is_new => {
                    self.read.push(pair);
                    self.unread.retain(|&unread| unread != second);
                    format!("{first} {} {second}", self.operator())
                }
                draw if draw % 3 == 0 => format!("mem[{first} + {}]", 4 * self.rng.u32(1..8)),
                _ => format!("{first} {} {}", self.operator(), self.rng.u32(2..10)),
            };
            self.define(&value);
        }
    }

    /// Combines all that is unread into one value.
    fn gather(&mut self) -> char {
        while let [first, second, ..] = self.unread[..] {
            self.unread.drain(..2);
            let operator = self.operator();
            self.define(&format!("{first} {operator} {second}"));
        }
        self.unread[0]
    }

    fn define(&mut self, value: &str) {
        let name = self.names.next().expect("the largest program needs fewer names");
        self.text += &format!("{name} = {value}\n");
        self.known.push(name);
        self.unread.push(name);
    }

    fn any_known(&mut self) -> char {
        let index = self.below(self.known.len());
        self.known[index]
    }

    fn operand(&mut self) -> char {
        let name = self.any_known();
        self.unread.retain(|&unread| unread != name);
        name
    }

    fn operator(&mut self) -> char {
        ['+', '+', '-', '*', '*'][self.below(5)]
    }

    /// Not `Rng::usize`, which draws differently in wasm.
    fn below(&mut self, count: usize) -> usize {
        self.rng.u32(..count as u32) as usize
    }
}
