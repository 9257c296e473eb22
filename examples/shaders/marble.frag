#version 330
// A ray-traced ball on a chequered floor, with a shadow and one reflection.

uniform vec2 resolution;
out vec4 color;

const vec3 CENTRE = vec3(0.0, 0.0, 3.0);
const vec3 SUN = normalize(vec3(-0.6, 0.7, -0.4));

struct Ray {
    vec3 origin, direction;
};

// The distance to the ball, which is negative for a miss.
float hitBall(Ray ray) {
    vec3 offset = ray.origin - CENTRE;
    float along = dot(offset, ray.direction);
    float gap = along * along - dot(offset, offset) + 1.0;
    return gap < 0.0 ? -1.0 : -along - sqrt(gap);
}

vec3 scenery(Ray ray) {
    vec3 sky = mix(vec3(0.95, 0.85, 0.75), vec3(0.15, 0.35, 0.8), sqrt(max(ray.direction.y, 0.0)));
    if (ray.direction.y >= 0.0) {
        return sky + pow(max(dot(ray.direction, SUN), 0.0), 60.0) * 3.0;
    }
    float range = -(ray.origin.y + 1.0) / ray.direction.y;
    vec3 ground = ray.origin + range * ray.direction;
    float square = mod(floor(ground.x) + floor(ground.z), 2.0);
    vec3 paint = mix(vec3(0.04, 0.2, 0.26), vec3(0.9, 0.85, 0.75), square);
    if (hitBall(Ray(ground, SUN)) > 0.0) {
        paint *= 0.3;
    }
    return mix(sky, paint, exp(-0.012 * range * range));
}

void main() {
    vec2 p = (2.0 * gl_FragCoord.xy - resolution) / resolution.y;
    Ray ray = Ray(vec3(0.3, 0.5, 0.0), normalize(vec3(p - vec2(0.17, 0.3), 1.7)));
    vec3 glow = vec3(0.0);
    float share = 1.0;
    float range = hitBall(ray);
    if (range > 0.0) {
        vec3 point = ray.origin + range * ray.direction;
        vec3 normal = point - CENTRE;
        share = 0.22 + 0.7 * pow(1.0 + dot(normal, ray.direction), 3.0);
        glow = vec3(0.75, 0.06, 0.04) * (0.12 + max(dot(normal, SUN), 0.0));
        ray = Ray(point, reflect(ray.direction, normal));
    }
    color = vec4(sqrt(glow + share * scenery(ray)), 1.0);
}
