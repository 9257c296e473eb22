//! Makes a random shader from a seed: its functions and statements.
//!
//! Every block mixes a number of its own into `trace`, so a wrong path shows in the result.

mod effects;
mod flow;

use fastrand::Rng;

use super::expression::{DEPTH, Scope, Storage, Variable, spell};
use super::tree::{BOOL, Block, FLOAT, Function, INT, Passing, Scalar, Shader, Statement, Text, Type, UINT};

const SCALARS: [Type; 4] = [INT, UINT, FLOAT, BOOL];
const COMPOSITES: [Type; 9] = [
    Type::Vector(Scalar::Int, 2),
    Type::Vector(Scalar::Uint, 3),
    Type::Vector(Scalar::Float, 2),
    Type::Vector(Scalar::Float, 4),
    Type::Array(&INT),
    Type::Array(&FLOAT),
    Type::Array(&Type::Vector(Scalar::Int, 2)),
    Type::Record,
    Type::Array(&Type::Record),
];

/// The inputs and the uniform, as `print` declares them. Each is a vector of four.
pub const INPUTS: [(&str, Scalar); 4] =
    [("ints", Scalar::Int), ("uints", Scalar::Uint), ("floats", Scalar::Float), ("same", Scalar::Int)];

const NESTING: u32 = 4;

/// What a statement stands inside.
#[derive(Clone, Copy, Default)]
struct Context {
    depth: u32,
    may_break: bool,
    may_continue: bool,
}

struct Generator {
    scope: Scope,
    functions: Vec<Function>,
    names: u32,
    /// Statements and calls that the current function may still have. Calls are inlined, so they multiply.
    statements: u32,
    calls: u32,
    /// What the current function returns, unless it is `main`.
    result: Option<Type>,
    is_main: bool,
}

pub fn shader(seed: u64) -> Shader {
    let scope = Scope { rng: Rng::with_seed(seed), variables: Vec::new() };
    Generator {
        scope,
        functions: Vec::new(),
        names: 0,
        statements: 0,
        calls: 0,
        result: None,
        is_main: false,
    }
    .shader()
}

/// `trace` with a word mixed in, as a statement without its semicolon.
fn mark(word: Text) -> Text {
    Text::both("trace = trace * 31u + $0", &[word])
}

fn simple(text: Text) -> Statement {
    Statement::Simple(Text::both("$0;", &[text]))
}

/// Mixes every scalar of a value into `trace`.
fn observe(text: &Text, ty: Type, block: &mut Block) {
    let text = std::slice::from_ref(text);
    match ty {
        FLOAT => block.push(simple(mark(Text::of("uint(int($0 * 4.0))", "u32(i32($0 * 4.0))", text)))),
        Type::Vector(_, 1) => block.push(simple(mark(Text::of("uint($0)", "u32($0)", text)))),
        _ => {
            for (path, part) in ty.parts() {
                observe(&Text::both(&format!("$0{path}"), text), part, block);
            }
        }
    }
}

impl Generator {
    fn shader(mut self) -> Shader {
        let mut globals = Vec::new();
        for (name, ty) in [("gi", INT), ("gu", UINT), ("gf", FLOAT), ("gx", self.any_type())] {
            globals.push((name.to_owned(), ty, self.scope.literal(ty)));
            self.declare(name, ty, Storage::Global);
        }
        for _ in 0..self.scope.below(4) {
            let function = self.function();
            self.functions.push(function);
        }
        (self.is_main, self.statements, self.calls) = (true, 8 + self.scope.rng.u32(..14), 3);
        for (name, scalar) in INPUTS {
            self.declare(name, Type::Vector(scalar, 4), Storage::ReadOnly);
        }
        let main = self.body(Vec::new());
        Shader { globals, functions: self.functions, main }
    }

    fn function(&mut self) -> Function {
        let outer = self.scope.variables.len();
        (self.statements, self.calls) = (2 + self.scope.rng.u32(..6), 1);
        self.result = if self.scope.one_in(4) { None } else { Some(self.any_type()) };
        let (mut parameters, mut start) = (Vec::new(), Vec::new());
        for _ in 0..1 + self.scope.below(3) {
            let passing = self.scope.pick(&[Passing::In, Passing::In, Passing::Out, Passing::InOut]);
            let (ty, name) = (self.any_type(), self.name("p"));
            let text = Text::of(
                "$0",
                if passing == Passing::In { "$0" } else { "(*$0)" },
                &[Text::both(&name, &[])],
            );
            if passing == Passing::Out {
                start.push(simple(Text::both("$0 = $1", &[text.clone(), self.scope.value(ty, 1)])));
            }
            self.scope.variables.push(Variable { text, ty, storage: Storage::Local });
            parameters.push((passing, ty, name));
        }
        let body = self.body(start);
        self.scope.variables.truncate(outer);
        Function { name: self.name("fun"), parameters, result: self.result, body }
    }

    fn body(&mut self, mut block: Block) -> Block {
        // The locals that calls can be given.
        if self.is_main {
            let passed = self.functions.iter().flat_map(|function| &function.parameters);
            let types: Vec<Type> = passed.filter(|it| it.0 != Passing::In).map(|it| it.1).collect();
            for ty in types.into_iter().chain([INT]) {
                let value = self.scope.value(ty, 0);
                block.push(self.local(ty, value));
            }
        }
        while self.statements > 0 {
            self.statement(Context::default(), &mut block);
        }
        if self.is_main {
            // The first three globals are results themselves.
            for variable in &self.scope.variables[3..] {
                if variable.storage != Storage::ReadOnly {
                    observe(&variable.text, variable.ty, &mut block);
                }
            }
        }
        block.push(self.leave());
        block
    }

    fn name(&mut self, prefix: &str) -> String {
        self.names += 1;
        format!("{prefix}{}", self.names)
    }

    fn any_type(&mut self) -> Type {
        if self.scope.one_in(3) { self.scope.pick(&COMPOSITES) } else { self.scope.pick(&SCALARS) }
    }

    fn declare(&mut self, name: &str, ty: Type, storage: Storage) {
        self.scope.variables.push(Variable { text: Text::both(name, &[]), ty, storage });
    }

    fn local(&mut self, ty: Type, value: Text) -> Statement {
        let name = self.name("v");
        self.declare(&name, ty, Storage::Local);
        simple(Text::of("$1 $0 = $2", "var $0: $1 = $2", &[Text::both(&name, &[]), ty.name(), value]))
    }

    fn unique_word(&mut self) -> Text {
        self.names += 1;
        spell(Scalar::Uint, self.names)
    }

    /// A block, which ends in a jump once in `jump_odds` times.
    fn block(&mut self, context: Context, jump_odds: usize) -> Block {
        let (outer, context) = (self.scope.variables.len(), Context { depth: context.depth + 1, ..context });
        let mut block = Vec::new();
        // Compilers treat empty blocks and bare jumps specially.
        if !self.scope.one_in(6) {
            block.push(simple(mark(self.unique_word())));
            for _ in 0..self.scope.below(4) {
                if self.statements > 0 {
                    self.statement(context, &mut block);
                }
            }
        }
        if self.scope.one_in(jump_odds) {
            block.push(self.jump(context));
        }
        self.scope.variables.truncate(outer);
        block
    }

    fn jump(&mut self, context: Context) -> Statement {
        match self.scope.below(8) {
            0..3 if context.may_continue => Statement::Jump(Text::both("continue;", &[])),
            0..6 if context.may_break => Statement::Jump(Text::both("break;", &[])),
            // Leaving `main` early too often would leave most of it untested.
            _ if self.is_main && self.scope.one_in(2) => simple(mark(self.unique_word())),
            _ if self.scope.one_in(25) => simple(Text::both("discard", &[])),
            _ => self.leave(),
        }
    }

    fn leave(&mut self) -> Statement {
        Statement::Jump(match self.result {
            _ if self.is_main => Text::of(
                "result = uvec4(trace, gi, gu, int(gf * 4.0));\nreturn;",
                "return vec4(trace, u32(gi), gu, u32(i32(gf * 4.0)));",
                &[],
            ),
            Some(ty) => Text::both("return $0;", &[self.scope.value(ty, 1)]),
            None => Text::both("return;", &[]),
        })
    }

    fn statement(&mut self, context: Context, block: &mut Block) {
        self.statements -= 1;
        let may_nest = context.depth < NESTING;
        match self.scope.below(16) {
            0..3 if may_nest => {
                let (condition, then) = (self.condition(2), self.block(context, 2));
                let otherwise = if self.scope.one_in(2) { self.block(context, 4) } else { Vec::new() };
                block.push(Statement::If(condition, then, otherwise));
            }
            3..6 if may_nest => block.push(self.repeat(context)),
            6..8 if may_nest => block.push(self.switch(context)),
            8..10 if let Some((call, result)) = self.call(None) => match result {
                Some(ty) => {
                    block.push(self.local(ty, call));
                    observe(&self.scope.variables[self.scope.variables.len() - 1].text, ty, block);
                }
                None => block.push(simple(call)),
            },
            10 => {
                let ty = self.any_type();
                let value =
                    if self.scope.one_in(4) { self.scope.literal(ty) } else { self.scope.value(ty, DEPTH) };
                block.push(self.local(ty, value));
            }
            11 => {
                let (place, ty) = self.place(0);
                // glslang 12 makes invalid SPIR-V of a choice between arrays of vectors.
                if matches!(ty, Type::Array(Type::Vector(_, 2..))) {
                    return self.assign(block);
                }
                let parts = [place, self.condition(1), self.effect(ty), self.effect(ty)];
                let wgsl = "if $1 { $0 = $2; } else { $0 = $3; }";
                block.push(Statement::Simple(Text::of("$0 = $1 ? $2 : $3;", wgsl, &parts)));
            }
            _ => self.assign(block),
        }
    }

    /// Something that may be written.
    fn place(&mut self, depth: u32) -> (Text, Type) {
        let mut writable = self.scope.variables.clone();
        writable.retain(|variable| variable.storage != Storage::ReadOnly);
        let variable = self.scope.pick(&writable);
        let mut ty = variable.ty;
        while !ty.parts().is_empty() && !self.scope.one_in(4) {
            ty = self.scope.pick(&ty.parts()).1;
        }
        (self.scope.part(&variable, ty, true, depth), ty)
    }

    fn assign(&mut self, block: &mut Block) {
        let (place, ty) = self.place(1);
        let operator = match ty {
            Type::Vector(Scalar::Int | Scalar::Uint, _) => {
                self.scope.pick(&["=", "=", "+=", "-=", "^=", "*="])
            }
            _ => "=",
        };
        let value = self.scope.value(ty, DEPTH);
        block.push(simple(Text::both(&format!("$0 {operator} $1"), &[place.clone(), value])));
        if matches!(ty, Type::Vector(..)) && self.scope.one_in(2) {
            observe(&place, ty, block);
        }
    }
}
