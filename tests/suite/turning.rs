//! A disk texture that the orbiting gas advects, at Kepler's rate and with the light's travel time.
//!
//! Expected rotations come from that rate and from each ray's delay. As the shear winds a texture up, its flux must
//! stay the same.

use kerr_render::trace::Fate;

use crate::compare::{Limit, Reference};
use crate::support::*;

/// Writes a disk texture that encodes its own azimuth ψ, with red = (1 + cos ψ)/2 and green = (1 + sin ψ)/2.
/// Returns settings that show it.
fn compass(folder: &ScratchFolder) -> String {
    let image = image::Rgb32FImage::from_fn(256, 256, |x, y| {
        let (sin, cos) = (127.5 - y as f32).atan2(x as f32 - 127.5).sin_cos();
        [0.5 + 0.5 * cos, 0.5 + 0.5 * sin, 0.0].into()
    });
    image.save(folder.path("compass.exr")).unwrap();
    format!(
        "{RAW_LIGHT} render.shifts=none render.samples=1 disk.texture={}",
        folder.path("compass.exr").display()
    )
}

/// For each pixel that sees the circle r = 9: its image order, its delay in M, and the angle in degrees by which the
/// texture has rotated there.
fn ring(settings: &str) -> Vec<(u8, f64, f64)> {
    let scene = scene(&format!(
        "{settings} camera.theta=60 camera.fov=22 render.width=500 render.height=400"
    ));
    let (fates, light) = (fates_of(&scene), render_picture(&scene).light);
    let on_ring =
        fates.values().iter().zip(light.values()).filter_map(|(fate, light)| match *fate {
            Fate::Disk { r, phi, order, delay, .. } if (r - 9.0).abs() < 0.01 && order < 2 => {
                let texture_azimuth = (light.0[1] - 0.5).atan2(light.0[0] - 0.5).to_degrees();
                Some((order, delay.into(), (phi - texture_azimuth).into()))
            }
            _ => None,
        });
    on_ring.collect()
}

#[test]
fn a_texture_is_seen_as_it_was_when_the_light_left() {
    // Kepler's rate at r = 9 is 1/27, so light that is 39.9 M older shows the ring 85° behind.
    let folder = ScratchFolder::new();
    let seen = ring(&compass(&folder));
    let (_, first_delay, first_turn) = seen[0];
    let misses = seen.iter().map(|(_, delay, turn)| {
        let behind = ((delay - first_delay) / 27.0).to_degrees();
        ((turn - first_turn + behind + 900.0) % 360.0 - 180.0).abs()
    });
    assert!(seen.iter().any(|(order, delay, _)| *order == 1 && *delay > first_delay + 10.0));
    assert_within("a texture's lag, in degrees", max_of(misses), 2.0);
}

#[test]
fn a_texture_that_is_not_turning_stays_as_it_was_drawn() {
    let folder = ScratchFolder::new();
    let seen = ring(&format!("{} disk.turning=false camera.time=77", compass(&folder)));
    assert_within(
        "a resting texture's turn",
        max_of(seen.iter().map(|(.., turn)| ((turn + 540.0) % 360.0 - 180.0).abs())),
        1.0,
    );
}

#[test]
fn inside_the_isco_a_texture_rotates_rigidly_and_stays_sharp() {
    // All the gas there orbits at the ISCO's rate, so after four of its periods the picture is the same.
    let view = format!(
        "{RAW_LIGHT} disk.texture=swatches disk.inner=2.2 disk.outer=5.9 camera.theta=0 camera.fov=14 render.shifts=none render.width=128"
    );
    let [early, late, between] = [0.0, 4.0, 4.01].map(|periods| {
        let time = periods * std::f64::consts::TAU * 6f64.powf(1.5);
        luminance(&render_light(&format!("{view} camera.time={time}")))
    });
    Reference::new(early, 128).assert_matches(
        "false blur inside the ISCO",
        &late,
        Limit::OneCode,
        &between,
    );
}

#[test]
fn a_wound_up_texture_keeps_its_flux_at_its_own_radius() {
    let folder = ScratchFolder::new();
    // A spot from r = 9 to 11, on a disk of radius 20.
    let is_on_spot = |x: u32, y: u32| (x as f32 - 191.5).hypot(y as f32 - 127.5) < 6.4;
    let image =
        image::Rgb32FImage::from_fn(256, 256, |x, y| [f32::from(is_on_spot(x, y)); 3].into());
    image.save(folder.path("spot.exr")).unwrap();
    let view = format!(
        "{RAW_LIGHT} render.shifts=none camera.theta=0 render.width=240 disk.outer=20 disk.texture={}",
        folder.path("spot.exr").display()
    );
    let fates = fates_of(&scene(&view));
    let totals = [0, 500, 2000, 5000, 1_000_000].map(|time| {
        let light = luminance(&render_light(&format!("{view} camera.time={time}")));
        let strayed = light.iter().zip(fates.values()).filter(
            |(_, fate)| matches!(fate, Fate::Disk { r, order: 0, .. } if !(8.0..12.0).contains(r)),
        );
        let total: f64 = light.iter().sum();
        assert_within(
            "a wound-up spot's stray light",
            strayed.map(|(light, _)| light).sum::<f64>() / total,
            0.01,
        );
        total
    });
    assert_within("its light as it winds up", relative_spread(&totals), 0.03);
}
