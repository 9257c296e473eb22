//! Control flow, variables, memory and the interface, in WGSL.

use expect_test::expect;

use crate::common::{as_read, bits, floats, on_large_stack, refusal, result_names, right};

/// A shader whose result is an integer expression in the input `n`.
fn with_main(declarations: &str, body: &str) -> String {
    format!(
        "{declarations}\n@fragment fn main(@location(0) @interpolate(flat) n: i32) -> @location(0) i32 {{\n{body}\n}}"
    )
}

fn assert_like(declarations: &str, body: &str, reference: impl Fn(i32) -> i32) {
    let source = with_main(declarations, body);
    for n in 0..7 {
        assert_eq!(bits(&source, &format!("n={n}")), [reference(n) as u32], "n = {n} in\n{source}");
    }
}

#[test]
fn a_return_leaves_every_loop_of_its_function() {
    let find = "fn find(product: i32) -> i32 {
        for (var i = 2; i < 4; i++) { for (var j = 1; j < 4; j++) { if i * j == product { return 10 * i + j; } } }
        return -1;
    }";
    let reference =
        |product| (2..4).flat_map(|i| (1..4).map(move |j| (i, j))).find(|(i, j)| i * j == product);
    let each = |product| reference(product).map_or(-1, |(i, j)| 10 * i + j);
    assert_like(find, "var sum = 0; for (var k = 0; k <= n; k++) { sum += find(k); } return sum;", |n| {
        (0..=n).map(each).sum()
    });
}

#[test]
fn a_continue_in_a_switch_runs_the_continuing_block() {
    let body = "var sum = 0; var i = 0;
        loop {
            switch i {
                case 1, 4: { continue; }
                default: { sum += 100; }
                case 2: { if n == 3 { break; } sum += 7; }
            }
            sum += 1;
            continuing { i++; break if i > n; }
        }
        return sum;";
    let step = |i, n| match i {
        1 | 4 => 0,
        2 if n == 3 => 1,
        2 => 8,
        _ => 101,
    };
    assert_like("", body, |n| (0..=n).map(|i| step(i, n)).sum());
}

#[test]
fn a_value_keeps_what_its_variable_held() {
    let body = "var v = vec2(n, 1); let old = v; v = v.yx;
        var sum = 0;
        let first = v.y;
        for (var i = 0; i < n; i++) { sum += first; v.y += 1; }
        return old.x * 1000 + v.x * 100 + sum;";
    assert_like("", body, |n| n * 1000 + 100 + n * n);
}

#[test]
fn a_product_keeps_its_factors_until_it_is_added() {
    assert_like(
        "",
        "var a = n; let product = a * 3; a += 1; let b = a * a; a = b + 1; return product + a;",
        |n| 3 * n + (n + 1).pow(2) + 1,
    );
}

#[test]
fn pointers_and_private_variables_pass_through_calls() {
    let declarations = "struct Cell { tag: i32, counts: array<vec2i, 3> }
        var<private> calls = 10;
        fn bump(count: ptr<function, vec2i>, by: i32) { var fresh: i32; fresh += by; (*count)[by % 2] += fresh; calls++; }";
    let body = "var cells: array<Cell, 2>;
        for (var i = 0; i < n; i++) { bump(&cells[i % 2].counts[i % 3], i); }
        let copy = cells[1];
        return calls * 100 + copy.counts[0].y * 10 + copy.counts[n % 3].y;";
    let reference = |n: i32| {
        let count = |slot| (0..n).filter(|i| i % 2 == 1 && i % 3 == slot).sum::<i32>();
        (10 + n) * 100 + count(0) * 10 + count(n % 3)
    };
    assert_like(declarations, body, reference);
}

#[test]
fn values_are_indexed_like_variables() {
    let body = "var m = mat2x2f(1, 2, 3, 4); m[n % 2][n / 4] = 9; let row = array(n, 2 * n, 3, 4, 5, 6, 7);
        return PRIMES[n] * 1000 + row[n] * 100 + vec3(4, 5, n)[n % 3] * 10 + i32(m[1].x);";
    let reference = |n: i32| {
        let at = n as usize;
        [2, 3, 5, 7, 11, 13, 17][at] * 1000
            + [n, 2 * n, 3, 4, 5, 6, 7][at] * 100
            + [4, 5, n][at % 3] * 10
            + if n == 1 || n == 3 { 9 } else { 3 }
    };
    assert_like("const PRIMES = array(2, 3, 5, 7, 11, 13, 17);", body, reference);
}

#[test]
fn memory_and_atomics_have_their_layout() {
    let declarations = "struct Item { flag: u32, place: vec3i, count: atomic<i32> }
        @group(0) @binding(0) var<storage, read_write> items: array<Item>;
        @group(0) @binding(1) var<storage, read_write> other: array<i32>;
        var<workgroup> tile: array<vec2i, 4>;";
    let body = "items[n].place = vec3(1, 2, 3); atomicStore(&items[n].count, 5); other[n * 8 + 5] = 9;
        let before = atomicSub(&items[n].count, 7); atomicMax(&items[n].count, -1);
        let swap = atomicCompareExchangeWeak(&items[n].count, -1, n);
        return items[n].place.y * 1000 + before * 100 + i32(swap.exchanged) * 10 + atomicLoad(&items[n].count);";
    assert_like(declarations, body, |n| 2510 + n);
    let compute = format!(
        "{declarations} @compute @workgroup_size(4) fn main(@builtin(local_invocation_index) i: u32) {{
            tile[i].y = items[i].place.z; workgroupBarrier(); other[i] = tile[3 - i].y + i32(arrayLength(&items)); }}"
    );
    expect![[r#"
        in i
            $1 = i << 1
            $2 = i << 3
            items.place.z = mem[$2 + 6]
            shared[$1 + 1] = items.place.z
            barrier
            $3 = 3 - i
            $4 = $3 << 1
            tile.y = shared[$4 + 1]
            items.length = ldc items.length
            $5 = tile.y + items.length
            mem[i + 16777216] = $5
            ret
    "#]]
    .assert_eq(&as_read(&compute));
}

#[test]
fn only_what_is_used_is_loaded_and_where_it_is_used() {
    let source = "struct Light { colour: vec4f, power: f32 }
        @group(0) @binding(0) var<uniform> lights: array<Light, 4>;
        @group(0) @binding(1) var image: texture_2d<f32>;
        @group(0) @binding(2) var linear: sampler;
        @fragment fn main(@location(0) uv: vec4f) -> @location(0) f32 {
            let light = lights[u32(uv.w)];
            var shade = textureSample(image, linear, uv.xy).g;
            if shade > 0.5 { shade *= light.colour.b; }
            if shade < 0.1 { discard; }
            return shade / light.power;
        }";
    expect![[r#"
        in uv.x: f32, uv.y: f32, uv.w: f32
            $1 = f2u uv.w
            $2 = umin $1, -256
            ($3, shade) = tex image, (uv.x, uv.y)
            if !fgt shade, 0.5 goto L1
            lights.colour.z = fldc lights.0.colour.z, $2
            shade = fmul shade, lights.colour.z
        L1:
            $4 = flt shade, 0.1
            discard $4
            lights.power = fldc lights.0.power, $2
            $5 = rcp lights.power
            color = fmul shade, $5
            ret color
    "#]]
    .assert_eq(&as_read(source));
}

#[test]
fn inputs_uniforms_and_results_are_named_by_component() {
    let source = "enable subgroups, f16; requires something_new;
        override gain = 2.0; override twice = gain * 2.0; override bias: f32;
        struct Scene { bones: array<mat2x2f, 3>, unused: vec2f }
        struct Vertex { @location(0) p: vec2f, @location(1) bone: u32, @location(2) idle: f32 }
        struct Varyings { @builtin(position) clip: vec4f, @location(0) fog: f32 }
        @group(0) @binding(0) var<uniform> scene: Scene;
        @vertex fn first(v: Vertex) -> Varyings { return Varyings(vec4(scene.bones[v.bone][1] * v.p, twice, bias), v.p.x); }
        @fragment fn second() -> @location(0) vec2f { return vec2(gain); }";
    let inputs =
        "p.x=3 p.y=4 bone=2 scene.bones[2][1].x=10 scene.bones.2.1.y=100 bias=0.5 idle=1 scene.unused.y=1";
    assert_eq!(floats(source, inputs), [30.0, 400.0, 4.0, 0.5, 3.0]);
    let first = right(source, "", "");
    assert_eq!(result_names(&first), ["clip.x", "clip.y", "clip.z", "clip.w", "fog"]);
    assert_eq!(first.source.read.entry_points, ["first", "second"]);
    for settings in ["entry=second", "stage=fragment"] {
        assert_eq!(result_names(&right(source, settings, "")), ["color.x", "color.y"]);
    }
    assert!(refusal(source, "entry=secnd").1.ends_with("did you mean `second`?"));
}

#[test]
fn every_texture_instruction_reads_back() {
    let source = "@group(0) @binding(0) var layers: texture_2d_array<f32>;
        @group(0) @binding(1) var shadow: texture_depth_2d;
        @group(0) @binding(2) var canvas: texture_storage_2d<rgba8unorm, write>;
        @group(0) @binding(3) var s: sampler;
        @group(0) @binding(4) var c: sampler_comparison;
        @fragment fn main(@builtin(position) p: vec4f) -> @location(0) vec4f {
            var v1 = array(p.x, p.y);
            textureStore(canvas, textureDimensions(layers, 1), textureLoad(layers, vec2i(p.xy), 1, 0));
            return textureSampleBias(layers, s, p.xy, 2, 0.5, vec2(1, -1)) + textureGather(1, layers, s, p.xy, 0)
                + textureSampleGrad(layers, s, p.xy, 0, dpdx(p.xy), fwidth(p.zw)) * v1[textureNumLevels(layers)]
                + textureSampleCompare(shadow, c, p.xy, p.z) * textureSampleLevel(shadow, s, p.xy, 1);
        }";
    for target in ["adreno", "gfx9"] {
        let settings = regscope_ir::settings::Settings::default().with("target", target);
        let output = right(source, &format!("target={target}"), "").code.output;
        for opcode in ["txs", "txq", "txf", "txb", "tg4", "txd", "tex", "txl", "ddx", "ddy"] {
            assert!(output.contains(&format!("{opcode} ")), "{opcode} in\n{output}");
        }
        let request = regscope_core::pipeline::Request { allocated: Some(&output), ..Default::default() };
        let checked = regscope_core::pipeline::compile_program(source, &settings, &request).unwrap();
        assert_eq!(checked.verdict(), regscope_core::Verdict::Ok);
    }
}

#[test]
fn instructions_point_at_their_source() {
    let source = with_main("fn twice(x: i32) -> i32 { return x << 1; }", "return twice(n) ^ 5;");
    let read = right(&source, "", "").source.read;
    let texts: Vec<&str> = read.instructions().map(|inst| &source[inst.span.bytes()]).collect();
    assert_eq!(texts, ["n", "x << 1", "twice(n) ^ 5", "return twice(n) ^ 5;"]);
}

#[test]
fn refusals_name_the_cause_and_the_line() {
    let cases = [
        ("", "let wide = i64(n);\nreturn i32(wide);"),
        ("enable f16;", "\nreturn i32(f16(n));"),
        ("enable subgroups;", "return subgroupAdd(n);"),
        ("enable wgpu_ray_query;", "var query: ray_query;\nrayQueryTerminate(&query); return n;"),
        ("", "return m;"),
        ("", "\n\nreturn n + 1.5f;"),
        ("", "var huge: array<i32, 100000>;\nreturn huge[n];"),
    ];
    let describe = |(declarations, body)| {
        let (line, message) = refusal(&with_main(declarations, body), "");
        format!("{}: {message}\n", line.unwrap_or(0))
    };
    expect![[r#"
        3: 64-bit types such as `i64` are not supported
        4: 16-bit types such as `f16` are not supported
        3: subgroup operations are not supported
        4: ray tracing operations are not supported
        3: no definition in scope for identifier: `m`: unknown identifier
        5: the shader is not valid: Operation Add can't work with `i32` and `f32`
        3: a value may have at most 65536 components
    "#]]
    .assert_eq(&cases.map(describe).concat());
}

#[test]
fn input_past_a_limit_is_refused() {
    on_large_stack(refuse_each_excess);
}

fn refuse_each_excess() {
    let calls = |body: fn(usize) -> String, count: usize| {
        let functions: String =
            (1..=count).map(|i| format!("fn f{i}(x: i32) -> i32 {{ return {}; }}\n", body(i - 1))).collect();
        with_main(
            &format!("fn f0(x: i32) -> i32 {{ return x + 1; }}\n{functions}"),
            &format!("return f{count}(n);"),
        )
    };
    let cases = [
        (calls(|i| format!("f{i}(f{i}(x))"), 40), "500000 instructions"),
        (calls(|i| format!("f{i}(x)"), 300), "more than 256 deep"),
        (calls(|i| format!("f{}(x)", i + 2), 50_000), "2048 declarations"),
        (with_main("", &format!("return {}n{};", "(".repeat(220), ")".repeat(220))), "about 200"),
        (with_main("", &format!("return n{};", " + n".repeat(100_000))), "more than 256 deep"),
        (with_main("", &format!("return vec2(n){}.x;", ".yx".repeat(100_000))), "more than 256 deep"),
        (
            with_main("", &format!("if n == 0 {{}}{} return n;", " else if n == 1 {}".repeat(100_000))),
            "more than 256 deep",
        ),
    ];
    for (source, cause) in cases {
        let (line, message) = refusal(&source, "");
        assert!(line.is_some() && message.contains(cause), "{message}");
    }
}
