//! Small random programs in which lanes part and meet, around derivatives and uniform values.

use fastrand::Rng;
use regscope_core::generate;
use regscope_ir::targets::Target;

use crate::common::random_shape;

/// Every third one comes from the general generator, which has calls, tuples and classes.
pub fn program(seed: u64, target: &Target) -> String {
    let mut rng = Rng::with_seed(seed);
    if rng.u8(..3) == 0 {
        let shape = generate::Shape { control_flow: true, ..random_shape(seed) };
        return generate::program(seed, shape, target);
    }
    let mut writer = Writer { rng, counters: 0, loops: 0 };
    let body = writer.block(0);
    let helper = "fn slope(p) { if p & 2 { p = p + 1 }; q: i32 = ddy p; ret q }";
    let helper = if body.contains("slope") { helper } else { "" };
    format!("in a, b, c\nu = ldc k0\nw = ldc k1\n{body}ret a, b, c, u\n{helper}\n")
}

struct Writer {
    rng: Rng,
    counters: u32,
    loops: u32,
}

impl Writer {
    fn pick(&mut self, words: &[&'static str]) -> &'static str {
        words[self.rng.usize(..words.len())]
    }

    fn block(&mut self, depth: u32) -> String {
        let count = if depth == 0 { self.rng.u32(3..8) } else { self.rng.u32(1..4) };
        let statement = |_| {
            if depth < 3 && self.rng.u32(..3 + depth) == 0 { self.compound(depth + 1) } else { self.simple() }
        };
        (0..count).map(statement).map(|text| text + "\n").collect()
    }

    fn simple(&mut self) -> String {
        let [x, y] = [(); 2].map(|()| self.pick(&["a", "b", "c"]));
        let (any, uniform) = (self.pick(&["a", "b", "c", "u", "w", "3"]), self.pick(&["u", "w"]));
        match self.rng.u32(..16) {
            0 | 1 => format!("{x}: i32 = ddx {y}\nout {x}"),
            2 => format!("{x} = {any}"),
            3 => format!("{x} = {}", self.rng.u32(..4)),
            4 | 5 => format!("out {any}"),
            6 => format!("{uniform} = {} + 1", self.pick(&["u", "w"])),
            7 => format!("{x} = ldc k0, {}", self.pick(&["a", "b", "u", "1"])),
            8 => format!("{x} = mem[{any}]"),
            9 => format!("mem[{any}] = {y}"),
            10 => format!("{uniform} = ldc k{}", self.rng.u32(..3)),
            11 if self.rng.bool() => format!("{x} = slope({y})"),
            _ => format!("{x} = {y} {} {any}", self.pick(&["+", "-", "^", "<", "*"])),
        }
    }

    fn compound(&mut self, depth: u32) -> String {
        let value = self.pick(&["a", "b", "c", "a", "b", "u"]);
        let test = self.pick(&[" & 1", " > 300", " < 4", " != w", " == 0", " >= b", ""]);
        let condition = if self.rng.u32(..12) == 0 { "?".to_owned() } else { format!("{value}{test}") };
        match self.rng.u32(..8) {
            0 | 1 => format!("if {condition} {{\n{}}}", self.block(depth)),
            2 if self.loops > 0 => {
                format!("if {condition} {{\n{}\n{} }}", self.simple(), self.pick(&["break", "continue"]))
            }
            3 | 4 => {
                (self.counters, self.loops) = (self.counters + 1, self.loops + 1);
                let (i, body) = (format!("i{}", self.counters), self.block(depth));
                self.loops -= 1;
                let start = if self.rng.bool() { "0".to_owned() } else { format!("{value} & 3") };
                format!("{i} = {start}\nwhile {i} < 3 {{\nc = ldc k0, {i}\n{i} = {i} + 1\n{body}}}")
            }
            5 if self.rng.u32(..3) == 0 => format!("if {condition} {{ ret c }}"),
            _ => format!("if {condition} {{\n{}}} else {{\n{}}}", self.block(depth), self.block(depth)),
        }
    }
}
