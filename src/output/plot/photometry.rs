//! The figures of an astronomical source's total flux and polarization: against time (a light curve), and against
//! frequency (a spectrum). [`Totals`] has the Stokes parameters I, Q, U and V in janskys, and the image's centroid in
//! M, the hole's mass as a unit of length and time. A panel's rectangle is `[left, top, width, height]` in a figure of
//! 1600 × 900 units.

use super::figure::{BLUE, Figure, GREEN, ORANGE, Panel, Style, si_prefixed};
use crate::render::Totals;

const LINE: Style = Style::line(BLUE, 3.5);
/// Highlights the start of each curve, so that a loop shows its direction.
const START: Style = Style::line(ORANGE, 5.0);
const CIRCULAR: Style = Style::line(GREEN, 3.5);
/// A spectrum leaves out the points whose flux is under this fraction of its peak.
const FAINTEST: f64 = 1e-6;

/// Returns the SVG figure of a light curve, given rows of a time in M and the source's totals at that time. Its panels
/// are the flux, the track of the centroid, and for linearly polarized light the loop in the Q–U plane.
pub fn light_curve(rows: &[(f64, Totals)], title: &str) -> String {
    let greatest = |magnitude: fn(&[f64; 4]) -> f64| {
        rows.iter().map(|(_, totals)| magnitude(&totals.stokes)).fold(0.0, f64::max)
    };
    let (max_linear_flux, (unit, unit_name)) =
        (greatest(|[_, q, u, _]| q.hypot(*u)), si_prefixed(greatest(|stokes| stokes[0]), "Jy"));
    let mut figure = Figure::new(title);
    // Draws one panel. A track is a path in a plane: it has equal scales, and its panel includes the origin.
    let mut draw = |rect: [f64; 4],
                    is_track: bool,
                    point: &dyn Fn(f64, &Totals) -> [f64; 2],
                    [x, y]: [&str; 2]| {
        let points = Vec::from_iter(rows.iter().map(|(time, totals)| point(*time, totals)));
        let origin =
            [if is_track { 0.0 } else { rows.first().map_or(0.0, |(time, _)| *time) }, 0.0];
        let panel = Panel::around(rect, &[&points[..], &[origin]].concat());
        let panel = if is_track { panel.with_equal_scales() } else { panel };
        figure.curve(&panel, points.iter().copied(), LINE);
        figure.curve(&panel, points.iter().copied().take(2.max(points.len() / 24)), START);
        figure.axes(&panel, x, y);
    };
    let side = if max_linear_flux > 0.0 { 290.0 } else { 660.0 };
    let [against_time, as_track] = [false, true];
    draw(
        [120.0, 90.0, 1290.0 - side, 660.0],
        against_time,
        &|time, totals| [time, totals.stokes[0] / unit],
        ["time (M)", &format!("flux ({unit_name})")],
    );
    draw(
        [1540.0 - side, 90.0, side, side],
        as_track,
        &|_, totals| totals.centroid,
        ["centroid's x (M)", "y (M)"],
    );
    if max_linear_flux > 0.0 {
        let (unit, unit_name) = si_prefixed(max_linear_flux, "Jy");
        let point = |_, &Totals { stokes: [_, q, u, _], .. }: &Totals| [q / unit, u / unit];
        draw(
            [1540.0 - side, 750.0 - side, side, side],
            as_track,
            &point,
            [&format!("Q ({unit_name})"), &format!("U ({unit_name})")],
        );
    }
    figure.legend(&[(START, "the start")]);
    figure.finish()
}

/// Returns the SVG figure of a spectrum, given rows of a frequency in hertz and the source's totals at that frequency.
/// For polarized light, a second panel has the degrees of linear and of circular polarization.
pub fn spectrum(rows: &[(f64, Totals)], title: &str) -> String {
    let peak = rows.iter().map(|(_, totals)| totals.stokes[0]).fold(0.0, f64::max);
    let against_frequency = |value: fn(&Totals) -> f64| {
        let bright_enough = rows.iter().filter(|(_, totals)| totals.stokes[0] > FAINTEST * peak);
        Vec::from_iter(bright_enough.map(|(frequency, totals)| [frequency.log10(), value(totals)]))
    };
    // `linear().0` is the fraction of the flux that is linearly polarized.
    let (flux, linear) = (
        against_frequency(|totals| totals.stokes[0].log10()),
        against_frequency(|totals| 100.0 * totals.linear().0),
    );
    let is_polarized = linear.iter().any(|[_, degree]| *degree > 0.0);
    let (mut figure, x_name) = (Figure::new(title), "log₁₀ of the frequency (Hz)");
    let panel =
        Panel::around([120.0, 90.0, if is_polarized { 760.0 } else { 1420.0 }, 660.0], &flux);
    figure.curve(&panel, flux, LINE);
    figure.axes(&panel, x_name, "log₁₀ of the flux (Jy)");
    if is_polarized {
        let circular = against_frequency(|totals| 100.0 * totals.stokes[3] / totals.stokes[0]);
        let panel = Panel::around([1010.0, 90.0, 530.0, 660.0], &[&linear[..], &circular].concat());
        figure.curve(&panel, linear, LINE);
        figure.curve(&panel, circular, CIRCULAR);
        figure.axes(&panel, x_name, "polarization (%)");
        figure.legend(&[(LINE, "flux, and linear polarization"), (CIRCULAR, "circular")]);
    }
    figure.finish()
}
