// A black hole without spin, as one bend of each view ray. From kerr-render (MIT OR Apache-2.0).

// The deflection in radians, for x = (critical impact parameter) / (impact parameter), from 0 to 1.
// It is within 0.1% of general relativity's.
float black_hole_deflection(float x) {
    float polynomial = {{POLYNOMIAL}};
    return x * (polynomial - ({{LOGARITHM}}) * log(max(1.0 - x, 1e-7)));
}

// That x for a line that passes the center at the distance d. The impact parameter is taken as
// d / (1 - d / radius), so that the bending falls to zero at the sphere's edge.
float black_hole_closeness(float d, float radius, float horizon) {
    return clamp(0.5 * {{CRITICAL_IMPACT}} * horizon * (1.0 / d - 1.0 / radius), 0.0, 1.0);
}

// eye:     the camera's position, less the sphere's center. It may be inside the sphere.
// view:    the unit direction of the view ray.
// radius:  the sphere's radius.
// horizon: the hole's Schwarzschild radius, in the same units.
// Returns the direction in which to look up the sky, with w = 0 where the ray is captured, else 1.
vec4 black_hole_lens(vec3 eye, vec3 view, float radius, float horizon) {
    float start = dot(eye, view);
    vec3 nearest = eye - start * view;
    float miss = max(length(nearest), 1e-6 * radius);
    float range = max(length(eye), miss);
    float x = black_hole_closeness(miss, radius, horizon);
    float x_eye = black_hole_closeness(range, radius, horizon);

    // From inside the sphere, some of the bending is behind the camera.
    float far_side = 0.5 * black_hole_deflection(x_eye) * miss / (range + abs(start));
    float angle = start < 0.0 ? black_hole_deflection(x) - far_side : far_side;
    float escapes = (start < 0.0 ? x : x_eye) < 1.0 ? 1.0 : 0.0;

    // A turn toward the center, about the axis at right angles to the ray and the sphere's normal.
    return vec4(view * cos(angle) - nearest * (sin(angle) / miss), escapes);
}
