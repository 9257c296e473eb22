//! SPIR-V: the flavours of its producers, its text form, and damaged modules.

use regscope_core::Verdict;
use regscope_core::pipeline::Request;
use regscope_ir::Opcode;
use regscope_ir::settings::Settings;
use regscope_shader::spirv::disassemble;

use crate::common::{bits, floats, refusal, result_names, right};

const COMBINED: &str = include_str!("../spirv/combined.spvasm");
const HLSL: &str = include_str!("../spirv/hlsl.spvasm");
const RESOURCES: &str = include_str!("../spirv/resources.spvasm");
const RETURN_IN_SWITCH: &str = include_str!("../spirv/return_in_switch_in_loop.spvasm");

#[test]
fn combined_samplers_loose_uniforms_and_specialisation_defaults() {
    let results = floats(COMBINED, "gain=9 weights[2]=0.25");
    assert_eq!(results[..3], [3.0, 0.25, f32::from_bits(0x300)]);
    let compilation = right(COMBINED, "", "");
    assert_eq!(result_names(&compilation), ["color.x", "color.y", "color.z", "color.w"]);
    assert!(compilation.code.output.contains("txb image, "), "{}", compilation.code.output);
}

#[test]
fn modules_from_glslang_and_its_optimiser() {
    let smod = include_str!("../spirv/smod_large.spvasm");
    for (source, inputs, expected) in [
        (include_str!("../spirv/shared_default.spvasm"), "n=0", &[10][..]),
        (include_str!("../spirv/default_falls_through.spvasm"), "n=0", &[11]),
        (RETURN_IN_SWITCH, "n=0", &[5]),
        (smod, "x=1500000000 y=2000000000", &[1_500_000_000]),
        (include_str!("../spirv/select_struct.spvasm"), "i=0", &[3]),
        (include_str!("../spirv/select_struct.spvasm"), "i=1", &[1]),
        (include_str!("../spirv/pointer_phi.spvasm"), "i=3", &[7]),
    ] {
        assert_eq!(bits(source, inputs), expected, "{source}");
    }
    for (source, inputs, expected) in [
        (include_str!("../spirv/unordered_less.spvasm"), "x=0x7fc00000 y=1.0", &[1.0][..]),
        (include_str!("../spirv/uniform_default.spvasm"), "", &[3.0]),
        (include_str!("../spirv/uniform_default.spvasm"), "k=4", &[4.0]),
        (include_str!("../spirv/outer_product.spvasm"), "x.x=2 x.y=3 x.z=5", &[10.0, 15.0]),
        (include_str!("../spirv/uniform_bool.spvasm"), "b=0", &[0.0]),
        (include_str!("../spirv/uniform_bool.spvasm"), "b=1", &[1.0]),
    ] {
        assert_eq!(floats(source, inputs), expected, "{source}");
    }
}

#[test]
fn one_texture_is_sampled_with_and_without_a_comparison() {
    let read = right(include_str!("../spirv/depth_two_ways.spvasm"), "", "").source.read;
    let samples = read.instructions().filter(|inst| inst.op.opcode() == Some(Opcode::Tex));
    assert_eq!(samples.map(|inst| inst.args.len()).collect::<Vec<_>>(), [2, 3]);
}

#[test]
fn a_least_level_is_an_operand() {
    let operands = |source: &str| {
        let read = right(source, "", "").source.read;
        read.instructions().find(|inst| inst.op.opcode() == Some(Opcode::Txb)).unwrap().args.len()
    };
    let clamped = COMBINED.replace("Bias %float_tiny", "Bias|MinLod %float_tiny %float_tiny");
    assert_eq!([operands(COMBINED), operands(&clamped)], [3, 4]);
}

#[test]
fn push_constant_arrays_and_image_atomics() {
    assert_eq!(bits(RESOURCES, "i=2 push.steps[2]=7")[0], 7);
    let read = right(RESOURCES, "", "").source.read;
    let count = |opcode| read.instructions().filter(|inst| inst.op.opcode() == Some(opcode)).count();
    // Only one of the two atomics has its result used.
    assert_eq!([Opcode::Txa, Opcode::Txf, Opcode::Tg4].map(count), [2, 1, 4]);
}

#[test]
fn a_variable_that_the_entry_point_does_not_list_is_still_an_input() {
    assert_eq!(
        floats(&HLSL.replace("%mode %target %globals", "%target"), "MODE=1 surface.bias=100")[0],
        111.0
    );
}

#[test]
fn instructions_point_at_their_line() {
    let read = right(COMBINED, "", "").source.read;
    let texts: Vec<&str> = read.instructions().map(|inst| &COMBINED[inst.span.bytes()]).collect();
    assert!(texts.contains(&"%14 = OpExtInst %float %glsl Sqrt %13"), "{texts:?}");
}

#[test]
fn modules_from_hlsl() {
    for (mode, expected, is_discarded) in
        [(0, 100.0, false), (1, 111.0, false), (2, 101.0, false), (3, 1.0, true)]
    {
        let inputs = format!("MODE={mode} surface.bias=100 surface.turn[1].x=7");
        assert_eq!(floats(HLSL, &inputs), [expected, 7.0]);
        assert_eq!(right(HLSL, "", &inputs).findings.actual.discarded[0], is_discarded);
    }
    assert_eq!(result_names(&right(HLSL, "entry=PSMain", "")), ["SV_Target.x", "SV_Target.y"]);
}

#[test]
fn functions_that_give_a_result_through_a_pointer() {
    let with = |code: &str| {
        let declarations = "%ptr_int = OpTypePointer Function %int\n%ptr_float = OpTypePointer Function %float\n%procedure =";
        let locals = "%10 = OpLabel\n%e = OpVariable %ptr_int Function\n%w = OpVariable %ptr_float Function";
        let source = COMBINED.replacen("%procedure =", declarations, 1).replace("%10 = OpLabel", locals);
        source.replace("%14 = OpExtInst %float %glsl Sqrt %13", code)
    };
    let modf =
        with("%a = OpExtInst %float %glsl Modf %13 %w\n%b = OpLoad %float %w\n%14 = OpFMul %float %a %b");
    assert_eq!(floats(&modf, "gain=-6.25")[0], 1.5);
    let frexp = with(
        "%a = OpExtInst %float %glsl Frexp %13 %e\n%b = OpLoad %int %e\n%c = OpConvertSToF %float %b\n%14 = OpFAdd %float %a %c",
    );
    assert_eq!(["gain=-6", "gain=0"].map(|input| floats(&frexp, input)[0]), [2.25, 0.0]);
}

#[test]
fn mistakes_are_named_with_their_line() {
    let line_of =
        |text: &str| COMBINED.lines().position(|line| line.contains(text)).map(|index| index as u32 + 1);
    for (old, new, cause) in [
        ("OpLoad %float %gain", "OpLaod %float %gain", "did you mean `OpLoad`?"),
        ("OpLoad %float %gain", "OpLoad %float %grain", "`%grain` is never defined"),
        ("OpLoad %float %gain", "OpLoad %float", "needs more operands"),
        ("OpLoad %float %gain", "OpSizeOf %int %gain", "`OpSizeOf` is not supported"),
        ("OpLoad %float %gain", "OpGroupNonUniformElect %bool %taps", "subgroup operations such as"),
        ("OpLoad %float %gain", "OpLoad %int %gain", "the result of this is no `%int`"),
        ("OpLoad %float %gain", "OpFNegate %float %16", "`%16` must be a value or a pointer, defined before"),
        (
            "Pointer UniformConstant %floats",
            "Pointer PhysicalStorageBuffer %floats",
            "as a storage buffer instead",
        ),
        ("Sqrt %13", "Sqrt %taps", "`%taps` must be a float"),
        ("EntryPoint Fragment", "EntryPoint RayGenerationKHR", "shaders are not supported"),
    ] {
        let (line, message) = refusal(&COMBINED.replace(old, new), "");
        assert!(message.contains(cause), "{new}: {message}");
        assert_eq!(line, line_of(old), "{new}");
    }
}

#[test]
fn a_binary_is_read_in_either_byte_order_and_refused_when_cut_off() {
    let words = [0x0723_0203u32, 0x0001_0300, 0, 3, 0, 0x0003_0016, 1, 32, 0x0004_002b, 1, 2, 0xbfc0_0000];
    let expected =
        "; SPIR-V\n; Version: 1.3\n%float = OpTypeFloat 32\n%float_n1_5 = OpConstant %float -1.5\n";
    assert_eq!(disassemble(words.map(u32::to_be_bytes).as_flattened()).unwrap(), expected);
    let bytes = words.map(u32::to_le_bytes).concat();
    assert_eq!(disassemble(&bytes).unwrap(), expected);
    for len in [7, 16, 44, 47] {
        assert!(disassemble(&bytes[..len]).unwrap_err().message.contains("cut off"));
    }
}

#[test]
fn damaged_modules_are_refused_or_compile_right() {
    let (mut rng, mut accepted) = (fastrand::Rng::with_seed(1), 0);
    let settings = Settings::default().with("language", "spirv");
    for source in [COMBINED, HLSL, RESOURCES, RETURN_IN_SWITCH].repeat(250) {
        let mut words: Vec<&str> = source.split_inclusive([' ', '\n']).collect();
        let at = rng.usize(..words.len());
        let is_alike = |word: &&str| word.chars().next() == words[at].chars().next();
        let alike: Vec<&str> = words.iter().copied().filter(is_alike).collect();
        words[at] = alike[rng.usize(..alike.len())];
        let source = words.concat();
        match regscope_core::pipeline::compile_program(&source, &settings, &Request::default()) {
            // The damage may have made a loop endless.
            Ok(compilation) => {
                assert_eq!(compilation.verdict(), Verdict::Ok, "{source}");
                accepted += 1;
            }
            // The page cannot catch a panic.
            Err(error) => assert!(!error.message.starts_with("naga cannot read"), "{error}\n{source}"),
        }
    }
    assert!((100..900).contains(&accepted), "{accepted}");
}
