//! Draws the exact deflection, its two limits, the lens's blend and its error.
//!
//!     cargo run --release --example plot_lens > docs/pictures/deflection.svg

use std::f64::consts::PI;

use kerr_render::lens::{CRITICAL_IMPACT, deflection, exact_deflection};
use kerr_render::output::plot::{BLUE, Figure, GREEN, ORANGE, Panel};

fn curve(y: impl Fn(f64) -> f64) -> impl Iterator<Item = [f64; 2]> {
    let places = (0..=730).map(|step| -4.0 + f64::from(step) / 100.0);
    places
        .map(move |x| [x, y(CRITICAL_IMPACT * (1.0 + 10f64.powf(x)))])
        .filter(|[_, y]| y.is_finite())
}

fn main() {
    let angles = Panel { place: [115.0, 100.0, 650.0, 650.0], x: [-4.0, 3.3], y: [-3.5, 1.2] };
    let errors = Panel { place: [905.0, 100.0, 650.0, 650.0], y: [-10.0, 10.0], ..angles };
    let exact = "stroke='#ccc' stroke-width='12'";
    let blend = format!("stroke='{BLUE}' stroke-width='3'");
    let [near, far] = [ORANGE, GREEN]
        .map(|color| format!("stroke='{color}' stroke-width='3' stroke-dasharray='10 7'"));
    let darwin =
        |b: f64| (216.0 * (7.0 - 4.0 * 3f64.sqrt()) / (b / CRITICAL_IMPACT - 1.0)).ln() - PI;

    let mut figure = Figure::new("The deflection of light by a black hole without spin");
    figure.line(&angles, curve(|b| exact_deflection(b).log10()), exact);
    figure.line(&angles, curve(|b| darwin(b).log10()), &near);
    figure.line(&angles, curve(|b| (4.0 / b).log10()), &far);
    figure.line(&angles, curve(|b| deflection(b).log10()), &blend);
    figure.line(&errors, curve(|b| 1e4 * (deflection(b) / exact_deflection(b) - 1.0)), &blend);
    figure.axes(&angles, "log (b / critical b − 1)", "log (deflection in radians)");
    figure.axes(&errors, "log (b / critical b − 1)", "the blend's error, in parts per 10,000");
    figure.legend(&[
        (exact, "exact"),
        (&near, "near limit"),
        (&far, "far limit"),
        (&blend, "blend"),
    ]);
    print!("{}", figure.finish());
}
