//! The deflection lens as files for game engines. All hold the one function of `shaders/lens.glsl`.

use base64::prelude::{BASE64_STANDARD, Engine};

use crate::assets::MILKY_WAY_JPEG;
use crate::lens::{CRITICAL_IMPACT, LOGARITHM, POLYNOMIAL};

/// The names and texts of the files.
pub fn lens_shaders() -> Vec<(&'static str, String)> {
    let glsl = include_str!("../../shaders/lens.glsl")
        .replace("{{CRITICAL_IMPACT}}", &format!("{CRITICAL_IMPACT:.7}"))
        .replace("{{POLYNOMIAL}}", &horner(&POLYNOMIAL))
        .replace("{{LOGARITHM}}", &horner(&LOGARITHM));
    let hlsl = glsl.replace("vec3", "float3").replace("vec4", "float4");
    let page = include_str!("../../shaders/index.html").replace("{{LENS}}", &glsl);
    vec![
        ("README.md", include_str!("../../shaders/README.md").into()),
        (
            "BlackHoleLens.shader",
            include_str!("../../shaders/BlackHoleLens.shader").replace("{{LENS}}", &hlsl),
        ),
        (
            "black_hole_lens.gdshader",
            include_str!("../../shaders/black_hole_lens.gdshader").replace("{{LENS}}", &glsl),
        ),
        ("index.html", page.replace("{{MILKY_WAY}}", &BASE64_STANDARD.encode(MILKY_WAY_JPEG))),
        ("lens.glsl", glsl),
    ]
}

/// A polynomial in x, as source code.
fn horner(coefficients: &[f64]) -> String {
    match coefficients {
        [first, last] => format!("{first:?} + x * {last:?}"),
        [first, rest @ ..] => format!("{first:?} + x * ({})", horner(rest)),
        [] => "0.0".into(),
    }
}
