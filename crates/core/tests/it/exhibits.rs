//! The presets make the decisions of the Mesa allocators that they model, without their wrong code.

use regscope_backend::alloc::Event;
use regscope_core::pipeline::{Request, compile_program};
use regscope_ir::settings::Settings;

use crate::common::{code, refusal, right};

fn registers(source: &str, settings: &str) -> u32 {
    let compilation = right(source, settings);
    assert!(compilation.spilled().is_empty(), "{source}");
    compilation.stats().registers
}

fn looped(body: &str) -> String {
    format!("L: {body}; if ? goto L")
}

#[test]
fn mesa_intervals_cover_late_and_dead_writes_and_loops() {
    let late_write = "t1 = 1; out t1; t2 = 2; t1 = 3; out t2";
    let dead_write_in_loop = looped("t1 = 1; t2 = 2; out t1");
    let read_in_loop = format!("t1 = 1; {}", looped("t2 = t1 + 1; out t2"));
    for source in [late_write, &dead_write_in_loop, &read_in_loop] {
        for settings in ["preset=mesa", "allocator=merge"] {
            assert_eq!(registers(source, settings), 2, "{source}");
        }
    }
}

#[test]
fn mesa_widens_intervals_to_the_loop() {
    let source = looped("t1 = 1; t2 = t1 + 1; t3 = t2 + 1; out t3");
    assert_eq!(registers(&source, "preset=mesa"), 3);
    assert_eq!(registers(&source, "allocator=merge"), 3);
    assert_eq!(registers(&source, "allocator=color"), 1);
}

#[test]
fn mesa_doubles_its_registers_until_they_do() {
    let tries = |values: u32, budget: u32| {
        let names: Vec<String> = (1..=values).map(|number| format!("t{number}")).collect();
        let source = names
            .iter()
            .map(|name| format!("{name} = 1\n"))
            .chain(names.iter().map(|name| format!("out {name}\n")))
            .collect::<String>();
        let settings = Settings::default().with("preset", "mesa").with("regs", budget);
        let compilation =
            compile_program(&source, &settings, &Request { trace: true, ..Request::default() }).unwrap();
        let tried =
            compilation.code.events.iter().filter_map(|event| {
                if let Event::Try { registers } = event { Some(*registers) } else { None }
            });
        (tried.collect::<Vec<_>>(), compilation.stats().registers)
    };
    assert_eq!(tries(5, 64), (vec![4, 8], 5));
    assert_eq!(tries(9, 11), (vec![4, 8, 11], 9));
}

#[test]
fn mesa_takes_the_count_only_as_a_ceiling() {
    let source = "t1 = 1; t3 = 2; out t1; t4 = 3; out t3; t2 = 4; out t4; out t2";
    assert_eq!(registers(source, "preset=mesa"), 3);
    assert_eq!(registers(source, "allocator=linear"), 2);
}

#[test]
fn mesa_keeps_temporaries_whole_above_its_arrays() {
    let source = "FRAG\nDCL OUT[0], COLOR\nDCL TEMP[0..1], ARRAY(1)\nDCL TEMP[2..3]\nDCL ADDR[0]\nIMM[0] UINT32 {1, 2, 3, 4}\n\
                  MOV TEMP[2].y, IMM[0].yyyy\nMOV TEMP[3].w, IMM[0].wwww\nUARL ADDR[0].x, TEMP[2].yyyy\n\
                  MOV TEMP[ADDR[0].x](1).x, TEMP[3].wwww\nUADD OUT[0].x, TEMP[2].yyyy, TEMP[1].xxxx\nEND";
    let text = code(&right(source, "preset=mesa target=tgsi fold-constants=off split-arrays=off"));
    assert!(text.contains("@ t0") && text.contains("t5 = 2; t11 = 4"), "{text}");
}

#[test]
fn ilo_frees_registers_only_when_it_must() {
    let source = "v1 = 1; v2 = v1 + 1; v3 = v2 + 1; v4 = v3 + 1; out v4";
    assert_eq!(
        code(&right(source, "preset=ilo regs=8")),
        "r1 = 1; r2 = r1 + 1; r3 = r2 + 1; r4 = r3 + 1; out r4"
    );
    assert_eq!(registers(source, "preset=ilo regs=2"), 2);
    assert_eq!(registers(&looped(source), "preset=ilo regs=4"), 4);
    assert!(!right(&looped(source), "preset=ilo regs=3").spilled().is_empty());
}

#[test]
fn ilo_spills_where_the_original_gave_up() {
    assert!(!right("v1 = 1; v2 = v1; out v2", "preset=ilo regs=1").spilled().is_empty());
    assert_eq!(
        refusal("v1 = 1; v2 = v1 + 1; out v2", "preset=ilo regs=1").remedy,
        Some(("regs".into(), "2".into()))
    );
    assert!(
        right("v1 = 1; v2 = 2; v3 = 3; out v1, v2; out v3", "preset=ilo regs=2").spilled().contains(&"v3")
    );
    assert_eq!(right("v1 = 1; v2 = 2; v3 = 3; out v3; out v1, v2", "preset=ilo regs=2").spilled(), ["v1"]);
}

#[test]
fn ilo_keeps_a_response_in_a_row() {
    let fragmented = "v1 = 1; v2 = 2; v3 = 3; v4 = 4; out v1, v3; (v5, v6) = send 0; out v5, v6; out v2, v4";
    assert!(!right(fragmented, "preset=ilo regs=4").spilled().is_empty());
    assert_eq!(registers(fragmented, "preset=ilo regs=6"), 6);
    right(&fragmented.replace("send 0;", "send 0; v6 = v6;"), "preset=ilo regs=4");
    let split_group = right("v1 = 1; v3 = 3; (v1, v2) = send 0; out v1, v2; out v3", "preset=ilo regs=8");
    assert!(code(&split_group).starts_with("r1 = 1; r3 = 3; (r1, r2) = send 0"), "{}", code(&split_group));
}

#[test]
fn gen6_allocates_past_the_payload_and_in_pairs_for_simd16() {
    let source = "(a, b) = send 0; out a, b";
    assert_eq!(code(&right(source, "target=gen6 preset=ilo")), "(g2, g3) = send 0; out g2, g3");
    assert_eq!(code(&right(source, "target=gen6 preset=ilo simd=16")), "(g2, g4) = send 0; out g2, g4");
    assert_eq!(
        refusal("(a, b) = send (x, y); out a, b", "target=gen6 regs=3").remedy,
        Some(("regs".into(), "4".into()))
    );
}

#[test]
fn trivial_gives_each_value_a_register_or_refuses() {
    let source = "v2 = 1; v1 = v2 + 1; v3 = v1 + 1; out v3";
    assert_eq!(code(&right(source, "allocator=trivial regs=3")), "r2 = 1; r1 = r2 + 1; r3 = r1 + 1; out r3");
    assert!(refusal(source, "allocator=trivial regs=2").message.contains("3 values and 2 registers"));
}

const TWO_INTERPOLATIONS: &str = "in p, i: f32, j: f32\nx = interp a0.x, p, i, j\ny = interp a0.y, p, i, j\n";

#[test]
fn copies_into_a_virtual_m0_merge() {
    for allocator in ["color", "linear", "split", "greedy", "merge", "trivial"] {
        let instructions = |m0: &str| {
            right(TWO_INTERPOLATIONS, &format!("target=gfx6 allocator={allocator} m0={m0}"))
                .stats()
                .instructions
        };
        assert_eq!((instructions("virtual"), instructions("physical")), (5, 6), "{allocator}");
    }
    assert_eq!(
        code(&right("in p\nx = interp_flat a0.x, p", "target=gfx6")),
        "in s0; m0 = s0; v0 = interp_mov a0.x, m0"
    );
}

#[test]
fn parameters_a_b_a_write_m0_three_times() {
    let interpolated = right(
        "x = interp_flat a0, a; y = interp_flat a0, b; z = interp_flat a1, a; out x, y, z",
        "target=gfx6",
    );
    assert_eq!(code(&interpolated).matches("m0 = ").count(), 3);
    let by_hand = "p@m0 = a; q@m0 = b; x = interp_flat a0, p; y = interp_flat a0, q; z = interp_flat a1, p; out x, y, z";
    for allocator in ["color", "linear", "split", "greedy", "merge"] {
        right(by_hand, &format!("target=gfx9 allocator={allocator}"));
    }
}
