//! Exports [the deflection lens](crate::lens), a cheap formula for the bending of light by a black hole without spin,
//! as shaders for game engines.
//!
//! The templates are in `shaders/`. Each includes the one function in `shaders/lens.glsl`, whose coefficients are
//! filled in from the Rust code, so that the two cannot disagree. The deflection is x (P(x) − L(x) ln(1 − x)), where x
//! is the critical impact parameter (under which a ray is captured) over the ray's, P is `POLYNOMIAL`, and L is
//! `LOGARITHM`.

use base64::prelude::{BASE64_STANDARD, Engine};

use crate::assets::MILKY_WAY_JPEG;
use crate::lens::{CRITICAL_IMPACT, LOGARITHM, POLYNOMIAL};

/// Returns the name and the text of each file: a README, shaders for Unity and for Godot, a web page that demonstrates
/// the lens, and the plain GLSL function.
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

/// Writes a polynomial in `x` as source code in Horner's form. The coefficients start with the constant term.
fn horner(coefficients: &[f64]) -> String {
    match coefficients {
        [first, last] => format!("{first:?} + x * {last:?}"),
        [first, rest @ ..] => format!("{first:?} + x * ({})", horner(rest)),
        [] => "0.0".into(),
    }
}
