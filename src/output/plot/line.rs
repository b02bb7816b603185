//! The figure of an accretion disk's spectral line, as Doppler and gravitational shifts broaden it: flux against the
//! shift g.

use super::figure::{BLUE, Figure, INK, Panel, Style};
use crate::line::LineProfile;

const OBSERVED: Style = Style::line(BLUE, 3.5).filled(0.12);
const EMITTED: Style = Style::line(INK, 1.5).dashed();

/// Returns the SVG figure of an emission line's profile, whose bins are pairs of g and the flux per unit g. A dashed
/// line marks g = 1, the emitted energy.
pub fn line_profile(LineProfile { bins }: &LineProfile, title: &str) -> String {
    let peak = bins.iter().map(|[_, flux]| *flux).fold(0.0, f64::max);
    let [low, high] = [f64::min, f64::max].map(|pick| bins.iter().map(|[g, _]| *g).fold(1.0, pick));
    let panel = Panel {
        // Left, top, width and height, in a figure of 1600 × 900.
        rect: [130.0, 90.0, 1400.0, 660.0],
        x: [(low - 0.05).max(0.0), high + 0.05],
        y: [0.0, 1.08 * peak],
    };
    // Average the bins in fours. That is still finer than the curve's stroke, and far less noisy.
    let means = bins.chunks(4).map(|bins| {
        [0, 1].map(|axis| bins.iter().map(|bin| bin[axis]).sum::<f64>() / bins.len() as f64)
    });
    let points = bins.first().copied().into_iter().chain(means).chain(bins.last().copied());

    let mut figure = Figure::new(title);
    figure.curve(&panel, points, OBSERVED);
    figure.curve(&panel, [[1.0, 0.0], [1.0, 2.0 * peak]], EMITTED);
    figure.axes(&panel, "g = observed energy / emitted energy", "flux per unit g");
    figure.legend(&[(OBSERVED, "the line as it is seen"), (EMITTED, "the line as it is emitted")]);
    figure.finish()
}
