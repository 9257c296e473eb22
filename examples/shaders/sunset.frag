// A sunset over water, in Shadertoy's style. The sky is drawn twice: once mirrored in the waves.

vec3 sky(vec2 p) {
    vec3 colour = mix(vec3(1.0, 0.55, 0.25), vec3(0.13, 0.1, 0.38), smoothstep(0.0, 0.75, p.y));
    float toSun = length(p - vec2(0.2, 0.27));
    colour += vec3(1.0, 0.4, 0.2) * 0.6 * exp(-3.0 * toSun);
    colour = mix(colour, vec3(1.0, 0.95, 0.7), 1.0 - smoothstep(0.19, 0.21, toSun));

    for (int ridge = 0; ridge < 2; ridge++) {
        float k = float(ridge);
        float height = 0.1 - 0.07 * k - 0.2 * p.x
            + 0.05 * sin(5.0 * p.x + 4.0 * k) + 0.02 * sin(17.0 * p.x + k);
        vec3 rock = mix(vec3(0.45, 0.18, 0.32), vec3(0.16, 0.07, 0.2), k);
        colour = mix(rock, colour, smoothstep(-0.01, 0.01, p.y - height));
    }
    return colour;
}

void mainImage(out vec4 fragColor, in vec2 fragCoord) {
    vec2 p = (2.0 * fragCoord - iResolution.xy) / iResolution.y + vec2(0.0, 0.2);
    vec3 tint = vec3(1.0);
    if (p.y < 0.0) {
        float depth = -p.y;
        float wave = sin(7.0 / (depth + 0.12) + 2.0 * sin(4.0 * p.x) + 2.0 * iTime);
        p = vec2(p.x + 0.12 * depth * wave, depth * (0.8 + 0.12 * wave));
        tint = vec3(0.9, 0.78, 0.85) * (1.0 - 0.5 * depth);
    }
    fragColor = vec4(sky(p) * tint, 1.0);
}
