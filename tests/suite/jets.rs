//! The jets: relativistic beaming, their profile, the motion of their knots, and occlusion by the disk.
//!
//! Beaming and apparent speed are compared with the cited closed forms, which hold far from the hole, where space is
//! nearly flat. The other tests compare renders with each other, or with a Gaussian.

use crate::compare::{Limit, Reference};
use crate::support::*;

/// The summed luminance of the upper jet and of the lower one in a distant view, leaving out the rows near the hole.
fn far_jet_fluxes(settings: &str) -> [f64; 2] {
    let view = "camera.projection=distant camera.field=1000 jet.length=1e4 render.width=32 render.height=320";
    let light = luminance(&render_light(&format!("{RAW_LIGHT} {view} {settings}")));
    [&light[..32 * 100], &light[32 * 220..]].map(|half| half.iter().sum())
}

/// Blandford and Königl 1979: a steady jet is beamed by δ^(2 + α), where α is the spectral index and the Doppler factor
/// is δ = 1/γ(1 ∓ β cosθ).
#[test]
fn a_jet_outshines_its_counter_jet_as_the_closed_form_says() {
    for (speed, theta, index) in [(0.6, 60.0, 0.7), (0.9, 70.0, 0.0), (0.3, 130.0, 1.5f64)] {
        let jet = format!(
            "jet.knots=0 jet.opening=0.5 jet.speed={speed} jet.spectral_index={index} camera.theta={theta}"
        );
        let ([up, down], [unbeamed, _]) =
            (far_jet_fluxes(&jet), far_jet_fluxes(&format!("{jet} render.shifts=none")));
        let line_of_sight_speed = speed * f64::to_radians(theta).cos();
        assert_within(
            "a jet over its counter-jet",
            up / down
                / ((1.0 + line_of_sight_speed) / (1.0 - line_of_sight_speed)).powf(2.0 + index)
                - 1.0,
            0.01,
        );
        let doppler = (1.0 - speed * speed).sqrt() / (1.0 - line_of_sight_speed);
        assert_within(
            "a jet over one that is not beamed",
            up / unbeamed / doppler.powf(2.0 + index) - 1.0,
            0.01,
        );
    }
}

#[test]
fn a_jet_is_a_seventh_as_bright_at_its_opening_angle() {
    // A side view with pixels of 1 M, whose top row is 500 M from the hole. The jet's cross-section is a Gaussian, so
    // its projection is one too, and falls to e⁻² at the opening angle.
    let view = "camera.projection=distant camera.theta=90 camera.field=201 render.width=201 render.height=1001 render.samples=1";
    let light = luminance(&render_light(&format!(
        "{RAW_LIGHT} {view} jet.knots=0 jet.speed=0 jet.length=1e4 jet.opening=5"
    )));
    let edge = (500.0 * 5f64.to_radians().tan()).round() as usize;
    assert_within("a jet's edge", light[100 + edge] / light[100] / (-2f64).exp() - 1.0, 0.1);
}

/// Rees 1966: knots seem to cross the sky at β sinθ/(1 − β cosθ), which can be faster than light.
#[test]
fn knots_move_at_their_apparent_speed() {
    let log_gradient = |time: f64| {
        let view = "camera.projection=distant camera.theta=30 camera.field=40 render.width=40 render.height=600 render.shifts=none";
        let light = luminance(&render_light(&format!(
            "{RAW_LIGHT} {view} jet.speed=0.9 jet.opening=0.5 jet.length=1e4 camera.time={time}"
        )));
        // Pixels are 1 M, and these rows are from 300 to 100 M above the hole. Differences of logarithms remove the
        // jet's overall fading, and leave the knots.
        let rows: Vec<f64> =
            light.chunks(40).take(200).map(|row| row.iter().sum::<f64>().ln()).collect();
        Vec::from_iter(rows.windows(2).map(|pair| pair[1] - pair[0]))
    };
    let (before, after) = (log_gradient(0.0), log_gradient(5.0));
    let correlation =
        |shift: &usize| (0..150).map(|row| after[row] * before[row + shift]).sum::<f64>();
    let moved = (0..40).max_by(|a, b| correlation(a).total_cmp(&correlation(b))).unwrap();
    assert_within(
        "a knot's way in 5 M",
        moved as f64 - 5.0 * 0.9 * 0.5 / (1.0 - 0.9 * 0.75f64.sqrt()),
        1.0,
    );
}

#[test]
fn a_disk_hides_the_counter_jet_thin_or_thick_and_the_near_jet_shines_over_it() {
    let light = |settings: &str| {
        let view = "camera.projection=distant camera.theta=30 camera.field=20 render.width=20 render.height=60 render.shifts=none";
        let light = luminance(&render_light(&format!("{RAW_LIGHT} {view} jet.knots=0 {settings}")));
        [&light[20 * 10..20 * 18], &light[20 * 42..20 * 50]].map(|half| half.iter().sum::<f64>())
    };
    let [near, far] = light("");
    for disk in [SMOOTH_DISK, "disk.thickness=0.01 disk.turbulence=0.3"] {
        let [over, under] = light(&format!("{disk} disk.brightness=0 disk.inner=3 disk.outer=80"));
        assert_within("a jet in front of a disk", over / near - 1.0, Limit::OneCode.value());
        assert_within("a jet behind one", under / far, Limit::OneCode.value());
    }
}

#[test]
fn a_far_smooth_jet_that_is_narrower_than_a_pixel_keeps_its_flux() {
    let fluxes = [40, 41, 400].map(|width| {
        let view = format!(
            "camera.projection=distant camera.field=200 render.width={width} render.height={width}"
        );
        luminance(&render_light(&format!(
            "{RAW_LIGHT} {view} jet.knots=0 jet.opening=1 jet.length=90"
        )))
        .iter()
        .sum::<f64>()
            / f64::from(width * width)
    });
    assert_within("a narrow jet's light", relative_spread(&fluxes), Limit::SideBySide.value());
}

#[test]
fn a_small_change_of_speed_moves_the_knots_only_a_little_even_at_a_late_time() {
    let picture = |speed: f64, time: f64| {
        luminance(&render_light(&format!(
            "{RAW_LIGHT} jet.speed={speed} jet.period=77 camera.time={time} render.width=96"
        )))
    };
    // Knots whose place was speed × time would be 5 M further on, as they are 8.3 M later.
    Reference::new(picture(0.6, 5000.0), 96).assert_matches(
        "knots under a change of speed",
        &picture(0.601, 5000.0),
        Limit::Unseen,
        &picture(0.6, 5008.3),
    );
}
