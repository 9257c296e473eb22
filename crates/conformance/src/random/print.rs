//! Prints a random shader as GLSL and as WGSL.
//!
//! WGSL has no fall-through, so there a case repeats the cases that it falls into. Its `out` and
//! `inout` parameters are pointers, which means the same because no two arguments overlap.

use super::tree::{Block, Case, Function, LoopKind, MEMBERS, Passing, Shader, Statement, Text};

const GLSL_HEAD: &str = "#version 450
layout(location = 0) flat in ivec4 ints;
layout(location = 1) flat in uvec4 uints;
layout(location = 2) flat in vec4 floats;
layout(std140, binding = 0) uniform Uniforms { ivec4 same; };
layout(location = 0) out uvec4 result;
uint trace = 1u;";

/// The functions stand for GLSL's assignments inside expressions.
const WGSL_HEAD: &str = "@group(0) @binding(0) var<uniform> same: vec4<i32>;
var<private> trace: u32 = 1u;
fn mark(word: u32) -> u32 { trace = trace * 31u + word; return trace; }
fn post_increment(p: ptr<function, i32>) -> i32 { let old = *p; *p = old + 1i; return old; }";

const WGSL_MAIN: &str = "@fragment fn main(
    @location(0) @interpolate(flat) ints: vec4<i32>,
    @location(1) @interpolate(flat) uints: vec4<u32>,
    @location(2) @interpolate(flat) floats: vec4<f32>,
) -> @location(0) vec4<u32>";

pub fn glsl(shader: &Shader) -> String {
    Printer { is_wgsl: false, text: String::new(), depth: 0 }.shader(shader)
}

pub fn wgsl(shader: &Shader) -> String {
    Printer { is_wgsl: true, text: String::new(), depth: 0 }.shader(shader)
}

struct Printer {
    is_wgsl: bool,
    text: String,
    depth: usize,
}

impl Printer {
    /// Prints the template of its language, unless that is empty.
    fn line(&mut self, glsl: &str, wgsl: &str, parts: &[Text]) {
        let text = Text::of(glsl, wgsl, parts);
        for line in if self.is_wgsl { text.wgsl.lines() } else { text.glsl.lines() } {
            self.text += &format!("{}{line}\n", "    ".repeat(self.depth));
        }
    }

    fn shader(mut self, shader: &Shader) -> String {
        self.line(GLSL_HEAD, WGSL_HEAD, &[]);
        self.line("struct Record {", "struct Record {", &[]);
        for (name, ty) in MEMBERS {
            self.line("    $1 $0;", "    $0: $1,", &[Text::both(name, &[]), ty.name()]);
        }
        self.line("};", "}", &[]);
        for (name, ty, value) in &shader.globals {
            let parts = [Text::both(name, &[]), ty.name(), value.clone()];
            self.line("$1 $0 = $2;", "var<private> $0: $1 = $2;", &parts);
        }
        for function in &shader.functions {
            self.function(function);
        }
        self.line("void main() {", &format!("{WGSL_MAIN} {{"), &[]);
        self.block(&shader.main);
        self.line("}", "}", &[]);
        self.text
    }

    fn function(&mut self, Function { name, parameters, result, body }: &Function) {
        let mut declared = Vec::new();
        for (passing, ty, name) in parameters {
            let (glsl, wgsl) = match passing {
                Passing::In => ("$1 $0", "$0_in: $1"),
                Passing::Out => ("out $1 $0", "$0: ptr<function, $1>"),
                Passing::InOut => ("inout $1 $0", "$0: ptr<function, $1>"),
            };
            declared.push(Text::of(glsl, wgsl, &[Text::both(name, &[]), ty.name()]));
        }
        let result = result.map_or(Text::of("void", "", &[]), |ty| Text::of("$0", " -> $0", &[ty.name()]));
        self.line("$2 $0($1) {", "fn $0($1)$2 {", &[Text::both(name, &[]), Text::list(&declared), result]);
        for (passing, _, name) in parameters {
            if *passing == Passing::In {
                self.line("", &format!("    var {name} = {name}_in;"), &[]);
            }
        }
        self.block(body);
        self.line("}", "}", &[]);
    }

    fn block(&mut self, block: &Block) {
        self.depth += 1;
        for statement in block {
            match statement {
                Statement::Simple(text) | Statement::Jump(text) => self.line(&text.glsl, &text.wgsl, &[]),
                Statement::If(condition, then, otherwise) => {
                    self.line("if ($0) {", "if $0 {", std::slice::from_ref(condition));
                    self.block(then);
                    if !otherwise.is_empty() {
                        self.line("} else {", "} else {", &[]);
                        self.block(otherwise);
                    }
                    self.line("}", "}", &[]);
                }
                Statement::Loop { kind, counter, condition, body } => {
                    self.repeat(kind, counter, condition, body)
                }
                Statement::Switch(selector, cases) => self.switch(selector, cases),
            }
        }
        self.depth -= 1;
    }

    fn repeat(&mut self, kind: &LoopKind, counter: &str, condition: &Text, body: &Block) {
        let mut parts = vec![Text::both(counter, &[]), condition.clone()];
        let ([glsl_head, glsl_tail], [wgsl_head, wgsl_tail]) = match kind {
            LoopKind::For => (["for (int $0 = 0; $1; $0++) {", "}"], ["for (var $0 = 0i; $1; $0++) {", "}"]),
            LoopKind::ForWith(step) => {
                parts.push(step.clone());
                (
                    ["for (int $0 = 0; $1; ++$0, $2) {", "}"],
                    ["var $0 = 0i;\nloop {\n    if !$1 { break; }", "    continuing { $0++; $2; }\n}"],
                )
            }
            LoopKind::While => {
                (["int $0 = 0;\nwhile ($1) {\n    $0++;", "}"], ["var $0 = 0i;\nwhile $1 {\n    $0++;", "}"])
            }
            LoopKind::DoWhile => (
                ["int $0 = 0;\ndo {\n    $0++;", "} while ($1);"],
                ["var $0 = 0i;\nloop {\n    $0++;", "    continuing { break if !$1; }\n}"],
            ),
            LoopKind::Endless => (
                ["int $0 = 0;\nwhile (true) {\n    $0++;\n    if (!$1) break;", "}"],
                ["var $0 = 0i;\nloop {\n    $0++;\n    if !$1 { break; }", "}"],
            ),
        };
        self.line(glsl_head, wgsl_head, &parts);
        self.block(body);
        self.line(glsl_tail, wgsl_tail, &parts);
    }

    fn switch(&mut self, selector: &Text, cases: &[Case]) {
        self.line("switch ($0) {", "switch $0 {", std::slice::from_ref(selector));
        for (index, case) in cases.iter().enumerate() {
            let mut labels = Vec::new();
            for label in &case.labels {
                let glsl = if label.is_some() { "case $0:" } else { "default:" };
                self.line(glsl, "", label.as_slice());
                labels.push(label.clone().unwrap_or_else(|| Text::both("default", &[])));
            }
            self.line("", "case $0: {", &[Text::list(&labels)]);
            for reached in &cases[index..] {
                self.block(&reached.body);
                if !self.is_wgsl || matches!(reached.body.last(), Some(Statement::Jump(_))) {
                    break;
                }
            }
            self.line("", "}", &[]);
        }
        if cases.iter().all(|case| case.labels.iter().all(Option::is_some)) {
            self.line("", "default: {}", &[]);
        }
        self.line("}", "}", &[]);
    }
}
