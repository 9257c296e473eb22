//! What SPIR-V's instructions and branches mean, where compilers of GLSL seldom or never show it.

use crate::common::{bits, on_large_stack, refusal, right};

/// The inputs `x` and `y` are `%x` and `%y` as `uint`, `%sx` and `%sy` as `int`, and `%fx` and `%fy` as
/// `float`. The body starts in the block `%entry`, and stores to `%out`.
fn module(declarations: &str, body: &str) -> String {
    let constants = String::from_iter((0..=10).map(|n| format!("%c{n} = OpConstant %uint {n}\n")));
    format!(
        "OpCapability Shader\n%glsl = OpExtInstImport \"GLSL.std.450\"\nOpMemoryModel Logical GLSL450
        OpEntryPoint Fragment %main \"main\" %in_x %in_y %out\nOpName %in_x \"x\"\nOpName %in_y \"y\"
        %void = OpTypeVoid\n%bool = OpTypeBool\n%uint = OpTypeInt 32 0\n%int = OpTypeInt 32 1
        %float = OpTypeFloat 32\n%uvec2 = OpTypeVector %uint 2\n%pair = OpTypeStruct %uint %uint\n{constants}
        %input = OpTypePointer Input %uint\n%output = OpTypePointer Output %uint
        %in_x = OpVariable %input Input\n%in_y = OpVariable %input Input\n%out = OpVariable %output Output
        %signature = OpTypeFunction %void\n{declarations}
        %main = OpFunction %void None %signature\n%entry = OpLabel
        %x = OpLoad %uint %in_x\n%y = OpLoad %uint %in_y\n%sx = OpBitcast %int %x\n%sy = OpBitcast %int %y
        %fx = OpBitcast %float %x\n%fy = OpBitcast %float %y\n{body}\nOpFunctionEnd"
    )
}

/// The body leaves its result in `%r`.
fn result(declarations: &str, body: &str, x: u32, y: u32) -> u32 {
    bits(&module(declarations, &format!("{body}\nOpStore %out %r\nOpReturn")), &format!("x={x:#x} y={y:#x}"))
        [0]
}

fn minus(number: u32) -> u32 {
    number.wrapping_neg()
}

#[test]
fn the_twelve_float_comparisons() {
    // Whether each holds for less, equal and greater.
    for (relation, holds) in [
        ("Equal", [0, 1, 0]),
        ("NotEqual", [1, 0, 1]),
        ("LessThan", [1, 0, 0]),
        ("LessThanEqual", [1, 1, 0]),
        ("GreaterThan", [0, 0, 1]),
        ("GreaterThanEqual", [0, 1, 1]),
    ] {
        for (family, with_nan) in [("Ord", 0), ("Unord", 1)] {
            let test = format!("%t = OpF{family}{relation} %bool %fx %fy\n");
            let selects = "%r = OpSelect %uint %t %c1 %c0";
            let branches = "OpSelectionMerge %end None\nOpBranchConditional %t %end %else
                %else = OpLabel\nOpBranch %end\n%end = OpLabel\n%r = OpPhi %uint %c1 %entry %c0 %else";
            for body in [test.clone() + selects, test + branches] {
                let results =
                    [0.0, 1.0, 2.0, f32::NAN].map(|x| result("", &body, x.to_bits(), 1f32.to_bits()));
                assert_eq!(results, [holds[0], holds[1], holds[2], with_nan], "{body}");
            }
        }
    }
}

#[test]
fn the_instruction_decides_the_sign_and_the_type_does_not() {
    let as_signed = |code: &str| format!("%s = {code}\n%r = OpBitcast %uint %s");
    let as_truth = |code: &str| format!("%t = {code}\n%r = OpSelect %uint %t %c1 %c0");
    for (body, expected) in [
        ("%r = OpSDiv %uint %x %y".to_owned(), minus(3)),
        ("%r = OpSRem %uint %x %y".to_owned(), minus(1)),
        ("%r = OpSMod %uint %x %y".to_owned(), 1),
        ("%r = OpShiftRightArithmetic %uint %x %y".to_owned(), minus(2)),
        ("%r = OpBitFieldSExtract %uint %x %y %y".to_owned(), minus(2)),
        ("%r = OpIAdd %uint %sx %y".to_owned(), minus(5)),
        ("%r = OpExtInst %uint %glsl SMin %x %y".to_owned(), minus(7)),
        ("%r = OpExtInst %uint %glsl SAbs %x".to_owned(), 7),
        ("%r = OpExtInst %uint %glsl FindSMsb %x".to_owned(), 2),
        (as_signed("OpShiftRightLogical %int %sx %sy"), minus(7) >> 2),
        (as_signed("OpBitFieldUExtract %int %sx %sy %sy"), 2),
        (as_signed("OpExtInst %int %glsl UMin %sx %sy"), 2),
        (as_signed("OpExtInst %int %glsl FindUMsb %sx"), 31),
        (as_signed("OpConvertSToF %float %x"), (-7f32).to_bits()),
        (as_signed("OpConvertUToF %float %sx"), 4_294_967_296f32.to_bits()),
        (as_truth("OpSLessThan %bool %x %y"), 1),
        (as_truth("OpULessThan %bool %sx %sy"), 0),
        (as_truth("OpUGreaterThan %bool %sx %y"), 1),
    ] {
        assert_eq!(result("", &body, minus(7), 2), expected, "{body}");
    }
    assert_eq!(result("", "%r = OpConvertFToS %uint %fx", (-2.5f32).to_bits(), 0), minus(2));
}

#[test]
fn a_modulo_has_the_divisors_sign_and_a_remainder_the_dividends() {
    for (x, y, modulo) in [(7, -2, -1), (-7, -2, -1), (-6, 2, 0), (6, -2, 0), (-1, i32::MAX, i32::MAX - 1)] {
        assert_eq!(result("", "%r = OpSMod %uint %x %y", x as u32, y as u32) as i32, modulo);
    }
    for (op, expected) in [("FMod", 1f32), ("FRem", -1.0)] {
        let body = format!("%f = Op{op} %float %fx %fy\n%r = OpBitcast %uint %f");
        assert_eq!(result("", &body, (-7f32).to_bits(), 2f32.to_bits()), expected.to_bits());
    }
}

#[test]
fn extended_arithmetic_gives_both_words() {
    for (x, y) in [(3, 5), (u32::MAX, u32::MAX), (0x8000_0000, 0x7fff_ffff), (0xdead_beef, 0x9234_5678)] {
        for (op, whole) in [
            ("IAddCarry", u64::from(x) + u64::from(y)),
            ("ISubBorrow", u64::from(x).wrapping_sub(y.into()) & 0x1_ffff_ffff),
            ("UMulExtended", u64::from(x) * u64::from(y)),
            ("SMulExtended", (i64::from(x as i32) * i64::from(y as i32)) as u64),
        ] {
            let word = |at| {
                result("", &format!("%p = Op{op} %pair %x %y\n%r = OpCompositeExtract %uint %p {at}"), x, y)
            };
            assert_eq!([word(0), word(1)], [whole as u32, (whole >> 32) as u32], "{op} {x} {y}");
        }
    }
}

#[test]
fn quantising_flushes_what_would_be_denormal() {
    let body = "%f = OpQuantizeToF16 %float %fx\n%r = OpBitcast %uint %f";
    for (x, expected) in [(1.0001f32, 1f32), (1e-5, 0.0), (1e6, f32::INFINITY)] {
        assert_eq!(result("", body, x.to_bits(), 0), expected.to_bits());
    }
}

#[test]
fn vectors_by_computed_index_and_with_undefined_parts() {
    let body = "%u = OpUndef %uvec2\n%a = OpCompositeInsert %uvec2 %c7 %u 1
        %b = OpVectorShuffle %uvec2 %u %a 3 0xffffffff\n%c = OpVectorInsertDynamic %uvec2 %b %c9 %x
        %r = OpVectorExtractDynamic %uint %c %y";
    assert_eq!([(0, 0), (1, 0), (1, 1)].map(|(x, y)| result("", body, x, y)), [9, 7, 9]);
}

#[test]
fn vectors_of_specialisation_constants_size_an_array_that_has_an_initialiser() {
    let declarations = "%two = OpSpecConstant %uint 2\n%v = OpSpecConstantComposite %uvec2 %c1 %two
        %w = OpSpecConstantOp %uvec2 VectorShuffle %v %v 1 1\n%sum = OpSpecConstantOp %uvec2 IAdd %v %w
        %len = OpSpecConstantOp %uint CompositeExtract %sum 0\n%array = OpTypeArray %uint %len
        %table = OpSpecConstantComposite %array %c5 %len %c7\n%to_array = OpTypePointer Private %array
        %to_uint = OpTypePointer Private %uint\n%variable = OpVariable %to_array Private %table";
    let body = "%at = OpAccessChain %to_uint %variable %x\n%r = OpLoad %uint %at";
    assert_eq!([0, 1, 2].map(|x| result(declarations, body, x, 0)), [5, 3, 7]);
}

#[test]
fn an_atomic_minimum_has_the_instructions_sign() {
    let declarations = "%to_shared = OpTypePointer Workgroup %uint\n%cell = OpVariable %to_shared Workgroup";
    for (op, expected) in [("SMin", minus(7)), ("UMin", 2)] {
        let body =
            format!("OpStore %cell %x\n%old = OpAtomic{op} %uint %cell %c1 %c0 %y\n%r = OpLoad %uint %cell");
        assert_eq!(result(declarations, &body, minus(7), 2), expected);
    }
}

#[test]
fn phis_that_swap_do_so_at_once_and_outlive_their_loop() {
    let body = "OpBranch %loop\n%loop = OpLabel\n%r = OpPhi %uint %c1 %entry %b %loop
        %b = OpPhi %uint %c2 %entry %r %loop\n%i = OpPhi %uint %c0 %entry %next %loop
        %next = OpIAdd %uint %i %c1\n%more = OpULessThan %bool %i %x
        OpLoopMerge %end %loop None\nOpBranchConditional %more %loop %end\n%end = OpLabel";
    assert_eq!([0, 1, 2, 3].map(|x| result("", body, x, 0)), [1, 2, 1, 2]);
}

#[test]
fn a_switch_branches_straight_to_its_loops_exit_and_continue_target() {
    // The turn `x` leaves the loop, the turn 1 is skipped, and each other adds 10.
    let body = "OpBranch %loop\n%loop = OpLabel\n%i = OpPhi %uint %c0 %entry %next %continue
        %sum = OpPhi %uint %c0 %entry %new %continue\nOpLoopMerge %end %continue None\nOpBranch %body
        %body = OpLabel\n%last = OpIEqual %bool %i %x\n%key = OpSelect %uint %last %c9 %i
        OpSelectionMerge %add None\nOpSwitch %key %add 9 %end 1 %continue
        %add = OpLabel\n%added = OpIAdd %uint %sum %c10\nOpBranch %continue
        %continue = OpLabel\n%new = OpPhi %uint %sum %body %added %add\n%next = OpIAdd %uint %i %c1\nOpBranch %loop
        %end = OpLabel\n%r = OpIAdd %uint %sum %i";
    assert_eq!([0, 1, 2, 4].map(|x| result("", body, x, 0)), [0, 11, 12, 34]);
}

#[test]
fn cases_fall_through_in_any_order_and_on_a_condition() {
    let body = "%falls = OpINotEqual %bool %y %c0\nOpSelectionMerge %end None\nOpSwitch %x %other 0 %last 1 %first 2 %other
        %last = OpLabel\n%a = OpPhi %uint %c1 %entry %c %other\nOpBranch %end
        %first = OpLabel\nOpBranchConditional %falls %other %end
        %other = OpLabel\n%b = OpPhi %uint %c2 %entry %c3 %first\n%c = OpIMul %uint %b %c10\nOpBranch %last
        %end = OpLabel\n%r = OpPhi %uint %a %last %c4 %first";
    let cases = [(0, 0), (1, 0), (1, 1), (2, 0), (3, 0)];
    assert_eq!(cases.map(|(x, y)| result("", body, x, y)), [1, 4, 30, 20, 20]);
}

#[test]
fn a_selection_with_one_target_can_be_left_early() {
    let body = "%t = OpIEqual %bool %x %y\nOpSelectionMerge %end None\nOpBranchConditional %t %a %a
        %a = OpLabel\n%sum = OpIAdd %uint %x %y\nOpBranchConditional %t %end %b\n%b = OpLabel\nOpBranch %end
        %end = OpLabel\n%p = OpPhi %uint %c1 %a %c10 %b\n%r = OpIMul %uint %p %sum";
    assert_eq!([result("", body, 2, 2), result("", body, 2, 3)], [4, 50]);
}

#[test]
fn workgroup_blocks_that_overlap_are_refused() {
    let one = "OpDecorate %pair Block\n%to_pair = OpTypePointer Workgroup %pair\n%a = OpVariable %to_pair Workgroup";
    right(&module(one, "OpReturn"), "", "");
    let two = module(&format!("{one}\n%b = OpVariable %to_pair Workgroup"), "OpReturn");
    assert!(refusal(&two, "").1.contains("share their memory"));
}

#[test]
fn a_killed_lane_leaves_loops_that_have_no_other_exit() {
    let body = "OpBranch %outer\n%outer = OpLabel\nOpLoopMerge %end %again None\nOpBranch %inner
        %inner = OpLabel\nOpLoopMerge %after %repeat None\nOpBranch %kill\n%kill = OpLabel\nOpKill
        %repeat = OpLabel\nOpBranch %inner\n%after = OpLabel\nOpUnreachable
        %again = OpLabel\nOpBranch %outer\n%end = OpLabel\nOpUnreachable";
    assert!(right(&module("", body), "", "").findings.actual.discarded[0]);
}

#[test]
fn a_demoted_lane_still_serves_derivatives_in_a_loop() {
    // `x` is not set, so the lanes differ.
    let first = bits(&module("", "OpStore %out %x\nOpReturn"), "")[0];
    let run = |inside: &str| {
        let body = format!(
            "%f = OpConvertUToF %float %x\n%other = OpINotEqual %bool %x %first\nOpBranch %loop
            %loop = OpLabel\nOpLoopMerge %end %next None\nOpBranch %body
            %body = OpLabel\nOpSelectionMerge %on None\nOpBranchConditional %other %demote %on
            %demote = OpLabel\n{inside}\nOpBranch %on\n%on = OpLabel\n%d = OpFwidth %float %f\nOpBranch %end
            %next = OpLabel\nOpBranch %loop\n%end = OpLabel\n%r = OpBitcast %uint %d\nOpStore %out %r\nOpReturn"
        );
        bits(&module(&format!("%first = OpConstant %uint {first}"), &body), "")[0]
    };
    assert_ne!(run(""), 0);
    assert_eq!(run("OpDemoteToHelperInvocation"), run(""));
}

#[test]
fn control_flow_that_is_not_structured_is_refused() {
    let test = "%t = OpIEqual %bool %x %y\n";
    for (body, cause) in [
        ("OpBranch %a\n%a = OpLabel\nOpBranch %a", "`%a` is not structured"),
        (
            "OpBranchConditional %t %a %b\n%a = OpLabel\nOpBranch %b\n%b = OpLabel\nOpReturn",
            "`%b` is not structured",
        ),
        (
            "OpSelectionMerge %c None\nOpSwitch %x %a 0 %b\n%a = OpLabel\nOpBranch %b\n%b = OpLabel\nOpBranch %a
            %c = OpLabel\nOpReturn",
            "is not structured",
        ),
        ("OpBranch %a\n%a = OpLabel\n%p = OpPhi %uint %x %a\nOpReturn", "no value for the way from `%entry`"),
        ("OpBranch %x", "`%x` must be a label"),
        ("OpStore %out %x", "must end with a branch"),
    ] {
        let (line, message) = refusal(&module("", &format!("{test}{body}")), "");
        assert!(message.contains(cause) && line.is_some(), "{body}: {message}");
    }
}

#[test]
fn a_computed_index_into_an_immense_uniform_is_refused() {
    let declarations =
        "%len = OpConstant %uint 4294967295\n%row = OpTypeArray %uint %c2\n%rows = OpTypeArray %row %len
        %to_rows = OpTypePointer Uniform %rows\n%to_uint = OpTypePointer Uniform %uint
        %table = OpVariable %to_rows Uniform";
    let body = "%at = OpAccessChain %to_uint %table %x %y\n%r = OpLoad %uint %at\nOpStore %out %r\nOpReturn";
    assert!(refusal(&module(declarations, body), "").1.contains("more than the limit"));
}

#[test]
fn deep_nesting_is_refused() {
    on_large_stack(|| {
        let open = |n| {
            format!(
                "OpSelectionMerge %end{n} None\nOpBranchConditional %t %in{n} %end{n}\n%in{n} = OpLabel\n"
            )
        };
        let close = |n| format!("OpBranch %end{n}\n%end{n} = OpLabel\n");
        let (opening, closing) =
            (String::from_iter((0..1000).map(open)), String::from_iter((0..1000).rev().map(close)));
        let body = format!("%t = OpIEqual %bool %x %y\n{opening}{closing}OpReturn");
        assert!(refusal(&module("", &body), "").1.contains("nested more than"));
    });
}
