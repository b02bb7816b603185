//! A source's whole light: against time, and against frequency.

use super::figure::{BLUE, Figure, GREEN, ORANGE, Panel, Style, si_prefixed};
use crate::render::Totals;

const LINE: Style = Style::line(BLUE, 3.5);
const START: Style = Style::line(ORANGE, 5.0);
const CIRCULAR: Style = Style::line(GREEN, 3.5);
/// A spectrum is drawn down to this part of its peak.
const FAINTEST: f64 = 1e-6;

/// The figure of a light curve, given each time and the light then: the flux, its centroid's track, and any Q–U loop.
pub fn light_curve(rows: &[(f64, Totals)], title: &str) -> String {
    let greatest = |size: fn(&[f64; 4]) -> f64| {
        rows.iter().map(|(_, totals)| size(&totals.stokes)).fold(0.0, f64::max)
    };
    let (linear, (unit, name)) =
        (greatest(|[_, q, u, _]| q.hypot(*u)), si_prefixed(greatest(|stokes| stokes[0]), "Jy"));
    let mut figure = Figure::new(title);
    let mut draw = |place: [f64; 4],
                    is_track: bool,
                    point: &dyn Fn(f64, &Totals) -> [f64; 2],
                    [x, y]: [&str; 2]| {
        let points = Vec::from_iter(rows.iter().map(|(time, totals)| point(*time, totals)));
        let origin =
            [if is_track { 0.0 } else { rows.first().map_or(0.0, |(time, _)| *time) }, 0.0];
        let panel = Panel::around(place, &[&points[..], &[origin]].concat());
        let panel = if is_track { panel.with_equal_scales() } else { panel };
        figure.curve(&panel, points.iter().copied(), LINE);
        figure.curve(&panel, points.iter().copied().take(2.max(points.len() / 24)), START);
        figure.axes(&panel, x, y);
    };
    let side = if linear > 0.0 { 290.0 } else { 660.0 };
    draw(
        [120.0, 90.0, 1290.0 - side, 660.0],
        false,
        &|time, totals| [time, totals.stokes[0] / unit],
        ["time (M)", &format!("flux ({name})")],
    );
    draw(
        [1540.0 - side, 90.0, side, side],
        true,
        &|_, totals| totals.centroid,
        ["centroid's x (M)", "y (M)"],
    );
    if linear > 0.0 {
        let (unit, name) = si_prefixed(linear, "Jy");
        let point = |_, &Totals { stokes: [_, q, u, _], .. }: &Totals| [q / unit, u / unit];
        draw(
            [1540.0 - side, 750.0 - side, side, side],
            true,
            &point,
            [&format!("Q ({name})"), &format!("U ({name})")],
        );
    }
    figure.legend(&[(START, "the start")]);
    figure.finish()
}

/// The figure of a spectrum, given each frequency and the light there.
pub fn spectrum(rows: &[(f64, Totals)], title: &str) -> String {
    let peak = rows.iter().map(|(_, totals)| totals.stokes[0]).fold(0.0, f64::max);
    let along = |value: fn(&Totals) -> f64| {
        let seen = rows.iter().filter(|(_, totals)| totals.stokes[0] > FAINTEST * peak);
        Vec::from_iter(seen.map(|(frequency, totals)| [frequency.log10(), value(totals)]))
    };
    let (flux, linear) =
        (along(|totals| totals.stokes[0].log10()), along(|totals| 100.0 * totals.linear().0));
    let is_polarized = linear.iter().any(|[_, degree]| *degree > 0.0);
    let (mut figure, across) = (Figure::new(title), "log₁₀ of the frequency (Hz)");
    let panel =
        Panel::around([120.0, 90.0, if is_polarized { 760.0 } else { 1420.0 }, 660.0], &flux);
    figure.curve(&panel, flux, LINE);
    figure.axes(&panel, across, "log₁₀ of the flux (Jy)");
    if is_polarized {
        let circular = along(|totals| 100.0 * totals.stokes[3] / totals.stokes[0]);
        let panel = Panel::around([1010.0, 90.0, 530.0, 660.0], &[&linear[..], &circular].concat());
        figure.curve(&panel, linear, LINE);
        figure.curve(&panel, circular, CIRCULAR);
        figure.axes(&panel, across, "polarization (%)");
        figure.legend(&[(LINE, "flux, and linear polarization"), (CIRCULAR, "circular")]);
    }
    figure.finish()
}
