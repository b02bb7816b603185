//! The Kerr metric, orbits, the disk's flux and blackbody colors, without rendering.
//!
//! Expected values are closed forms, published numbers and quadratures, as each test or table says. Units are
//! G = c = M = 1, and coordinates are Boyer–Lindquist.

use std::f64::consts::{FRAC_PI_2, PI, TAU};

use kerr_render::angle::Degrees;
use kerr_render::geodesic::Worldline;
use kerr_render::kerr::BlackHole;
use kerr_render::shade::Blackbody;
use proptest::prelude::*;

use crate::support::*;

fn hole(spin: f64) -> BlackHole {
    BlackHole::new(spin).unwrap()
}

/// Thin disks, by quadrature of Page and Thorne's (1974) integral. The columns are the spin, the ISCO's radius, the
/// radius of the peak flux, that flux, the flux at r = 20, and the radiative efficiency.
const DISKS: [[f64; 6]; 5] = [
    [-0.9, 8.7173523, 14.080, 4.16640e-6, 3.02678e-6, 0.0389983],
    [0.0, 6.0, 9.551, 1.36781e-5, 4.72514e-6, 0.057191],
    [0.6, 3.8290694, 5.945, 5.95386e-5, 6.48065e-6, 0.0912133],
    [0.9, 2.320883, 3.442, 3.39229e-4, 7.96770e-6, 0.155753],
    [0.998, 1.2369707, 1.581, 4.78159e-3, 9.01179e-6, 0.320994],
];

#[test]
fn the_isco_and_the_page_thorne_flux_match_quadrature() {
    let errors = DISKS.iter().flat_map(|&[a, isco, peak_r, peak_flux, flux_at_20, efficiency]| {
        let hole = hole(a);
        assert!(
            hole.page_thorne_flux(peak_r)
                > hole.page_thorne_flux(peak_r - 0.01).max(hole.page_thorne_flux(peak_r + 0.01))
        );
        [
            hole.isco() / isco,
            hole.page_thorne_flux(peak_r) / peak_flux,
            hole.page_thorne_flux(20.0) / flux_at_20,
            (1.0 - hole.circular_orbit(isco).0) / efficiency,
        ]
    });
    assert_within(
        "Page–Thorne table",
        errors.map(|ratio| (ratio - 1.0).abs()).fold(0.0, f64::max),
        1e-5,
    );
}

/// Blackbodies in CIE 1931: the temperature in kelvin, the chromaticity x and y, and the luminance relative to 6500 K.
pub const BLACKBODIES: [[f64; 4]; 5] = [
    [1500.0, 0.58572, 0.39312, 2.51920e-6],
    [2856.0, 0.44754, 0.40743, 6.42786e-3],
    [4500.0, 0.36079, 0.36354, 0.168148],
    [6500.0, 0.31353, 0.32363, 1.0],
    [20000.0, 0.25646, 0.25763, 20.3566],
];

/// The chromaticity of a linear sRGB color (IEC 61966-2-1).
pub fn chromaticity(color: kerr_render::color::Linear) -> [f64; 2] {
    let rows = [
        [0.4123908, 0.3575843, 0.1804808],
        [0.2126390, 0.7151687, 0.0721923],
        [0.0193308, 0.1191948, 0.9505322],
    ];
    let [x, y, z] = rows.map(|row| {
        row.iter().zip(color.0).map(|(weight, channel)| weight * f64::from(channel)).sum::<f64>()
    });
    [x / (x + y + z), y / (x + y + z)]
}

#[test]
fn blackbody_colors_match_cie_1931() {
    for [kelvin, x, y, luminance] in BLACKBODIES {
        let body = Blackbody::new(kelvin as f32);
        let [our_x, our_y] = chromaticity(body.color());
        assert_within("blackbody chromaticity", (our_x - x).hypot(our_y - y), 1e-4);
        assert_within(
            "blackbody luminance",
            f64::from(body.luminance_over(Blackbody::new(6500.0))) / luminance - 1.0,
            1e-3,
        );
    }
}

/// James et al. 2015, section 3, gives an orbit's speed relative to the FIDO (the zero angular momentum observer) and
/// relative to a static observer.
#[test]
fn orbital_speeds_match_james_et_al() {
    let (hole, metric) = (hole(0.999), hole(0.999).metric(2.6, FRAC_PI_2));
    let (orbit, static_speed) = (hole.orbital_speed(2.6), metric.speed_at(0.0));
    for (ours, published) in [
        (orbit, 0.546),
        ((orbit - static_speed) / (1.0 - orbit * static_speed), 0.813),
        (hole.orbital_speed(6.03), 0.408),
    ] {
        assert_within("orbital speed", ours - published, 5e-4);
    }
}

#[test]
fn a_circular_orbit_has_keplers_period_and_a_radial_fall_the_cycloids_time() {
    for (a, r) in [(0.0, 10.0), (0.9, 4.0), (-0.5, 12.0)] {
        // Bardeen, Press and Teukolsky 1972.
        let period = TAU * (f64::powf(r, 1.5) + a);
        let proper = TAU * (r * r * r - 3.0 * r * r + 2.0 * a * f64::powf(r, 1.5)).sqrt();
        let velocity = Some([0.0, 0.0, hole(a).orbital_speed(r)]);
        let end =
            Worldline::new(hole(a), r, Degrees(90.0), velocity, proper, 2.1).unwrap().at(proper);
        assert_within(
            "circular orbit",
            (end.azimuth - TAU).abs().max((end.time / period - 1.0).abs()).max((end.r - r).abs()),
            1e-8,
        );
    }
    let from_infinity = Worldline::new(hole(0.0), 30.0, Degrees(40.0), None, 1e9, 0.5).unwrap();
    assert_within(
        "fall from infinity",
        from_infinity.duration() / (2f64.sqrt() / 3.0 * (30f64.powf(1.5) - 0.5f64.powf(1.5))) - 1.0,
        1e-9,
    );
    let from_rest =
        Worldline::new(hole(0.0), 20.0, Degrees(70.0), Some([0.0; 3]), 1e9, 2.5).unwrap();
    let eta = (2.0 * 2.5 / 20.0 - 1f64).acos();
    assert_within(
        "fall from rest",
        from_rest.duration() / ((20f64.powi(3) / 8.0).sqrt() * (eta + eta.sin())) - 1.0,
        1e-9,
    );
}

#[test]
fn a_body_is_followed_for_a_thousand_orbits_and_no_more() {
    // Without spin, an orbit at r = 10 takes the proper time 2π √(r³ − 3r²).
    let velocity = Some([0.0, 0.0, hole(0.0).orbital_speed(10.0)]);
    let follow = |orbits: f64| {
        Worldline::new(hole(0.0), 10.0, Degrees(90.0), velocity, orbits * TAU * 700f64.sqrt(), 2.1)
    };
    let azimuth = follow(999.0).unwrap().at(f64::INFINITY).azimuth;
    assert_within("999 orbits", azimuth / TAU - 999.0, 1e-5);
    assert!(follow(1001.0).is_none());
}

proptest! {
    #![proptest_config(seeded_config(200))]

    #[test]
    fn horizons_the_ergosphere_and_photon_orbits_satisfy_their_definitions(a in prop_oneof![Just(0.0), -0.9999..0.9999], theta in 0.0..PI) {
        let hole = hole(a);
        for r in [hole.outer_horizon(), hole.inner_horizon()] {
            prop_assert!((r * r - 2.0 * r + a * a).abs() < 1e-12);
        }
        // g_tt vanishes on the ergosphere.
        let m = hole.metric(hole.ergosphere(theta) + 1e-12, theta);
        prop_assert!((m.alpha.powi(2) - (m.omega * m.varpi).powi(2)).abs() < 1e-9);
        let [prograde, retrograde] = hole.photon_orbits();
        prop_assert!((hole.orbital_speed(prograde) - 1.0).abs() < 1e-7);
        let shell = hole.photon_shell(FRAC_PI_2);
        prop_assert!((shell[0] - prograde).abs() < 1e-7 && (shell[1] - retrograde).abs() < 1e-7);
        // The ISCO is the orbit of least energy.
        let energy = |factor: f64| hole.circular_orbit(hole.isco() * factor).0;
        prop_assert!(energy(1.0) < energy(0.999).min(energy(1.001)));
    }

    #[test]
    fn a_falling_body_keeps_its_energy_angular_momentum_and_carter_constant(
        a in -0.99..0.99, r in 4.0..40.0, theta in 1.0..179.0, velocity in prop::array::uniform3(-0.4..0.4)
    ) {
        let hole = hole(a);
        // The three constants per unit mass, from a velocity that is relative to the FIDO.
        let constants = |r: f64, theta: Degrees, [v_r, v_theta, v_phi]: [f64; 3]| {
            let m = hole.metric(r, theta.radians());
            let (sin, cos) = theta.sin_cos();
            let gamma = (1.0 - v_r * v_r - v_theta * v_theta - v_phi * v_phi).powf(-0.5);
            let l = gamma * m.varpi * v_phi;
            let e = gamma * m.alpha + m.omega * l;
            [e, l, (gamma * m.rho * v_theta).powi(2) + cos * cos * (a * a * (1.0 - e * e) + (l / sin).powi(2))]
        };
        let worldline = Worldline::new(hole, r, Degrees(theta), Some(velocity), 600.0, 1.05 * hole.outer_horizon()).unwrap();
        for fraction in [0.3, 0.7, 1.0] {
            let event = worldline.at(fraction * worldline.duration());
            for (now, then) in constants(event.r, event.theta, event.velocity).into_iter().zip(constants(r, Degrees(theta), velocity)) {
                prop_assert!((now - then).abs() < 1e-6 * (1.0 + then.abs()), "{now} was {then}");
            }
        }
    }
}
