// A Julia set, coloured by how soon each point escapes. Neighbouring pixels leave the loop at different times.

@group(0) @binding(0) var<uniform> resolution: vec2f;

const STEPS = 48;
const SEED = vec2f(-0.78, 0.2);

fn palette(t: f32) -> vec3f {
    return 0.5 + 0.5 * cos(6.2832 * (t + vec3f(0.5, 0.6, 0.7)));
}

@fragment
fn main(@builtin(position) position: vec4f) -> @location(0) vec4f {
    let p = (2.0 * position.xy - resolution) / resolution.y;
    var z = 0.9 * vec2f(p.x + p.y, p.y - p.x);
    for (var step = 0; step < STEPS; step++) {
        z = vec2f(z.x * z.x - z.y * z.y, 2.0 * z.x * z.y) + SEED;
        let size = dot(z, z);
        if size > 64.0 {
            let escape = (f32(step) + 3.0 - log2(log2(size))) / f32(STEPS);
            return vec4f(palette(escape) * min(0.1 + 7.0 * escape, 1.0), 1.0);
        }
    }
    return vec4f(0.03, 0.02, 0.08, 1.0);
}
