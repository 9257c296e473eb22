// Stained glass from a Voronoi diagram, in Shadertoy's style: two nested loops that keep the nearest cells.

#define CELLS 4.5

vec2 hash(vec2 cell) {
    vec2 p = fract(cell * vec2(0.3183, 0.3679) + vec2(0.71, 0.113)) * 17.0;
    return fract(p.x * p.y * (p + p.yx * vec2(1.0, 2.0)));
}

void mainImage(out vec4 fragColor, in vec2 fragCoord) {
    vec2 p = CELLS * fragCoord / iResolution.y;
    vec2 home = floor(p);
    float nearest = 9.0, second = 9.0, hue = 0.0;
    for (int y = -1; y <= 1; y++) {
        for (int x = -1; x <= 1; x++) {
            vec2 cell = home + vec2(x, y);
            vec2 seed = hash(cell);
            float range = distance(p, cell + 0.15 + 0.7 * seed);
            second = min(second, max(range, nearest));
            if (range < nearest) {
                nearest = range;
                hue = seed.x;
            }
        }
    }
    vec3 glass = 0.55 + 0.45 * cos(6.2832 * (hue + 0.05 * iTime + vec3(0.0, 0.3, 0.6)));
    float lead = smoothstep(0.04, 0.13, second - nearest);
    fragColor = vec4(mix(vec3(0.05), glass * (1.25 - 0.75 * nearest), lead), 1.0);
}
