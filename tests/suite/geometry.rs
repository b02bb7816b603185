//! Where rays go, against quadratures and against each other.

use std::f64::consts::PI;

use kerr_render::geodesic::Classification;
use kerr_render::raster::Region;
use kerr_render::scene::Scene;
use kerr_render::trace::Fate;
use kerr_render::trace::{RayMap, Tracer};
use proptest::prelude::*;

use crate::support::*;

/// The impact parameter and the deflection without spin, by quadrature.
pub const DEFLECTIONS: [[f64; 2]; 7] = [
    [5.1962, 11.20088385],
    [5.2, 6.810371957],
    [5.5, 2.553020182],
    [6.0, 1.71938831],
    [10.0, 0.5903957876],
    [100.0, 0.04122253975],
    [1000.0, 0.00401182381],
];

fn trace(scene: &Scene, pixels: &[[f64; 2]]) -> RayMap {
    let mut map = RayMap::default();
    Tracer::new(&scene.optics).trace(pixels, &mut map);
    map
}

#[test]
fn deflections_match_the_table() {
    let scene = scene(
        "camera.projection=distant camera.theta=90 camera.field=1 render.width=1 render.height=1",
    );
    let errors = DEFLECTIONS.map(|[b, angle]| {
        let direction = trace(&scene, &[[b, 0.0]]).ray(0).sky.unwrap().direction.cast::<f64>();
        (direction.x + angle.cos()).hypot(direction.y + angle.sin())
    });
    assert_within("deflection table", errors.into_iter().fold(0.0, f64::max), 3e-5);
}

/// Synge 1966.
#[test]
fn the_shadow_of_a_static_camera_has_the_tables_angle() {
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
fn the_shadow_covers_the_computed_part_of_each_cameras_sky() {
    for (motion, part) in [("static", 0.619), ("fido", 0.433), ("orbit", 0.227)] {
        let view =
            "camera.r=2.6 camera.theta=90 camera.projection=equirectangular render.width=400";
        let fates =
            fates_of(&scene(&format!("black_hole.spin=0.999 camera.motion={motion} {view}")));
        let band = |row: usize| {
            fates.row(row).iter().filter(|&&fate| fate == Fate::Horizon).count() as f64
                * ((row as f64 + 0.5) * PI / 200.0).sin()
        };
        assert_within(
            "shadow's part of the sky",
            (0..200).map(band).sum::<f64>() * (PI / 200.0).powi(2) / (4.0 * PI) - part,
            1e-3,
        );
    }
}

#[test]
fn the_flat_tracer_shows_a_ball_and_an_ellipse() {
    let fates = fates_of(&scene(
        "render.tracer=flat camera.projection=distant camera.theta=60 camera.field=40 disk.inner=6 disk.outer=15 render.width=400 render.height=400",
    ));
    let area = |wanted: f32| {
        fates.values().iter().filter(|fate| fate.channels()[0] == wanted).count() as f64 * 0.01
    };
    assert_within("ball", area(0.0) / (PI * 4.0) - 1.0, 0.01);
    assert_within("ellipse", area(2.0) / (PI * (225.0 - 36.0) * 0.5) - 1.0, 0.01);
}

/// Settings for any camera that can exist, with a view that has the hole's edge in it.
fn any_camera() -> impl Strategy<Value = String> {
    let spin = prop_oneof![Just(0.0), Just(0.999), -0.9999..0.9999f64];
    let theta = prop_oneof![Just(0.0), Just(180.0), 0.0..180.0, 80.0..100.0];
    (spin, theta, -2.5..5.0f64, 0..5, prop::array::uniform3(-0.55..0.55)).prop_map(
        |(a, theta, height, kind, [x, y, z])| {
            let outer = 1.0 + (1.0 - a * a).sqrt();
            let gap = 10f64.powf(height);
            let view = if gap > 15.0 {
                format!("camera.fov={}", 1200.0 / gap)
            } else {
                "camera.projection=equirectangular".into()
            };
            let camera = match kind {
                0 => "camera.projection=distant camera.field=24".into(),
                1 => format!(
                    "camera.r={} camera.motion=free-fall camera.projection=equirectangular",
                    outer - 1.8 * (outer - 1.0) * (x + 0.55)
                ),
                2 => format!("camera.r={} camera.motion=free-fall {view}", outer + gap),
                3 => format!(
                    "camera.r={} camera.motion={{velocity=[{x},{y},{z}]}} {view}",
                    outer + gap
                ),
                _ => format!("camera.r={} {view}", outer + gap),
            };
            format!(
                "black_hole.spin={a} camera.theta={theta} {camera} render.width=24 render.height=12"
            )
        },
    )
}

proptest! {
    #![proptest_config(seeded_config(300))]

    #[test]
    fn the_papers_verdict_is_the_renderers(camera in any_camera()) {
        let scene = scene(&camera);
        let pixels: Vec<_> = Region::whole(scene.optics.size).pixels().collect();
        for (&pixel, ray) in pixels.iter().zip(trace(&scene, &pixels).rays()) {
            let photon = scene.optics.camera.photon_at(scene.optics.size, pixel);
            prop_assert_eq!(Classification::of(&photon).reason.origin(), photon.origin());
            prop_assert_eq!(ray.sky.is_some(), photon.origin() == kerr_render::geodesic::Origin::Sky);
        }
    }

    /// The tight tolerance is itself held to the independent tables.
    #[test]
    fn any_camera_meets_the_tables_limits_at_the_default_tolerance(camera in any_camera(), outer in 9.5..200.0) {
        let settings = format!("{camera} disk.outer={outer}");
        let fast = fates_of(&scene(&settings));
        let exact = fates_of(&scene(&format!("{settings} render.tolerance=1e-11")));
        for (got, wanted) in fast.values().iter().zip(exact.values()) {
            let [got, wanted] = [got, wanted].map(|fate| fate.channels().map(f64::from));
            prop_assert_eq!([got[0], got[7]], [wanted[0], wanted[7]]);
            let sky = (1..4).map(|axis| (got[axis] - wanted[axis]).powi(2)).sum::<f64>().sqrt();
            let turn = ((got[5] - wanted[5] + 540.0) % 360.0 - 180.0).to_radians().abs();
            // A distant camera's delay passes through 0, and its scale is the crossing's radius.
            let least = |i: usize| if i == 8 && camera.contains("distant") { wanted[4] } else { 0.0 };
            let relative = [4, 6, 8].map(|i| (got[i] - wanted[i]).abs() / wanted[i].abs().max(least(i)).max(1e-30));
            prop_assert!(relative.into_iter().fold(sky.max(turn), f64::max) < 1e-3, "{got:?} for {wanted:?}");
        }
    }
}
