//! Where light rays go: deflection angles, the shadow's size, and which rays escape.
//!
//! Expected values come from numerical quadrature, from closed forms, and from a separate computation of the shadow's
//! area. Two property tests compare the tracer, for random cameras, with the analytic classifier and with itself at a
//! tight tolerance.

use std::f64::consts::PI;

use kerr_render::geodesic::Classification;
use kerr_render::raster::Region;
use kerr_render::scene::Scene;
use kerr_render::trace::Fate;
use kerr_render::trace::{RayMap, Tracer};
use proptest::prelude::*;

use crate::support::*;

/// Pairs of an impact parameter in M and its deflection in radians, for a hole without spin, by quadrature.
pub const DEFLECTIONS: [[f64; 2]; 7] = [
    [5.1962, 11.20088385],
    [5.2, 6.810371957],
    [5.5, 2.553020182],
    [6.0, 1.71938831],
    [10.0, 0.5903957876],
    [100.0, 0.04122253975],
    [1000.0, 0.00401182381],
];

/// Traces one ray through each of these image positions, in pixels.
fn trace(scene: &Scene, pixels: &[[f64; 2]]) -> RayMap {
    let mut map = RayMap::default();
    Tracer::new(&scene.optics).trace(pixels, &mut map);
    map
}

#[test]
fn deflections_match_quadrature() {
    let scene = scene(
        "camera.projection=distant camera.theta=90 camera.field=1 render.width=1 render.height=1",
    );
    let errors = DEFLECTIONS.map(|[b, angle]| {
        let direction = trace(&scene, &[[b, 0.0]]).ray(0).sky.unwrap().direction.cast::<f64>();
        (direction.x + angle.cos()).hypot(direction.y + angle.sin())
    });
    assert_within("deflection table", errors.into_iter().fold(0.0, f64::max), 3e-5);
}

/// The angular radii are from the closed form of Synge 1966. Rays just inside them must be captured, and rays just
/// outside must escape. A pixel of this fisheye is one degree.
#[test]
fn the_shadow_of_a_static_camera_has_synges_angle() {
    for (r, degrees) in
        [(30.0, 9.6327323), (10.0, 27.694561), (4.0, 66.716268), (3.0, 90.0), (2.2, 134.59104)]
    {
        let scene = scene(&format!(
            "camera.r={r} camera.motion=static camera.projection=fisheye camera.fov=360 render.width=360"
        ));
        let map = trace(&scene, &[-1e-5, 1e-5].map(|offset| [179.5 + degrees + offset, 179.5]));
        assert!(map.ray(0).sky.is_none() && map.ray(1).sky.is_some(), "r = {r}");
    }
}

#[test]
fn the_shadow_covers_the_computed_fraction_of_each_cameras_sky() {
    for (motion, fraction) in [("static", 0.619), ("fido", 0.433), ("orbit", 0.227)] {
        let view =
            "camera.r=2.6 camera.theta=90 camera.projection=equirectangular render.width=400";
        let fates =
            fates_of(&scene(&format!("black_hole.spin=0.999 camera.motion={motion} {view}")));
        // A row's captured pixels, weighted by sin θ for their solid angle.
        let weighted_count = |row: usize| {
            fates.row(row).iter().filter(|&&fate| fate == Fate::Horizon).count() as f64
                * ((row as f64 + 0.5) * PI / 200.0).sin()
        };
        assert_within(
            "shadow's part of the sky",
            (0..200).map(weighted_count).sum::<f64>() * (PI / 200.0).powi(2) / (4.0 * PI)
                - fraction,
            1e-3,
        );
    }
}

#[test]
fn the_flat_tracer_shows_the_horizon_as_a_circle_and_the_disk_as_an_ellipse() {
    let fates = fates_of(&scene(
        "render.tracer=flat camera.projection=distant camera.theta=60 camera.field=40 disk.inner=6 disk.outer=15 render.width=400 render.height=400",
    ));
    // The area in M² of the pixels with one fate: 0 is the horizon and 2 the disk. A pixel is 0.1 M wide.
    let area = |wanted: f32| {
        fates.values().iter().filter(|fate| fate.channels()[0] == wanted).count() as f64 * 0.01
    };
    assert_within("ball", area(0.0) / (PI * 4.0) - 1.0, 0.01);
    assert_within("ellipse", area(2.0) / (PI * (225.0 - 36.0) * 0.5) - 1.0, 0.01);
}

/// Settings for a random valid camera, inside or outside the horizon, whose view includes the shadow's edge.
fn any_camera() -> impl Strategy<Value = String> {
    let spin = prop_oneof![Just(0.0), Just(0.999), -0.9999..0.9999f64];
    let theta = prop_oneof![Just(0.0), Just(180.0), 0.0..180.0, 80.0..100.0];
    (spin, theta, -2.5..5.0f64, 0..5, prop::array::uniform3(-0.55..0.55)).prop_map(
        |(a, theta, log_gap, kind, [x, y, z])| {
            let horizon = 1.0 + (1.0 - a * a).sqrt();
            let gap = 10f64.powf(log_gap);
            let view = if gap > 15.0 {
                format!("camera.fov={}", 1200.0 / gap)
            } else {
                "camera.projection=equirectangular".into()
            };
            let camera = match kind {
                0 => "camera.projection=distant camera.field=24".into(),
                1 => format!(
                    "camera.r={} camera.motion=free-fall camera.projection=equirectangular",
                    horizon - 1.8 * (horizon - 1.0) * (x + 0.55)
                ),
                2 => format!("camera.r={} camera.motion=free-fall {view}", horizon + gap),
                3 => format!(
                    "camera.r={} camera.motion={{velocity=[{x},{y},{z}]}} {view}",
                    horizon + gap
                ),
                _ => format!("camera.r={} {view}", horizon + gap),
            };
            format!(
                "black_hole.spin={a} camera.theta={theta} {camera} render.width=24 render.height=12"
            )
        },
    )
}

proptest! {
    #![proptest_config(seeded_config(300))]

    /// The classification of James et al. 2015 says from a ray's constants of motion whether it came from the sky.
    #[test]
    fn the_papers_classification_agrees_with_the_tracer(camera in any_camera()) {
        let scene = scene(&camera);
        let pixels: Vec<_> = Region::whole(scene.optics.size).pixels().collect();
        for (&pixel, ray) in pixels.iter().zip(trace(&scene, &pixels).rays()) {
            let photon = scene.optics.camera.photon_at(scene.optics.size, pixel);
            prop_assert_eq!(Classification::of(&photon).reason.origin(), photon.origin());
            prop_assert_eq!(ray.sky.is_some(), photon.origin() == kerr_render::geodesic::Origin::Sky);
        }
    }

    /// The reference is the tracer at a tight tolerance, which `rays.rs` checks against an independent solver.
    #[test]
    fn any_camera_meets_the_tables_limits_at_the_default_tolerance(camera in any_camera(), outer in 9.5..200.0) {
        let settings = format!("{camera} disk.outer={outer}");
        let fast = fates_of(&scene(&settings));
        let exact = fates_of(&scene(&format!("{settings} render.tolerance=1e-11")));
        for (got, wanted) in fast.values().iter().zip(exact.values()) {
            // The channels are the fate, the sky direction (1 to 3), and the hit's r, φ, shift, image order and delay.
            let [got, wanted] = [got, wanted].map(|fate| fate.channels().map(f64::from));
            prop_assert_eq!([got[0], got[7]], [wanted[0], wanted[7]]);
            let sky_error = (1..4).map(|axis| (got[axis] - wanted[axis]).powi(2)).sum::<f64>().sqrt();
            let azimuth_error = ((got[5] - wanted[5] + 540.0) % 360.0 - 180.0).to_radians().abs();
            // A distant camera's delay can be 0, so its error is measured against at least the hit's radius.
            let min_scale = |i: usize| if i == 8 && camera.contains("distant") { wanted[4] } else { 0.0 };
            let relative = [4, 6, 8].map(|i| (got[i] - wanted[i]).abs() / wanted[i].abs().max(min_scale(i)).max(1e-30));
            prop_assert!(relative.into_iter().fold(sky_error.max(azimuth_error), f64::max) < 1e-3, "{got:?} for {wanted:?}");
        }
    }
}
