//! The figure that compares [the deflection lens](crate::lens), an approximate formula for the bending of light by a
//! hole without spin, with the exact angle. Both are functions of the impact parameter b, in units of the hole's mass.

use std::f64::consts::PI;

use super::figure::{BLUE, Figure, GREEN, ORANGE, Panel, Style};
use crate::lens::{self, CRITICAL_IMPACT, exact_deflection};

const EXACT: Style = Style::line("#ccc", 12.0);
const NEAR: Style = Style::line(ORANGE, 3.0).dashed();
const FAR: Style = Style::line(GREEN, 3.0).dashed();
const BLEND: Style = Style::line(BLUE, 3.0);

/// Returns an SVG figure with two panels. One has the exact deflection angle, its strong-field and weak-field limits,
/// and the lens's blend of those. The other has the blend's relative error.
pub fn deflection() -> String {
    // `rect` is the left, top, width and height in a figure of 1600 × 900, and `x` and `y` are the data's ranges.
    let angles = Panel { rect: [115.0, 100.0, 650.0, 650.0], x: [-4.0, 3.3], y: [-3.5, 1.2] };
    let errors = Panel { rect: [905.0, 100.0, 650.0, 650.0], y: [-10.0, 10.0], ..angles };
    // Darwin's strong-field limit, for a ray that passes just outside the photon sphere. The weak-field limit is 4/b.
    let darwin =
        |b: f64| (216.0 * (7.0 - 4.0 * 3f64.sqrt()) / (b / CRITICAL_IMPACT - 1.0)).ln() - PI;
    let error = |b: f64| lens::deflection(b) / exact_deflection(b) - 1.0;

    let mut figure = Figure::new("The deflection of light by a black hole without spin");
    figure.curve(&angles, sample_over_b(|b| exact_deflection(b).log10()), EXACT);
    figure.curve(&angles, sample_over_b(|b| darwin(b).log10()), NEAR);
    figure.curve(&angles, sample_over_b(|b| (4.0 / b).log10()), FAR);
    figure.curve(&angles, sample_over_b(|b| lens::deflection(b).log10()), BLEND);
    figure.curve(&errors, sample_over_b(|b| 1e4 * error(b)), BLEND);
    figure.axes(&angles, "log (b / critical b − 1)", "log (deflection in radians)");
    figure.axes(&errors, "log (b / critical b − 1)", "the blend's error, in parts per 10,000");
    figure.legend(&[(EXACT, "exact"), (NEAR, "near limit"), (FAR, "far limit"), (BLEND, "blend")]);
    figure.finish()
}

/// Samples a function of b as points whose x is log₁₀(b/b_c − 1), from −4 to 3.3, where b_c is the critical impact
/// parameter, under which a ray is captured. Points that are not finite are left out.
fn sample_over_b(y: impl Fn(f64) -> f64) -> impl Iterator<Item = [f64; 2]> {
    let xs = (0..=730).map(|step| -4.0 + f64::from(step) / 100.0);
    let points = xs.map(move |x| [x, y(CRITICAL_IMPACT * (1.0 + 10f64.powf(x)))]);
    points.filter(|[_, y]| y.is_finite())
}
