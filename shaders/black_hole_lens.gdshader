// For Godot 4.2 or later. Put a ShaderMaterial with this shader on a SphereMesh: see README.md.
shader_type spatial;
// The far side is drawn, so that the camera can be inside the sphere.
render_mode unshaded, cull_front, fog_disabled;

// The same panorama as the PanoramaSkyMaterial's.
uniform sampler2D sky : source_color, filter_linear_mipmap_anisotropic, repeat_enable;
// The horizon's radius over the sphere's.
uniform float hole_size : hint_range(0.001, 0.3) = 0.05;
// The SphereMesh's own radius, before the node is scaled.
uniform float mesh_radius = 0.5;
// As the sky's energy multiplier.
uniform float energy = 1.0;
// As the Environment's Sky Rotation, in the degrees that the inspector shows.
uniform vec3 sky_rotation = vec3(0.0);

varying vec3 world;
varying vec4 sphere;

{{LENS}}
vec2 turned(vec2 point, float angle) {
    return vec2(cos(angle) * point.x - sin(angle) * point.y, sin(angle) * point.x + cos(angle) * point.y);
}

// Undoes the sky's rotation, whose Euler angles are in the order YXZ.
vec3 on_sky(vec3 direction) {
    vec3 angles = -radians(sky_rotation);
    direction.zx = turned(direction.zx, angles.y);
    direction.yz = turned(direction.yz, angles.x);
    direction.xy = turned(direction.xy, angles.z);
    return direction;
}

void vertex() {
    world = (MODEL_MATRIX * vec4(VERTEX, 1.0)).xyz;
    // The lens ends just inside the mesh's flat faces.
    sphere = vec4(MODEL_MATRIX[3].xyz, 0.99 * mesh_radius * length(MODEL_MATRIX[0].xyz));
}

void fragment() {
    vec3 camera = INV_VIEW_MATRIX[3].xyz;
    vec4 bent = black_hole_lens(camera - sphere.xyz, normalize(world - camera), sphere.w, hole_size * sphere.w);
    bent.xyz = on_sky(bent.xyz);
    vec2 uv = vec2(atan(bent.x, -bent.z) / TAU, acos(clamp(bent.y, -1.0, 1.0)) / PI);
    // The longitude jumps by a whole turn at the panorama's seam, and its slopes must not.
    vec2 across = dFdx(uv);
    vec2 down = dFdy(uv);
    ALBEDO = textureGrad(sky, uv, across - round(across), down - round(down)).rgb * energy * bent.w;
}
