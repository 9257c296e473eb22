#version 330
#! target=gfx9
// GCN interpolates its inputs through M0. Set m0=physical, and every copy into it stays.
in vec2 uv;
flat in float brightness;
out vec4 color;

void main() {
    color = vec4(uv * brightness, 0.5, 1.0);
}
