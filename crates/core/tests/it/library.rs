//! The library's entry points: they agree with `compile`, and refuse what is ill formed without a panic.

use std::collections::BTreeSet;

use fastrand::Rng;
use regscope_core::pipeline::{Request, make_code};
use regscope_core::{
    Builder, ErrorKind, Function, Label, Opcode, Result, Settings, Type, Value, Verdict, allocate, check,
    compile, generate, parse, simulate, validate,
};
use regscope_ir::Meaning;
use regscope_ir::targets::{BUILT_IN, Target};

use crate::common::{programs, random_shape};

const ALLOCATORS: [&str; 6] = ["color", "linear", "split", "ssa", "greedy", "merge"];

/// Makes random calls, each of which is careless with odds of 1 in `care`.
struct Caller {
    rng: Rng,
    care: u32,
    builder: Builder,
    variables: Vec<(Value, Type)>,
    labels: Vec<Label>,
    unplaced: Vec<Label>,
}

impl Caller {
    fn slips(&mut self) -> bool {
        self.rng.u32(..self.care) == 0
    }

    fn ty(&mut self) -> Type {
        if self.slips() { Type::Any } else { [Type::I32, Type::F32][self.rng.usize(..2)] }
    }

    fn declare(&mut self, ty: Type) {
        let mut name = format!("v{}", self.variables.len());
        if self.slips() {
            name = ["", "v0", "1x", "a b", "$1", "é"][self.rng.usize(..6)].to_owned();
        }
        let is_input = self.rng.u8(..3) == 0;
        let value = if is_input { self.builder.input(&name, ty) } else { self.builder.variable(&name, ty) };
        self.variables.push((value, ty));
    }

    fn variable(&mut self, ty: Type) -> Value {
        if self.slips() {
            // Its index may be past this function's last.
            let mut other = Builder::new();
            let foreign = (0..self.rng.u8(1..30)).map(|_| other.load(Value::int(0), ty)).last().unwrap();
            return [foreign, Value::int(1), self.variables[0].0, self.variables[1].0][self.rng.usize(..4)];
        }
        let fitting: Vec<_> = self.variables.iter().filter(|known| known.1 == ty).collect();
        self.rng.choice(fitting).unwrap_or(&self.variables[0]).0
    }

    fn value(&mut self, ty: Type) -> Value {
        match (self.rng.u8(..5), ty) {
            (0, Type::F32) => Value::float([0.5, -0.0, 1e30, f32::INFINITY, f32::NAN][self.rng.usize(..5)]),
            (0, _) => Value::int([0, 1, -7, i32::MIN][self.rng.usize(..4)]),
            _ => self.variable(ty),
        }
    }

    fn label(&mut self) -> Label {
        if self.slips() { Builder::new().label() } else { self.labels[self.rng.usize(..self.labels.len())] }
    }

    /// An opcode, its arguments and the type of its result.
    fn operation(&mut self, fits: fn(Opcode) -> bool) -> (Opcode, Vec<Value>, Type) {
        let slips = self.slips();
        let opcodes: Vec<Opcode> =
            Opcode::ALL.iter().copied().filter(|&opcode| slips || fits(opcode)).collect();
        let (opcode, any) = (self.rng.choice(opcodes).unwrap(), self.ty());
        let settled = |ty: Type| if ty == Type::Any { any } else { ty };
        let count = if self.slips() { self.rng.usize(..5) } else { opcode.info().args.len() };
        let args = (0..count).map(|index| self.value(settled(opcode.arg_type(index)))).collect();
        (opcode, args, settled(opcode.info().result.unwrap_or_default()))
    }

    fn call(&mut self) {
        let (ty, is_pure) = (self.ty(), |opcode: Opcode| matches!(opcode.info().meaning, Meaning::Pure(_)));
        match self.rng.u8(..24) {
            0..2 => self.declare(ty),
            2..5 => {
                let (to, from) = (self.variable(ty), self.value(ty));
                self.builder.copy(to, from);
            }
            5..10 => {
                let (opcode, args, ty) = self.operation(is_pure);
                let to = self.variable(ty);
                self.builder.assign(to, opcode, &args);
            }
            10..15 => {
                let (opcode, args, ty) = self.operation(is_pure);
                self.variables.push((self.builder.compute(opcode, &args), ty));
            }
            15 => {
                let address = self.value(Type::I32);
                self.variables.push((self.builder.load(address, ty), ty));
            }
            16 => {
                let (address, value) = (self.value(Type::I32), self.value(ty));
                self.builder.store(address, value);
            }
            17..19 => self.place(),
            19..22 => {
                let ((opcode, mut args, _), target) = (self.operation(Opcode::is_comparison), self.label());
                args.resize(2, Value::int(0));
                self.builder.branch(opcode, [args[0], args[1]], target);
            }
            22 => {
                let target = self.label();
                self.builder.jump(target);
            }
            _ => self.ret(),
        }
    }

    fn place(&mut self) {
        let next = self.unplaced.pop();
        if let Some(label) = if self.slips() { Some(self.label()) } else { next } {
            self.builder.place(label);
        }
    }

    fn ret(&mut self) {
        let results: Vec<Value> = (0..self.rng.u8(..4))
            .map(|index| self.value([Type::I32, Type::F32][usize::from(index % 2)]))
            .collect();
        self.builder.ret(&results);
    }
}

fn built(seed: u64, care: u32) -> Result<Function> {
    let mut builder = Builder::new();
    let labels: Vec<Label> = (0..3).map(|_| builder.label()).collect();
    let unplaced = labels.clone();
    let mut caller =
        Caller { rng: Rng::with_seed(seed), care, builder, variables: Vec::new(), labels, unplaced };
    caller.declare(Type::I32);
    caller.declare(Type::F32);
    (0..caller.rng.u8(..30)).for_each(|_| caller.call());
    while !caller.unplaced.is_empty() && !caller.slips() {
        caller.place();
    }
    if caller.rng.u8(..4) > 0 {
        caller.ret();
    }
    caller.builder.finish()
}

/// Whether the machine took it. If so its code must be right.
fn allocates_rightly(function: &Function, seed: u64) -> bool {
    let mut rng = Rng::with_seed(!seed);
    let settings = Settings::default()
        .with("target", BUILT_IN[rng.usize(..BUILT_IN.len())].0)
        .with("allocator", ALLOCATORS[rng.usize(..ALLOCATORS.len())])
        .with("naming", ["names", "webs", "ssa"][rng.usize(..3)])
        .with("regs", rng.u32(2..9));
    let allocated = allocate(function, &settings);
    assert_eq!(validate(function, &settings).err(), allocated.clone().err(), "seed {seed}");
    let Ok(allocated) = allocated else { return false };
    let summary = check(function, &allocated.output, &allocated.settings)
        .unwrap_or_else(|error| panic!("seed {seed}: {error}\n{}", allocated.output));
    assert_eq!(summary.verdict(), Verdict::Ok, "seed {seed}: {:?}\n{}", summary.diagnostics, summary.output);
    true
}

#[test]
fn careful_calls_give_functions_whose_code_is_right() {
    let seeds = programs(150);
    let taken =
        seeds.clone().filter(|&seed| allocates_rightly(&built(seed, u32::MAX).unwrap(), seed)).count();
    assert!(2 * taken > seeds.count(), "only {taken} were allocated");
}

#[test]
fn careless_calls_are_refused_or_harmless() {
    const MISTAKES: [&str; 12] = [
        "is not a name",
        "there is a variable",
        "must be I32 or F32",
        "variable belongs to another function",
        "label belongs to another function",
        "is needed",
        "a constant cannot be written",
        "is not pure",
        "is not a comparison",
        "` takes ",
        "is placed already",
        "is never placed",
    ];
    let mut seen = BTreeSet::new();
    for seed in 0..600 {
        match built(seed, 15) {
            Ok(function) => _ = allocates_rightly(&function, seed),
            Err(error) => {
                assert_eq!(error.kind, ErrorKind::IllFormed, "{error}");
                seen.extend(MISTAKES.into_iter().find(|words| error.message.contains(words)));
            }
        }
    }
    assert_eq!(seen, BTreeSet::from(MISTAKES));
}

#[test]
fn a_shortage_names_the_built_instruction() {
    let mut builder = Builder::new();
    let a = builder.input("a", Type::I32);
    let [b, c] = [1, 2].map(|number| builder.compute(Opcode::Add, &[a, Value::int(number)]));
    builder.assign(a, Opcode::Imad, &[a, b, c]);
    builder.ret(&[a]);
    let error = allocate(&builder.finish().unwrap(), &Settings::default().with("regs", 2)).unwrap_err();
    assert_eq!(error.span.unwrap().start, 2);
    let ErrorKind::TooFewRegisters(shortage) = error.kind else { panic!("{error}") };
    assert_eq!(
        (shortage.instruction.as_str(), shortage.needed, shortage.budget),
        ("a = imad a, $1, $2", 3, 2)
    );

    let error = compile("a-r3", &Settings::default().with("regs", 2)).unwrap_err();
    assert!(matches!(error.kind, ErrorKind::TooFewRegisters(shortage) if shortage.needed == 3));
}

#[test]
fn every_entry_point_refuses_an_invalid_machine() {
    let function = Builder::new().finish().unwrap();
    for (key, value) in
        [("target", "z80"), ("target", "{}"), ("regs", "-1"), ("allocator", "best"), ("x", "y")]
    {
        let settings = Settings::default().with(key, value);
        let errors = [
            parse("ret", &settings).err(),
            validate(&function, &settings).err(),
            allocate(&function, &settings).err(),
            check(&function, "ret", &settings).err(),
            simulate(&function, "ret", &settings, &[]).err(),
        ];
        for error in errors {
            assert_eq!(error.map(|error| error.kind), Some(ErrorKind::Settings), "{key}={value}");
        }
    }
}

#[test]
fn a_parsed_function_is_held_against_the_target_of_each_call() {
    let function = parse("in n@s\nret n", &Settings::default().with("target", "gfx9")).unwrap();
    assert!(validate(&function, &Settings::default()).is_ok());
    assert!(allocate(&function, &Settings::default().with("target", "textbook")).is_err());
    assert!(parse("a-b b-c", &Settings::default()).unwrap_err().message.contains("graph"));
}

#[test]
fn the_steps_give_what_compile_gives() {
    for seed in programs(12) {
        let (name, json) = BUILT_IN[seed as usize % BUILT_IN.len()];
        let source = generate::program(seed, random_shape(seed), &Target::from_json(json).unwrap());
        let settings = Settings::default().with("target", name);
        let stepwise = parse(&source, &settings).and_then(|function| allocate(&function, &settings));
        let whole = compile(&source, &settings).map(|summary| (summary.output, summary.spilled));
        assert_eq!(stepwise.map(|allocated| (allocated.output, allocated.spilled)), whole, "seed {seed}");
    }
}

#[test]
fn wrong_code_is_made_in_the_first_stage_and_found_out_in_the_second() {
    let (source, request) = ("x = mem[a]\ny = x + 1\nret y", Request::default());
    let settings = Settings::parse("target=gfx9 hazards=none").unwrap();
    let unjudged = make_code(source, &settings, &request).unwrap();
    let code = unjudged.output().to_owned();
    let judged = unjudged.judge(&request).unwrap();
    assert_eq!((judged.output(), judged.verdict()), (code.as_str(), Verdict::Wrong));

    let function = parse(source, &settings).unwrap();
    assert!(!simulate(&function, &code, &settings, &[("a", "4")]).unwrap().agrees);
    assert!(simulate(&function, &code, &settings, &[("b", "4")]).is_err());
}

#[test]
fn code_that_never_ends_does_not_agree_with_a_source_that_does() {
    let settings = Settings::default();
    let function = regscope_core::parse("in a\nret a", &settings).unwrap();
    let run = simulate(&function, "in r1\nL: goto L", &settings, &[]).unwrap();
    assert!(!run.finished && !run.agrees);
}
