//! Forced wishes and played moves: any legal choice gives right code, and others are refused.

use fastrand::Rng;
use regscope_core::pipeline::{Compilation, Request, compile_program};
use regscope_core::{Verdict, generate};
use regscope_ir::Result;
use regscope_ir::decision::Question;
use regscope_ir::settings::{PRESETS, Settings};
use regscope_ir::targets::Target;

use crate::common::{findings, least_budget, pairs, programs, random_shape, refusal, right};

/// a, b and c are live together, and d is a copy of c that lives beside a.
const TRIANGLE: &str = "a = mem[0]\nb = mem[1]\nc = mem[2]\nout b\nd = c\nout a\nout d";

fn asked(source: &str, settings: &Settings, moves: &[String]) -> Result<Compilation> {
    let request = Request { ask: true, ..Request::default() };
    compile_program(source, &settings.clone().with("moves", moves.join(",")), &request)
}

/// Answers every question, and returns the finished compilation.
fn play(
    source: &str,
    settings: &Settings,
    mut answer: impl FnMut(&Question, &[String]) -> String,
) -> Compilation {
    let mut moves = Vec::new();
    loop {
        let compilation = asked(source, settings, &moves).unwrap_or_else(|error| {
            panic!("{error}\n#! {} moves={}\n{source}", pairs(settings), moves.join(","))
        });
        assert_eq!(compilation.verdict(), Verdict::Ok, "{moves:?}\n{}", findings(&compilation));
        let Some(question) = &compilation.code.question else { return compilation };
        moves.push(answer(question, &moves));
        assert!(moves.len() < 2_000, "the questions never end");
    }
}

#[test]
fn any_legal_moves_give_right_code_and_illegal_ones_are_refused_with_their_reason() {
    const KINDS: [&str; 8] = [
        "preset=appel",
        "preset=chaitin",
        "preset=briggs",
        "coalesce=george",
        "preset=siek",
        "allocator=linear",
        "preset=ilo",
        "preset=wimmer",
    ];
    for seed in programs(48) {
        let mut rng = Rng::with_seed(seed);
        let shape = generate::Shape { statements: 5, values: 4, ..random_shape(seed) };
        let source = generate::program(seed, shape, &Target::from_setting("textbook").unwrap());
        let settings = Settings::parse(KINDS[seed as usize % KINDS.len()]).unwrap();
        let settings = settings.clone().with("regs", least_budget(&source, &settings).max(2) + rng.u32(..2));
        play(&source, &settings, |question, moves| {
            let (legal, illegal): (Vec<_>, Vec<_>) =
                question.offers.iter().partition(|offer| offer.refusal.is_none());
            if let Some(offer) = rng.choice(illegal).filter(|_| rng.u8(..4) == 0) {
                let tried = [moves, &[offer.answer.to_string()]].concat();
                let error = asked(&source, &settings, &tried).map(|done| done.code.output).unwrap_err();
                assert!(format!("{error}.").ends_with(offer.refusal.as_ref().unwrap()), "{error}: {offer:?}");
            }
            rng.choice(legal).unwrap().answer.to_string()
        });
    }
}

#[test]
fn following_every_hint_gives_the_allocators_own_result() {
    for allocator in ["color", "greedy", "linear", "split"] {
        let settings = format!("allocator={allocator} regs=2");
        let played =
            play(TRIANGLE, &Settings::parse(&settings).unwrap(), |question, _| question.hint.to_string());
        assert_eq!(played.code.output, right(TRIANGLE, &settings).code.output, "{allocator}");
        assert!(!played.spilled().is_empty());
    }
}

#[test]
fn each_rule_gives_its_reason() {
    for (settings, reason) in [
        ("regs=2 coalesce=none moves=simplify:a", "a has 3 neighbours, which is not fewer than 2"),
        ("regs=3 moves=simplify:d", "a copy joins d and c, so coalesce them or freeze it first"),
        ("regs=3 moves=freeze:d", "b can still be simplified"),
        ("regs=3 moves=spill:b", "b has 2 neighbours, fewer than 3, so it is sure of a colour"),
        ("regs=3 moves=coalesce:a:b", "no undecided copy joins a and b"),
        ("regs=2 moves=coalesce:c:d", "would have 2 neighbours of significant degree"),
        ("regs=3 moves=simplify:b,simplify:b", "b has left the graph"),
        ("regs=3 allocator=linear moves=color:a:r2,color:b:r2", "a has r2 and conflicts with b"),
        ("regs=3 allocator=linear moves=spill:a", "r1 is free for a, so nothing need be spilled"),
        ("regs=3 allocator=linear moves=color:a:r4", "r4 is outside the budget"),
        ("regs=3 allocator=linear moves=color:b:r1", "it is time to place a"),
        (
            "regs=3 allocator=greedy moves=pick:d,color:d:r1,pick:b",
            "a comes first, with a score of 1 against 0",
        ),
        ("allocator=ssa moves=spill:a", "takes no moves"),
        ("moves=color:a", "write the move `color:a` as `color:NAME:REGISTER`"),
        ("regs=2 coalesce=none force-order=a", "a has 3 neighbours"),
        ("regs=3 force-spill=a", "nothing has to be spilled"),
        ("regs=3 force-spill=aa", "there is no value `aa`"),
        ("regs=3 force-color=a:r1,b:r1", "has r1 and conflicts with"),
        ("regs=3 force-color=c:r1,d:r2", "d is coalesced with c"),
        ("regs=2 force-spill=b force-color=b:r1", "b is spilled"),
    ] {
        let error = refusal(TRIANGLE, settings);
        assert!(error.message.contains(reason), "{settings}: {error}");
    }
}

#[test]
fn a_wished_colour_is_kept_free_for_its_value() {
    for allocator in ["color", "greedy", "linear", "split"] {
        for name in ["a", "b", "c"] {
            let compilation = right(TRIANGLE, &format!("allocator={allocator} regs=3 force-color={name}:r1"));
            let index = ["a", "b", "c"].iter().position(|&known| known == name).unwrap();
            assert!(compilation.code.output.contains(&format!("r1 = mem[{index}]")), "{allocator} {name}");
        }
    }
}

#[test]
fn the_wished_victim_is_spilled() {
    for allocator in ["color", "linear"] {
        for name in ["a", "b", "c"] {
            let settings =
                format!("allocator={allocator} regs=2 memory-operands=on coalesce=none force-spill={name}");
            assert_eq!(right(TRIANGLE, &settings).spilled(), [name], "{allocator}");
        }
    }
    let late = "a = mem[0]\nb = mem[1]\nc = mem[2]\nout c\nout b\nout a";
    assert_eq!(right(late, "allocator=split regs=2").spilled(), ["a"]);
    assert_eq!(right(late, "allocator=split regs=2 force-spill=b").spilled(), ["b"]);
}

#[test]
fn every_preset_gives_right_code_and_registers_count_from_where_the_course_does() {
    for preset in PRESETS {
        right(TRIANGLE, &format!("preset={} regs=2", preset.name));
    }
    assert!(right(TRIANGLE, "preset=siek regs=2").code.output.starts_with("registers r0"));
    assert!(right(TRIANGLE, "preset=siek registers-from=1 regs=2").code.output.starts_with("registers r1"));
}
