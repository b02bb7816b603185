//! The deflection lens, which is the cheap model for games: one bend of each ray, inside a sphere around a hole without
//! spin. Also the shaders that `kerr-render lens` writes.
//!
//! The fitted formula is checked against exact deflections by quadrature. The shaders are checked by a compiler, and
//! by comparing a browser's picture with the tracer's.

use kerr_render::lens::{CRITICAL_IMPACT, Lens, deflection, exact_deflection};
use kerr_render::trace::Fate;

use crate::compare::{Limit, Reference};
use crate::support::*;

#[test]
fn the_formula_is_within_a_thousandth_of_the_exact_deflection() {
    for [b, angle] in crate::geometry::DEFLECTIONS {
        assert!((exact_deflection(b) / angle - 1.0).abs() < 1e-7, "b = {b}");
    }
    let impacts = (0..=5000)
        .map(|step| CRITICAL_IMPACT * (1.0 + 1e-4 * 2e7f64.powf(f64::from(step) / 5000.0)));
    assert_within(
        "lens formula",
        impacts.map(|b| (deflection(b) / exact_deflection(b) - 1.0).abs()).fold(0.0, f64::max),
        1e-3,
    );
}

/// The angle in radians by which the lens bends each ray of the middle row, or `None` for a captured ray.
fn bending(settings: &str) -> Vec<Option<f32>> {
    let [lens, flat] = ["lens", "flat"].map(|tracer| {
        fates_of(&scene(&format!("render.tracer={tracer} render.height=1 {settings}")))
    });
    let angle = |pair: (&Fate, &Fate)| match pair {
        (Fate::Sky { direction: a, .. }, Fate::Sky { direction: b, .. }) => {
            let (a, b) = (nalgebra::Vector3::from(*a), nalgebra::Vector3::from(*b));
            Some(a.cross(&b).norm().atan2(a.dot(&b)))
        }
        _ => None,
    };
    lens.values().iter().zip(flat.values()).map(angle).collect()
}

/// A ray that passes the center at the distance d has the impact parameter d/(1 − d/radius).
#[test]
fn the_lens_bends_by_the_remapped_deflection_and_not_at_all_outside_its_sphere() {
    let radius = 40.0;
    for (col, angle) in bending("camera.projection=distant camera.field=100 render.width=1000")
        .into_iter()
        .enumerate()
    {
        let miss_distance = (col as f64 - 499.5).abs() / 10.0;
        assert_eq!(angle.is_none(), miss_distance < Lens { radius }.shadow_radius());
        if miss_distance > 5.0 {
            let wanted = if miss_distance < radius {
                exact_deflection(miss_distance / (1.0 - miss_distance / radius))
            } else {
                0.0
            };
            assert!(
                (f64::from(angle.unwrap()) - wanted).abs() < 1e-6 + 1e-3 * wanted,
                "{miss_distance}"
            );
        }
    }
}

#[test]
fn the_view_does_not_jump_as_the_camera_enters_the_sphere_or_anywhere_inside_it() {
    let around = |r: f64| {
        bending(&format!("camera.r={r} camera.projection=equirectangular render.width=3600"))
    };
    assert!(
        around(40.0001)
            .iter()
            .zip(around(39.9999))
            .all(|(a, b)| a.zip(b).is_none_or(|(a, b)| (a - b).abs() < 0.01))
    );
    let inside: Vec<f32> = around(15.0)[..1500].iter().map(|angle| angle.unwrap()).collect();
    assert!(
        inside[0] < 1e-3
            && inside.windows(2).all(|pair| (0.0..0.01).contains(&(pair[1] - pair[0])))
    );
}

#[test]
fn spin_and_a_disk_are_refused_and_an_edited_shader_is_kept() {
    let folder = ScratchFolder::new();
    folder.assert_refuses("check lens --set black_hole.spin=0.1", &["spin is outside the model"]);
    folder.assert_refuses("check lens --set disk.outer=20", &["disk is outside the model"]);
    folder.run_ok("lens -o out");
    folder.run_ok("lens -o out");
    assert_eq!(
        folder.list("out"),
        [
            "BlackHoleLens.shader",
            "README.md",
            "black_hole_lens.gdshader",
            "index.html",
            "lens.glsl"
        ]
    );
    folder.write("out/lens.glsl", "mine");
    folder.assert_refuses("lens -o out", &["lens.glsl"]);
}

#[test]
#[ignore = "needs Chromium"]
fn the_webgl_page_draws_the_same_picture_as_the_lens_tracer() {
    let folder = ScratchFolder::new();
    folder.run_ok("lens -o .");
    // The probe fixes the canvas's size, and puts its pixels into the page's title once they are drawn.
    let probe = "<style>canvas{width:320px;height:180px}</style><script>setTimeout(() => \
                 document.title = document.querySelector('canvas').toDataURL(), 3000)</script>";
    folder.write("probe.html", [folder.read("index.html"), probe.into()].concat());
    let root = if folder.run_tool("id", "-u").stdout.trim() == "0" { "--no-sandbox" } else { "" };
    for distance in [2.0, 0.6] {
        let quiet = "--disable-quic --no-first-run --disable-background-networking --disable-component-update --disable-sync";
        let address = format!(
            "file://{}#x=0&y=0&size=0.05&distance={distance}&fov=70",
            folder.path("probe.html").display()
        );
        let options = "--headless --use-angle=swiftshader --enable-unsafe-swiftshader --user-data-dir=profile --virtual-time-budget=20000";
        let page = folder
            .run_tool("chromium", &format!("{options} {quiet} {root} --dump-dom {address}"))
            .stdout;
        let encoded =
            page.split_once("data:image/png;base64,").unwrap().1.split_once('<').unwrap().0;
        let shown = image::load_from_memory(
            &base64::Engine::decode(&base64::prelude::BASE64_STANDARD, encoded).unwrap(),
        )
        .unwrap();

        // Both pictures are sRGB codes, and green has most of their luminance.
        let green = |codes: &[u8]| Vec::from_iter(codes.chunks(3).map(|rgb| f64::from(rgb[1])));
        let traced = |lens: &str| {
            let view = "sky.texture=milky-way sky.brightness=1 stars.catalog=none camera.theta=90 camera.fov=70 render.width=320";
            let scene = scene(&format!("{RAW_LIGHT} {view} {lens} camera.r={}", 40.0 * distance));
            green(&render_picture(&scene).to_srgb(false).unwrap())
        };
        let (what, shown) = ("the web page against the tracer", green(&shown.to_rgb8()));
        let (expected, control) =
            (traced("render.tracer=lens"), traced("render.tracer=lens lens.radius=30"));
        assert_within(what, rms(shown.iter().zip(&expected).map(|(a, b)| (a - b) / 255.0)), 0.015);
        // The shader has one ray per pixel, so only the tracer's shadow has an antialiased edge.
        Reference::new(expected, 320).assert_matches_scaled_down(
            4,
            what,
            &shown,
            Limit::SideBySide,
            &control,
        );
    }
}

#[test]
#[ignore = "needs glslangValidator"]
fn the_unity_shaders_hlsl_and_the_plain_glsl_compile() {
    let folder = ScratchFolder::new();
    folder.run_ok("lens -o .");
    let text = |name: &str| String::from_utf8(folder.read(name)).unwrap();
    // Stand-ins for the macros and variables that Unity declares, in modern HLSL.
    let unity = "#define samplerCUBE TextureCube\n#define texCUBE(sky, direction) sky.Sample(state, direction)\nSamplerState state;\n\
                 #define UNITY_VERTEX_INPUT_INSTANCE_ID uint id : SV_InstanceID;\n#define UNITY_VERTEX_OUTPUT_STEREO nointerpolation uint eye : TEXCOORD7;\n\
                 #define UNITY_SETUP_INSTANCE_ID(v) uint instance = v.id;\n#define UNITY_INITIALIZE_OUTPUT(type, v) v = (type)0;\n\
                 #define UNITY_INITIALIZE_VERTEX_OUTPUT_STEREO(v) v.eye = instance;\n\
                 #define UNITY_SETUP_STEREO_EYE_INDEX_POST_VERTEX(v) uint eye_index = v.eye;\n\
                 float4x4 unity_ObjectToWorld; float3 _WorldSpaceCameraPos;\n\
                 float4 UnityObjectToClipPos(float3 p) { return float4(p, 1); }\nhalf3 DecodeHDR(half4 data, half4 how) { return data.rgb * how.x; }";
    let program = text("BlackHoleLens.shader")
        .split_once("CGPROGRAM")
        .unwrap()
        .1
        .split_once("ENDCG")
        .unwrap()
        .0
        .to_owned();
    folder.write("lens.hlsl", program.replace("#include \"UnityCG.cginc\"", unity));
    for stage in ["vert", "frag"] {
        folder.run_tool(
            "glslangValidator",
            &format!("-D -V --auto-map-bindings -S {stage} -e {stage} lens.hlsl -o {stage}.spv"),
        );
        assert!(folder.read(&format!("{stage}.spv")).len() > 500);
    }
    let main = "in vec3 view; out vec4 color; void main() { color = black_hole_lens(vec3(0, 0, 2), view, 1.0, 0.05); }";
    folder.write("lens.frag", format!("#version 330\n{}\n{main}", text("lens.glsl")));
    folder.run_tool("glslangValidator", "lens.frag");
}
