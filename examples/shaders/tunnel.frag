// A tunnel in WebGL 1's style. Its three texture samples and their square roots need waits: switch a
// hazard rule off, and the picture breaks.
precision mediump float;

uniform vec2 resolution;
uniform float time;
uniform sampler2D wall;

void main() {
    vec2 p = (2.0 * gl_FragCoord.xy - resolution) / resolution.y - vec2(0.15, 0.1);
    float radius = length(p);
    float depth = 0.6 / (radius + 0.1) + 0.3 * time;
    float angle = atan(p.y, p.x) + 0.7 * depth;

    vec3 light = vec3(0.0);
    for (int layer = 0; layer < 3; layer++) {
        float twist = angle + 0.12 * float(layer);
        light += sqrt(texture2D(wall, vec2(depth, 0.5 * sin(3.0 * twist))).rgb);
    }
    float ribs = smoothstep(-0.9, -0.3, cos(16.0 * depth)) * smoothstep(-1.0, -0.7, cos(8.0 * angle));
    vec3 tiles = mix(vec3(0.05, 0.3, 0.6), vec3(0.5, 1.0, 0.9), light.g / 3.0) + 0.1 * light.r * light.b;
    vec3 colour = tiles * (0.15 + 0.85 * ribs) * smoothstep(0.05, 1.1, radius);
    gl_FragColor = vec4(colour + vec3(1.0, 0.7, 0.4) * exp(-6.0 * radius) * 1.5, 1.0);
}
